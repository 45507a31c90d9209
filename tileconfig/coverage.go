package tileconfig

import "github.com/tilecfg/tilecfg/internal/format/machine"

// coverage says which config is loaded at a point.
type coverage struct {
	visited bool
	lost    bool    // on some path there is none
	only    *config // if all paths agree
	// unreleased means that one may need releasing. A call does not clear it, as most leave the unit alone.
	unreleased bool
}

func (c coverage) after(e *event) coverage {
	switch {
	case e.config != nil:
		return coverage{visited: true, only: e.config, unreleased: true}
	case e.in != nil && losesConfig(e.in):
		return coverage{visited: true, lost: true, unreleased: c.unreleased && !takesOver(e.in)}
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

// findCoverage makes sure that every pseudo runs under a config. A block's coverage changes at most four times.
func (p *pass) findCoverage() error {
	p.blocks[0].entered = coverage{visited: true, lost: true}
	for work := []machine.BlockID{0}; len(work) > 0; work = work[1:] {
		left := p.coverageAtEnd(work[0])
		for _, succ := range p.flow.Succs(work[0]) {
			joined := p.blocks[succ].entered.join(left)
			if p.f.Blocks[succ].IsLandingPad() {
				joined.lost, joined.only = true, nil
			}
			if joined != p.blocks[succ].entered {
				p.blocks[succ].entered, work = joined, append(work, succ)
			}
		}
	}
	for _, block := range p.blocks {
		c := block.entered
		for i := block.first; i < block.end; i++ {
			e := &p.events[i]
			if c.lost && e.in != nil && e.in.IsPseudo() && e.config == nil {
				return p.f.Errorf(e.in, "%s can run with no config loaded; put a PLDTILECFGV on every path to it, after the last call", e.in.Opcode())
			}
			e.under, c = c.only, c.after(e)
		}
	}
	return nil
}

func (p *pass) coverageAtEnd(b machine.BlockID) coverage {
	c := p.blocks[b].entered
	for i := p.blocks[b].first; i < p.blocks[b].end; i++ {
		c = c.after(&p.events[i])
	}
	return c
}
