package check

import "github.com/tilecfg/tilecfg/mir"

// shortcut leads back from a block over a run of blocks that can only be entered at the top.
// A claim about memory that nothing in the run touches can go straight there.
// Without this, a thousand tiles in slots would each be followed through every block.
type shortcut struct {
	// Both are ranks, or none. Far is some number of near steps, chosen so that any distance takes few hops.
	near, far int32
	depth     int32 // in near steps
}

func (c *checker) findShortcuts() {
	c.shortcuts = make([]shortcut, len(c.order))
	for rank := range int32(len(c.order)) {
		s := shortcut{near: c.topOfRun(rank), far: none}
		if s.near != none {
			near := c.shortcuts[s.near]
			s.depth, s.far = near.depth+1, s.near
			if near.far != none {
				if far := c.shortcuts[near.far]; far.far != none && near.depth-far.depth == far.depth-c.shortcuts[far.far].depth {
					s.far = far.far
				}
			}
		}
		c.shortcuts[rank] = s
	}
}

// topOfRun returns the nearest earlier rank such that all blocks after it, up to last, have their predecessors in between.
func (c *checker) topOfRun(last int32) int32 {
	const patience = 256
	top, steps := last-1, 0
	for rank := last; rank > top && top >= 0; rank-- {
		if steps++; steps > patience {
			return none
		}
		if near := c.shortcuts[rank].near; rank < last && near != none {
			top, rank = min(top, near), near+1
			continue
		}
		for _, pred := range c.flow.Preds(c.order[rank]) {
			if steps++; c.blocks[pred].matched {
				if c.blocks[pred].rank > last {
					return none
				}
				top = min(top, c.blocks[pred].rank)
			}
		}
	}
	return top
}

// skipAhead moves a claim about memory from the start of its block to that of the earliest block from which on nothing concerns it.
func (c *checker) skipAhead(g *goal) {
	const worthwhile = 64
	if len(c.order) < worthwhile {
		return
	}
	if c.shortcuts == nil {
		c.findShortcuts()
	}
	rank, barrier := c.blocks[g.at.Block].rank, c.lastWriter(g)
	if g.value >= 0 {
		barrier = max(barrier, c.blocks[c.tiles[g.value].def.Block].rank)
	}
	for s := c.shortcuts[rank]; s.near > barrier; s = c.shortcuts[rank] {
		if rank = s.near; s.far > barrier {
			rank = s.far
		}
	}
	g.at = mir.Position{Block: c.order[rank]}
}

// lastWriter returns the rank of the last block, up to a claim's own, that may write what the claim is about.
func (c *checker) lastWriter(g *goal) int32 {
	block := &c.blocks[g.at.Block]
	if g.kind == inSlot {
		if last := c.lastSpill(g.place, block.endEvent); last != none {
			return c.blocks[c.events[last].at.Block].rank
		}
		return none
	}
	for rank := len(c.lastWrite); rank <= int(block.rank); rank++ {
		switch {
		case len(c.writesIn(c.order[rank])) > 0:
			c.lastWrite = append(c.lastWrite, int32(rank))
		case rank == 0:
			c.lastWrite = append(c.lastWrite, none)
		default:
			c.lastWrite = append(c.lastWrite, c.lastWrite[rank-1])
		}
	}
	return c.lastWrite[block.rank]
}
