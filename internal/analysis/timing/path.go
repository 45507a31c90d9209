package timing

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Path is a made-up run of a few calls of a function. It names each edge by its place among the successors of its
// block. Scheduling and unrolling leave those alone, so that every version of the function can follow one path.
type Path []int32

// endOfCall stands in a Path for a block without successors.
const endOfCall = -1

const none = program.None

// ChoosePath takes each edge about as often as its frequency says, but keeps loops short.
// Its length is at most proportional to the function's.
func ChoosePath(p *decision.Plan) Path {
	const mostCalls, leastHops, hopsPerBlock = 8, 512, 32
	w := newWalker(p)
	hops, work := leastHops+hopsPerBlock*len(p.Blocks), hopsPerBlock*(leastHops+len(p.Ops)+len(p.Edges))
	path, isPending, pending := scratch.Reserve[int32](p.Memory, hops), scratch.Make[bool](p.Memory, len(p.Blocks)), 0
	for b := range p.Blocks {
		if isPending[b] = p.Blocks[b].FirstOp < p.Blocks[b].EndOp; isPending[b] {
			pending++
		}
	}
	for calls := 0; calls < mostCalls && pending > 0; calls++ {
		for b := int32(0); b != none && len(path) < hops && work > 0; {
			block := &p.Blocks[b]
			if isPending[b] {
				isPending[b], pending = false, pending-1
			}
			edge := w.choose(block)
			path, work, b = append(path, edge), work-len(p.Code[b])-len(block.Succs), none
			if edge != endOfCall {
				b = p.Edges[block.Succs[edge]].To
			}
		}
	}
	return path
}

type walker struct {
	*decision.Plan
	credit []float64 // by edge: how often it should have been taken, less how often it was
	height []int     // by loop: 0 without tile instructions, 1 for an innermost loop with some, and so on
}

func newWalker(p *decision.Plan) walker {
	w := walker{Plan: p, credit: scratch.Make[float64](p.Memory, len(p.Edges)), height: scratch.Make[int](p.Memory, len(p.Loops))}
	for l := len(p.Loops) - 1; l >= 0; l-- {
		loop := p.Loops[l]
		if p.Blocks[loop.First].FirstOp < p.Blocks[loop.End-1].EndOp {
			w.height[l] = max(w.height[l], 1)
		}
		if loop.Parent != none && w.height[l] > 0 {
			w.height[loop.Parent] = max(w.height[loop.Parent], w.height[l]+1)
		}
	}
	for e := range int32(len(p.Edges)) {
		if w.leaves(e) {
			w.credit[e] = -0.99 // or a loop would first be left halfway
		}
	}
	return w
}

func (w *walker) leaves(e int32) bool {
	return !w.InLoop(w.Edges[e].To, w.Blocks[w.Edges[e].From].Loop)
}

// trips is no whole number unless it is known, so that the path leaves by every copy of an unrolled loop.
func (w *walker) trips(loop int32) float64 {
	const longestKnown = 16
	known := w.Func.Blocks[w.Blocks[w.Loops[loop].First].ID].Trips
	if w.height[loop] > 0 && known > 0 && known <= longestKnown>>(w.height[loop]-1) {
		return float64(known)
	}
	return [...]float64{1, 7.6, 2.6, 1.2}[min(w.height[loop], 3)]
}

// weight favours the way into a loop over the way around it, which is there for empty problems.
func (w *walker) weight(e int32) float64 {
	const intoLoop = 4
	edge := &w.Edges[e]
	to := edge.To
	if succs := w.Blocks[to].Succs; len(succs) == 1 && !w.IsHeader(to) {
		to = w.Edges[succs[0]].To
	}
	if to > edge.From && w.IsHeader(to) {
		return intoLoop * edge.Freq
	}
	return edge.Freq
}

// choose returns the place of the edge that is most overdue.
func (w *walker) choose(block *program.Block) int32 {
	var staying, leaving float64
	for _, e := range block.Succs {
		if w.leaves(e) {
			leaving += w.weight(e)
		} else {
			staying += w.weight(e)
		}
	}
	if staying > 0 && leaving > 0 {
		trips := w.trips(block.Loop)
		staying, leaving = staying*trips/(trips-1), leaving*trips
	}
	best := int32(endOfCall)
	for i, e := range block.Succs {
		if w.leaves(e) {
			w.credit[e] += w.weight(e) / leaving
		} else {
			w.credit[e] += w.weight(e) / staying
		}
		if best == endOfCall || w.credit[e] > w.credit[block.Succs[best]] {
			best = int32(i)
		}
	}
	if best != endOfCall {
		w.credit[block.Succs[best]]--
	}
	return best
}
