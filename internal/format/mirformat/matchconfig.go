package mirformat

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// factKind says what an added instruction computes.
type factKind uint8

const (
	nothing     factKind = iota
	plain                // size
	decremented          // size - 1
	inRange              // the carry flag, or 1, if the tested sizes are valid; else 0
	allOnes              // 255 if they are valid; else 0
	clamped              // size if they are valid; else 0
	differences          // 0, or the zero flag, exactly if the config had all the compared bytes
	savedFlags
	savedAL // what $al held before a given config
)

// untested is no size.
const untested tileir.Size = 0

// fact is the meaning of an added register, or of $eflags.
type fact struct {
	kind   factKind
	size   tileir.Size
	tested [2]tileir.Size // as rows and as colsb

	first, end  int32 // in comparisons
	sideEffects int32 // the count when they were made
}

type comparison struct {
	offset tileir.ConfigOffset
	with   tileir.Size
}

// addedCode is what is known about the integer code that the output has added.
type addedCode struct {
	origins     *x86.Origins // of the output
	facts       []fact
	factFor     []int32 // by register: 1 + its index in facts, or 0
	comparisons []comparison
	sideEffects int32 // counts all that might change the config memory, so that a comparison is known to be fresh
	operands    []machine.Operand
	reread      []bool // by register: added code reads it

	condition    fact        // of $eflags, if added code has set them
	flagsChanged bool        // since the last instruction of the input
	flagsIn      machine.Reg // 1 + the register that holds them from before that
}

var limits = [2]int32{palette.MaxRows, palette.MaxColsb}

func (m *matcher) checkFlagsKept() {
	if m.flagsChanged {
		busy := m.Model.Blocks[m.next.Block].Instrs[min(m.next.Index, m.Model.Blocks[m.next.Block].FirstTerminator())].Busy
		if m.edge != nil {
			busy = m.edge.Busy
		}
		if busy&tileir.FlagsLive != 0 {
			m.fail(m.at, "comes after added code that has changed $eflags, which are live")
		}
	}
	m.flagsChanged, m.flagsIn, m.condition.kind = false, 0, nothing
}

// isAvailable reports whether an operand is a register whose definition dominates a position.
func (m *matcher) isAvailable(operand machine.Operand, at machine.Position) bool {
	if !operand.HasLowByte() || operand.IsUndef() {
		return false
	}
	def, ok := m.out.Def(operand.Reg())
	return ok && (def.Block == at.Block && def.Index < at.Index || def.Block != at.Block && m.flow.Dominates(def.Block, at.Block))
}

func (m *matcher) isNewReg(r machine.Reg) bool {
	if r == machine.NoReg {
		return false
	}
	old := m.in.Counterpart(m.out, r)
	if old == machine.NoReg {
		return true
	}
	_, defined := m.in.Def(old)
	return !defined
}

// ownFact returns what the instruction that defines a register was found to compute.
func (m *matcher) ownFact(r machine.Reg) fact {
	if m.factFor == nil || m.factFor[r] == 0 {
		return fact{}
	}
	return m.facts[m.factFor[r]-1]
}

func (m *matcher) setFact(r machine.Reg, f fact) {
	if m.factFor == nil {
		m.factFor = scratch.Make[int32](m.in.Scratch, m.out.NumRegs())
	}
	m.facts = scratch.Append(m.in.Scratch, m.facts, f)
	m.factFor[r] = int32(len(m.facts))
}

// factOf returns the meaning of an operand, through any copies.
func (m *matcher) factOf(operand machine.Operand) fact {
	if operand.Kind == machine.Immediate {
		return fact{kind: plain, size: tileir.ConstantSize(uint16(uint8(operand.Value)))}
	}
	if !m.isAvailable(operand, m.at) {
		return fact{}
	}
	m.noteRead(operand.Reg())
	switch origin := m.origins.Of(operand.Reg()); {
	case origin.Root == machine.NoReg:
		return fact{kind: plain, size: tileir.ConstantSize(uint16(uint8(origin.Constant)))}
	case m.isNewReg(origin.Root):
		return m.ownFact(origin.Root)
	default:
		return fact{kind: plain, size: tileir.SizeOf(valueOf(m.in.Counterpart(m.out, origin.Root)))}
	}
}

