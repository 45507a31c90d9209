package program

// Invariant: every reachable block and edge has a positive, finite frequency. They only steer choices.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// estimateFrequencies pushes probability mass through the blocks in order. A loop is first run
// once; the mass that leaves it then tells its trip count, and is scaled up to what came in.
func (p *Program) estimateFrequencies() {
	type openLoop struct {
		loop      int32
		firstExit int
	}
	var open []openLoop
	var exits []int32 // edges that leave the open loops
	trips := scratch.Make[float64](p.Memory, len(p.Loops))
	for b := range int32(len(p.Blocks)) {
		block := &p.Blocks[b]
		if p.IsHeader(b) {
			open = scratch.Append(p.Memory, open, openLoop{block.Loop, len(exits)})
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
				exits = scratch.Append(p.Memory, exits, e)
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
			if known := p.Input(loop.First).Trips; known > 0 {
				trips[top.loop] = float64(known)
			}
			outer := exits[:top.firstExit]
			for _, e := range exits[top.firstExit:] {
				if p.Edges[e].Freq *= scale; !p.InLoop(p.Edges[e].To, loop.Parent) {
					outer = scratch.Append(p.Memory, outer, e)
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
	for e := range p.Edges {
		if loop := p.EdgeLoop(&p.Edges[e]); loop != None {
			p.Edges[e].Freq *= trips[loop]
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
	succs := p.Input(b).Succs
	uniform := !slices.ContainsFunc(succs, func(s tileir.Edge) bool { return s.Weight > 1 })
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
	if len(succs) == 2 && block.Loop != None {
		p.hedge(b, &p.Edges[block.Succs[0]], &p.Edges[block.Succs[1]])
	}
}

// hedge evens the odds of an unlikely branch to tile work in a loop. Such a branch handles a tail, and
// some problem sizes take it every time. Betting against it would save a few loads, and risk two configs.
func (p *Program) hedge(b int32, rare, usual *Edge) {
	const invariantOdds, leastOdds = 0.45, 1.0 / 8
	if rare.Freq > usual.Freq {
		rare, usual = usual, rare
	}
	block := &p.Blocks[b]
	if rare.Freq >= leastOdds*block.Freq || !p.InLoop(rare.To, block.Loop) || !p.InLoop(usual.To, block.Loop) ||
		slices.ContainsFunc(p.Instrs(rare.To), func(in tileir.Instr) bool { return in.Effects&tileir.WipesTiles != 0 }) {
		return
	}
	odds := leastOdds
	if p.branchesOnInvariant(b) {
		odds = invariantOdds
	}
	rare.Freq, usual.Freq = odds*block.Freq, (1-odds)*block.Freq
}

// branchesOnInvariant reports whether a block is known to branch on values from outside its loop.
func (p *Program) branchesOnInvariant(b int32) bool {
	condition := p.Instrs(b)[p.Input(b).FirstTerminator()].Args
	return len(condition) > 0 && !slices.ContainsFunc(condition, func(v tileir.Value) bool {
		return p.InLoop(p.Index[p.Func.Values[v].Def.Block], p.Blocks[b].Loop)
	})
}
