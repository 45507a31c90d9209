package lowering

// The input of a phi is converted at the end of its predecessor. If that block has other ways out, the code would
// run on those too: in each trip of a loop that only needs it at the exit, or on a path without tile work.
// Such edges are rare, so lowering notes them, gives each a block, and starts again.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// edgeOf returns the edge by which an input enters a phi, and whether it should get a block if it needs code.
func (w *webs) edgeOf(m *value, in *input) (edge graph.Edge, splits bool) {
	edge = graph.Edge{From: w.blockOf(in.at), To: w.blockOf(m.instr)}
	succs := w.Graph.Succs(edge.From)
	if w.stage == edgesSplit || in.label == none || len(succs) < 2 || len(succs) > searchBudget || w.Graph.Dominates(edge.To, edge.From) {
		return edge, false
	}
	keyword, first := w.Text(w.Instrs[in.at].Keyword), slices.Index(succs, edge.To)
	return edge, (keyword == "br" || keyword == "switch") && first >= 0 && !slices.Contains(succs[first+1:], edge.To)
}

// allowsTilesFor reports whether a tile may be made for the input of a merge.
func (w *webs) allowsTilesFor(m *value, in *input) bool {
	_, splits := w.edgeOf(m, in)
	return w.allowsTiles(in.at) || splits && w.allowsTiles(m.instr)
}

// noteCode records that the input of a merge is converted.
func (r *rewriter) noteCode(m *value, in *input) {
	if edge, splits := r.edgeOf(m, in); splits {
		r.busyEdges[edge] = ""
	}
}

// splitEdges drops all edits, and gives a block to each of the busy edges instead.
func (r *rewriter) splitEdges() error {
	r.startEditing()
	edges := slices.SortedFunc(maps.Keys(r.busyEdges), func(a, b graph.Edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	for _, edge := range edges {
		branch, label := &r.Instrs[r.Terminator(edge.From)], r.newName()
		r.busyEdges[edge] = label
		for at := branch.Operands.First + 1; at < branch.Operands.End; at++ {
			if r.Text(at-1) != "label" {
				continue
			}
			if target, _ := r.Lookup(r.Text(at)); target.Block == edge.To {
				r.edits.Replace(r.Tokens[at].Span, label)
				r.edits.Insert(r.Span(branch.Range).End, "\n"+label[1:]+":"+newLine+"br label "+r.Text(at)+r.Location(branch))
			}
		}
	}
	return r.relabelPhis(func(phi int32, from graph.Node) string {
		return r.busyEdges[graph.Edge{From: from, To: r.blockOf(phi)}]
	})
}

// relabelPhis gives inputs of phis the predecessors that newLabel names, if it names any.
func (w *webs) relabelPhis(newLabel func(phi int32, from graph.Node) string) (err error) {
	for instr := range int32(len(w.Instrs)) {
		if w.Instrs[instr].Op != llvmir.Phi {
			continue
		}
		if w.incoming, err = w.AppendIncoming(w.incoming[:0], &w.Instrs[instr]); err != nil {
			return err
		}
		for _, in := range w.incoming {
			if label := newLabel(instr, in.From); label != "" {
				w.edits.Replace(w.Tokens[in.Label].Span, label)
			}
		}
	}
	return nil
}

// lastPart is what is left of a block after the last instruction that became a branch.
type lastPart struct {
	after int32
	label string
}

func (r *rewriter) noteSplit(instr int32, label string) {
	if block := r.blockOf(instr); instr >= r.lastParts[block].after {
		r.lastParts[block] = lastPart{instr, label}
	}
}
