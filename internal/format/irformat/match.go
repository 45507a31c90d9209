package irformat

// The matcher walks the input and the output together, block by block in dominance order. An instruction of the output
// is the next one that the input keeps, or the fixed-register form of its next dot product, store or row move, or the
// start of a pattern that is an edit. Anything else is an error. New names may appear only within such patterns, since
// the instructions that are kept must be spelled as in the input.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Constants finds the bytes of a constant config by the name of its global, without the @.
type Constants func(name string) (palette.Config, bool)

type matcher struct {
	*Function
	out       *llvmir.Function
	constants Constants
	found     *tileir.Allocation

	blocks   []tileir.BlockEdits
	editSlab slab[tileir.Edit]
	edgeSlab slab[tileir.EdgeEdits]
	taken    []graph.Node // by edge of the block: the block of the output that it leads to, plus 1

	heads    []graph.Node // by block of the input: the block of the output with its label
	arrivals []edgeKey    // by block of the output: the input block that it ends and, for an edge block, the target
	visited  int
	index    succIndex

	added      map[string]addedName
	configSize int
	loads      map[access]tileir.Position
	pending    []int32 // the last loads of the input that have been passed

	// The last attributes that were found right.
	goodModule     *llvmir.Module
	goodAttributes string

	captures captures
	call     fixedCall
	callAt   int32
	isCall   bool

	block graph.Node    // of the input
	at    int32         // the next instruction of the output
	edits []tileir.Edit // of the block or the edge
}

// Match reads the allocation that an output function carries out. An error is located in the output.
func (f *Function) Match(out *llvmir.Function, constants Constants) (*tileir.Allocation, error) {
	m := &f.matcher
	m.Function, m.out, m.constants, m.visited, m.configSize, m.callAt = f, out, constants, 0, 0, llvmir.None
	m.added, m.index, m.arrivals = emptied(m.added), cleared(m.index, len(f.IR.Blocks)), cleared(m.arrivals, len(out.Blocks))
	m.blocks = cleared(m.blocks, len(f.IR.Blocks))
	m.found = &tileir.Allocation{Blocks: m.blocks, Values: max(len(f.Model.Values), 1)}
	m.editSlab.reset(max(len(out.Instrs)-len(f.IR.Instrs), 0) + len(f.Model.Values) + len(f.IR.Blocks))
	m.edgeSlab.reset(len(f.edgesInto))
	m.found.Locate = func(edit tileir.Handle) tileir.Place { return out.Place(out.Instrs[edit].First) }
	if err := m.matchHeader(); err != nil {
		return nil, err
	}
	if err := m.findHeads(); err != nil {
		return nil, err
	}
	m.indexInput()
	order := slices.Clone(f.IR.Graph.Postorder())
	slices.Reverse(order)
	for b := range graph.Node(len(f.IR.Blocks)) {
		if !f.IR.Graph.Reachable(b) {
			order = append(order, b)
		}
	}
	for _, b := range order {
		if err := m.matchBlock(b); err != nil {
			return nil, err
		}
	}
	if m.visited != len(out.Blocks) {
		return nil, out.Errorf(0, "the output has blocks that stand for nothing in the input")
	}
	return m.found, m.matchPhis()
}

func (m *matcher) errorf(format string, args ...any) error {
	return m.out.Errorf(m.out.Instrs[m.at].First, format, args...)
}

func (m *matcher) matchHeader() error {
	in, out := m.IR, m.out
	if !sameTokens(in, llvmir.Range{End: in.Attributes().First}, out, llvmir.Range{End: out.Attributes().First}) {
		return out.Errorf(0, "the output has another signature than the input")
	}
	attributes := out.Source(out.Attributes())
	if m.goodModule == out.Module && attributes == m.goodAttributes {
		return nil
	}
	if _, has := out.Attribute(out.Attributes(), "noinline"); !has {
		return out.Errorf(0, "the output may be inlined among other tiles; mark it noinline")
	}
	if !keepsTileRegisters(out) {
		return out.Errorf(0, `LLVM may rename the tile registers of the output; add "tune-cpu"="generic"`)
	}
	for _, promise := range falsePromises {
		if _, has := out.Attribute(out.Attributes(), promise); has {
			return out.Errorf(0, "the attribute %s is false of a function that configures the tile unit; remove it", promise)
		}
	}
	m.goodModule, m.goodAttributes = out.Module, attributes
	return nil
}

