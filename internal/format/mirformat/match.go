package mirformat

// Match lines an output up with its input, without asking the emitter. An input block becomes the output block of its
// number, continued after each guard in a new one; an edge may get new blocks too. Every instruction of the input that is
// not about virtual tiles must be there, in order. Whatever else the output has must read as an edit.
//
// Match itself proves what only MIR has: that $eflags and other physical registers survive the added code, that no register
// which added code reads is flagged killed, and that jump tables follow the edges. The prover does the rest.

import (
	"fmt"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/printable"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/tileir"
)

type matcher struct {
	*Function
	in, out *machine.Function
	flow    *graph.Graph // of out
	err     *tileir.Error

	result *tileir.Allocation
	edits  []tileir.Edit      // of all blocks and edges so far; those of the one at hand start at first
	places []machine.Position // by Handle
	first  int
	cold   bool

	blocks []outBlock
	at     machine.Position // in the output
	next   machine.Position // in the input: the next instruction that the output must have
	gap    int32            // in the input: the first after the last one that it had
	edge   *tileir.Edge     // that is being matched, or nil

	succIndex  []int // by input block: 1 + the index of the edge to it that the block at hand has yet to show
	phis       []phiPair
	redirected map[machine.TableEntry]int32

	addedCode
	addedSlots
	loads
	filling *filling // nil outside a given config
}

type outBlock struct {
	matched bool
	owner   machine.BlockID // the input block that it is part of, or that its edge leaves
	target  machine.BlockID // for the first block of an edge: the input block that it leads to
}

// phiPair is a phi of the output, with the one of the input that it is, unless it is new.
type phiPair struct {
	old *machine.Instr
	at  machine.Position
}

// Match reads an allocation of the function back from its output. An error says where the output is something else.
func (f *Function) Match(out *machine.Function) (*tileir.Allocation, *tileir.Error) {
	m := &matcher{Function: f, in: f.Source, out: out, flow: out.Graph()}
	m.start()
	for b := range machine.BlockID(len(m.in.Blocks)) {
		head, ok := out.BlockNumbered(m.in.Blocks[b].Number)
		if !ok || (b == 0) != (head == 0) {
			m.fail(machine.Position{}, "starts a function that lacks the input's bb.%d, or has another entry", m.in.Blocks[b].Number)
			return nil, m.err
		}
		m.blocks[head].owner = b
	}
	for _, b := range slices.Backward(m.in.Graph().Postorder()) {
		if m.matchBlock(b); m.err != nil {
			return nil, m.err
		}
	}
	m.matchPhis()
	m.matchJumpTables()
	m.checkUnreachable()
	m.checkKills()
	if m.err != nil {
		return nil, m.err
	}
	return m.result, nil
}

func (m *matcher) start() {
	memory, edges, candidates := m.in.Scratch, 0, 0
	for b := range m.out.Blocks {
		for i := range m.out.Blocks[b].Instrs {
			if in := &m.out.Blocks[b].Instrs[i]; in.Kind.IsTile() || in.Def == machine.NoReg && in.Kind == machine.Other {
				candidates++
			}
		}
	}
	m.edits, m.places = scratch.Reserve[tileir.Edit](memory, candidates), scratch.Reserve[machine.Position](memory, candidates)
	m.blocks = scratch.Repeat(memory, outBlock{owner: none, target: none}, len(m.out.Blocks))
	m.origins = x86.NewOrigins(m.out)
	m.result = &tileir.Allocation{
		Blocks: scratch.Make[tileir.BlockEdits](memory, len(m.in.Blocks)), Values: len(m.Model.Values),
		SameLoad: m.sameLoad,
		Locate:   func(edit tileir.Handle) tileir.Place { return m.out.Quote(m.places[edit]) },
	}
	for b := range m.in.Blocks {
		edges += len(m.in.Blocks[b].Succs)
	}
	succs := scratch.Make[tileir.EdgeEdits](memory, edges)
	for b := range m.in.Blocks {
		count := len(m.in.Blocks[b].Succs)
		m.result.Blocks[b].Succs, succs = succs[:count:count], succs[count:]
	}
	m.findAddedSlots()
}

// fail keeps the first failure. It is located at an instruction of the output, or at the block if there is none.
func (m *matcher) fail(at machine.Position, format string, args ...any) {
	if m.err != nil {
		return
	}
	cause := fmt.Sprintf(format, args...)
	if instrs := m.out.Blocks[at.Block].Instrs; int(at.Index) < len(instrs) {
		m.err = m.out.Errorf(&instrs[at.Index], "%s %s", quote(&instrs[at.Index]), cause)
	} else {
		m.err = m.out.BlockErrorf(at.Block, "the end of bb.%d %s", m.out.Blocks[at.Block].Number, cause)
	}
}

func quote(in *machine.Instr) string { return printable.Quote(in.String()) }

// record appends an edit for the output instruction at hand.
func (m *matcher) record(edit tileir.Edit) {
	if len(m.edits) == cap(m.edits) {
		// Earlier blocks keep their part of the old array.
		m.edits, m.first = append(scratch.Reserve[tileir.Edit](m.in.Scratch, 2*len(m.edits)+1), m.edits[m.first:]...), 0
	}
	edit.At, edit.Cold, edit.Handle = m.next.Index, m.cold, tileir.Handle(len(m.places))
	m.edits, m.places = append(m.edits, edit), scratch.Append(m.in.Scratch, m.places, m.at)
	if !edit.Kind.Computes() && edit.Kind != tileir.Expect {
		m.sideEffects++
	}
}

