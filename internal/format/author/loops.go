package author

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/format/irformat"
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
	byTilecfg, byCompiler, header := a.unrolling(loop)
	found.Unrolled = byTilecfg * byCompiler
	// The lift cannot count the trips of a loop whose copies each keep their test.
	if byTilecfg > 1 && header != none {
		if a.inputTrips == nil {
			a.inputTrips = irformat.CountTrips(a.input)
		}
		found.Trips = int64(a.inputTrips[header]) * int64(byCompiler)
	}
	return found
}

// unrolling returns how many copies of a loop's body tilecfg and the compiler before it have made, and its header in the file or none.
func (a *IR) unrolling(loop reason.LoopBlocks) (byTilecfg, byCompiler int, header graph.Node) {
	// Every tile instruction of an unrolled loop has as many copies, or a multiple.
	ofInput, ofSource := map[int32]int{}, map[locate.Location]int{}
	blocks := map[graph.Node]int{} // of the loop in the file, with their copies
	header = none
	for _, b := range loop.Own {
		for i, in := range a.Func.Blocks[b].Instrs {
			instr := a.lifted.Instr(tileir.Position{Block: b, Index: int32(i)})
			if !in.Op.HasShape() || a.inputOf(instr) == none {
				continue
			}
			ofInput[a.inputOf(instr)]++
			if at, ok := a.Lines.Near(instr); ok && ofInput[a.inputOf(instr)] == 1 {
				ofSource[at]++
			}
		}
		last := a.inputOf(a.ir.Terminator(graph.Node(b)))
		if last == none {
			continue
		}
		blocks[a.input.Instrs[last].Block]++
		if b == loop.Header {
			header = a.input.Instrs[last].Block
		}
	}
	byTilecfg, byCompiler = max(commonDivisor(ofInput), 1), 1
	if len(ofInput) == 0 {
		byTilecfg = max(blocks[header], 1)
	}
	// Inner loops that are unrolled in full make copies too, so the counter has to agree.
	if copies := commonDivisor(ofSource); copies > 1 {
		if steps := a.counterSteps(blocks); steps > 0 && copies%steps == 0 {
			byCompiler = steps
		}
	}
	return byTilecfg, byCompiler, header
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
func (a *IR) counterSteps(blocks map[graph.Node]int) (steps int) {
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
				if phi := definition(a.input, r.value); phi != none && isScalarPhi(a.input, phi) && blocks[a.input.Instrs[phi].Block] > 0 {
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

func isScalarPhi(f *llvmir.Function, instr int32) bool {
	in := &f.Instrs[instr]
	return in.Op == llvmir.Phi && f.Tokens[in.Operands.First].Kind == llvmir.Word
}
