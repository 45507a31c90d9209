package author

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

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