func (m *matcher) take() []tileir.Edit {
	edits := m.edits[m.first:len(m.edits):len(m.edits)]
	m.first = len(m.edits)
	return edits
}

func (m *matcher) head(b machine.BlockID) machine.BlockID {
	head, _ := m.out.BlockNumbered(m.in.Blocks[b].Number)
	return head
}

func (m *matcher) isNew(b machine.BlockID) bool {
	_, old := m.in.BlockNumbered(m.out.Blocks[b].Number)
	return !old
}

// begin starts to match an output block.
func (m *matcher) begin(b machine.BlockID) {
	block := &m.blocks[b]
	if block.matched {
		m.fail(machine.Position{Block: b}, "starts a new block that is entered from two places")
	}
	block.matched, block.owner = true, m.next.Block
	m.at, m.condition = machine.Position{Block: b}, fact{}
	m.sideEffects++
}

// current returns the output instruction at hand, or nil at the end of its block.
func (m *matcher) current() *machine.Instr {
	instrs := m.out.Blocks[m.at.Block].Instrs
	for ; int(m.at.Index) < len(instrs); m.at.Index++ {
		if instrs[m.at.Index].Kind != machine.Debug {
			return &instrs[m.at.Index]
		}
	}
	return nil
}

// expected returns the next input instruction that the output must have, or nil at the end of the block.
// The loads and zeros that it passes may be anywhere in the output from here on, or nowhere.
func (m *matcher) expected() *machine.Instr {
	instrs := m.in.Blocks[m.next.Block].Instrs
	for m.gap, m.nextLoad = m.next.Index, m.next.Index; int(m.next.Index) < len(instrs); m.next.Index++ {
		in := &instrs[m.next.Index]
		if in.Kind != machine.Debug && (in.Kind == machine.TileDot || !m.Model.IsTile(valueOf(in.Def))) {
			return in
		}
	}
	return nil
}

func (m *matcher) matchBlock(b machine.BlockID) {
	m.next, m.edge = machine.Position{Block: b}, nil
	m.begin(m.head(b))
	if old, head := &m.in.Blocks[b], &m.out.Blocks[m.at.Block]; old.LiveIns() != head.LiveIns() {
		m.fail(m.at, "starts a block whose live-in registers differ from the input's")
	}
	want := m.expected()
	for ; m.err == nil && m.matchAdded(want); want = m.expected() {
		m.at.Index++
		m.next.Index++
	}
	m.result.Blocks[b].Edits = m.take()
	m.matchExit(want)
}

// matchAdded goes through added code, and reports whether it has stopped at the counterpart of want.
// It also stops at the terminators of a block, other than those of a guard.
func (m *matcher) matchAdded(want *machine.Instr) (found bool) {
	if m.given != nil {
		m.awaitGiven(want)
	}
	for m.err == nil {
		got := m.current()
		switch {
		case got != nil && got.Kind == machine.Branch && m.condition.kind == differences:
			m.matchGuard(got)
		case got == nil || got.Kind.IsTerminator():
			m.checkFlagsKept()
			return false
		case want != nil && m.matchOld(want, got):
			m.checkFlagsKept()
			m.sideEffects++
			return true
		default:
			m.matchNew(got, want)
			m.at.Index++
		}
	}
	return false
}

func (m *matcher) matchOld(want, got *machine.Instr) bool {
	switch {
	case want.Kind != got.Kind:
		return false
	case want.Kind == machine.Phi:
		if m.out.Counterpart(m.in, want.Def) != got.Def {
			return false
		}
		m.phis = scratch.Append(m.in.Scratch, m.phis, phiPair{want, m.at})
		return true
	case want.IsPseudo() && m.given != nil:
		return m.matchGiven(want, got)
	case want.IsPseudo():
		return m.matchTileOp(want, got)
	}
	return want.Same(got) && !m.feedsAddedCode(got)
}

// feedsAddedCode spots a comparison that added code repeats from the input: the same text, but for a new result.
func (m *matcher) feedsAddedCode(got *machine.Instr) bool {
	instrs := m.out.Blocks[m.at.Block].Instrs
	if got.Def != machine.NoReg || got.Kind != machine.Other || int(m.at.Index)+1 == len(instrs) {
		return false
	}
	next := &instrs[m.at.Index+1]
	return next.Kind == machine.Other && m.isNewReg(next.Def) && x86.ReadsFlags(next)
}

func sameOperands(a *machine.Instr, as []machine.Operand, b *machine.Instr, bs []machine.Operand) bool {
	return slices.EqualFunc(as, bs, func(x, y machine.Operand) bool { return a.Text(x) == b.Text(y) })
}

func (m *matcher) checkUnreachable() {
	for b := range machine.BlockID(len(m.out.Blocks)) {
		for i, instrs := 0, m.out.Blocks[b].Instrs; !m.blocks[b].matched && i < len(instrs); i++ {
			if instrs[i].IsPseudo() {
				m.fail(machine.Position{Block: b, Index: int32(i)}, "is still a pseudo")
			}
		}
	}
}