func (m *matcher) newValue() tileir.Value {
	m.result.Values++
	return tileir.Value(m.result.Values - 1)
}

// compute records an edit with one result.
func (m *matcher) compute(kind tileir.EditKind, from tileir.Size) fact {
	result := m.newValue()
	m.record(tileir.Edit{Kind: kind, Results: [2]tileir.Value{result}, Sizes: [2]tileir.Size{from}, Of: tileir.Unknown})
	return fact{kind: plain, size: tileir.SizeOf(result)}
}

// matchNew takes an instruction that the input does not have here.
func (m *matcher) matchNew(got, want *machine.Instr) {
	var accepted bool
	if got.Kind.IsTile() {
		accepted = m.matchNewTileOp(got)
	} else {
		m.operands = m.out.ReadOperands(m.operands[:0], got)
		switch _, movesSlot := m.slotAt(m.operands); {
		case movesSlot:
			accepted = m.matchSlotMove(got)
		case m.given != nil && isByteMove(got):
			accepted = m.filling != nil && m.matchByteMove(got, m.operands)
		case got.Def == machine.NoReg:
			accepted = m.matchEffect(got, m.operands)
		default:
			accepted = m.isNewReg(got.Def) && m.matchComputation(got, m.operands)
		}
	}
	switch {
	case accepted, m.matchPure(got):
	case want != nil:
		m.fail(m.at, "is neither spill nor config code, and stands where %s should", quote(want))
	default:
		m.fail(m.at, "is neither spill nor config code, and is not in the input")
	}
}

// matchPure takes any harmless arithmetic. Nothing is known about its result, so that can enter a config only clamped.
func (m *matcher) matchPure(got *machine.Instr) bool {
	if !x86.IsPure(m.out, got) || got.Def != machine.NoReg && !m.isNewReg(got.Def) {
		return false
	}
	for r := range m.out.Mentions(got) {
		if r != got.Def && !m.isAvailable(machine.Operand{Kind: machine.Virtual, Value: int32(r)}, m.at) {
			return false
		}
		m.noteRead(r)
	}
	if x86.SetsFlags(got) {
		m.setFlags(fact{})
	}
	if got.Def != machine.NoReg {
		m.setFact(got.Def, m.compute(tileir.Recompute, untested))
	}
	return true
}

func (m *matcher) setFlags(condition fact) { m.condition, m.flagsChanged = condition, true }

// matchEffect takes stores to the config, a comparison, or the restoring of the flags.
func (m *matcher) matchEffect(got *machine.Instr, operands []machine.Operand) bool {
	switch got.Opcode() {
	case "MOV64mi32":
		return m.matchClearing()
	case "MOV8mi", "MOV8mr":
		return m.matchStore(operands)
	case "CMP8ri":
		if len(operands) != 2 {
			return false
		}
		below, condition := m.factOf(operands[0]), fact{kind: inRange}
		for half, limit := range limits {
			if operands[1].Is(machine.Immediate, limit) {
				condition.tested[half] = below.size
			}
		}
		m.setFlags(condition)
		return below.kind == decremented && condition.tested != [2]tileir.Size{}
	case "COPY":
		restores := strings.HasPrefix(got.String(), "$eflags") && len(operands) == 1 && m.flagsIn != 0 &&
			operands[0].Reg() == m.flagsIn-1 && m.isAvailable(operands[0], m.at)
		m.condition, m.flagsChanged = fact{}, false
		return restores
	}
	return false
}

// storeAt reads the output instruction at hand as a store to the config memory.
func (m *matcher) storeAt() (opcode string, offset tileir.ConfigOffset, stored machine.Operand) {
	in := m.current()
	if in == nil {
		return "", 0, stored
	}
	m.operands = m.out.ReadOperands(m.operands[:0], in)
	offset, isConfig := m.configOffset(m.operands)
	if !isConfig || len(m.operands) != machine.AddressOperands+1 {
		return "", 0, stored
	}
	return in.Opcode(), offset, m.operands[machine.AddressOperands]
}

