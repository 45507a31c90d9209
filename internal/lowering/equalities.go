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
	const furthest = 32
	t, block := &w.dims, w.blockOf(at)
	for step := 0; !t.satisfies(has, n); step++ {
		if step == furthest || block == graph.None || !has.known() || !n.size.known() {
			return false
		}
		if e := w.equalityOf(block); e.value.known() {
			if t.satisfies(has, need{size: e.value, axis: n.axis}) { // the test may be on a wider or narrower copy
				has = e.same
			}
			has, n.size = t.replace(has, e), t.replace(n.size, e)
		}
		block = w.Graph.Idom(block)
	}
	return true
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
	switch def := definition(w.Function, w.Value(tested)); {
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
