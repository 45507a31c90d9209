package irformat

// Each edge of the output leads where it does in the input, at most through new blocks that hold only edits.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

func (m *matcher) findHeads() error {
	m.heads = cleared(m.heads, len(m.IR.Blocks))
	for b := range graph.Node(len(m.heads)) {
		// Most blocks follow the one before.
		if next := m.heads[max(b-1, 0)] + 1; b > 0 && int(next) < len(m.out.Blocks) && sameLabel(m.IR, b, m.out, next) {
			m.heads[b] = next
			continue
		}
		d, ok := m.out.Lookup(m.IR.Label(b))
		if !ok || d.Instr != llvmir.None || d.Block == llvmir.None || (d.Block == 0) != (b == 0) {
			return m.out.Errorf(0, "the output lacks the block %s", m.IR.Label(b))
		}
		m.heads[b] = d.Block
	}
	return nil
}

func sameLabel(f *llvmir.Function, a graph.Node, g *llvmir.Function, b graph.Node) bool {
	x, y := f.LabelToken(a), g.LabelToken(b)
	return x != llvmir.None && y != llvmir.None && f.Text(x) == g.Text(y)
}

// matchEdges follows each label of a terminator to the block that the input names there.
func (m *matcher) matchEdges(b, end graph.Node) error {
	model, block, terminator := &m.Model.Blocks[b], &m.found.Blocks[b], m.at-1
	m.arrivals[end] = edgeKey{b, llvmir.None}
	block.Succs = m.edgeSlab.close(cleared(m.edgeSlab.open(len(model.Succs)), len(model.Succs)))
	m.index.load(model)
	m.taken = cleared(m.taken, len(model.Succs))
	for i, to := range m.IR.Graph.Succs(b) {
		next, edge := m.out.Graph.Succs(end)[i], m.index[to]
		m.at = terminator
		switch before := m.taken[edge]; {
		case before == next+1:
		case before == 0 && next == m.heads[to]:
		case before != 0, model.Succs[edge].Kind != tileir.Splittable, keyword(m.out, terminator) == "indirectbr", !m.isNewBlock(next, end, end):
			return m.errorf("this does not lead to %s as the input does", m.IR.Label(to))
		default:
			m.edits = m.editSlab.open(1)
			if err := m.readUntilJump(next, m.heads[to]); err != nil {
				return err
			}
			block.Succs[edge].Edits, m.arrivals[m.out.Instrs[m.at].Block] = m.editSlab.close(m.edits), edgeKey{b, to}
		}
		m.taken[edge] = next + 1
	}
	return nil
}

// isNewBlock reports whether a block of the output is not the input's, and is entered only from one or two given blocks.
func (m *matcher) isNewBlock(block, from, alsoFrom graph.Node) bool {
	return m.isNew(m.out.Label(block)) &&
		!slices.ContainsFunc(m.out.Graph.Preds(block), func(pred graph.Node) bool { return pred != from && pred != alsoFrom })
}

// readUntilJump reads new blocks from the start of one up to a jump to another.
func (m *matcher) readUntilJump(start, target graph.Node) error {
	for m.enter(start); ; {
		in := m.skipDebug()
		if succs := m.out.Graph.Succs(in.Block); keyword(m.out, m.at) == "br" && len(succs) == 1 {
			if succs[0] != target {
				return m.errorf("this should lead to %s", m.out.Label(target))
			}
			return nil
		}
		if err := m.readAdded(llvmir.None); err != nil {
			return err
		}
	}
}

// matchPhis checks that the input's phis of a block get the same values over the same edges, and reads the inputs of the new ones.
func (m *matcher) matchPhis(b graph.Node) (err error) {
	m.indexEdgesInto(b, m.index)
	hasOldPreds := slices.EqualFunc(m.IR.Graph.Preds(b), m.out.Graph.Preds(m.heads[b]), func(pred, outPred graph.Node) bool { return m.heads[pred] == outPred })
	own, end, param := m.IR.Blocks[b].First, firstAfterPhis(m.IR, b), 0
	for m.at = m.out.Blocks[m.heads[b]].First; err == nil; m.at++ {
		for own < end && m.instrs[own].role == tilePhi {
			own++
		}
		switch phi := &m.out.Instrs[m.at]; {
		case phi.Op != llvmir.Phi && own < end:
			return m.errorf("the phi %s is missing", m.IR.Instrs[own].Name)
		case phi.Op != llvmir.Phi:
			return nil
		case hasOldPreds && own < end && sameTokens(m.IR, m.IR.Instrs[own].Range, m.out, phi.Range):
			own++
		case m.isNew(phi.Name):
			err = m.readSizePhi(phi, param, len(m.blocks[b].Params))
			param++
		case own == end || !m.startsAlike(&m.IR.Instrs[own], phi):
			return m.errorf("the input has no such phi here")
		default:
			err = m.matchPhi(&m.IR.Instrs[own], phi)
			own++
		}
	}
	return err
}

func (m *matcher) matchPhi(want, got *llvmir.Instr) (err error) {
	m.inputs, err = m.IR.AppendIncoming(m.inputs[:0], want)
	if err != nil {
		return err
	}
	for _, input := range m.inputs {
		m.wanted[input.From] = input.Value
	}
	if err := m.readInputs(got); err != nil {
		return err
	}
	for _, input := range m.inputs {
		if from := m.arrivals[input.From].from; !sameTokens(m.IR, m.wanted[from], m.out, input.Value) {
			return m.errorf("this phi gets another value from %s than in the input", m.IR.Label(from))
		}
	}
	return nil
}

// startsAlike reports whether two phis are the same up to their first inputs.
func (m *matcher) startsAlike(want, got *llvmir.Instr) bool {
	head := func(f *llvmir.Function, phi *llvmir.Instr) llvmir.Range {
		first, _ := f.Cut(phi.Operands)
		if !first.Empty() && f.Tokens[first.End-1].Kind == ']' {
			first.End = f.Tokens[first.End-1].Match
		}
		return llvmir.Range{First: phi.First, End: first.End}
	}
	return sameTokens(m.IR, head(m.IR, want), m.out, head(m.out, got))
}

// readInputs reads those of a phi of the output, sorted by block. There must be one for each edge.
func (m *matcher) readInputs(phi *llvmir.Instr) (err error) {
	m.inputs, err = m.out.AppendIncoming(m.inputs[:0], phi)
	if err != nil {
		return err
	}
	slices.SortFunc(m.inputs, func(a, b llvmir.Incoming) int { return int(a.From - b.From) })
	if !slices.EqualFunc(m.inputs, m.out.Graph.Preds(phi.Block), func(input llvmir.Incoming, pred graph.Node) bool { return input.From == pred }) {
		return m.errorf("this phi does not have one input for each edge into its block")
	}
	return nil
}

// readSizePhi reads the inputs of one of a block's count new phis.
func (m *matcher) readSizePhi(phi *llvmir.Instr, param, count int) error {
	if err := m.readInputs(phi); err != nil {
		return err
	}
	for _, input := range m.inputs {
		s, ok := m.size(m.out.Source(input.Value))
		if !ok || m.out.Text(phi.Operands.First) != "i8" {
			return m.errorf("this new phi is not one of sizes")
		}
		from := m.arrivals[input.From].from
		edge := &m.blocks[from].Succs[m.index[from]]
		if edge.Args == nil {
			edge.Args = make([]tileir.Value, count)
		}
		edge.Args[param] = s.Value() // a constant counts as undefined
	}
	return nil
}
