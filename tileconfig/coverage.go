package tileconfig

import (
	"slices"

	"github.com/tilecfg/tilecfg/tileir"
)

// coverage says which given config is loaded at a point.
type coverage struct {
	visited bool
	lost    bool // on some path there is none
	// unreleased means that one may need releasing. A call does not clear it, as most leave the unit alone.
	unreleased bool
	only       *config // if all paths agree
}

func (c coverage) after(e *event) coverage {
	switch {
	case e.config != nil:
		return coverage{visited: true, only: e.config, unreleased: true}
	case e.in.LosesTiles():
		return coverage{visited: true, lost: true, unreleased: c.unreleased && e.in.Op != tileir.FixedConfig}
	}
	return c
}

func (c coverage) join(other coverage) coverage {
	if !c.visited {
		return other
	}
	if c.only != other.only {
		c.only = nil
	}
	c.lost, c.unreleased = c.lost || other.lost, c.unreleased || other.unreleased
	return c
}

// findCoverage makes sure that every tile instruction runs under a config. A block's coverage changes at most four times.
func (p *pass) findCoverage() error {
	p.blocks[0].entered = coverage{visited: true, lost: true}
	for work := []tileir.BlockID{0}; len(work) > 0; work = work[1:] {
		events, c := p.eventsOf(work[0]), p.blocks[work[0]].entered
		for i := range events {
			events[i].before, c = c, c.after(&events[i])
		}
		for _, edge := range p.f.Blocks[work[0]].Succs {
			left, to := c, &p.blocks[edge.To]
			if edge.Kind == tileir.Early {
				exit, _ := slices.BinarySearchFunc(events, edge.Exit, func(e event, index int32) int { return int(e.at.Index - index) })
				left = events[exit].before.after(&events[exit])
			}
			if joined := to.entered.join(left); joined != to.entered {
				to.entered, work = joined, append(work, edge.To)
			}
		}
	}
	for b := range tileir.BlockID(len(p.blocks)) {
		for _, e := range p.eventsOf(b) {
			if e.before.lost && e.in.Op.HasShape() {
				return p.f.Errorf(e.at, "%s can run with no config loaded; put a PLDTILECFGV on every path to it, after the last call", p.f.Describe(e.at))
			}
		}
	}
	return nil
}
