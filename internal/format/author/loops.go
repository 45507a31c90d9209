package author

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/tileir"
)

// Loop implements reason.Terms.
func (a *IR) Loop(loop reason.LoopBlocks) reason.SourceLoop {
	found := reason.SourceLoop{Trips: a.memory.countTrips(loop)}
	for _, pred := range a.ir.Graph.Preds(graph.Node(loop.Header)) {
		if at, ok := a.Lines.Near(a.ir.Terminator(pred)); ok && a.ir.Graph.Reachable(pred) && loop.Contains(tileir.BlockID(pred)) {
			found.Place = fmt.Sprint(at)
		}
	}
	// Every tile instruction of an unrolled loop has as many copies, or a multiple.
	ofInput, ofSource := map[int32]int{}, map[locate.Location]int{}
	blocks := map[graph.Node]bool{} // of the loop in the file
	for _, b := range loop.Own {
		for i, in := range a.Func.Blocks[b].Instrs {
			instr := a.inputOf(a.lifted.Instr(tileir.Position{Block: b, Index: int32(i)}))
			if instr == none || in.Op != tileir.Dot && in.Op != tileir.Store && in.Op != tileir.Load && in.Op != tileir.Zero {
				continue
			}
			ofInput[instr]++
			blocks[a.input.Instrs[instr].Block] = true
			if at, ok := a.Lines.Near(a.lifted.Instr(tileir.Position{Block: b, Index: int32(i)})); ok && ofInput[instr] == 1 {
				ofSource[at]++
			}
		}
		if last := a.inputOf(a.ir.Terminator(graph.Node(b))); last != none {
			blocks[a.input.Instrs[last].Block] = true
		}
	}
	found.Unrolled = max(commonDivisor(ofInput), 1)
	// Inner loops that are unrolled in full make copies too, so the counter has to agree.
	if copies := commonDivisor(ofSource); copies > 1 {
		if steps := a.counterSteps(blocks); steps > 0 && copies%steps == 0 {
			found.Unrolled *= steps
		}
	}
	return found
}

func commonDivisor[Key comparable](counts map[Key]int) (divisor int) {
	for _, count := range counts {
		for count != 0 {
			divisor, count = count, divisor%count
		}
	}
	return divisor
}

// counterSteps returns how often one trip of a loop in the file advances its counter, as the debug records tell, or 0.
func (a *IR) counterSteps(blocks map[graph.Node]bool) (steps int) {
	states, counters := map[string]map[record]bool{}, map[string]bool{} // by variable
	for b := range blocks {
		for instr := a.input.Blocks[b].First; instr < a.input.Blocks[b].End; instr++ {
			for _, r := range recordsOf(a.input, instr) {
				if r.isAddress || strings.Contains(r.expression, fragment) || !strings.Contains(r.value, "%") {
					continue
				}
				if states[r.variable] == nil {
					states[r.variable] = map[record]bool{}
				}
				states[r.variable][record{value: r.value, expression: r.expression}] = true
				if phi := definition(a.input, r.value); phi != none && a.input.Instrs[phi].Op == llvmir.Phi && blocks[a.input.Instrs[phi].Block] {
					counters[r.variable] = true
				}
			}
		}
	}
	for variable := range counters {
		// The state at the end of the trip is that at the start of the next.
		if changes := len(states[variable]) - 1; changes > 0 && (steps == 0 || changes < steps) {
			steps = changes
		}
	}
	return steps
}

// countTrips counts the trips of an unoptimised loop, whose header compares a variable in memory with a constant. It returns 0 for any other.
func (m *memory) countTrips(loop reason.LoopBlocks) int64 {
	const mostWriters = 64
	header := graph.Node(loop.Header)
	succs, branch := m.Graph.Succs(header), m.Terminator(header)
	test := definition(m.Function, operands(m.Function, branch)[0])
	if len(succs) != 2 || !loop.Contains(tileir.BlockID(succs[0])) || loop.Contains(tileir.BlockID(succs[1])) || test == none || keyword(m.Function, test) != "icmp" {
		return 0
	}
	sides := operands(m.Function, test)
	counter := m.loadedFrom(m.unresized(sides[0]))
	limit, isConstant := m.constant(sides[1])
	if !isConstant || !m.isLocal(counter) || len(m.writers[counter]) > mostWriters || m.homeOf(counter).escapes {
		return 0
	}
	var first, step int64
	starts, steps := false, 0
	for _, store := range m.writers[counter] {
		value, block := operands(m.Function, store)[0], m.Instrs[store].Block
		switch {
		case block == m.Graph.Idom(header):
			first, starts = m.constant(value)
		case m.Graph.Reachable(block) && loop.Contains(tileir.BlockID(block)):
			steps++
			if succs := m.Graph.Succs(block); len(succs) == 1 && succs[0] == header {
				step = m.increment(value, counter)
			}
		}
	}
	if !starts || steps != 1 || step == 0 {
		return 0
	}
	return tripsUntil(m.Text(m.Instrs[test].Operands.First), first, step, limit)
}

func (m *memory) unresized(value string) string {
	if instr := definition(m.Function, value); instr != none && m.Instrs[instr].Op == llvmir.Resize {
		return operands(m.Function, instr)[0]
	}
	return value
}

// constant evaluates a number, or a local variable that only ever holds one.
func (m *memory) constant(value string) (int64, bool) {
	value = m.unresized(value)
	if only := m.onlyValue(value); only != "" && !m.homeOf(m.loadedFrom(value)).escapes {
		value = only
	}
	return llvmir.ParseInt(value)
}

// increment returns the constant that a value adds to a counter, or 0.
func (m *memory) increment(value, counter string) int64 {
	instr := definition(m.Function, value)
	if instr == none {
		return 0
	}
	args := operands(m.Function, instr)
	by, isConstant := m.constant(args[1])
	if !isConstant || m.loadedFrom(args[0]) != counter {
		return 0
	}
	return map[string]int64{"add": by, "sub": -by}[keyword(m.Function, instr)]
}

// tripsUntil returns for how many steps a predicate holds between a counter and a limit, or 0 if it never fails or never holds.
func tripsUntil(predicate string, first, step, limit int64) int64 {
	distance, relation := limit-first, strings.TrimLeft(predicate, "su")
	if step < 0 {
		distance, step, relation = -distance, -step, map[string]string{"gt": "lt", "ge": "le", "ne": "ne"}[relation]
	}
	switch {
	case distance < 0:
	case relation == "lt", relation == "ne" && distance%step == 0:
		return (distance + step - 1) / step
	case relation == "le":
		return distance/step + 1
	}
	return 0
}
