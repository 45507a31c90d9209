// Package tilecfg allocates and configures Intel AMX tile registers in LLVM machine IR.
//
// [Run] does the whole job on MIR text, and [Allocate] on one function, which
// package mir can read or build. Both prove their result with package check.
// [Options.Explain] adds a [Report] of each config and spill, with its reason.
// To run the passes one by one, start with [Analyze] and end with [Apply].
//
// There is no global state: any number of calls may run at once.
package tilecfg

import (
	"errors"
	"fmt"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/fastpreconfig"
	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/rewrite"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
)

// Plan holds what the passes have decided about a function so far. It is opaque: pass it from
// [Analyze] through the passes to [Apply]. Its fields and methods are not part of the API, and change without notice.
type Plan = plan.Plan

// passes lists what each strategy runs between Analyze and Apply.
func (s Strategy) passes() []func(*Plan) error {
	if s == Global {
		return []func(*Plan) error{preconfig.Divide, regalloc.Global, preconfig.Place}
	}
	segment := func(p *Plan) error { return fastpreconfig.Run(p, fastpreconfig.Options{KeyAreas: s == Area}) }
	return []func(*Plan) error{segment, regalloc.Fast}
}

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
	if !f.UsesVirtualTiles() {
		if err := refuseAllocated(f); err != nil {
			return nil, err
		}
		return &Result{Name: f.Name, Func: f}, nil
	}
	p, err := Analyze(f, options)
	if err != nil {
		return nil, err
	}
	strategy := options.Strategy
	if strategy == Global && (p.HasFixedTiles || options.StopAfter == FastPreConfig) {
		// Only the fast strategy keeps all its code next to the virtual tiles, and so out of the way of fixed ones.
		strategy = Fast
	}
	for _, pass := range strategy.passes() {
		if err := pass(p); err != nil {
			return nil, err
		}
	}
	return Apply(p, options)
}

var errNoFunction = errors.New("tilecfg: the function is nil or has no body")

// refuseAllocated spots MIR whose tiles llc has allocated. Fixed registers in a function that llc does not manage pass through.
func refuseAllocated(f *mir.Function) error {
	if !f.IsManaged() {
		return nil
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			if in := &f.Blocks[b].Instrs[i]; in.Def != mir.NoReg {
				return nil
			} else if in.Kind == mir.LoadConfig {
				return f.Errorf(in, "this MIR is from after register allocation; %s", mir.HowToCut)
			}
		}
	}
	return nil
}

// Analyze checks a function and returns an empty plan for it. Next come
// fastpreconfig.Run and regalloc.Fast; or preconfig.Divide, regalloc.Global and
// preconfig.Place, if the function uses no fixed tile register.
func Analyze(f *mir.Function, options Options) (*Plan, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if f == nil || len(f.Blocks) == 0 {
		return nil, errNoFunction
	}
	p, err := program.New(f, options.AllowBadShapes)
	if err != nil {
		return nil, err
	}
	return plan.New(p, options.costs()), nil
}

// Apply carries out a complete plan, with tileconfig writing the configs, and checks the result.
func Apply(p *Plan, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	form := [...]rewrite.Form{TileConfig: rewrite.Final, FastPreConfig: rewrite.VirtualTiles, RegAlloc: rewrite.Pseudos}[options.StopAfter]
	if p != nil && form == rewrite.VirtualTiles && p.Entry != nil {
		return nil, errors.New("tilecfg: only a plan of the fast strategy can stop after fastpreconfig")
	}
	var placed map[*plan.Step]mir.Position
	var observe rewrite.Observer
	if options.Explain || options.FailOn != 0 {
		placed = map[*plan.Step]mir.Position{}
		observe = func(step *plan.Step, at mir.Position) { placed[step] = at }
	}
	rewritten, err := rewrite.Apply(p, form, observe)
	if errors.Is(err, plan.ErrOrder) {
		return nil, err
	}
	if err == nil && !options.NoCheck && form == rewrite.Final {
		err = check.Function(p.Func, rewritten.Func, check.Options{AllowBadShapes: len(p.Warnings) > 0})
	}
	if err != nil {
		return nil, &BugError{Function: p.Func.Name, Err: err}
	}
	result := &Result{Name: p.Func.Name, Func: rewritten.Func, Stats: countStats(p, rewritten), Warnings: p.Warnings}
	if observe != nil {
		result.Report = describe(p, rewritten.Func, placed)
	}
	return result, errors.Join(result.refusals(options.FailOn)...)
}

// Error is a located fault in the input.
type Error = mir.Error

// BugError reports that tilecfg has failed its own check. The input is not to blame, and there is no result.
type BugError struct {
	Function string
	Err      error // a *check.Error, as a rule
}

func (e *BugError) Error() string {
	return fmt.Sprintf("%v\nthis is a bug in tilecfg, whose allocation of %s failed the check; please report it with the input, and try another strategy meanwhile", e.Err, e.Function)
}

// Unwrap returns Err.
func (e *BugError) Unwrap() error { return e.Err }
