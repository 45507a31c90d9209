package toolchain

import (
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// survey reports whether a module has tiles, and refuses it if it has exception handlers too.
func survey(file *source.File) (hasTiles bool, err error) {
	var refusal error
	_, err = llvmir.Scan(file, func(f *llvmir.Function) error {
		hasTiles = hasTiles || f.HasTiles()
		if refusal == nil {
			if pad := f.FirstPad(); pad != llvmir.None {
				refusal = f.Errorf(pad, "this module has both tiles and exception handling, and llc cannot read landing pads back from MIR; "+
					"compile with -- -fno-exceptions, or move the tile code to a file without handlers or destructors")
			}
		}
		return nil
	})
	if err == nil && hasTiles {
		err = refusal
	}
	return hasTiles, err
}

// markOptNone marks the functions with tiles optnone. llc -O0 sends every tile of any other function
// through memory, and crashes on many tile phis as it does.
func markOptNone(file *source.File) (string, error) {
	var edits llvmir.Edits
	dropIfContradicting := func(attribute llvmir.Span) {
		switch file.Text[attribute.Start:attribute.End] {
		case "alwaysinline", "optsize", "minsize", "optdebug":
			// llc -O0 heeds none of these. An attribute group must not be left empty.
			edits.Replace(attribute, `"tilecfg-O0"`)
		}
	}
	module, err := llvmir.Scan(file, func(f *llvmir.Function) error {
		if f.HasTiles() {
			attributes := f.Attributes()
			edits.Insert(f.Tokens[attributes.First].Start, " noinline optnone ")
			for _, token := range f.Tokens[attributes.First:attributes.End] {
				dropIfContradicting(token.Span)
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	for _, attribute := range module.Attributes {
		dropIfContradicting(attribute)
	}
	return edits.Apply(file.Text, llvmir.Whole(file.Text)), nil
}
