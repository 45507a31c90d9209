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

	inputs []llvmir.Incoming
	wanted []llvmir.Range // by predecessor: what the phi of the input takes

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
	m.wanted = cleared(m.wanted, len(f.IR.Blocks))
	for _, b := range order {
		if err := m.matchPhis(b); err != nil {
			return nil, err
		}
	}
	return m.found, nil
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
