package mirformat

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// addedSlots are the stack objects that the output has added.
type addedSlots struct {
	slots      map[int32]tileir.Slot // by N in %stack.N
	configSlot int32
}

func (m *matcher) findAddedSlots() {
	m.slots, m.configSlot = map[int32]tileir.Slot{}, none
	old := map[int32]bool{}
	for _, object := range m.in.StackObjects() {
		old[object.ID] = true
	}
	for _, object := range m.out.StackObjects() {
		switch _, repeated := m.slots[object.ID]; {
		case old[object.ID] || repeated:
		case object.Size >= palette.TileBytes:
			m.slots[object.ID] = tileir.Slot(m.result.Slots)
			m.result.Slots++
		case m.configSlot == none:
			m.configSlot, m.result.ConfigBytes = object.ID, int(object.Size)
		}
	}
}

// slotAt returns the added slot for a tile that an address lies in.
func (m *matcher) slotAt(address []machine.Operand) (tileir.Slot, bool) {
	if len(address) < machine.AddressOperands || address[0].Kind != machine.StackRef {
		return 0, false
	}
	slot, ok := m.slots[address[0].Value]
	return slot, ok
}

// offsetIn returns the displacement of an address that has no index and no segment, or none.
func offsetIn(address []machine.Operand) int32 {
	if len(address) < machine.AddressOperands || address[2].Kind != machine.NoRegister || address[3].Kind != machine.Immediate || address[4].Kind != machine.NoRegister {
		return none
	}
	return address[3].Value
}

// configOffset returns the byte of the config memory that an address names.
func (m *matcher) configOffset(address []machine.Operand) (tileir.ConfigOffset, bool) {
	offset := offsetIn(address)
	return tileir.ConfigOffset(offset), offset >= 0 && int(offset) < min(m.result.ConfigBytes, 2*palette.ConfigSize) && address[0].Is(machine.StackRef, m.configSlot)
}

// readTiles fills in the tile registers of a real tile instruction.
func (m *matcher) readTiles(got *machine.Instr, edit *tileir.Edit) {
	first, count := got.Kind.TileOperands()
	for i, operand := range m.out.Operands(got)[first : first+count] {
		if operand.Kind == machine.PhysTile {
			edit.Srcs[i] = tileir.Reg(operand.Value)
		} else {
			m.fail(m.at, "reads %s, which is not a tile register", got.Text(operand))
		}
	}
	result, ok := got.DefinedTile()
	if edit.Dst = tileir.Reg(result); ok != got.Kind.DefinesTile() {
		m.fail(m.at, "has the wrong kind of result")
	}
}

// matchTileOp takes the real form of a dot product, a store or a row move.
func (m *matcher) matchTileOp(want, got *machine.Instr) bool {
	if got.IsPseudo() || !got.SameOperation(want) {
		return false
	}
	wanted, operands := m.in.Operands(want)[want.Kind.ShapeOperands():], m.out.Operands(got)
	first, count := want.Kind.TileOperands()
	if !sameOperands(want, wanted[:first], got, operands[:first]) || !sameOperands(want, wanted[first+count:], got, operands[first+count:]) ||
		want.Kind == machine.TileRow && (want.Def == machine.NoReg || m.out.Counterpart(m.in, want.Def) != got.Def) {
		return false
	}
	edit := tileir.Edit{Kind: tileir.Run}
	m.readTiles(got, &edit)
	m.record(edit)
	return true
}

// matchNewTileOp takes a tile instruction that the output need not have at this point.
func (m *matcher) matchNewTileOp(got *machine.Instr) bool {
	var edit tileir.Edit
	operands := m.out.Operands(got)
	slot, isSlot := m.slotAt(operands)
	offset, isConfig := m.configOffset(operands)
	switch {
	case got.IsPseudo():
		m.fail(m.at, "is still a pseudo")
		return true
	case got.Kind == machine.Release:
		edit.Kind = tileir.Release
	case m.given != nil:
		return false
	case got.Kind == machine.LoadConfig && isConfig:
		edit.Kind, edit.Offset = tileir.LoadConfig, offset
	case got.Kind == machine.StoreConfig && isConfig:
		edit.Kind, edit.Offset = tileir.StoreConfig, offset
	case got.Kind == machine.TileZero:
		edit.Kind = tileir.ZeroTile
	case got.Kind == machine.TileLoad && isSlot:
		edit.Kind, edit.From = tileir.Reload, slot
	case got.Kind == machine.TileLoad:
		edit.Kind, edit.Of = tileir.Repeat, m.findLoad(got)
		if edit.Of == tileir.Unknown {
			return false
		}
	case got.Kind == machine.TileStore && isSlot:
		edit.Kind, edit.To = tileir.Spill, slot
	default:
		return false
	}
	if isSlot && (!operands[1].Is(machine.Immediate, 1) || !m.isStride(operands[2]) || !operands[3].Is(machine.Immediate, 0) || operands[4].Kind != machine.NoRegister) {
		m.fail(m.at, "should address a whole slot of %d bytes with a stride of %d", palette.TileBytes, palette.MaxColsb)
	}
	m.readTiles(got, &edit)
	m.record(edit)
	return true
}

func (m *matcher) isStride(operand machine.Operand) bool {
	if !m.isAvailable(operand, m.at) {
		return false
	}
	def, _ := m.out.Def(operand.Reg())
	in := m.out.At(def)
	m.operands = m.out.ReadOperands(m.operands[:0], in)
	return in.Opcode() == "MOV32ri64" && len(m.operands) == 1 && m.operands[0].Is(machine.Immediate, palette.MaxColsb)
}

