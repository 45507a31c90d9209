package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
	"github.com/tilecfg/tilecfg/internal/format/bitcode"
)

// allocator holds the flags and the results of the commands that allocate.
type allocator struct {
	settings.Settings
	results []*tilecfg.Result
}

// prepare completes the settings, and refuses targets that clash with the input at path or with each other.
// The reports need not be listed.
func (a *allocator) prepare(path string, targets ...output.Target) error {
	if err := output.Clash([]string{path, a.CostsFile}, append(a.Reports.Targets(), targets...)...); err != nil {
		return err
	}
	return a.Load()
}

// allocate answers in kind, and prints the warnings.
func (a *allocator) allocate(w io.Writer, file *input.File) (err error) {
	defer func() { settings.PrintWarnings(os.Stderr, a.results) }()
	options := a.Options
	options.FileName = file.Name
	switch {
	case file.Kind == input.Source:
		return adviseCompile(file)
	case file.Kind == input.MIR && options.Volatile:
		return fmt.Errorf("%s is MIR, and --volatile works on LLVM IR; run `tilecfg lower --volatile` before llc", file.Name)
	case file.Kind == input.MIR:
		a.results, err = tilecfg.Run(w, file.Reader(), options)
		return err
	case options.StopAfter != tilecfg.TileConfig:
		return onlyMIR(file)
	}
	return convertIR(w, file, func(w io.Writer, text *input.File) (err error) {
		options.FileName = text.Name
		a.results, err = tilecfg.RunIR(w, text.Reader(), options)
		return err
	})
}

// convertIR runs a pass on text, and writes bitcode if it has got bitcode. That needs LLVM only if there are tiles.
func convertIR(w io.Writer, file *input.File, pass func(w io.Writer, text *input.File) error) error {
	if file.Kind != input.Bitcode {
		return pass(w, file)
	}
	if !bitcode.IsWhole(file.Text) {
		return fmt.Errorf("%s is bitcode that is cut short or damaged; make it again", file.Name)
	}
	result := file.Text
	if bitcode.MayUseTiles(file.Text) {
		text, err := toolchain.TextOf(file)
		if err != nil {
			return err
		}
		var changed strings.Builder
		if err := pass(&changed, text); err != nil || w == io.Discard {
			return err
		}
		if changed.String() != text.Text {
			result, err = toolchain.BitcodeOf(changed.String(), file)
			if err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(w, result)
	return err
}

func adviseCompile(file *input.File) error {
	example := file.Name
	if !input.IsSource(example) {
		example = "FILE.c"
	}
	return fmt.Errorf("%s is %v, not LLVM IR or MIR; run `tilecfg compile %s -o OUT.o`", file.Name, file.Kind, settings.Line([]string{example}))
}

func onlyMIR(file *input.File) error {
	return fmt.Errorf("%s is %v, and single passes work on MIR; drop --stop-after and --run-pass", file.Name, file.Kind)
}

// codeFiles completes arguments with the files that the filter takes, and some more.
func codeFiles(more ...string) cobra.CompletionFunc {
	return filesEndingIn(append([]string{"ll", "bc", "mir"}, more...)...)
}