func sameTokens(a *llvmir.Function, ra llvmir.Range, b *llvmir.Function, rb llvmir.Range) bool {
	if ra.End-ra.First != rb.End-rb.First {
		return false
	}
	if a.Source(ra) == b.Source(rb) {
		return true
	}
	for i := range ra.End - ra.First {
		if a.Text(ra.First+i) != b.Text(rb.First+i) {
			return false
		}
	}
	return true
}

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

// indexInput makes the config memory of the input findable by its name. The loads are indexed only if need be.
func (m *matcher) indexInput() {
	f := m.Function
	m.loads, m.pending = nil, m.pending[:0]
	m.found.SameLoad = func(a, b tileir.Position) bool {
		return f.Model.At(a).Op == tileir.Load && f.Model.At(b).Op == tileir.Load && (a == b || f.accessOf(f.Instr(a)) == f.accessOf(f.Instr(b)))
	}
	if m.config != "" {
		m.added[m.config], m.configSize, m.found.ConfigBytes = addedName{kind: configAddress}, sharedConfigBytes, sharedConfigBytes
	}
}

// pass notes a load of the input, which the output is likely to do soon.
func (m *matcher) pass(instr int32) {
	const recent = 16
	if m.instrs[instr].mnemonic.Op() != tileir.Load {
		return
	}
	if len(m.pending) == recent {
		m.pending = append(m.pending[:0], m.pending[recent/2:]...)
	}
	m.pending = append(m.pending, instr)
}

// findLoad returns a load of the input with a spelling.
func (m *matcher) findLoad(spelling access) (at tileir.Position, found bool) {
	position := func(instr int32) tileir.Position {
		return tileir.Position{Block: tileir.BlockID(m.IR.Instrs[instr].Block), Index: m.instrs[instr].index}
	}
	for i, instr := range m.pending {
		if m.loads == nil && m.accessOf(instr) == spelling {
			m.pending = slices.Delete(m.pending, i, i+1)
			return position(instr), true
		}
	}
	if m.loads == nil {
		m.loads = map[access]tileir.Position{}
		for i := range int32(len(m.instrs)) {
			if m.instrs[i].mnemonic.Op() == tileir.Load {
				m.loads[m.accessOf(i)] = position(i)
			}
		}
	}
	at, found = m.loads[spelling]
	return at, found
}

// isNew reports whether a name of the output is none of the input's.
func (m *matcher) isNew(name string) bool {
	if name == "" || name[0] != '%' {
		return false
	}
	_, known := m.IR.Lookup(name)
	return !known
}

func (m *matcher) enter(block graph.Node) {
	m.at = m.out.Blocks[block].First
	m.visited++
}

// skipDebug moves to the next instruction of the output that has an effect.
func (m *matcher) skipDebug() *llvmir.Instr {
	for ; ; m.at++ {
		in := &m.out.Instrs[m.at]
		if !m.out.IsDebugInfo(in) {
			return in
		}
	}
}

func (m *matcher) matchBlock(b graph.Node) error {
	ir, block := m.IR, &m.found.Blocks[b]
	for m.enter(m.heads[b]); m.out.Instrs[m.at].Op == llvmir.Phi; m.at++ {
		if phi := &m.out.Instrs[m.at]; m.isNew(phi.Name) {
			block.Params = append(block.Params, m.define(phi.Name, size))
		}
	}
	m.block, m.edits = b, m.editSlab.open(1)
	stamped := 0 // the edits before this one have their At
	last := ir.Terminator(b)
	exit := m.Instr(tileir.Position{Block: tileir.BlockID(b), Index: int32(len(m.Model.Blocks[b].Instrs))})
	for i := firstAfterPhis(ir, b); i <= last; i++ {
		info := &m.instrs[i]
		if info.role == movable || info.role == debug {
			m.pass(i)
			continue
		}
		for !m.matchOwn(i) {
			if i > exit || ir.Instrs[i].Op == llvmir.Pad || ir.Instrs[i].Op == llvmir.CatchSwitch {
				return m.errorf("this should be %.80q, which no code may precede", ir.Source(ir.Instrs[i].Range))
			}
			if err := m.readAdded(i); err != nil {
				return err
			}
		}
		for ; info.index != llvmir.None && stamped < len(m.edits); stamped++ {
			m.edits[stamped].At = info.index
		}
	}
	block.Edits = m.editSlab.close(m.edits)
	return m.matchEdges(b, m.out.Instrs[m.at-1].Block)
}

