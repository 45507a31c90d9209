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
	args := map[edgeKey][]tileir.Value{}
	for b := range graph.Node(len(blocks)) {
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
				edge.Args = make([]tileir.Value, count)
				args[edgeKey{b, to}] = edge.Args
			}
			l.Model.AddEdge(tileir.BlockID(b), edge)
		}
	}
	for _, phi := range l.phis {
		in := &ir.Instrs[phi.instr]
		if err := l.readInputs(in); err != nil {
			return err
		}
		for _, input := range l.inputs {
			list := args[edgeKey{input.From, in.Block}]
			if list == nil {
				return ir.Errorf(input.Label, "%.40s does not branch to this block; remove that input of the phi", ir.Text(input.Label))
			}
			text, ok := ir.Source(input.Value), true
			if l.instrs[phi.instr].role == tilePhi {
				list[phi.param], ok = l.tile(input.Value)
			} else if !isUndefined(text) {
				list[phi.param] = l.integer(operand{l.types[phi.instr], text}, input.From)
			}
			if !ok {
				return l.undefined(in, input.Value)
			}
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
