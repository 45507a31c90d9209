package irformat

// Clang writes branch weights only for __builtin_expect and profiles. The rest are estimated with the usual
// static heuristics (Ball and Larus, PLDI 1993), at odds close to LLVM's, so that IR and MIR get the same code.

import (
	"math"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// How likely it is that a block is entered.
const (
	deadEndWeight = 1 // a handler, or a block that ends the program
	coldWeight    = 1 << 16
	usualWeight   = 1 << 20

	guessedTrips = 31
	// A test for zero, for a negative number or for equal pointers fails 5 times in 8.
	likelyOdds, unlikelyOdds = 5, 3
)

type weigher struct {
	*Function
	nest  *graph.Nest
	heat  []uint32 // by block
	index succIndex
}

// weigh fills in the weights of the edges and the trip counts.
func (f *Function) weigh() {
	nest, err := f.IR.Graph.Nest()
	if err != nil || len(f.IR.Blocks) == 1 {
		return // the allocator refuses such deep loops
	}
	w := weigher{Function: f, nest: nest, heat: make([]uint32, len(f.IR.Blocks)), index: make(succIndex, len(f.IR.Blocks))}
	for _, b := range f.IR.Graph.Postorder() {
		w.heat[b] = w.heatOf(b)
	}
	for _, b := range nest.Order {
		if block := &f.Model.Blocks[b]; len(block.Succs) > 1 {
			w.index.load(block)
			if !w.readProfile(b) {
				w.estimate(b)
			}
			w.countTrips(b)
		}
	}
}

// heatOf is called in postorder. A block is no more likely than the likeliest of its successors.
func (w *weigher) heatOf(b graph.Node) uint32 {
	if isPad(w.IR, b) || keyword(w.IR, w.IR.Terminator(b)) == "unreachable" {
		return deadEndWeight
	}
	heat := uint32(0)
	for _, to := range w.IR.Graph.Succs(b) {
		// An edge that closes or leaves a loop says nothing of how often the loop runs.
		if w.heat[to] == 0 || w.leavesLoop(b, to) {
			heat = usualWeight
		}
		heat = max(heat, w.heat[to])
	}
	if heat == 0 {
		heat = usualWeight
	}
	for i := range w.Model.Blocks[b].Instrs {
		if in := &w.Model.Blocks[b].Instrs[i]; in.Effects != 0 && w.callsCold(int32(in.Handle)) {
			return min(heat, coldWeight)
		}
	}
	return heat
}

func (w *weigher) callsCold(instr int32) bool {
	site, ok := w.IR.CallSite(&w.IR.Instrs[instr])
	if !ok {
		return false
	}
	if _, cold := w.IR.Attribute(site.Attributes, "cold"); cold {
		return true
	}
	return w.callees.has(w.IR.Module, site.Name, "cold")
}

func (w *weigher) leavesLoop(from, to graph.Node) bool {
	loop := w.nest.LoopOf[from]
	return loop != graph.None && !w.inLoop(to, loop)
}

func (w *weigher) inLoop(b graph.Node, loop int32) bool {
	return w.nest.Loops[loop].First <= w.nest.Index[b] && w.nest.Index[b] < w.nest.Loops[loop].End
}

// readProfile takes the weights from a !prof attachment, which has one for each label.
func (w *weigher) readProfile(b graph.Node) bool {
	node := w.IR.Attachment(&w.IR.Instrs[w.IR.Terminator(b)], "!prof")
	if !strings.Contains(node, `"branch_weights"`) {
		return false
	}
	labels, fields := w.IR.Graph.Succs(b), strings.Split(node, "i32")[1:]
	if len(fields) != len(labels) {
		return false
	}
	succs := w.Model.Blocks[b].Succs
	weights, total := make([]float64, len(succs)), 0.0
	for i, field := range fields {
		n, _ := llvmir.ParseInt(strings.Trim(field, ",} \t\r\n"))
		weights[w.index[labels[i]]] += float64(uint32(n))
		total += float64(uint32(n))
	}
	for i := range succs {
		succs[i].Weight = uint32(weights[i] / max(total, 1) * math.MaxInt32)
	}
	return total > 0
}

func (w *weigher) estimate(b graph.Node) {
	succs, labels := w.Model.Blocks[b].Succs, w.IR.Graph.Succs(b)
	share := max(uint32(len(labels))>>10, 1) // keeps the sums of a huge switch in range
	even := true
	for _, to := range labels {
		weight := w.heat[to]
		if w.leavesLoop(b, to) {
			weight /= guessedTrips
		}
		even = even && weight == w.heat[labels[0]] && !w.leavesLoop(b, labels[0])
		succs[w.index[to]].Weight += max(weight/share, 1)
	}
	if !even || len(labels) != 2 {
		return
	}
	if holds, known := w.guessCondition(b); known {
		succs[0].Weight, succs[1].Weight = unlikelyOdds, likelyOdds
		if holds {
			succs[0].Weight, succs[1].Weight = likelyOdds, unlikelyOdds
		}
	}
}

// comparison returns the icmp that a block branches on.
func (w *weigher) comparison(b graph.Node) (predicate, typ, left, right string, ok bool) {
	ir := w.IR
	instr := definition(ir, condition(ir, &ir.Instrs[ir.Terminator(b)]).text)
	if instr == llvmir.None || keyword(ir, instr) != "icmp" || keyword(ir, ir.Terminator(b)) != "br" {
		return "", "", "", "", false
	}
	const tokens = 5 // predicate type left , right
	r := ir.Instrs[instr].Operands
	if r.End-r.First != tokens {
		return "", "", "", "", false
	}
	return ir.Text(r.First), ir.Text(r.First + 1), ir.Text(r.First + 2), ir.Text(r.End - 1), true
}

func (w *weigher) guessCondition(b graph.Node) (holds, known bool) {
	predicate, typ, left, right, ok := w.comparison(b)
	if !ok || w.testsOneBit(left) {
		return false, false
	}
	if typ == "ptr" {
		right = "0"
	}
	switch predicate + " " + right {
	case "eq 0", "slt 0", "slt 1", "eq -1":
		return false, true
	case "ne 0", "sgt 0", "sgt -1", "ne -1":
		return true, true
	}
	return false, false
}

func (w *weigher) testsOneBit(value string) bool {
	f, ok := w.formulaOf(value)
	mask, isConstant := llvmir.ParseInt(f.operands[1])
	return ok && isConstant && f.opcode == "and" && mask&(mask-1) == 0
}

func (w *weigher) formulaOf(value string) (formula, bool) {
	instr := definition(w.IR, value)
	if instr == llvmir.None {
		return formula{}, false
	}
	return parseFormula(w.IR, &w.IR.Instrs[instr])
}

// countTrips looks at a block that leaves its loop when a counter with a constant start and step reaches a constant.
func (w *weigher) countTrips(b graph.Node) {
	ir, labels := w.IR, w.IR.Graph.Succs(b)
	predicate, _, counter, limitText, ok := w.comparison(b)
	limit, isConstant := llvmir.ParseInt(limitText)
	if !ok || !isConstant || len(labels) != 2 || w.leavesLoop(b, labels[0]) == w.leavesLoop(b, labels[1]) {
		return
	}
	header := w.nest.Order[w.nest.Loops[w.nest.LoopOf[b]].First]
	first, step, ok := w.progression(counter, header)
	if !ok || b != header && labels[0] != header && labels[1] != header {
		return
	}
	// The test is monotonic, so only the trips around the one that reaches the limit need a try.
	near := (limit - first) / step
	for trip := max(near-1, 0); trip <= near+1 && trip < math.MaxInt32; trip++ {
		n := first + trip*step
		holds, _ := llvmir.Evaluate(predicate, 64, [3]int64{n, limit})
		if (holds != 0) == w.leavesLoop(b, labels[0]) {
			if trip == 0 || trip >= near && ir.Graph.Dominates(header, b) {
				w.Model.Blocks[header].Trips = uint32(trip + 1)
			}
			return
		}
	}
}

// progression returns the value of a counter, or of its next value, in the first trip of a loop, and its step.
func (w *weigher) progression(value string, header graph.Node) (first, step int64, ok bool) {
	phiName, offset := w.splitOffset(value)
	phi := definition(w.IR, phiName)
	if phi == llvmir.None || w.IR.Instrs[phi].Op != llvmir.Phi || w.IR.Instrs[phi].Block != header || len(w.IR.Graph.Preds(header)) != 2 {
		return 0, 0, false
	}
	inputs, _ := w.IR.AppendIncoming(nil, &w.IR.Instrs[phi])
	for _, input := range inputs {
		text := w.IR.Source(input.Value)
		if !w.inLoop(input.From, w.nest.LoopOf[header]) {
			first, ok = llvmir.ParseInt(text)
		} else if base, by := w.splitOffset(text); base == phiName {
			step = by
		}
	}
	return first + offset, step, ok && step != 0
}

// splitOffset takes a value apart as another plus a constant.
func (w *weigher) splitOffset(value string) (base string, offset int64) {
	f, ok := w.formulaOf(value)
	offset, isConstant := llvmir.ParseInt(f.operands[1])
	if !ok || !isConstant || f.opcode != "add" {
		return value, 0
	}
	return f.operands[0], offset
}