// matchSlotMove takes the run of ordinary moves that clears or copies a whole slot, from its first instruction on.
func (m *matcher) matchSlotMove(got *machine.Instr) bool {
	edit, start := tileir.Edit{Kind: tileir.ClearSlot}, m.at
	if got.Def != machine.NoReg {
		edit.Kind = tileir.CopySlot
	}
	// word takes one move, and returns its last operand.
	word := func(opcode string, operands int, slot *tileir.Slot, offset int32) (last machine.Operand, ok bool) {
		in := m.current()
		if in == nil || in.Opcode() != opcode {
			return last, false
		}
		m.operands = m.out.ReadOperands(m.operands[:0], in)
		found, isSlot := m.slotAt(m.operands)
		if !isSlot || len(m.operands) != operands || offsetIn(m.operands) != offset || offset > 0 && found != *slot {
			return last, false
		}
		*slot = found
		m.at.Index++
		return m.operands[operands-1], true
	}
	for offset := int32(0); offset < palette.TileBytes; offset += wordBytes {
		var ok bool
		if load := m.current(); edit.Kind == tileir.ClearSlot {
			stored, isStore := word("MOV64mi32", machine.AddressOperands+1, &edit.To, offset)
			ok = isStore && stored.Is(machine.Immediate, 0)
		} else if _, isLoad := word("MOV64rm", machine.AddressOperands, &edit.From, offset); isLoad {
			stored, isStore := word("MOV64mr", machine.AddressOperands+1, &edit.To, offset)
			ok = isStore && m.isNewReg(load.Def) && stored.Reg() == load.Def && !stored.IsUndef()
		}
		if !ok {
			m.at = start
			return false
		}
	}
	m.at.Index--
	m.record(edit)
	return true
}

// loads finds the load of the input that one of the output may be.
type loads struct {
	nextLoad int32 // in the input: the loads of the gap before it have been seen
	// The loads of the input, sorted. They are listed on demand.
	spellings []spelling
	seed      maphash.Seed
}

// spelling is a load and the hash of its text.
type spelling struct {
	hash uint64
	at   tileir.Position
}

func (a spelling) compare(b spelling) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return cmp.Or(cmp.Compare(a.at.Block, b.at.Block), cmp.Compare(a.at.Index, b.at.Index))
}

func (m *matcher) isSpelledAs(old, got *machine.Instr, operands []machine.Operand) bool {
	return old.IsPseudo() && old.SameOperation(got) && sameOperands(old, m.in.Operands(old)[old.Kind.ShapeOperands():], got, operands)
}

func (m *matcher) sameLoad(a, b tileir.Position) bool {
	other := m.InstrAt(b)
	return m.isSpelledAs(m.InstrAt(a), other, m.in.Operands(other)[other.Kind.ShapeOperands():])
}

func (m *matcher) hashLoad(in *machine.Instr, address []machine.Operand) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash := uint64(in.Mnemonic())
	for _, operand := range address {
		hash = hash*odd + maphash.String(m.seed, in.Text(operand))
	}
	return hash
}

// findLoad returns a load of the input that is spelled as got, or Unknown.
func (m *matcher) findLoad(got *machine.Instr) tileir.Position {
	const lookahead, nearby = 8, 32
	operands, here := m.out.Operands(got), positionOf(m.next)
	for i := m.nextLoad; i < min(here.Index, m.nextLoad+lookahead); i++ {
		if m.isSpelledAs(&m.in.Blocks[here.Block].Instrs[i], got, operands) {
			m.nextLoad = i + 1
			return tileir.Position{Block: here.Block, Index: i}
		}
	}
	// A load that has been moved or repeated is seldom far away.
	for i := here.Index - 1; i >= max(here.Index-nearby, 0); i-- {
		if m.isSpelledAs(&m.in.Blocks[here.Block].Instrs[i], got, operands) {
			if i < m.gap {
				m.noteReads(operands)
			}
			return tileir.Position{Block: here.Block, Index: i}
		}
	}
	if m.spellings == nil {
		m.indexLoads()
	}
	hash := m.hashLoad(got, operands)
	i, _ := slices.BinarySearchFunc(m.spellings, spelling{hash, tileir.Position{Block: here.Block, Index: m.gap}}, spelling.compare)
	isAlike := func(i int) bool {
		return 0 <= i && i < len(m.spellings) && m.spellings[i].hash == hash && m.isSpelledAs(m.InstrAt(m.spellings[i].at), got, operands)
	}
	if isAlike(i) && m.spellings[i].at.Block == here.Block && m.spellings[i].at.Index < here.Index {
		m.nextLoad = max(m.nextLoad, m.spellings[i].at.Index+1)
		return m.spellings[i].at
	}
	if isAlike(i - 1) {
		i--
	} else if !isAlike(i) {
		return tileir.Unknown
	}
	m.noteReads(operands)
	return m.spellings[i].at
}

func (m *matcher) noteReads(operands []machine.Operand) {
	for _, operand := range operands {
		m.noteRead(operand.Reg())
	}
}

func (m *matcher) indexLoads() {
	m.spellings, m.seed = scratch.Reserve[spelling](m.in.Scratch, 1+m.in.NumRegs()), maphash.MakeSeed()
	for b := range m.in.Blocks {
		for i := range m.in.Blocks[b].Instrs {
			if in := &m.in.Blocks[b].Instrs[i]; in.Kind == machine.TileLoad && in.IsPseudo() {
				hash := m.hashLoad(in, m.in.Operands(in)[in.Kind.ShapeOperands():])
				m.spellings = append(m.spellings, spelling{hash, tileir.Position{Block: tileir.BlockID(b), Index: int32(i)}})
			}
		}
	}
	slices.SortFunc(m.spellings, spelling.compare)
}
