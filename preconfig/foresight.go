package preconfig

// Invariants: a guess never changes the entry of a register that is live or needed at its point, and each run-time entry
// that is not certain to be used is clamped. So a wrong guess costs a config, and never a fault.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// outlook is the shape that each register is likely to need next.
type outlook struct {
	shapes [palette.Tiles]program.ShapeID
	regs   decision.RegSet
	// costly are those that are next needed where tiles are live, so that a config there has to carry them.
	costly decision.RegSet
}

// foresee lets each config also serve what comes after its own steps: an entry costs nothing once a config is loaded anyway.
func (p *placer) foresee() {
	outlooks := scratch.Make[outlook](p.Memory, len(p.Blocks))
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
						weights[r], merged.shapes[r], merged.regs = weight, ahead.shapes[r], merged.regs|decision.Only(r)
						merged.costly = merged.costly&^decision.Only(r) | ahead.costly&decision.Only(r)
					}
				}
			}
			p.lookBack(b, &merged, final)
			outlooks[b] = merged
		}
	}
}

// lookBack moves an outlook from the end of a node to its start.
func (p *placer) lookBack(n decision.Node, ahead *outlook, fillPoints bool) {
	steps, points := p.Code[n], p.pointsOf(n)
	for i := len(steps) - 1; i >= 0; i-- {
		step := &steps[i]
		if shape, ok := p.demands(step); ok {
			ahead.shapes[step.Reg], ahead.regs = shape, ahead.regs|decision.Only(step.Reg)
		} else if step.Kind == decision.Wipe {
			ahead.regs = 0
		}
		if last := len(points) - 1; last >= 0 && int(points[last].step) == i {
			at := &points[last]
			if ahead.costly &^= at.needed; at.live != 0 {
				ahead.costly |= at.needed
			}
			if fillPoints {
				p.fill(at, p.BlockOf(n), step.At, ahead)
			}
			points = points[:last]
		}
	}
}

func (p *placer) fill(at *point, block, index int32, ahead *outlook) {
	config := &at.config
	config.Writes = at.needed
	p.forecasts = p.forecasts[:0]
	for r := range (ahead.regs &^ at.needed &^ at.live).All() {
		shape, quality := p.guess(p.Shapes[ahead.shapes[r]], block, index)
		if quality == useless || !shape.MayBeValid() {
			continue
		}
		config.Shapes[r], config.Writes = shape, config.Writes|decision.Only(r)
		// If an inner loop is going to start with a new config, that is best loaded now, while there is nothing to carry.
		if quality == firstTrip && at.live == 0 && ahead.costly.Has(r) {
			at.needed |= decision.Only(r)
		}
	}
	for r := range (config.Writes &^ at.certain).All() {
		if !config.Shapes[r].IsConstant() {
			config.Clamped |= decision.Only(r)
		}
	}
}

type guessQuality uint8

const (
	useless   guessQuality = iota
	likely                 // worth writing if a config is loaded anyway
	firstTrip              // what an inner loop will compute when it starts
)

// guess returns the entry to write for a shape that may not be computed yet. If it cannot be forecast, an
// inner loop usually starts with whole tiles, and any other shape most likely stays what it was.
func (p *placer) guess(shape program.Shape, block, index int32) (program.Shape, guessQuality) {
	informed, missing, inner := false, false, false
	for i, d := range shape {
		if d.IsConstant() {
			continue
		}
		if p.DefinedBefore(d, block, index) {
			informed = true
			continue
		}
		deeper := p.Depth(p.Dim(d).Block) > p.Depth(block)
		if shape[i] = p.forecast(d, block, index); shape[i] == none {
			shape[i], missing, informed = program.Largest[i], true, informed || deeper
		} else {
			informed, inner = true, inner || deeper && p.Blocks[p.Dim(d).Block].Freq >= p.Blocks[block].Freq
		}
	}
	switch {
	case inner && !missing:
		return shape, firstTrip
	case informed || !missing:
		return shape, likely
	}
	return shape, useless
}

// forecast makes at most one for each Dim at a point.
func (p *placer) forecast(d program.Dim, block, index int32) program.Dim {
	for _, known := range p.forecasts {
		if known[0] == d {
			return known[1]
		}
	}
	forecast, _ := p.Forecast(d, block, index)
	p.forecasts = scratch.Append(p.Memory, p.forecasts, [2]program.Dim{d, forecast})
	return forecast
}