// matchOwn moves past the next instruction of the output if it stands for one of the input.
func (m *matcher) matchOwn(instr int32) bool {
	want, got := &m.IR.Instrs[instr], m.skipDebug()
	var ok bool
	switch {
	case m.instrs[instr].role == replaced:
		ok = want.Name == got.Name || got.Name == "" && m.instrs[instr].mnemonic.Op() == tileir.Dot
		ok = ok && m.readRun(m.accessOf(instr))
	case m.instrs[instr].role == wipingCall:
		ok = m.sameButForAttributes(want, got)
	case want.Op.IsTerminator():
		ok = m.sameButForLabels(want.Range, got.Range)
	default:
		ok = sameTokens(m.IR, want.Range, m.out, got.Range)
	}
	if ok {
		m.at++
	}
	return ok
}

func (m *matcher) sameButForAttributes(want, got *llvmir.Instr) bool {
	a, _ := m.IR.CallSite(want)
	b, isCall := m.out.CallSite(got)
	return isCall && sameTokens(m.IR, llvmir.Range{First: want.First, End: a.Attributes.First}, m.out, llvmir.Range{First: got.First, End: b.Attributes.First}) &&
		m.sameButForLabels(llvmir.Range{First: a.Attributes.End, End: want.End}, llvmir.Range{First: b.Attributes.End, End: got.End})
}

func (m *matcher) sameButForLabels(want, got llvmir.Range) bool {
	if want.End-want.First != got.End-got.First {
		return false
	}
	for i := range want.End - want.First {
		if m.IR.Text(want.First+i) != m.out.Text(got.First+i) && m.IR.Text(want.First+i-1) != "label" {
			return false
		}
	}
	return true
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

// matchPhis checks that the input's phis get the same values over the same edges, and reads the inputs of the new ones.
func (m *matcher) matchPhis() (err error) {
	var inputs []llvmir.Incoming
	wanted := make([]llvmir.Range, len(m.IR.Blocks)) // by predecessor
	for b := range graph.Node(len(m.IR.Blocks)) {
		m.indexEdgesInto(b, m.index)
		own, end, param := m.IR.Blocks[b].First, firstAfterPhis(m.IR, b), 0
		for m.at = m.out.Blocks[m.heads[b]].First; ; m.at++ {
			for own < end && m.instrs[own].role == tilePhi {
				own++
			}
			phi := &m.out.Instrs[m.at]
			if phi.Op != llvmir.Phi {
				break
			}
			isNew := m.isNew(phi.Name)
			if !isNew {
				if own == end || !m.startsAlike(&m.IR.Instrs[own], phi) {
					return m.errorf("the input has no such phi here")
				}
				inputs, err = m.IR.AppendIncoming(inputs[:0], &m.IR.Instrs[own])
				if err != nil {
					return err
				}
				for _, input := range inputs {
					wanted[input.From] = input.Value
				}
				own++
			}
			inputs, err = m.inputsOf(inputs[:0], phi)
			if err != nil {
				return err
			}
			for _, input := range inputs {
				from := m.arrivals[input.From].from
				if isNew {
					err = m.readSizeInput(phi, input, &m.blocks[from].Succs[m.index[from]], param, len(m.blocks[b].Params))
				} else if !sameTokens(m.IR, wanted[from], m.out, input.Value) {
					err = m.errorf("this phi gets another value from %s than in the input", m.IR.Label(from))
				}
				if err != nil {
					return err
				}
			}
			if isNew {
				param++
			}
		}
		if own < end {
			return m.errorf("the phi %s is missing", m.IR.Instrs[own].Name)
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

// inputsOf returns the inputs of a phi of the output, sorted by block. There must be one for each edge.
func (m *matcher) inputsOf(inputs []llvmir.Incoming, phi *llvmir.Instr) ([]llvmir.Incoming, error) {
	inputs, err := m.out.AppendIncoming(inputs, phi)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(inputs, func(a, b llvmir.Incoming) int { return int(a.From - b.From) })
	if !slices.EqualFunc(inputs, m.out.Graph.Preds(phi.Block), func(input llvmir.Incoming, pred graph.Node) bool { return input.From == pred }) {
		return nil, m.errorf("this phi does not have one input for each edge into its block")
	}
	return inputs, nil
}

func (m *matcher) readSizeInput(phi *llvmir.Instr, input llvmir.Incoming, edge *tileir.EdgeEdits, param, count int) error {
	s, ok := m.size(m.out.Source(input.Value))
	if !ok || m.out.Text(phi.Operands.First) != "i8" {
		return m.errorf("this new phi is not one of sizes")
	}
	if edge.Args == nil {
		edge.Args = make([]tileir.Value, count)
	}
	edge.Args[param] = s.Value() // a constant counts as undefined
	return nil
}