func (m *matcher) matchClearing() bool {
	start := m.at
	m.record(tileir.Edit{Kind: tileir.ClearConfig})
	for want := tileir.ConfigOffset(0); want < palette.ConfigSize; want += wordBytes {
		if opcode, offset, stored := m.storeAt(); opcode != "MOV64mi32" || offset != want || !stored.Is(machine.Immediate, 0) {
			m.fail(start, "needs the whole config to be cleared, eight bytes at a time")
			return true
		}
		m.at.Index++
	}
	if m.at.Index--; m.given != nil {
		m.startFilling()
	}
	return true
}

// matchStore takes the store of one byte, or the two of an entry.
func (m *matcher) matchStore(operands []machine.Operand) bool {
	offset, isConfig := m.configOffset(operands)
	if !isConfig || len(operands) != machine.AddressOperands+1 {
		return false
	}
	rows := m.factOf(operands[machine.AddressOperands])
	if offset == tileir.PaletteOffset || offset == tileir.UsedOffset {
		m.record(tileir.Edit{Kind: tileir.SetByte, Offset: offset, Sizes: [2]tileir.Size{rows.size}})
		return rows.kind == plain
	}
	start, r := m.at, tileir.Reg(offset-tileir.EntryOffsets(0)[0])
	m.at.Index++
	opcode, next, stored := m.storeAt()
	if r >= palette.Tiles || opcode != "MOV8mi" && opcode != "MOV8mr" || next != tileir.EntryOffsets(r)[1] {
		m.fail(start, "should write the rows of a tile, and be followed by a store of its colsb")
		return true
	}
	colsb, end := m.factOf(stored), m.at
	m.at = start
	m.recordEntry(r, rows, colsb)
	m.at = end
	return true
}

func (m *matcher) recordEntry(r tileir.Reg, rows, colsb fact) {
	sizes := [2]tileir.Size{rows.size, colsb.size}
	switch {
	case rows.kind == plain && colsb.kind == plain:
	case rows.kind == clamped && colsb.kind == clamped && rows.tested == colsb.tested && testsJust(rows.tested, sizes):
		sizes = m.clamp(sizes)
	default:
		m.fail(m.at, "gives tmm%d a shape that may be invalid here, and is not clamped as a whole", r)
	}
	m.record(tileir.Edit{Kind: tileir.SetEntry, Dst: r, Sizes: sizes})
}

// testsJust reports whether a mask is that of a Clamp of some sizes.
func testsJust(tested, sizes [2]tileir.Size) bool {
	for half, size := range sizes {
		if _, isConstant := size.Constant(); tested[half] != size && (!isConstant || tested[half] != untested) {
			return false
		}
	}
	return true
}

func (m *matcher) clamp(sizes [2]tileir.Size) [2]tileir.Size {
	results := [2]tileir.Value{m.newValue(), m.newValue()}
	m.record(tileir.Edit{Kind: tileir.Clamp, Results: results, Sizes: sizes})
	return [2]tileir.Size{tileir.SizeOf(results[0]), tileir.SizeOf(results[1])}
}

// compared returns the size with which a byte of the config is compared.
func (m *matcher) compared(offset tileir.ConfigOffset, with fact) (tileir.Size, bool) {
	if with.kind != clamped {
		return with.size, with.kind == plain
	}
	half := 1
	if offset >= tileir.EntryOffsets(0)[0] {
		half = 0
	}
	sizes := with.tested
	if sizes[half] = with.size; sizes[1-half] == untested {
		sizes[1-half] = tileir.ConstantSize(uint16(limits[1-half]))
	}
	return m.clamp(sizes)[half], testsJust(with.tested, sizes)
}

