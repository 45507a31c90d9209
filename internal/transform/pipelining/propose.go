package pipelining

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/transform/unroll"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// The budget for code, in instructions of LLVM IR other than phis and debug info.
const (
	largestFunction = 8192 // that is unrolled at all
	mostGrowth      = 2048 // of a function
	// What one loop may grow to, with the loops in it. Copies cost more than waits, and may have more code.
	largestWithoutCopies, largestInTurn = 1024, 384
	largestTail                         = 64
)

// proposer picks the loops that may gain from unrolling, and their factors.
type proposer struct {
	*unroll.Loops
	f     *tileir.Func
	costs *tileir.Costs
	// small lists the loops with tile instructions that are within the budget, the innermost first.
	small []loopBody
}

// loopBody sums up the tile instructions of a loop.
type loopBody struct {
	loop     int32
	height   int // 1 if no loop inside has tile instructions
	carried  int // tiles that are live at the header and are read in the loop
	mostHeld int // the largest carried of the loops inside
}

func newProposer(f *tileir.Func, loops *unroll.Loops, costs *tileir.Costs) *proposer {
	p := &proposer{Loops: loops, f: f, costs: costs}
	bodies := make([]loopBody, len(loops.Nest.Loops))
	for _, b := range loops.Nest.Order {
		if loop := loops.Nest.LoopOf[b]; loop != none && slices.ContainsFunc(f.Blocks[b].Instrs, func(in tileir.Instr) bool { return in.Op.HasShape() }) {
			bodies[loop].height = 1
		}
	}
	if len(bodies) == 0 || !loops.FitsIn(largestFunction) {
		return p
	}
	for loop := int32(len(bodies)) - 1; loop >= 0; loop-- {
		body := &bodies[loop]
		if body.loop = loop; body.height == 0 {
			continue
		}
		if blocks := p.Blocks(loop); 2*len(blocks) <= largestWithoutCopies && 2*p.Size(blocks...) <= largestWithoutCopies {
			body.carried = p.countCarried(loop)
			p.small = append(p.small, *body)
		}
		if parent := loops.Nest.Loops[loop].Parent; parent != none {
			outer := &bodies[parent]
			outer.height, outer.mostHeld = max(outer.height, body.height+1), max(outer.mostHeld, body.carried)
		}
	}
	slices.SortStableFunc(p.small, func(a, b loopBody) int {
		return cmp.Compare(loops.Nest.Loops[b.loop].Depth, loops.Nest.Loops[a.loop].Depth)
	})
	return p
}

// eachInstr yields the tile instructions of a loop in order.
func (p *proposer) eachInstr(loop int32) iter.Seq[*tileir.Instr] {
	return func(yield func(*tileir.Instr) bool) {
		for _, b := range p.Blocks(loop) {
			for i := range p.f.Blocks[b].Instrs {
				if in := &p.f.Blocks[b].Instrs[i]; in.Op.HasShape() && !yield(in) {
					return
				}
			}
		}
	}
}

func (p *proposer) definedIn(loop int32, v tileir.Value) bool {
	return v != tileir.NoValue && p.Contains(loop, graph.Node(p.f.Values[v].Def.Block))
}

func (p *proposer) countCarried(loop int32) int {
	var carried []tileir.Value
	for _, v := range p.f.Blocks[p.Blocks(loop)[0]].Params {
		if p.f.IsTile(v) {
			carried = append(carried, v)
		}
	}
	for in := range p.eachInstr(loop) {
		for _, v := range in.Tiles() {
			if v != tileir.NoValue && !p.definedIn(loop, v) && len(carried) <= palette.Tiles && !slices.Contains(carried, v) {
				carried = append(carried, v)
			}
		}
	}
	return len(carried)
}

// affected returns the blocks whose time a request may change: a stall at the end of a loop shows only after it.
func (p *proposer) affected(r unroll.Request) []graph.Node {
	blocks := slices.Clone(p.Blocks(r.Loop))
	for _, b := range p.Blocks(r.Loop) {
		for _, edge := range p.f.Blocks[b].Succs {
			if to := graph.Node(edge.To); !p.Contains(r.Loop, to) {
				blocks = append(blocks, to)
			}
		}
	}
	slices.Sort(blocks)
	return slices.Compact(blocks)
}

