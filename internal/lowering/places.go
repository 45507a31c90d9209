package lowering

// A call in which the input runs no tile intrinsic must run none after lowering: its CPU may have no AMX.
// So a tile is made only at a place where every path has run an intrinsic, or is certain to run one.
// Whatever is done with a tile that exists on every path is then allowed too.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/alias"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// placeFacts says where code may go. Most functions need none of it, so each part is found when it is first asked for.
type placeFacts struct {
	effects      *calls.Function
	aliases      *alias.Analysis
	writers      []int32 // the instructions that may write memory
	writesBefore []int32 // by place, and for the end, how many of them come earlier in the text
	tileWork     []uint8 // by place
}

// does reports whether an instruction may have an effect.
func (fn *function) does(instr int32, effect tileir.Effects) bool {
	if role := fn.facts[instr].role; role == debugInfo || role == castCall {
		return false
	}
	if fn.effects == nil {
		fn.effects = fn.Calls.In(fn.Function)
		fn.aliases = alias.New(fn.effects)
	}
	return fn.effects.Effects(instr)&effect != 0
}

// writersIn returns those among the instructions from first to before end.
func (fn *function) writersIn(first, end int32) []int32 {
	if len(fn.writesBefore) == 0 {
		fn.writesBefore = zeroed(fn.writesBefore, len(fn.Instrs)+1)
		for instr := range int32(len(fn.Instrs)) {
			if fn.does(instr, tileir.WritesMemory) {
				fn.writers = append(fn.writers, instr)
			}
			fn.writesBefore[instr+1] = int32(len(fn.writers))
		}
	}
	return fn.writers[fn.writesBefore[first]:fn.writesBefore[end]]
}

// allowsTiles reports whether a tile instruction may be added at a reachable place.
func (fn *function) allowsTiles(at int32) bool {
	if fn.facts[at].role == amxCall {
		return true
	}
	if len(fn.tileWork) == 0 {
		fn.tileWork = zeroed(fn.tileWork, len(fn.Instrs))
		fn.findWorkAhead()
		fn.findWorkDone()
	}
	return fn.tileWork[at] != 0 && fn.holdsCode(at)
}

// The reasons why a place allows tiles.
const (
	workDone uint8 = 1 << iota
	workAhead
)

// findWorkAhead marks the places from which every path comes to an intrinsic, before an exit, a cycle, or a call that may not return.
func (fn *function) findWorkAhead() {
	var work []graph.Node
	mark := func(block graph.Node, ahead bool) {
		first := fn.Blocks[block].First
		wasAhead := fn.tileWork[first] != 0
		for at := fn.Blocks[block].End - 1; at >= first; at-- {
			if ahead = fn.facts[at].role == amxCall || ahead && !fn.does(at, tileir.MayNotReturn); ahead {
				fn.tileWork[at] = workAhead
			}
		}
		if ahead && !wasAhead {
			work = append(work, block)
		}
	}
	for _, block := range fn.nest.Order {
		mark(block, false)
	}
	sureEdges := make([]int, len(fn.Blocks))
	for ; len(work) > 0; work = work[1:] {
		for _, pred := range fn.Graph.Preds(work[0]) {
			if sureEdges[pred]++; sureEdges[pred] == len(fn.Graph.Succs(pred)) {
				mark(pred, true)
			}
		}
	}
}

// findWorkDone marks the places that no path comes to without an intrinsic.
func (fn *function) findWorkDone() {
	for at := range fn.tileWork {
		fn.tileWork[at] |= workDone
	}
	for work := []graph.Node{0}; len(work) > 0; work = work[1:] {
		block := fn.Blocks[work[0]]
		for at := block.First; at < block.End && fn.tileWork[at]&workDone != 0 && fn.facts[at].role != amxCall; at++ {
			if fn.tileWork[at] &^= workDone; at == block.End-1 {
				work = append(work, fn.Graph.Succs(work[0])...)
			}
		}
	}
}

// holdsCode is false of a catchswitch, which only phis may precede.
func (fn *function) holdsCode(at int32) bool { return fn.Instrs[at].Op != llvmir.CatchSwitch }

// touchesCatchSwitch reports whether an instruction is a phi just before or after a catchswitch.
// No code can go there to store or load a tile.
func (fn *function) touchesCatchSwitch(instr int32) bool {
	hasSwitch := func(block graph.Node) bool { return !fn.holdsCode(fn.Terminator(block)) }
	block := fn.blockOf(instr)
	return fn.pads != nil && fn.Instrs[instr].Op == llvmir.Phi && (hasSwitch(block) || slices.ContainsFunc(fn.Graph.Preds(block), hasSwitch))
}

// codePlace returns the last place that holds code and dominates the given one, which must be reachable.
func (fn *function) codePlace(at int32) int32 {
	for !fn.holdsCode(at) && fn.blockOf(at) != 0 {
		at = fn.Terminator(fn.Graph.Idom(fn.blockOf(at)))
	}
	return at
}

// outOfLoops moves a place in front of the loops around it, for as long as ready holds there.
func (fn *function) outOfLoops(at int32, ready func(at int32) bool) int32 {
	for loop := fn.nest.LoopOf[fn.blockOf(at)]; loop != graph.None; loop = fn.nest.Loops[loop].Parent {
		before := fn.Graph.Idom(fn.nest.Order[fn.nest.Loops[loop].First])
		if before == graph.None || !fn.holdsCode(fn.Terminator(before)) || !ready(fn.Terminator(before)) {
			break
		}
		at = fn.Terminator(before)
	}
	return at
}

// stillHolds reports whether memory certainly has, at a place that a load dominates, what the load read.
func (fn *function) stillHolds(load, at int32) bool {
	budget := searchBudget
	spares := func(first, end int32) bool {
		for _, writer := range fn.writersIn(first, end) {
			if budget--; budget < 0 || fn.aliases.MayOverwrite(writer, load) {
				return false
			}
		}
		return true
	}
	home, block := fn.blockOf(load), fn.blockOf(at)
	if block == home {
		return spares(load, at)
	}
	if !spares(fn.Blocks[block].First, at) {
		return false
	}
	seen := map[graph.Node]bool{}
	for work := []graph.Node{block}; len(work) > 0; work = work[1:] {
		for _, pred := range fn.Graph.Preds(work[0]) {
			if budget--; budget < 0 {
				return false
			}
			if seen[pred] || !fn.Graph.Reachable(pred) {
				continue
			}
			first := load
			if seen[pred] = true; pred != home {
				first, work = fn.Blocks[pred].First, append(work, pred)
			}
			if !spares(first, fn.Blocks[pred].End) {
				return false
			}
		}
	}
	return true
}
