package mirformat

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/tileir"
)

// matchGuard takes `JCC cold, not equal; JMP rest`, and a cold block of added code that leads to the rest.
func (m *matcher) matchGuard(branch *machine.Instr) {
	const notEqual = 5
	guard, operands, condition := m.at, m.out.Operands(branch), m.condition
	for _, compared := range m.comparisons[condition.first:condition.end] {
		m.record(tileir.Edit{Kind: tileir.Expect, Offset: compared.offset, Sizes: [2]tileir.Size{compared.with}})
	}
	isFresh := condition.sideEffects == m.sideEffects
	m.record(tileir.Edit{Kind: tileir.Guard})
	cold, _ := m.out.BlockNumbered(operands[0].Value)
	m.at.Index++
	rest := m.jumpTarget()
	if len(operands) != 2 || !operands[1].Is(machine.Immediate, notEqual) || rest == none || rest == cold ||
		!m.isNew(cold) || !m.isNew(rest) || len(m.out.Blocks[guard.Block].Succs) != 2 || !isFresh {
		m.fail(guard, "is not a guard, which jumps to a new block if the config differs, and goes on in another")
		return
	}
	m.begin(cold)
	m.cold = true
	for got := m.current(); m.err == nil && got != nil && !got.Kind.IsTerminator(); got = m.current() {
		m.matchNew(got, nil)
		m.at.Index++
	}
	if m.jumpTarget() != rest || len(m.out.Blocks[cold].Succs) != 1 {
		m.fail(m.at, "does not return from the cold block of a guard to the code that follows it")
	}
	m.begin(rest)
	m.cold, m.flagsChanged = false, true
}

// jumpTarget returns where the output goes from here if all that is left of the block is a jump or nothing, and else none.
func (m *matcher) jumpTarget() machine.BlockID {
	got := m.current()
	if got == nil {
		if next, falls := m.out.FallsTo(m.at.Block); falls {
			return next
		}
		return none
	}
	m.at.Index++
	if got.Kind != machine.Jump || m.current() != nil {
		return none
	}
	target, _ := m.out.BlockNumbered(m.out.Operands(got)[0].Value)
	return target
}

// matchExit matches a block's terminators, the first of which is want, and its edges.
func (m *matcher) matchExit(want *machine.Instr) {
	b, last := m.next.Block, m.at.Block
	type jump struct {
		at       machine.Position
		from, to machine.BlockID // its target in the input and the output
	}
	jumps := make([]jump, 0, 4)
	for ; want != nil && m.err == nil; want = m.expected() {
		got := m.current()
		isJump := want.Kind == machine.Branch || want.Kind == machine.Jump
		switch {
		case got == nil, got.Kind != want.Kind, !isJump && !want.Same(got),
			isJump && !sameOperands(want, m.in.Operands(want)[1:], got, m.out.Operands(got)[1:]):
			m.fail(m.at, "stands where %s should", quote(want))
		case isJump:
			from, _ := m.in.BlockNumbered(m.in.Operands(want)[0].Value)
			to, _ := m.out.BlockNumbered(m.out.Operands(got)[0].Value)
			jumps = append(jumps, jump{m.at, from, to})
		}
		m.at.Index++
		m.next.Index++
	}
	if next, falls := m.in.FallsTo(b); falls {
		jumps = append(jumps, jump{m.at, next, m.jumpTarget()})
	} else if _, falls := m.out.FallsTo(last); falls || m.current() != nil {
		m.fail(m.at, "goes on where the input does not")
	}
	m.matchEdges(b, last)
	for _, j := range jumps {
		if m.err == nil && (j.to == none || m.destination(j.to) != j.from) {
			m.fail(j.at, "does not lead to bb.%d", m.in.Blocks[j.from].Number)
		}
	}
}

// destination returns the input block that an output block is, or that its edge leads to.
func (m *matcher) destination(b machine.BlockID) machine.BlockID {
	if m.isNew(b) {
		return m.blocks[b].target
	}
	return m.blocks[b].owner
}

// matchEdges matches the edges of an input block, whose last part in the output is given.
func (m *matcher) matchEdges(b, last machine.BlockID) {
	old, succs := &m.in.Blocks[b], m.out.Blocks[last].Succs
	end := machine.Position{Block: last, Index: int32(len(m.out.Blocks[last].Instrs))}
	if m.succIndex == nil {
		m.succIndex = scratch.Make[int](m.in.Scratch, len(m.in.Blocks))
	}
	for i, succ := range old.Succs {
		m.succIndex[succ.Block] = i + 1
	}
	for i := 0; i < len(succs) && m.err == nil; i++ {
		target := m.peekDestination(succs[i].Block)
		if len(succs) != len(old.Succs) || target == none || m.succIndex[target] == 0 {
			break
		}
		index := m.succIndex[target] - 1
		m.succIndex[target] = 0
		if m.isNew(succs[i].Block) {
			m.matchEdge(b, index, succs[i].Block, end)
		}
	}
	if len(succs) != len(old.Succs) || slices.ContainsFunc(old.Succs, func(s machine.Successor) bool { return m.succIndex[s.Block] != 0 }) {
		m.fail(end, "has other successors than bb.%d of the input", old.Number)
	}
}

