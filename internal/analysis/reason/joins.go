package reason

import (
	"sort"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
)

// ofJoin looks behind a move that makes two paths agree. Unless the tile only changes registers,
// one of the paths has it in memory, and what keeps it there is the reason that helps.
func (f *Finder) ofJoin(n decision.Node, step *decision.Step) Why {
	join := Why{Cause: decision.Join, Words: "paths that meet have it in different places"}
	if f.p.Entry == nil || step.Slot < 0 || f.changesRegisters(n, step.Value) {
		return join
	}
	move := *step
	if step.Kind == decision.Spill && step.Slot != f.p.Home(step.Value) {
		move.Value = program.Value(step.Slot) // it goes to the slot of a phi
	}
	block, call := f.p.BlockOf(n), f.calls.across(n, &move)
	fit := f.budget(block, f.p.Values[move.Value].Shape)
	isNear := call != none && f.p.Ops[call].Block == block
	switch {
	case !isNear && fit > 0 && f.peak(move.Value) > fit:
		return Why{Cause: decision.Pressure, Words: f.ofPressure(move.Value, fit)}
	case call != none:
		return f.calls.blame(call)
	}
	return join
}

// changesRegisters reports whether an edge loads a value that is in a register where the edge starts.
func (f *Finder) changesRegisters(n decision.Node, v program.Value) bool {
	edge := f.p.EdgeOf(n)
	if edge == nil {
		return false
	}
	if _, held := f.p.Exit[edge.From].Find(v); held { // true of eight values at most, so the search is linear
		for _, step := range f.p.Code[n] {
			if step.Value == v && (step.Kind == decision.Reload || step.Kind == decision.Repeat) && step.Why == decision.Join {
				return true
			}
		}
	}
	return false
}

// budget returns the registers that a shape has where a block starts.
func (f *Finder) budget(block int32, shape program.ShapeID) int {
	regions := f.p.Regions
	if len(regions) == 0 {
		return 0
	}
	region := &regions[sort.Search(len(regions)-1, func(i int) bool { return regions[i].EndOp > f.p.Blocks[block].FirstOp })]
	return int(region.RegsFor(shape))
}
