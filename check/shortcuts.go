package check

import "github.com/tilecfg/tilecfg/internal/analysis/scratch"

// shortcut leads back from a node over a run of nodes that can only be entered at the top.
// A claim about memory that nothing in the run touches can go straight there.
// Without this, a thousand tiles in slots would each be followed through every block.
type shortcut struct {
	// Both are nodes, or none. Far is some number of near steps, chosen so that any distance takes few hops.
	near, far nodeID
	depth     int32 // in near steps
}

func (p *prover) findShortcuts() {
	p.shortcuts = scratch.Make[shortcut](p.memory, len(p.nodes))
	for n := range int32(len(p.nodes)) {
		s := shortcut{near: p.topOfRun(n), far: none}
		if s.near != none {
			near := p.shortcuts[s.near]
			s.depth, s.far = near.depth+1, s.near
			if near.far != none {
				if far := p.shortcuts[near.far]; far.far != none && near.depth-far.depth == far.depth-p.shortcuts[far.far].depth {
					s.far = far.far
				}
			}
		}
		p.shortcuts[n] = s
	}
}

// topOfRun returns the nearest earlier node such that all after it, up to last, have their predecessors in between.
func (p *prover) topOfRun(last nodeID) nodeID {
	const patience = 256
	top, steps := last-1, 0
	for n := last; n > top && top >= 0; n-- {
		if steps++; steps > patience {
			return none
		}
		if near := p.shortcuts[n].near; n < last && near != none {
			top, n = min(top, near), near+1
			continue
		}
		for _, pred := range p.flow.Preds(n) {
			if pred > last {
				return none
			}
			top, steps = min(top, pred), steps+1
		}
	}
	return top
}

// skipAhead moves a claim about memory from the start of its node to that of the earliest node from which on nothing concerns it.
func (p *prover) skipAhead(g *goal) {
	const worthwhile = 64
	if len(p.nodes) < worthwhile {
		return
	}
	if p.shortcuts == nil {
		p.findShortcuts()
	}
	n, barrier := g.at.node, p.lastWriter(g)
	if g.value > 0 {
		barrier = max(barrier, p.defOf(g.value).node)
	}
	for s := p.shortcuts[n]; s.near > barrier; s = p.shortcuts[n] {
		n = s.near
		if s.far > barrier {
			n = s.far
		}
	}
	g.at = point{n, p.nodes[n].start}
}

// lastWriter returns the last node, up to a claim's own, that may write what the claim is about.
func (p *prover) lastWriter(g *goal) nodeID {
	if g.kind == inSlot {
		if last := p.lastSlotWrite(g.slot, p.nodes[g.at.node].endEvent); last != none {
			return p.events[last].at.node
		}
		return none
	}
	end := p.here.index
	if next := int(g.at.node) + 1; next < len(p.nodes) {
		end = p.nodes[next].start
	}
	if w := p.lastWrite(g.value, end); w != nil {
		return w.at.node
	}
	return none
}
