package tiletest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileir"
)

func (c Case) isIR() bool { return c.IR != "" || filepath.Ext(c.File) == ".ll" }

func (c Case) allocate(options tilecfg.Options) (*tilecfg.Result, error) {
	given := slices.DeleteFunc([]bool{c.MIR != "", c.IR != "", c.File != "", c.Func != nil}, func(isSet bool) bool { return !isSet })
	if len(given) != 1 {
		return nil, errors.New("tiletest: the case needs one input; set exactly one of MIR, IR, File and Func")
	}
	switch f := c.Func.(type) {
	case *tileir.Func:
		return new(tilecfg.Allocator).Allocate(f, options)
	case *mir.Function:
		return allocateMIR(f, options)
	case nil:
		return c.allocateText(options)
	}
	return nil, fmt.Errorf("tiletest: Func is a %T; pass a *tileir.Func or a *mir.Function", c.Func)
}

func (c Case) allocateText(options tilecfg.Options) (*tilecfg.Result, error) {
	options.FileName = cmp.Or(c.File, "<input>")
	text := c.MIR + c.IR
	if c.File != "" {
		content, err := os.ReadFile(c.File)
		if err != nil {
			return nil, err
		}
		text = string(content)
	}
	if c.isIR() {
		results, err := tilecfg.RunIR(io.Discard, strings.NewReader(text), options)
		if err != nil {
			return nil, err
		}
		return pick(results, c.Function, func(r *tilecfg.Result) string { return r.Name })
	}
	functions, err := mir.Parse(options.FileName, text)
	if err != nil {
		return nil, err
	}
	f, err := pick(functions, c.Function, func(f *mir.Function) string { return f.Name })
	if err != nil {
		return nil, err
	}
	return allocateMIR(f, options)
}

func pick[F any](functions []*F, wanted string, nameOf func(*F) string) (*F, error) {
	if wanted != "" {
		functions = slices.DeleteFunc(functions, func(f *F) bool { return nameOf(f) != wanted })
	}
	if len(functions) != 1 {
		return nil, fmt.Errorf("tiletest: %d functions fit the case; set Function to the name of one", len(functions))
	}
	return functions[0], nil
}

// allocateMIR proves the result once more, as it reads when it is printed.
func allocateMIR(input *mir.Function, options tilecfg.Options) (*tilecfg.Result, error) {
	result, err := tilecfg.Allocate(input, options)
	if err != nil || result.Func == input {
		return result, err
	}
	printed, err := mir.Parse("<output>", result.Func.String())
	if err == nil {
		err = check.Files([]*mir.Function{input}, printed, check.Options{AllowBadShapes: options.AllowBadShapes})
	}
	if err != nil {
		return nil, &tilecfg.BugError{Function: input.Name, Err: err}
	}
	return result, nil
}
