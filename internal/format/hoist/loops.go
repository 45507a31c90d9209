package hoist

import (
	"cmp"
	"math"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// loopFacts is what decides whether a load may leave a loop.
type loopFacts struct {
	entry   int32 // the one branch into it
	changes tileir.MemoryClasses
	// stop is the first of its blocks' stops, or None.
	stop int32
	// firstEnd and lastEnd bound the numbers, in the dominator tree, of the blocks that can end a trip.
	firstEnd, lastEnd int32
}

func contains(nest *graph.Nest, loop int32, block graph.Node) bool {
	return nest.Loops[loop].First <= nest.Index[block] && nest.Index[block] < nest.Loops[loop].End
}

func (p *planner) header(loop int32) graph.Node { return p.nest.Order[p.nest.Loops[loop].First] }

// compare orders instructions as one trip meets them.
func (p *planner) compare(a, b int32) int {
	return cmp.Or(cmp.Compare(p.nest.Index[p.blockOf(a)], p.nest.Index[p.blockOf(b)]), cmp.Compare(a, b))
}

// readLoop reports false if nothing can leave the loop.
func (p *planner) readLoop(loop int32) (loopFacts, bool) {
	g, header := p.ir.Graph, p.header(loop)
	facts := loopFacts{entry: p.entryOf(loop), stop: llvmir.None, firstEnd: math.MaxInt32}
	if facts.entry == llvmir.None {
		return facts, false
	}
	for _, block := range p.nest.Order[p.nest.Loops[loop].First:p.nest.Loops[loop].End] {
		own := p.readBlock(block)
		if own.wipes || !g.Dominates(header, block) {
			return facts, false
		}
		if facts.changes |= own.changes; facts.stop == llvmir.None && own.stop < p.ir.Blocks[block].End {
			facts.stop = own.stop
		}
		for _, next := range g.Succs(block) {
			if next == header || !contains(p.nest, loop, next) {
				number, _ := g.DomInterval(block)
				facts.firstEnd, facts.lastEnd = min(facts.firstEnd, number), max(facts.lastEnd, number)
			}
		}
	}
	return facts, true
}

// entryOf returns the br that is the only way into a loop, or None.
func (p *planner) entryOf(loop int32) int32 {
	entry := int32(llvmir.None)
	for _, pred := range p.ir.Graph.Preds(p.header(loop)) {
		if contains(p.nest, loop, pred) {
			continue
		}
		if entry != llvmir.None || p.ir.Text(p.ir.Instrs[p.ir.Terminator(pred)].Keyword) != "br" {
			return llvmir.None
		}
		entry = p.ir.Terminator(pred)
	}
	return entry
}

func (p *planner) readBlock(block graph.Node) *blockFacts {
	facts, instrs := &p.blocks[block], p.ir.Blocks[block]
	if facts.known {
		return facts
	}
	facts.known, facts.stop = true, instrs.End
	for i := instrs.First; i < instrs.End; i++ {
		effects := p.calls.Effects(i)
		if effects&tileir.WritesMemory != 0 {
			facts.changes |= ^p.aliases.Spares(i)
		}
		if facts.wipes = facts.wipes || effects&tileir.WipesTiles != 0; mayStop(p.calls, i) {
			facts.stop = min(facts.stop, i)
		}
	}
	return facts
}

// mayStop also counts an instruction with which a loop may wait for another thread. Any other loop is taken to end.
func mayStop(f *calls.Function, instr int32) bool {
	effects := f.Effects(instr)
	return effects&tileir.MayNotReturn != 0 || effects&tileir.WritesMemory != 0 && f.Memory(instr).Order != calls.Unordered
}

// runsOnFirstTrip reports whether whoever enters a loop gets to an instruction that is in none of its inner loops.
func (p *planner) runsOnFirstTrip(instr int32, facts loopFacts) bool {
	first, end := p.ir.Graph.DomInterval(p.blockOf(instr))
	return first <= facts.firstEnd && facts.lastEnd < end && (facts.stop == llvmir.None || p.compare(instr, facts.stop) < 0)
}
