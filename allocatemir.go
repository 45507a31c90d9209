package tilecfg

import (
	"cmp"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/mirformat"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileir"
)

// Allocate returns a new function in which the virtual tiles of f have
// registers and configs. A function without virtual tiles is returned as it is.
// A fault in f is an [*Error], and a result that fails the check a [*BugError].
func Allocate(f *mir.Function, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if f == nil {
		return nil, errNoFunction
	}
	source := cmp.Or(opaque.Get[machine.Function](f), &machine.Function{})
	if !source.UsesVirtualTiles() {
		if err := refuseAllocated(source); err != nil {
			return nil, err
		}
		return &Result{Name: f.Name, Func: f}, nil
	}
	p, err := Analyze(f, options)
	if err == nil {
		err = decide(p, options)
	}
	if err != nil {
		return nil, err
	}
	return Apply(p, options)
}

// refuseAllocated spots MIR whose tiles llc has allocated. Fixed registers in a function that llc does not manage pass through.
func refuseAllocated(f *machine.Function) error {
	if !f.IsManaged() {
		return nil
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			if in.Def != machine.NoReg {
				return nil
			}
			if in.Kind == machine.LoadConfig {
				return f.Errorf(in, "this MIR is from after register allocation; %s", machine.HowToCut)
			}
		}
	}
	return nil
}

// Analyze checks a function and returns an empty plan for it. Next come fastpreconfig.Run and regalloc.Fast,
// or preconfig.Divide, regalloc.Global and preconfig.Place.
func Analyze(f *mir.Function, options Options) (*Plan, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	source := opaque.Open[machine.Function](f)
	if source == nil || len(source.Blocks) == 0 {
		return nil, errNoFunction
	}
	lifted, err := mirformat.Lift(source, mirformat.Options{
		Border: options.OnReturn.border(source.FileUsesFixedTiles()), TileFree: options.TileFree, EveryCallWipes: options.StopAfter != TileConfig,
	})
	if err != nil {
		return nil, err
	}
	return analyzeText(&lifted.Model, options)
}

func finishMIR(p *Plan, lifted *mirformat.Function, options Options) (*Result, error) {
	form := [...]mirformat.Form{TileConfig: mirformat.Final, FastPreConfig: mirformat.VirtualTiles, RegAlloc: mirformat.Pseudos}[options.StopAfter]
	var emitted mirformat.Emitted
	result, err := finish(p, options, func(code *tileir.Allocation) (readBack *tileir.Allocation, err error) {
		emitted, err = lifted.Emit(code, form, options.Explain || options.FailOn != 0)
		if err != nil || !options.checks() {
			return nil, err
		}
		readBack, mismatch := lifted.Match(emitted.Func)
		if mismatch != nil {
			return nil, &check.Error{At: mismatch}
		}
		return readBack, nil
	})
	if result == nil {
		return nil, err
	}
	result.Func = &mir.Function{Name: result.Name}
	opaque.Set(result.Func, emitted.Func)
	if result.Report != nil {
		result.Report.listMIR(lifted, emitted)
	}
	return result, err
}
