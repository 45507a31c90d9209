package tileconfig

// Each tile instruction demands shapes of its registers. A demand travels backwards, through the phis of its sizes,
// to the given configs that serve it. Each event lets one demand per register pass, so the work is linear.
// The first one wins. check/given.go relies on their order: loads and zeros first, and each kind in reverse postorder.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// demand is the shape that an instruction needs a register to have.
type demand struct {
	by    *event // nil if there is no demand
	tile  int    // as in tileir.OperandShape
	shape program.Shape
	// A load or a zero gives a register its shape. Other instructions
	// only name it again, maybe by other integers with the same values.
	defines bool
	// uncertain means that control may turn away before it reaches the instruction.
	uncertain bool
}

// tracer carries the demands on one register.
type tracer struct {
	*pass
	reg    tileir.Reg
	passed []demand // by event: what is needed just before it
}

func (p *pass) traceDemands() error {
	t := tracer{pass: p, passed: make([]demand, len(p.events))}
	for t.reg = range palette.Tiles {
		clear(t.passed)
		for _, defining := range [...]bool{true, false} {
			for i := range p.events {
				if d, ok := t.demandOf(&p.events[i]); ok && d.defines == defining {
					if err := t.trace(i, d); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (t *tracer) demandOf(e *event) (demand, bool) {
	if !e.in.Op.HasShape() {
		return demand{}, false
	}
	if tile := slices.Index(e.run.Srcs[:len(e.in.Tiles())], t.reg); tile >= 0 {
		return demand{by: e, tile: tile, shape: t.named(e.in, tile)}, true
	}
	return demand{by: e, shape: t.named(e.in, 0), defines: true}, e.in.Op.MakesTile() && e.run.Dst == t.reg
}

type pendingDemand struct {
	event int
	demand
}

func (t *tracer) trace(from int, d demand) error {
	for work := []pendingDemand{{from, d}}; len(work) > 0; {
		next := work[len(work)-1]
		work = work[:len(work)-1]
		left, err := t.traceInBlock(next.event, next.demand)
		if err != nil {
			return err
		}
		if left.by == nil {
			continue
		}
		for _, arrival := range t.Arrivals(t.events[next.event].at.Block) {
			earlier := left
			earlier.uncertain = left.uncertain || len(t.f.Blocks[arrival.From].Succs) > 1
			earlier.shape = program.Shape{t.across(left.shape[0], arrival.Edge), t.across(left.shape[1], arrival.Edge)}
			work = append(work, pendingDemand{t.blocks[arrival.From].end - 1, earlier})
		}
	}
	// Paths with configs of their own may have different shapes, of which only one comes to this use.
	if c := d.by.before.only; c != nil && contradicts(d.shape, c.entries[t.reg].shape) {
		return t.conflict(d, c.entries[t.reg])
	}
	return nil
}

// traceInBlock returns what is left of a demand at the start of the block, if anything.
func (t *tracer) traceInBlock(i int, d demand) (demand, error) {
	b := t.events[i].at.Block
	for ; i >= t.blocks[b].first; i-- {
		e := &t.events[i]
		d.shape = t.before(d.shape, e.at)
		if e.config != nil {
			return demand{}, t.settle(e.config, d)
		}
		if other := t.passed[i]; other.by != nil {
			if d.defines && d.shape != other.shape {
				return demand{}, t.conflict(d, other)
			}
			return demand{}, nil
		}
		t.passed[i] = d
	}
	d.shape = t.before(d.shape, tileir.Position{Block: b})
	return d, nil
}

func (t *tracer) settle(c *config, d demand) error {
	for _, size := range d.shape {
		if size == unknown || !size.IsConstant() && !t.CanRead(c.at, integerIn(size)) {
			return t.f.Errorf(d.by.at, "the shape %s of $tmm%d is not available at its config on %v; compute it before the config, or load another config after it",
				t.shapeName(d), t.reg, t.f.Locate(c.at))
		}
	}
	c.entries[t.reg] = d
	return nil
}

func contradicts(a, b program.Shape) bool {
	for half := range a {
		if a[half].IsConstant() && b[half].IsConstant() && a[half] != b[half] {
			return true
		}
	}
	return false
}

func (t *tracer) conflict(d, other demand) error {
	return t.f.Errorf(d.by.at, "$tmm%d is %s here but %s on %v, under one config; use another register, or load another config in between",
		t.reg, t.shapeName(d), t.shapeName(other), t.f.Locate(other.by.at))
}
