package tileconfig

import (
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
)

// demand is the shape that an instruction needs a register to have. It travels backwards to the configs that serve it.
type demand struct {
	by     *event // nil if there is no demand
	source int    // as in namedShape
	shape  shape
	// A load or a zero gives a register its shape. Other instructions
	// only name it again, maybe by other registers with the same values.
	defines bool
	// uncertain means that control may turn away before it reaches the instruction.
	uncertain bool
}

// tracer carries the demands on one register. It passes each event once.
type tracer struct {
	*pass
	tile   int
	passed []demand // by event: what is needed just before it
	phis   phiInputs
}

func (p *pass) fillConfigs() error {
	t := tracer{pass: p, passed: make([]demand, len(p.events)), phis: phiInputs{}}
	for t.tile = range palette.Tiles {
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
	if e.in == nil || !e.in.IsPseudo() || e.config != nil {
		return demand{}, false
	}
	for i, source := range x86.TileSources(e.in, t.f.Operands(e.in)) {
		if int(source.Value) == t.tile {
			return demand{by: e, source: i, shape: e.namedShape(i)}, true
		}
	}
	tile, ok := e.in.DefinedTile()
	return demand{by: e, shape: e.namedShape(0), defines: true}, ok && tile == t.tile
}

type pendingDemand struct {
	event int
	demand
}

func (t *tracer) trace(from int, d demand) error {
	for work := []pendingDemand{{from, d}}; len(work) > 0; {
		next := work[len(work)-1]
		work = work[:len(work)-1]
		b := t.events[next.event].at.Block
		left, err := t.traceInBlock(next.event, next.demand)
		if err != nil {
			return err
		}
		if left.by == nil {
			continue
		}
		for _, pred := range t.flow.Preds(b) {
			if !t.flow.Reachable(pred) {
				continue
			}
			earlier := left
			earlier.uncertain = left.uncertain || len(t.flow.Succs(pred)) > 1
			for half, v := range left.shape {
				earlier.shape[half] = t.across(v, b, pred, t.phis)
			}
			work = append(work, pendingDemand{t.blocks[pred].end - 1, earlier})
		}
	}
	// Paths with configs of their own may have different shapes, of which only one comes to this use.
	if c := d.by.under; c != nil && contradicts(d.shape, c.entries[t.tile].shape) {
		return t.conflict(d, c.entries[t.tile])
	}
	return nil
}

// traceInBlock returns what is left of a demand at the start of the block, if anything.
func (t *tracer) traceInBlock(i int, d demand) (demand, error) {
	b := t.events[i].at.Block
	for ; i >= t.blocks[b].first; i-- {
		e := &t.events[i]
		d.shape = shape{t.before(d.shape[0], e.at), t.before(d.shape[1], e.at)}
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
	start := machine.Position{Block: b}
	d.shape = shape{t.before(d.shape[0], start), t.before(d.shape[1], start)}
	return d, nil
}

func (t *tracer) settle(c *config, d demand) error {
	for _, v := range d.shape {
		if v.kind != constant && v.kind != virtual && !c.holders.has(v) {
			return t.f.Errorf(d.by.in, "the shape %s of $tmm%d is not available at its config on line %d; compute it before the config, or load another config after it",
				t.shapeName(d), t.tile, t.f.Line(t.f.At(c.at)))
		}
	}
	c.entries[t.tile] = d
	return nil
}

func contradicts(a, b shape) bool {
	for half := range a {
		if a[half].kind == constant && b[half].kind == constant && a[half] != b[half] {
			return true
		}
	}
	return false
}

func (t *tracer) conflict(d, other demand) error {
	return t.f.Errorf(d.by.in, "$tmm%d is %s here but %s on line %d, under one config; use another register, or load another config in between",
		t.tile, t.shapeName(d), t.shapeName(other), t.f.Line(other.by.in))
}