// matchComputation takes an instruction that defines a new register.
func (m *matcher) matchComputation(got *machine.Instr, operands []machine.Operand) bool {
	if len(operands) == 0 {
		return false
	}
	if got.Kind == machine.Phi {
		return m.matchNewPhi(got)
	}
	opcode := got.Opcode()
	var result fact
	switch {
	case opcode == "MOV8ri", opcode == "MOV32ri64":
		return operands[0].Kind == machine.Immediate
	case opcode != "COPY":
		result = m.evaluate(opcode, operands)
	case got.Text(operands[0]) != "$eflags":
		copied := m.factOf(operands[0])
		if copied.kind == plain && m.out.Class(operands[0].Reg()) == machine.GR8 {
			m.setFact(got.Def, m.compute(tileir.Move, copied.size)) // the input of a phi
		}
		return copied.kind != nothing && m.origins.Of(got.Def).Root != got.Def
	case !m.flagsChanged:
		result.kind, m.flagsIn = savedFlags, got.Def+1
	}
	switch {
	case result.kind == nothing:
		return false
	case result.kind == differences:
		m.setFlags(result)
	case opcode != "COPY" && opcode != "SETCCr":
		m.setFlags(fact{})
	}
	m.setFact(got.Def, result)
	return true
}

func (m *matcher) matchNewPhi(got *machine.Instr) bool {
	block, phi := &m.result.Blocks[m.next.Block], m.newValue()
	block.Params, m.phis = append(block.Params, phi), scratch.Append(m.in.Scratch, m.phis, phiPair{at: m.at})
	m.setFact(got.Def, fact{kind: plain, size: tileir.SizeOf(phi)})
	return m.at.Block == m.head(m.next.Block) && int(m.at.Index) < m.out.Blocks[m.at.Block].FirstOrdinary()
}

// evaluate knows the instructions of quarters, clamps and guards.
func (m *matcher) evaluate(opcode string, operands []machine.Operand) fact {
	const carry = 2
	a, b := m.factOf(operands[0]), fact{}
	if len(operands) == 2 {
		b = m.factOf(operands[1])
	}
	switch {
	case opcode == "SHR8ri" && a.kind == plain && len(operands) == 2 && operands[1].Is(machine.Immediate, 2):
		return m.compute(tileir.Quarter, a.size)
	case opcode == "DEC8r" && a.kind == plain:
		return fact{kind: decremented, size: a.size}
	case opcode == "SETCCr" && m.condition.kind == inRange && operands[0].Is(machine.Immediate, carry):
		return m.condition
	case opcode == "NEG8r" && a.kind == inRange:
		return fact{kind: allOnes, tested: a.tested}
	case opcode == "AND8rr" && a.kind == plain && b.kind == allOnes:
		return fact{kind: clamped, size: a.size, tested: b.tested}
	case opcode == "AND8rr" && a.kind == allOnes && b.kind == allOnes && a.tested[1] == untested && b.tested[0] == untested:
		return fact{kind: allOnes, tested: [2]tileir.Size{a.tested[0], b.tested[1]}}
	case opcode == "OR8rr" && a.kind == differences && b.kind == differences && a.end == b.first && a.sideEffects == b.sideEffects:
		a.end = b.end
		return a
	case opcode == "XOR8rm":
		offset, isConfig := m.configOffset(operands[1:])
		if with, ok := m.compared(offset, a); ok && isConfig {
			m.comparisons = scratch.Append(m.in.Scratch, m.comparisons, comparison{offset, with})
			end := int32(len(m.comparisons))
			return fact{kind: differences, first: end - 1, end: end, sideEffects: m.sideEffects}
		}
	}
	return fact{}
}

func (m *matcher) noteRead(r machine.Reg) {
	if r == machine.NoReg || m.isNewReg(r) {
		return
	}
	if m.reread == nil {
		m.reread = scratch.Make[bool](m.in.Scratch, m.out.NumRegs())
	}
	m.reread[r] = true
}

// checkKills makes sure that llc is not told that a register is dead when added code may yet read it.
func (m *matcher) checkKills() {
	for b := 0; b < len(m.out.Blocks) && m.reread != nil; b++ {
		for i := range m.out.Blocks[b].Instrs {
			for r := range m.out.Killed(&m.out.Blocks[b].Instrs[i]) {
				if m.reread[r] {
					m.fail(machine.Position{Block: machine.BlockID(b), Index: int32(i)}, "flags %s as killed, but added code reads it too", m.out.RegName(r))
				}
			}
		}
	}
}
