package pipelining

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/transform/schedule"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// scheduleCrowded schedules the blocks that are short of registers because other shapes have some of them.
// Only an allocation shows which those are.
func (t *tuner) scheduleCrowded() error {
	if !mayBeCrowded(t.best.model) || !t.start() {
		return nil
	}
	p := opaque.Get[decision.Plan](t.best.plan)
	var blocks []schedule.Block
	for b := range p.Blocks {
		used, isShort := decision.RegSet(0), false
		for i := range p.Code[b] {
			step := &p.Code[b][i]
			reads, _ := p.Effect(step)
			used, isShort = used|reads, isShort || step.Why == decision.Pressure
		}
		if isShort && operandsOfADot <= used.Len() && used.Len() < palette.Tiles {
			blocks = append(blocks, schedule.Block{Node: graph.Node(p.Blocks[b].ID), Registers: used.Len()})
		}
	}
	return t.scheduleBlocks(blocks)
}

const operandsOfADot = 3

// mayBeCrowded reports whether a function has dot products of several shapes, and a block with enough of them to reorder.
func mayBeCrowded(f *tileir.Func) bool {
	const leastDots = 4
	var sizes []tileir.Value
	hasSeveralShapes, hasEnough := false, false
	for b := range f.Blocks {
		dots := 0
		for i := range f.Blocks[b].Instrs {
			if in := &f.Blocks[b].Instrs[i]; in.Op == tileir.Dot {
				hasSeveralShapes = hasSeveralShapes || sizes != nil && !slices.Equal(sizes, in.Sizes())
				sizes, dots = in.Sizes(), dots+1
			}
		}
		hasEnough = hasEnough || dots >= leastDots
	}
	return hasSeveralShapes && hasEnough
}
