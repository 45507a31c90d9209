package program

import (
	"slices"
	"sort"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Far is the distance that NextUse adds for each loop that must end before the use.
const Far = 1 << 24

// NextUse estimates how many positions lie between a point of a block and the next op that needs a
// value, or a phi that the value flows into. It also returns the read of the value that leads there.
func (p *Program) NextUse(v Value, b int32, at Pos) (distance int, next Use) {
	const lookahead = 4
	info := &p.Values[v]
	reads := info.Reads
	after := func(pos Pos) int { return sort.Search(len(reads), func(i int) bool { return reads[i].At >= pos }) }
	distance, next = Far*Far, Use{At: at, Block: b, Phi: None}
	// consider reports whether an op is among the reads, so that those further on cannot be nearer.
	consider := func(reads []Use, loop int32, until Pos, offset int) bool {
		for _, read := range reads[:min(len(reads), lookahead)] {
			if read.At > until {
				break
			}
			d := offset + int(read.At)
			if read.Phi != None {
				if d += p.phiDistance[read.Phi]; !p.InLoop(p.Values[read.Phi].Block, loop) {
					d += Far
				}
			}
			if d < distance {
				distance, next = d, read
			}
			if read.Phi == None {
				return true
			}
		}
		return false
	}
	first, exits := after(at), 0
	for loop := p.Blocks[b].Loop; loop != None && exits < distance; loop, exits = p.Loops[loop].Parent, exits+Far {
		start, end := p.Blocks[p.Loops[loop].First].Start, p.Blocks[p.Loops[loop].End-1].End
		if consider(reads[first:], loop, end, exits-int(at)) {
			return distance, next
		}
		if first > 0 && reads[first-1].At >= start && !p.InLoop(info.Block, loop) {
			consider(reads[after(start):first], loop, end, exits+int(end-at-start))
		}
	}
	if exits < distance {
		consider(reads[first:], None, p.Blocks[len(p.Blocks)-1].End, exits-int(at))
	}
	return distance, next
}

// measurePhis runs twice, so that the distances along back edges are known the second time.
func (p *Program) measurePhis() {
	for range min(2, 1+len(p.Loops)) {
		for b := range slices.Backward(p.Blocks) {
			for _, phi := range p.Blocks[b].Phis {
				if p.phiDistance == nil {
					p.phiDistance = scratch.Repeat[int](p.Memory, Far, len(p.Values))
				}
				distance, _ := p.NextUse(phi.Def, int32(b), p.Blocks[b].Start)
				p.phiDistance[phi.Def] = min(distance, 4*Far)
			}
		}
	}
}
