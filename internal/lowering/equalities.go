package lowering

// After a test such as m == 16, optimisers write 16 for m. A tile from before the test still has the shape of its use.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// equality says that two integers are equal throughout what a block dominates. The zero value says nothing.
type equality struct{ value, same dim }

// satisfiesAt is satisfies, with what the branches that lead to a place have found out.
func (w *webs) satisfiesAt(has dim, n need, at int32) bool {
	const furthest = 2 * maxComparisons
	t := &w.dims
	if t.satisfies(has, n) {
		return true
	}
	allHas, allNeed := has, n // with all equalities so far
	block := w.blockOf(at)
	for step := 0; step < furthest && has.known() && n.size.known(); step++ {
		if block = w.lastTest(block); block == graph.None {
			break
		}
		e := w.equalityOf(block)
		if allHas, allNeed = t.assume(e, allHas, allNeed); t.satisfies(allHas, allNeed) || t.satisfies(t.assume(e, has, n)) {
			return true
		}
		block = w.Graph.Idom(block)
	}
	return false
}

func (t *dimTable) assume(e equality, has dim, n need) (dim, need) {
	same := func(d dim) dim {
		if t.satisfies(d, need{size: e.value, axis: n.axis}) { // the test may be on a wider or narrower copy
			return e.same
		}
		return t.replace(d, e)
	}
	return same(has), need{same(n.size), n.axis, false}
}

// lastTest returns the nearest block with an equality that dominates a given one, or None.
func (w *webs) lastTest(block graph.Node) graph.Node {
	var passed []graph.Node
	for block != graph.None && !w.equalityOf(block).value.known() {
		if nearest, known := w.nearestEquality[block]; known {
			block = nearest
			break
		}
		passed, block = append(passed, block), w.Graph.Idom(block)
	}
	for _, b := range passed {
		w.nearestEquality[b] = block
	}
	return block
}

func (t *dimTable) replace(d dim, with equality) dim {
	switch e := t.exprs[d]; {
	case d == with.value:
		return with.same
	case e.op == "" || e.height+t.exprs[with.same].height > 2*maxHeight:
		return d
	default:
		return t.operation(e.op, e.typ, e.text, t.replace(e.args[0], with), t.replace(e.args[1], with))
	}
}

func (w *webs) equalityOf(block graph.Node) equality {
	preds := w.Graph.Preds(block)
	if len(preds) != 1 {
		return equality{}
	}
	if _, known := w.equalities[block]; !known {
		w.equalities[block] = equality{}
		w.readEqualities(preds[0])
	}
	return w.equalities[block]
}

// readEqualities notes what the end of a block tells its successors.
func (w *webs) readEqualities(block graph.Node) {
	branch, succs := &w.Instrs[w.Terminator(block)], w.Graph.Succs(block)
	tested, _ := w.Cut(branch.Operands)
	if len(succs) < 2 || tested.End-tested.First != 2 {
		return
	}
	note := func(succ graph.Node, typed, other llvmir.Range) {
		if widthOf(w.Text(typed.First)) >= 8 {
			w.equalities[succ] = equality{w.dims.number(w.Value(typed)), w.dims.number(other)}
		}
	}
	for _, succ := range succs {
		w.equalities[succ] = equality{}
	}
	def := definition(w.Function, w.Value(tested))
	if def != none && w.Instrs[def].Op == llvmir.Freeze && !w.Instrs[def].Operands.Empty() {
		def = definition(w.Function, w.Value(w.Instrs[def].Operands)) // a size that is poison cannot be used anyway
	}
	switch {
	case w.Text(branch.Keyword) == "switch" && w.Tokens[branch.Operands.End-1].Kind == ']':
		const caseTokens = 5 // i32 16 , label %block
		if cases := w.Inside(w.Tokens[branch.Operands.End-1].Match); int(cases.End-cases.First) == caseTokens*(len(succs)-1) {
			for i, succ := range succs[1:] {
				value := cases.First + int32(i)*caseTokens + 1
				note(succ, tested, llvmir.Range{First: value, End: value + 1})
			}
		}
	case w.Text(branch.Keyword) == "br" && def != none && w.Text(w.Instrs[def].Keyword) == "icmp":
		left, right := w.Cut(w.Instrs[def].Operands)
		if left.End-left.First != 3 || right.Empty() {
			return
		}
		switch typed := (llvmir.Range{First: left.First + 1, End: left.End}); w.Text(left.First) {
		case "eq":
			note(succs[0], typed, right)
		case "ne":
			note(succs[1], typed, right)
		}
	}
}
