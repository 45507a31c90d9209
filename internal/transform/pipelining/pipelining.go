// Package pipelining keeps the matrix pipe busy: it splits loops, schedules blocks and unrolls loops in a function of LLVM IR where that pays.
//
// Cheap estimates propose changes. Each proposal is then made and allocated, and is timed on the same path
// through the function as the best version so far. It is kept only if it is faster by one measure and slower by none.
// Each change that the result has is checked.
package pipelining

import (
	"github.com/tilecfg/tilecfg/internal/format/alias"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/transform/schedule"
	"github.com/tilecfg/tilecfg/internal/transform/verify"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = llvmir.None

// Options connects Improve to the rest of the pipeline.
type Options struct {
	Costs tileir.Costs
	Calls *calls.Summaries
	// Lift returns a new model of a version of the function, with the same numbers for its blocks.
	Lift func(*llvmir.Function) (*tileir.Func, error)
}

// Best is the version of a function that Improve has chosen.
type Best struct {
	Model *tileir.Func
	// Plan is complete, or nil if there was nothing to compare.
	Plan *plan.Plan
}

// Improve returns a faster version of a lowered function, or the function itself. It changes neither that nor its model.
// An error means that a transformation has failed its check. Faults of the input are left for the allocator to report.
func Improve(f *llvmir.Function, model *tileir.Func, options Options) (Best, error) {
	t := tuner{Options: options, best: &version{ir: f, model: model}}
	if _, optnone := f.Attribute(f.Attributes(), "optnone"); optnone || len(f.Implicit) > 0 || model.ReturnsTwice {
		return Best{Model: model}, nil
	}
	for _, step := range [...]func() error{t.split, t.schedule, t.scheduleCrowded, t.unroll} {
		if err := step(); err != nil {
			return Best{}, err
		}
	}
	return Best{t.best.model, t.best.plan}, nil
}

type facts struct {
	*calls.Function
	*alias.Analysis
}

func (t *tuner) schedule() error { return t.scheduleBlocks(blocksToSchedule(t.best.model)) }

func (t *tuner) scheduleBlocks(blocks []schedule.Block) error {
	f := t.best.ir
	if len(blocks) == 0 {
		return nil
	}
	effects := t.Calls.In(f)
	known := facts{effects, alias.New(effects)}
	order := schedule.Choose(f, known, &t.Costs, blocks)
	if order == nil || !t.start() {
		return nil
	}
	scheduled, err := order.Apply(f)
	if err == nil {
		err = verify.Scheduled(f, scheduled, order, known)
	}
	if err != nil {
		return err
	}
	t.keepIfBetter(t.try(scheduled, t.best.path))
	return nil
}
