package program

import (
	"slices"

	"github.com/tilecfg/tilecfg/mir"
)

func (p *Program) orderBlocks() error {
	nest, err := p.Graph.Nest()
	if err != nil {
		return p.Func.BlockErrorf(0, "%v; split the function", err)
	}
	p.Index, p.Loops, p.Blocks = nest.Index, nest.Loops, make([]Block, len(nest.Order))
	edges := 0
	for _, id := range nest.Order {
		edges += len(p.Graph.Succs(id)) + len(p.Graph.Preds(id))
	}
	lists := make([]int32, edges)
	p.Edges = make([]Edge, 0, edges/2)
	for b, id := range nest.Order {
		succs, preds := len(p.Graph.Succs(id)), len(p.Graph.Preds(id))
		p.Blocks[b] = Block{ID: id, Loop: nest.LoopOf[id], Succs: lists[:0:succs], Preds: lists[succs : succs : succs+preds]}
		lists = lists[succs+preds:]
	}
	for b, id := range nest.Order {
		for _, succ := range p.Graph.Succs(id) {
			from, to := &p.Blocks[b], &p.Blocks[p.Index[succ]]
			edge := int32(len(p.Edges))
			p.Edges = append(p.Edges, Edge{From: int32(b), To: p.Index[succ], Slot: int32(len(to.Preds))})
			from.Succs, to.Preds = append(from.Succs, edge), append(to.Preds, edge)
		}
	}
	p.findRigidBlocks()
	return nil
}

func (p *Program) findRigidBlocks() {
	f := p.Func
	inTable := make([]bool, len(f.Blocks))
	for _, table := range f.JumpTables() {
		for _, number := range table {
			if id, ok := f.BlockNumbered(number); ok {
				inTable[id] = true
			}
		}
	}
	for b := range p.Blocks {
		block := &p.Blocks[b]
		indirect := 0
		for _, pred := range p.Graph.Preds(block.ID) {
			if f.Blocks[pred].JumpsIndirectly() {
				indirect++
			}
		}
		byAddress := f.Blocks[block.ID].IsReachedByAddress()
		// A table entry can be redirected only if a single block jumps through it.
		sharedEntry := indirect > 1 || indirect == 1 && (!inTable[block.ID] || byAddress)
		block.Rigid = slices.ContainsFunc(block.Preds, func(e int32) bool {
			from := p.Blocks[p.Edges[e].From].ID
			if f.Blocks[from].JumpsIndirectly() {
				return b == 0 || sharedEntry && len(block.Preds) > 1
			}
			_, early := f.EarlyExit(from, block.ID)
			return b == 0 || early || !f.LeavesAtEnd(from, block.ID)
		})
	}
}

// ExitIndex returns the index in an edge's source before which the inputs of its phis must be computed.
func (p *Program) ExitIndex(e int32) int32 {
	edge := &p.Edges[e]
	from, to := p.Blocks[edge.From].ID, p.Blocks[edge.To].ID
	if at, early := p.Func.EarlyExit(from, to); early {
		return int32(sequenceStart(p.Instrs(edge.From), at))
	}
	return int32(p.Func.Blocks[from].FirstTerminator())
}

// sequenceStart returns where the call sequence around an instruction starts, short of any tile instruction in it.
func sequenceStart(instrs []mir.Instr, call int) int {
	for i := call - 1; i >= 0 && instrs[call].Kind == mir.Call; i-- {
		switch in := &instrs[i]; {
		case in.Kind == mir.FrameSetup:
			return i
		case in.Kind.IsTile(), in.Kind == mir.FrameDestroy, in.Kind == mir.Call:
			return call
		}
	}
	return call
}

// estimateFrequencies pushes probability mass through the blocks in order. A loop is first run
// once; the mass that leaves it then tells its trip count, and is scaled up to what came in.
func (p *Program) estimateFrequencies() {
	type openLoop struct {
		loop      int32
		firstExit int
	}
	var open []openLoop
	var exits []int32 // edges that leave the open loops
	trips := make([]float64, len(p.Loops))
	for b := range int32(len(p.Blocks)) {
		block := &p.Blocks[b]
		if p.IsHeader(b) {
			open = append(open, openLoop{block.Loop, len(exits)})
		}
		if b == 0 {
			block.Freq = 1
		}
		for _, e := range block.Preds {
			if !p.Edges[e].IsBack() {
				block.Freq += p.Edges[e].Freq
			}
		}
		block.Freq = max(block.Freq, minFreq)
		p.shareOut(b)
		for _, e := range block.Succs {
			if !p.InLoop(p.Edges[e].To, block.Loop) {
				exits = append(exits, e)
			}
		}
		for ; len(open) > 0 && p.Loops[open[len(open)-1].loop].End == b+1; open = open[:len(open)-1] {
			top := open[len(open)-1]
			loop, leaving := p.Loops[top.loop], 0.0
			for _, e := range exits[top.firstExit:] {
				leaving += p.Edges[e].Freq
			}
			scale := max(1, p.Blocks[loop.First].Freq/max(leaving, p.Blocks[loop.First].Freq/maxTrips))
			trips[top.loop] = dampTrips(scale)
			outer := exits[:top.firstExit]
			for _, e := range exits[top.firstExit:] {
				if p.Edges[e].Freq *= scale; !p.InLoop(p.Edges[e].To, loop.Parent) {
					outer = append(outer, e)
				}
			}
			exits = outer
		}
	}
	for l, loop := range p.Loops {
		if loop.Parent != None {
			trips[l] = min(trips[l]*trips[loop.Parent], maxFreq)
		}
	}
	for b := range p.Blocks {
		if loop := p.Blocks[b].Loop; loop != None {
			p.Blocks[b].Freq *= trips[loop]
		}
	}
	for b := range p.Blocks {
		for _, e := range p.Blocks[b].Succs {
			loop := p.Blocks[b].Loop
			for !p.InLoop(p.Edges[e].To, loop) {
				loop = p.Loops[loop].Parent
			}
			if loop != None {
				p.Edges[e].Freq *= trips[loop]
			}
		}
	}
}

const (
	minFreq, maxFreq = 1e-100, 1e100
	maxTrips         = 4096
	minProbability   = 1.0 / 4096
)

// dampTrips discounts long loops. LLVM guesses 32 trips for any loop, but a tile loop covers 16 to 64 elements in each.
func dampTrips(trips float64) float64 { return min(trips, 8+(trips-8)/6) }

// shareOut divides a block's frequency among its edges.
func (p *Program) shareOut(b int32) {
	block := &p.Blocks[b]
	succs := p.Func.Blocks[block.ID].Succs
	uniform := !slices.ContainsFunc(succs, func(s mir.Successor) bool { return s.Weight > 1 })
	weight := func(i int) float64 {
		switch {
		case !uniform:
			return float64(succs[i].Weight)
		case p.InLoop(p.Edges[block.Succs[i]].To, block.Loop):
			return 31 // with no weights given, loops go on
		}
		return 1
	}
	total := 0.0
	for i := range succs {
		total += weight(i)
	}
	for i, e := range block.Succs {
		p.Edges[e].Freq = block.Freq * max(weight(i)/total, minProbability/float64(len(succs)))
	}
}
