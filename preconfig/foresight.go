package preconfig

import (
	"github.com/tilecfg/tilecfg/internal/plan"
	"github.com/tilecfg/tilecfg/internal/program"
	"github.com/tilecfg/tilecfg/palette"
)

// outlook is the shape that each register is likely to need next.
type outlook struct {
	shapes [palette.Tiles]program.ShapeID
	regs   plan.RegSet
}

// foresee lets each config also serve what comes after its own steps: an entry costs nothing once a config is loaded anyway.
func (p *placer) foresee() {
	outlooks := make([]outlook, len(p.Blocks))
	// The first pass tells the second what lies beyond the back edges.
	for _, final := range [...]bool{false, true} {
		if !final && len(p.Loops) == 0 {
			continue
		}
		for b := int32(len(p.Blocks)) - 1; b >= 0; b-- {
			var merged outlook
			var weights [palette.Tiles]float64
			for _, e := range p.Blocks[b].Succs {
				ahead := outlooks[p.Edges[e].To]
				p.lookBack(p.EdgeNode(e), &ahead, final)
				for r := range ahead.regs.All() {
					weight := p.Edges[e].Freq
					if !p.Shapes[ahead.shapes[r]].IsConstant() {
						// Where a switch has cases for some sizes and a default for any, the default's shape fits them all.
						weight *= 4
					}
					if weight > weights[r] {
						weights[r], merged.shapes[r], merged.regs = weight, ahead.shapes[r], merged.regs|plan.Only(r)
					}
				}
			}
			p.lookBack(b, &merged, final)
			outlooks[b] = merged
		}
	}
}

// lookBack moves an outlook from the end of a node to its start.
func (p *placer) lookBack(n plan.Node, ahead *outlook, fillPoints bool) {
	steps, points := p.Code[n], p.pointsOf(n)
	for i := len(steps) - 1; i >= 0; i-- {
		step := &steps[i]
		if shape, ok := p.demands(step); ok {
			ahead.shapes[step.Reg], ahead.regs = shape, ahead.regs|plan.Only(step.Reg)
		} else if step.Kind == plan.Wipe {
			ahead.regs = 0
		}
		if last := len(points) - 1; fillPoints && last >= 0 && int(points[last].step) == i {
			p.fill(&points[last], p.BlockOf(n), step.At, ahead)
			points = points[:last]
		}
	}
}

func (p *placer) fill(at *point, block, index int32, ahead *outlook) {
	config := &at.config
	config.Writes = at.needed
	for r := range (ahead.regs &^ at.needed &^ at.live).All() {
		if shape, ok := p.guess(p.Shapes[ahead.shapes[r]], block, index); ok {
			config.Shapes[r], config.Writes = shape, config.Writes|plan.Only(r)
		}
	}
	for r := range (config.Writes &^ at.certain).All() {
		if !config.Shapes[r].IsConstant() {
			config.Clamped |= plan.Only(r)
		}
	}
}

// guess returns the entry to write for a shape that may not be computed yet. An inner loop usually starts with
// whole tiles. Any other shape most likely stays what it was, so its entry is best left alone.
func (p *placer) guess(shape program.Shape, block, index int32) (program.Shape, bool) {
	informed, missing := false, false
	for i, d := range shape {
		switch {
		case d.IsConstant():
		case p.DefinedBefore(d, block, index):
			informed = true
		default:
			informed = informed || p.Depth(p.Dim(d).Block) > p.Depth(block)
			shape[i], missing = program.Largest[i], true
		}
	}
	return shape, (informed || !missing) && shape.MayBeValid()
}
