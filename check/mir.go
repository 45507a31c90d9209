package check

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/mirformat"
	"github.com/tilecfg/tilecfg/mir"
)

// Function checks that after is a right allocation of before. It holds after to the border that its code shows.
func Function(before, after *mir.Function, options Options) error {
	in, out := opaque.Open[machine.Function](before), opaque.Open[machine.Function](after)
	switch {
	case in == nil || out == nil:
		return errNil
	case len(in.Blocks) == 0 && len(out.Blocks) == 0:
		return nil
	case len(in.Blocks) == 0 || len(out.Blocks) == 0:
		return &Error{out.FunctionErrorf("one of the two functions has no body")}
	}
	lifted, err := mirformat.Lift(in, mirformat.Options{TileFree: options.TileFree})
	if err != nil {
		return err
	}
	code, mismatch := lifted.Match(out)
	if mismatch != nil {
		return &Error{mismatch}
	}
	lifted.Model.Border = code.Border()
	return Allocation(&lifted.Model, code, options)
}

// Files checks each function of after against the function of that name in before.
func Files(before, after []*mir.Function, options Options) error {
	isNil := func(f *mir.Function) bool { return opaque.Open[machine.Function](f) == nil }
	if slices.ContainsFunc(before, isNil) || slices.ContainsFunc(after, isNil) {
		return errNil
	}
	outputs := make(map[string]*mir.Function, len(after))
	for _, f := range after {
		outputs[f.Name] = f
	}
	for _, f := range before {
		output, ok := outputs[f.Name]
		if !ok {
			return &Error{opaque.Get[machine.Function](f).FunctionErrorf("the output lacks this function")}
		}
		if err := Function(f, output, options); err != nil {
			return err
		}
		delete(outputs, f.Name)
	}
	for _, f := range after {
		if outputs[f.Name] != nil {
			return &Error{opaque.Get[machine.Function](f).FunctionErrorf("the input lacks this function")}
		}
	}
	return nil
}
