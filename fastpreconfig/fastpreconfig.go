// Package fastpreconfig decides where configs go under the fast strategy, in one reverse walk per block.
//
// A config covers the tile instructions below it, and comes after the last
// definition of a shape that they need. A call, a shape that is defined later,
// or a lack of registers for one more shape starts another. No tile stays in a
// register across a config or the end of a block.
package fastpreconfig

import (
	"slices"

	"github.com/tilecfg/tilecfg/plan"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// Options adjusts Run.
type Options struct {
	// KeyAreas gives each key area of the volatile model a config of its own:
	// an area ends with a store, and holds at most one dot product.
	KeyAreas bool
}

// Run divides each block of a new plan into runs that share a config. regalloc.Fast comes next.
func Run(handle *plan.Plan, options Options) error {
	p, err := decision.Advance(handle, decision.Analysed, decision.Segmented)
	if err != nil {
		return err
	}
	for b := int32(len(p.Blocks)) - 1; b >= 0; b-- {
		w := walk{Plan: p, block: b, options: options}
		for op := p.Blocks[b].EndOp - 1; op >= p.Blocks[b].FirstOp; op-- {
			w.visit(op)
		}
		w.close(decision.BlockEnd)
	}
	slices.Reverse(p.Regions)
	return nil
}

// walk grows a region upwards.
type walk struct {
	*decision.Plan
	options Options
	block   int32

	region  decision.Region
	regs    uint8 // the sum of the region's budgets
	lastDef int32 // the last instruction that defines one of its shapes
	hasDot  bool
}

func (w *walk) visit(index int32) {
	op := &w.Ops[index]
	switch {
	case op.NeedsNoConfig():
		w.close(decision.Call)
		return
	case w.regs == 0:
	case w.lastDef >= op.At:
		w.close(decision.NewShape)
	case w.options.KeyAreas && (op.Kind == program.Read || op.Kind == program.Dot && w.hasDot):
		w.close(decision.KeyArea)
	case w.regs+w.shortfall(op) > palette.Tiles:
		w.close(decision.OtherShape)
	}
	if w.regs == 0 {
		w.region.EndOp, w.lastDef = index+1, program.None
	}
	w.region.FirstOp, w.hasDot = index, w.hasDot || op.Kind == program.Dot
	for shape, count := range w.Needs(op) {
		budget := w.budget(shape)
		if budget == nil {
			budget = &w.region.Budgets[w.region.BudgetCount]
			budget.Shape, w.region.BudgetCount = shape, w.region.BudgetCount+1
			w.lastDef = max(w.lastDef, w.LastDefIn(w.block, shape))
		}
		if count > budget.Regs {
			w.regs, budget.Regs = w.regs+count-budget.Regs, count
		}
	}
}

func (w *walk) budget(shape program.ShapeID) *decision.Budget {
	for i := range w.region.BudgetCount {
		if w.region.Budgets[i].Shape == shape {
			return &w.region.Budgets[i]
		}
	}
	return nil
}

// shortfall counts the registers that an op needs beyond the region's budgets.
func (w *walk) shortfall(op *program.Op) (missing uint8) {
	for shape, count := range w.Needs(op) {
		if budget := w.budget(shape); budget != nil {
			count -= min(count, budget.Regs)
		}
		missing += count
	}
	return missing
}

func (w *walk) close(why decision.Cause) {
	if w.regs > 0 {
		w.region.Why = why
		w.Regions = scratch.Append(w.Memory, w.Regions, w.region)
	}
	w.region, w.regs, w.hasDot = decision.Region{}, 0, false
}
