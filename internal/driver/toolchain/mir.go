package toolchain

import (
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/amxtype"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// For MIR, the tiles stay virtual through instruction selection, and are allocated where the back end stops.

func isUnoptimised(level string) bool { return level == "" || level == "0" }

// cut returns the flag that stops the back end. MIR text holds the most of its state at these points.
func cut(level string) string {
	if isUnoptimised(level) {
		return "-stop-after=finalize-isel"
	}
	return "-stop-before=x86-cf-opt"
}

// lowerForMIR returns what takes the place of [tilecfg.RunIR].
func lowerForMIR(level string) func(io.Writer, io.Reader, tilecfg.Options) ([]*tilecfg.Result, error) {
	return func(w io.Writer, r io.Reader, options tilecfg.Options) ([]*tilecfg.Result, error) {
		var lowered strings.Builder
		if err := amxtype.Lower(&lowered, r, amxtype.Options{Name: options.FileName, Volatile: options.Volatile}); err != nil {
			return nil, err
		}
		text, err := prepareForMIR(source.New(options.FileName, lowered.String()), isUnoptimised(level))
		if err == nil {
			_, err = io.WriteString(w, text)
		}
		return nil, err
	}
}

// prepareForMIR refuses a module that has both tiles and exception handlers. At -O0 it marks the functions with
// tiles optnone: the back end sends every tile of any other function through memory, and crashes on many phis as it does.
func prepareForMIR(file *source.File, unoptimised bool) (string, error) {
	module, err := llvmir.Index(file)
	if err != nil {
		return "", err
	}
	var (
		f        llvmir.Function
		edits    llvmir.Edits
		hasTiles bool
		refusal  error
	)
	for _, symbol := range module.Functions {
		if !symbol.IsDefinition() {
			continue
		}
		if err := module.Read(symbol, &f); err != nil {
			return "", err
		}
		pad := f.FirstPad()
		if refusal == nil && pad != llvmir.None {
			refusal = f.Errorf(pad, "this module has both tiles and exception handling, and llc cannot read landing pads back from MIR; "+
				"compile it to .s or .o, or with -- -fno-exceptions")
		}
		hasTiles = hasTiles || f.HasTiles()
		if f.HasTiles() && unoptimised {
			if err := markOptNone(&f); err != nil {
				return "", err
			}
			edits.Replace(symbol.Span, f.String())
		}
	}
	if hasTiles && refusal != nil {
		return "", refusal
	}
	return edits.Apply(file.Text, llvmir.Whole(file.Text)), nil
}

// markOptNone writes a function's attributes out in its header, less those that contradict optnone.
func markOptNone(f *llvmir.Function) error {
	var edits llvmir.Edits
	attributes := f.Attributes()
	edits.Insert(f.Tokens[attributes.First].Start, " noinline optnone ")
	for _, token := range f.Tokens[attributes.First:attributes.End] {
		text := f.File.Text[token.Start:token.End]
		group, isGroup := f.Module.AttributeGroup(text)
		if isGroup {
			text = f.Module.Text(group)
		}
		edits.Replace(token.Span, contradictions().ReplaceAllStringFunc(text, spellInHeader))
	}
	return f.Apply(edits)
}

var contradictions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|\b(?:alwaysinline|optsize|minsize|optdebug|alignstack=\d+|align=\d+)\b`)
})

// spellInHeader spells a match of contradictions for a function's header. Only a group writes numbers after "=".
func spellInHeader(attribute string) string {
	name, number, hasNumber := strings.Cut(attribute, "=")
	switch {
	case strings.HasPrefix(attribute, `"`):
		return attribute
	case name == "align":
		return name + " " + number
	case hasNumber:
		return name + "(" + number + ")"
	}
	return ""
}

// allocateMIR allocates what the back end has printed.
func (c *compilation) allocateMIR(selected Compiled, err error) (Compiled, error) {
	if err != nil {
		return selected, err
	}
	options := c.Tiles
	options.FileName, options.Volatile = c.file.Name+" (as MIR)", false
	var allocated strings.Builder
	results, err := tilecfg.Run(&allocated, strings.NewReader(selected.Code), options)
	return Compiled{Code: allocated.String(), Results: results, HasTiles: len(results) > 0}, err
}