// fit proposes what factorOf asks for, as far as the budget allows. factorOf is told the largest factor that fits.
func (p *proposer) fit(kept []unroll.Request, largest int, factorOf func(body *loopBody, most int32) unroll.Request) []unroll.Request {
	all := slices.Clone(kept)
	growth := p.Growth(all, none)
	for i := range p.small {
		body := &p.small[i]
		if slices.ContainsFunc(all, func(r unroll.Request) bool { return r.Loop == body.loop }) {
			continue
		}
		size := p.Size(p.Blocks(body.loop)...) + p.Growth(all, body.loop)
		request := factorOf(body, int32(min(largest/size, 1+(mostGrowth-growth)/size)))
		if request.Loop = body.loop; request.Factor < 2 || !p.MayUnroll(body.loop) {
			continue
		}
		if with := p.Growth(append(all, request), none); with <= mostGrowth {
			all, growth = append(all, request), with
		}
	}
	return all[len(kept):]
}

// turns proposes innermost loops that come back to a register before its last value has been read and the next is there.
func (p *proposer) turns(kept []unroll.Request) []unroll.Request {
	const mostTurns, factorsOfADot = 4, 2
	return p.fit(kept, largestInTurn, func(body *loopBody, most int32) unroll.Request {
		free := palette.Tiles - body.carried
		if body.height != 1 || free <= factorsOfADot {
			return unroll.Request{}
		}
		trip, longest, fresh := p.lifetimes(body.loop)
		if fresh == 0 || longest+p.costs.ReuseGap <= trip {
			return unroll.Request{}
		}
		wanted := int32(math.Ceil((longest + p.costs.ReuseGap + p.costs.Load) / trip))
		return unroll.Request{Factor: min(wanted, max(int32(free/fresh), 2), mostTurns, most)}
	})
}

// lifetimes returns the least time of a trip, and the longest time from the first to the last read of a register
// that the trip writes anew, and the number of those.
func (p *proposer) lifetimes(loop int32) (trip, longest float64, fresh int) {
	var matrix, loads, stores float64
	firstRead := map[tileir.Value]float64{} // of the register that holds a value
	for in := range p.eachInstr(loop) {
		now := matrix
		switch in.Op {
		case tileir.Dot:
			matrix += p.costs.Dot
		case tileir.Load:
			loads += p.costs.Load
		case tileir.Store, tileir.Row:
			stores, now = stores+p.costs.Store, now-p.costs.Dot+p.costs.DotLatency
		}
		for i, v := range in.Tiles() {
			first, known := firstRead[v]
			def, isInside := p.f.Values[v].Def, p.definedIn(loop, v)
			isLoaded := isInside && def.Index != tileir.BeforeBlock && p.f.At(def).Op != tileir.Dot
			isCopied := !isInside && i == 0 && in.Op == tileir.Dot
			if !known && (isLoaded || isCopied) {
				first, known, fresh = now, true, fresh+1
			}
			if !known {
				continue
			}
			firstRead[v], longest = first, max(longest, now-first)
			if i == 0 && in.Op == tileir.Dot {
				firstRead[in.Result] = first
			}
		}
	}
	return max(matrix, loads, stores, 1), longest, fresh
}

// outerTurns proposes the loops around reductions into one or two sums. With two registers for each, the next
// can start while the last is being stored. More sums would take the registers that their factors need.
func (p *proposer) outerTurns(kept []unroll.Request) []unroll.Request {
	return p.fit(kept, largestInTurn, func(body *loopBody, most int32) unroll.Request {
		if body.height != 2 || body.mostHeld == 0 || body.mostHeld > 2 || p.costs.ReuseGap == 0 {
			return unroll.Request{}
		}
		return unroll.Request{Factor: min(2, most)}
	})
}
