// Package tilecfg allocates and configures Intel AMX tile registers.
//
// [RunIR] does the whole job on LLVM IR, and [Run] on LLVM's machine IR. [Allocate] takes one function that package mir
// has read. A backend with an IR of its own describes it with package tileir, and calls an [Allocator].
// All prove their result with package check. [Options.Explain] adds a [Report] of each config and spill, with its reason.
// To run the passes one by one, start with [Analyze] or plan.New, and end with [Apply].
//
// There is no global state: any number of calls may run at once.
package tilecfg

import (
	"errors"
	"fmt"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/fastpreconfig"
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
	"github.com/tilecfg/tilecfg/internal/format/mirformat"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
	"github.com/tilecfg/tilecfg/tileconfig"
	"github.com/tilecfg/tilecfg/tileir"
)

// Plan holds what the passes have decided about a function so far. It is opaque, prints itself, and can be verified between passes.
type Plan = plan.Plan

func segmentBlocks(p *Plan) error { return fastpreconfig.Run(p, fastpreconfig.Options{}) }
func segmentKeyAreas(p *Plan) error {
	return fastpreconfig.Run(p, fastpreconfig.Options{KeyAreas: true})
}

// passesOf lists what each strategy runs between Analyze and Apply.
var passesOf = [...][]func(*Plan) error{
	Global: {preconfig.Divide, regalloc.Global, preconfig.Place, regalloc.Rotate},
	Fast:   {segmentBlocks, regalloc.Fast},
	Area:   {segmentKeyAreas, regalloc.Fast},
}

// emitter writes an allocation in a format, and returns the edits as it has read them back from that text.
// It may return none if they are not going to be checked.
type emitter func(*tileir.Allocation) (readBack *tileir.Allocation, err error)

// allocate is the whole pipeline, for a function of a file.
func allocate(f *tileir.Func, options Options, emit emitter) (*Result, error) {
	p, err := analyzeText(f, options)
	if err != nil {
		return nil, err
	}
	if err := decide(p, options); err != nil {
		return nil, err
	}
	return finish(p, options, emit)
}

func analyze(f *tileir.Func, options Options) (*Plan, error) {
	p, err := plan.New(f, options.costs())
	if err == nil && len(p.Warnings()) > 0 && !options.AllowBadShapes {
		return nil, p.Warnings()[0]
	}
	return p, err
}

// analyzeText is analyze for a file, whose author may be using the command.
func analyzeText(f *tileir.Func, options Options) (*Plan, error) {
	lenient := options
	lenient.AllowBadShapes = true
	p, err := analyze(f, lenient)
	if err != nil || len(p.Warnings()) == 0 || options.AllowBadShapes {
		return p, err
	}
	refusal := p.Warnings()[0]
	refusal.Advice += ", or pass --allow-bad-shapes to compile it anyway"
	return nil, refusal
}

// decide runs the passes of a strategy.
func decide(p *Plan, options Options) error {
	strategy := options.Strategy
	if strategy == Global && options.StopAfter == FastPreConfig {
		strategy = Fast
	}
	for _, pass := range passesOf[strategy] {
		if err := pass(p); err != nil {
			return err
		}
	}
	return nil
}

// finish writes a complete plan, and proves the result. Without an emitter, it proves the edits themselves.
func finish(p *Plan, options Options, emit emitter) (*Result, error) {
	code, err := tileconfig.Write(p, tileconfig.Options{Unfilled: options.StopAfter != TileConfig})
	if err != nil {
		return nil, err
	}
	decided, proved := opaque.Get[decision.Plan](p), code
	if emit != nil {
		proved, err = emit(code)
	}
	if err == nil && options.checks() {
		err = check.Allocation(decided.Func, proved, check.Options{AllowBadShapes: len(decided.Warnings) > 0})
	}
	if err != nil {
		return nil, &BugError{Function: decided.Func.Name, Err: err}
	}
	memory := decided.Memory
	if emit != nil {
		memory = nil // the results of a file outlive the work on each function
	}
	result := scratch.New(memory, Result{Name: decided.Func.Name, Model: decided.Func, Allocation: code, Stats: withMoves(countStats(decided, code), decided), Warnings: decided.Warnings})
	if options.Explain || options.FailOn != 0 {
		result.Report = describe(decided, code)
	}
	return result, errors.Join(result.refusals(options.FailOn)...)
}

// Apply carries out a complete plan, with tileconfig writing the configs, and checks the result.
// The result has a Func if the plan is from [Analyze].
func Apply(p *Plan, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	decided := opaque.Open[decision.Plan](p)
	if decided == nil {
		return nil, decision.ErrOrder
	}
	if options.StopAfter == FastPreConfig && decided.Entry != nil {
		return nil, errors.New("tilecfg: only a plan of the fast strategy can stop after fastpreconfig")
	}
	if lifted, isMIR := decided.Func.Origin.(*mirformat.Function); isMIR {
		return finishMIR(p, lifted, options)
	}
	return finish(p, options, nil)
}

// Allocator allocates functions that a backend has described with package tileir. The zero value is ready to use.
//
// It keeps its working memory from call to call, so a result is valid only until the next one. It serves one goroutine.
type Allocator struct {
	memory scratch.Arena
	work   workspace.Workspace
	model  tileir.Func
}

// Allocate returns the registers and the edits for a function in Result.Allocation, proved unless the options say otherwise.
// Options.OnReturn, if it is set, overrides the function's Border.
// A fault in f is an [*Error], and a result that fails the check a [*BugError].
func (a *Allocator) Allocate(f *tileir.Func, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if a == nil || f == nil {
		return nil, errNoFunction
	}
	a.memory.Reset()
	a.model, a.work = *f, workspace.Workspace{Memory: &a.memory}
	workspace.Attach(&a.model, &a.work)
	if options.OnReturn != ChooseOnReturn {
		a.model.Border = options.OnReturn.border(false)
	}
	p, err := analyze(&a.model, options)
	if err == nil {
		err = decide(p, options)
	}
	if err != nil {
		return nil, err
	}
	result, err := finish(p, options, nil)
	if result != nil {
		result.Model = f
	}
	return result, err
}

var errNoFunction = errors.New("tilecfg: the function is nil or has no body")

// Error is a located fault in the input.
type Error = tileir.Error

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
