package irformat

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// edgeKey names an edge by its ends.
type edgeKey struct{ from, to graph.Node }

// liftEdges adds one edge for each pair of blocks that the IR links, and the inputs of the phis.
func (l *lifter) liftEdges() error {
	ir, blocks := l.IR, l.Model.Blocks
	seenFrom := make([]graph.Node, len(blocks)) // by target: the last source, plus 1
	l.firstEdge, l.edgesInto = cleared(l.firstEdge, len(blocks)), append(l.edgesInto[:0], edgeLink{})
	for b := range graph.Node(len(blocks)) {
		succs := l.edgeSlab.open(len(ir.Graph.Succs(b)))
		for _, to := range ir.Graph.Succs(b) {
			if seenFrom[to] == b+1 {
				continue
			}
			seenFrom[to] = b + 1
			edge := tileir.Edge{To: tileir.BlockID(to), Kind: l.edgeKind(b, to)}
			if edge.Kind == tileir.Early {
				edge.Exit = int32(len(blocks[b].Instrs) - 1)
			}
			if count := len(blocks[to].Params); count > 0 {
				edge.Args = l.valueSlab.close(cleared(l.valueSlab.open(count), count))
			}
			l.edgesInto = append(l.edgesInto, edgeLink{b, int32(len(succs)), l.firstEdge[to]})
			l.firstEdge[to], succs = int32(len(l.edgesInto)-1), append(succs, edge)
		}
		blocks[b].Succs = l.edgeSlab.close(succs)
	}
	index, indexed := succIndex(seenFrom), graph.Node(llvmir.None) // by source: its edge to that block
	for _, phi := range l.phis {
		in := &ir.Instrs[phi.instr]
		if in.Block != indexed {
			indexed = in.Block
			l.indexEdgesInto(indexed, index)
		}
		if err := l.liftInputs(phi, index); err != nil {
			return err
		}
	}
	return nil
}

// edgeLink is an edge in the list of those into a block.
type edgeLink struct {
	from       graph.Node
	succ, next int32
}

// indexEdgesInto notes, for each predecessor of a block, which of its edges leads there.
func (f *Function) indexEdgesInto(b graph.Node, index succIndex) {
	for link := f.firstEdge[b]; link != 0; link = f.edgesInto[link].next {
		index[f.edgesInto[link].from] = f.edgesInto[link].succ
	}
}

func (l *lifter) liftInputs(phi phiParam, index succIndex) error {
	ir, in := l.IR, &l.IR.Instrs[phi.instr]
	if err := l.readInputs(in); err != nil {
		return err
	}
	for _, input := range l.inputs {
		succs, succ := l.Model.Blocks[input.From].Succs, index[input.From]
		if int(succ) >= len(succs) || graph.Node(succs[succ].To) != in.Block {
			return ir.Errorf(input.Label, "%.40s does not branch to this block; remove that input of the phi", ir.Text(input.Label))
		}
		arg, text, ok := &succs[succ].Args[phi.param], ir.Source(input.Value), true
		if l.instrs[phi.instr].role == tilePhi {
			*arg, ok = l.tile(input.Value)
		} else if !isUndefined(text) {
			*arg = l.integer(operand{l.typeOf(phi.instr), text}, input.From)
		}
		if !ok {
			return l.undefined(in, input.Value)
		}
	}
	return nil
}

func (f *Function) edgeKind(from, to graph.Node) tileir.EdgeKind {
	switch {
	case isPad(f.IR, to):
		return tileir.Early
	case keyword(f.IR, f.IR.Terminator(from)) == "indirectbr" && !f.canOpenWithEdge(to):
		return tileir.Fixed
	}
	return tileir.Splittable
}

// firstAfterPhis returns the first instruction of a block that is no phi.
func firstAfterPhis(ir *llvmir.Function, b graph.Node) int32 {
	first := ir.Blocks[b].First
	low, high := first, ir.Terminator(b)
	for low < high {
		if middle := (low + high) / 2; ir.Instrs[middle].Op == llvmir.Phi {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// isPad reports whether only an exception leads to a block.
func isPad(ir *llvmir.Function, b graph.Node) bool {
	op := ir.Instrs[firstAfterPhis(ir, b)].Op
	return op == llvmir.Pad || op == llvmir.CatchSwitch
}

// canOpenWithEdge reports whether the code of the edge into a block can stand at its top: it has one predecessor and no phi.
func (f *Function) canOpenWithEdge(b graph.Node) bool {
	preds := f.IR.Graph.Preds(b) // those that are equal are adjacent
	return len(preds) > 0 && preds[0] == preds[len(preds)-1] && f.IR.Instrs[f.IR.Blocks[b].First].Op != llvmir.Phi && !isPad(f.IR, b)
}