// matchEdge matches the new blocks of an edge, from the first on.
func (m *matcher) matchEdge(b machine.BlockID, index int, first machine.BlockID, end machine.Position) {
	old := &m.in.Blocks[b]
	to, length := old.Succs[index].Block, int32(len(old.Instrs))
	m.next, m.gap, m.nextLoad, m.edge = machine.Position{Block: b, Index: length}, length, length, &m.Model.Blocks[b].Succs[index]
	m.begin(first)
	m.matchAdded(nil)
	target := m.jumpTarget()
	m.result.Blocks[b].Succs[index].Edits, m.blocks[first].target = m.take(), to
	if target == none || m.isNew(target) || m.blocks[target].owner != to || len(m.out.Blocks[m.at.Block].Succs) != 1 ||
		m.edge.Kind == tileir.Early || !m.out.LeavesAtEnd(end.Block, first) {
		m.fail(machine.Position{Block: first}, "starts a new block that does not lie on an edge of the input")
		return
	}
	if !old.JumpsIndirectly() {
		return
	}
	table, isOwn := m.jumpTables[b]
	if !isOwn {
		m.fail(end, "has a new successor, but no jump table of its own to lead there")
	}
	if m.redirected == nil {
		m.redirected = map[machine.TableEntry]int32{}
	}
	m.redirected[machine.TableEntry{Table: table, Target: m.in.Blocks[to].Number}] = m.out.Blocks[first].Number
}

// peekDestination follows new blocks to the first old one.
func (m *matcher) peekDestination(b machine.BlockID) machine.BlockID {
	for range m.out.Blocks {
		if !m.isNew(b) {
			return m.blocks[b].owner
		}
		if len(m.out.Blocks[b].Succs) == 0 {
			break
		}
		b = m.out.Blocks[b].Succs[0].Block
	}
	return none
}

// matchPhis compares the inputs of old phis, and reads those of new ones.
func (m *matcher) matchPhis() {
	if len(m.phis) == 0 {
		return
	}
	wanted, got := scratch.Make[machine.Operand](m.in.Scratch, len(m.in.Blocks)), scratch.Make[phiOperand](m.in.Scratch, len(m.out.Blocks))
	var edges map[edgeKey]*tileir.EdgeEdits
	for _, pair := range m.phis {
		phi := m.out.At(pair.at)
		for operands := m.out.Operands(phi); len(operands) > 0; operands = operands[2:] {
			if pred, ok := m.out.BlockNumbered(operands[1].Value); ok && got[pred].phi != phi {
				got[pred] = phiOperand{phi, operands[0]}
			} else if ok && phi.Text(got[pred].input) != phi.Text(operands[0]) {
				m.fail(pair.at, "takes two values from one block")
			}
		}
		if pair.old == nil && edges == nil {
			edges = m.indexEdges()
		}
		for operands := m.operandsOf(pair.old); len(operands) > 0; operands = operands[2:] {
			pred, _ := m.in.BlockNumbered(operands[1].Value)
			wanted[pred] = operands[0]
		}
		for _, pred := range m.flow.Preds(pair.at.Block) {
			from, input := m.blocks[pred].owner, got[pred]
			switch {
			case !m.flow.Reachable(pred):
			case pair.old == nil:
				edge := edges[edgeKey{from, m.blocks[pair.at.Block].owner}]
				edge.Args = append(edge.Args, m.phiArgument(input, pair.at, pred))
			case input.phi != phi || phi.Text(input.input) != pair.old.Text(wanted[from]):
				m.fail(pair.at, "should take %s from bb.%d", pair.old.Text(wanted[from]), m.out.Blocks[pred].Number)
			}
		}
	}
}

// phiOperand is the input that a phi takes from one block.
type phiOperand struct {
	phi   *machine.Instr
	input machine.Operand
}

func (m *matcher) operandsOf(old *machine.Instr) []machine.Operand {
	if old == nil {
		return nil
	}
	return m.in.Operands(old)
}

func (m *matcher) indexEdges() map[edgeKey]*tileir.EdgeEdits {
	edges := map[edgeKey]*tileir.EdgeEdits{}
	for b := range machine.BlockID(len(m.in.Blocks)) {
		for i, succ := range m.in.Blocks[b].Succs {
			edges[edgeKey{b, succ.Block}] = &m.result.Blocks[b].Succs[i]
		}
	}
	return edges
}

// phiArgument returns the value that a new phi takes from a block of the output.
func (m *matcher) phiArgument(from phiOperand, phi machine.Position, pred machine.BlockID) tileir.Value {
	end := machine.Position{Block: pred, Index: int32(len(m.out.Blocks[pred].Instrs))}
	if from.phi == m.out.At(phi) && m.isAvailable(from.input, end) {
		m.noteRead(from.input.Reg())
		if moved := m.ownFact(from.input.Reg()); moved.kind == plain {
			return moved.size.Value()
		}
	}
	m.fail(phi, "should take a new copy of a size from bb.%d", m.out.Blocks[pred].Number)
	return tileir.NoValue
}

func (m *matcher) matchJumpTables() {
	same := len(m.in.JumpTables()) == len(m.out.JumpTables())
	for id, table := range m.in.JumpTables() {
		same = same && slices.EqualFunc(table, m.out.JumpTables()[id], func(want, got int32) bool {
			if number, ok := m.redirected[machine.TableEntry{Table: id, Target: want}]; ok {
				want = number
			}
			return want == got
		})
	}
	if !same {
		m.fail(machine.Position{}, "starts a function whose jump tables do not match its edges")
	}
}
