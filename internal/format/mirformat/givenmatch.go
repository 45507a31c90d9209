package mirformat

// A given config is read back by running its code on symbols, from the clearing of its slot to its ldtilecfg.
// That code may write only that slot, new virtual registers, $eflags and $al, and must leave the last two as they were if they are live.

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// filling is the state of the given config that is being read.
type filling struct {
	*givenConfig
	bytes    [palette.ConfigSize]fact
	storedAt [palette.ConfigSize]machine.Position
	al       fact
}

var zeroByte = fact{kind: plain, size: tileir.ConstantSize(0)}

// awaitGiven opens the slot of the next input instruction to added code if that is a config, and else no slot.
func (m *matcher) awaitGiven(want *machine.Instr) {
	m.filling, m.configSlot = nil, none
	if want != nil && isGivenConfig(want) {
		m.configSlot, m.result.ConfigBytes = m.in.Operands(want)[0].Value, palette.ConfigSize
	}
}

// startFilling follows the clearing of the slot.
func (m *matcher) startFilling() {
	if m.filling != nil {
		m.fail(m.at, "clears the config again")
	}
	m.filling = &filling{givenConfig: m.given.configs[positionOf(m.next)]}
	for i := range m.filling.bytes {
		m.filling.bytes[i] = zeroByte
	}
	m.filling.al = m.filling.before(al)
}

// before returns what a place holds before the config.
func (f *filling) before(p place) fact {
	switch v := f.holds[p]; {
	case v != tileir.NoValue:
		return fact{kind: plain, size: tileir.SizeOf(v)}
	case p == al:
		return fact{kind: savedAL}
	}
	return fact{}
}

// matchByteMove takes a move to or from the slot of a given config, or the quartering of a byte in it.
func (m *matcher) matchByteMove(got *machine.Instr, operands []machine.Operand) bool {
	f, opcode := m.filling, got.Opcode()
	offset, isConfig := m.configOffset(operands)
	if opcode == "MOV8rm" {
		if isConfig {
			f.al = f.bytes[offset]
		} else if offsetIn(operands) == 0 && operands[0].Kind == machine.StackRef {
			f.al = f.before(firstSlot + place(operands[0].Value))
		} else {
			return false
		}
		return strings.TrimSpace(got.Results()) == "$al =" && writesNoOther(got, "al")
	}
	if !isConfig || len(operands) != machine.AddressOperands+1 || !writesNoOther(got, "eflags") {
		return false
	}
	source, stored := operands[machine.AddressOperands], &f.bytes[offset]
	f.storedAt[offset] = m.at
	switch r, isGeneral := x86.GeneralNamed(got.Text(source)); {
	case opcode == "SHR8mi" && source.Is(machine.Immediate, 2) && stored.kind == plain:
		*stored = m.compute(tileir.Quarter, stored.size)
		m.setFlags(fact{})
	case opcode == "SHR8mi", source.IsUndef():
		return false
	case !isGeneral:
		*stored = m.factOf(source)
	case r == x86.RAX:
		*stored = f.al
	default:
		*stored = f.before(place(r))
	}
	return true
}

func isByteMove(in *machine.Instr) bool {
	opcode := in.Opcode()
	return opcode == "MOV8mi" || opcode == "MOV8mr" || opcode == "MOV8rm" || opcode == "SHR8mi"
}

func writesNoOther(in *machine.Instr, name string) bool {
	for mention := range x86.Mentions(in) {
		if mention.Defines && mention.Name != name {
			return false
		}
	}
	return true
}

// matchGiven takes the real form of a pseudo, on the same registers.
func (m *matcher) matchGiven(want, got *machine.Instr) bool {
	wanted := m.in.Operands(want)[want.Kind.ShapeOperands():]
	if got.IsPseudo() || !got.SameOperation(want) {
		return false
	}
	if want.Kind == machine.LoadConfig {
		offset, isConfig := m.configOffset(m.out.Operands(got))
		m.finishFilling()
		return isConfig && offset == 0
	}
	if resultName(want) != resultName(got) || !sameOperands(want, wanted, got, m.out.Operands(got)) {
		return false
	}
	edit := tileir.Edit{Kind: tileir.Run}
	m.readTiles(got, &edit)
	m.record(edit)
	return true
}

// resultName returns an instruction's result without its flags.
func resultName(in *machine.Instr) string {
	results := in.Results()
	return results[max(strings.IndexAny(results, "$%"), 0):]
}

// finishFilling records the config as its ldtilecfg finds it.
func (m *matcher) finishFilling() {
	f, load := m.filling, m.at
	if f == nil {
		m.fail(load, "loads a config that has not been cleared just before")
		return
	}
	if f.al != f.before(al) && m.given.needsAL(positionOf(m.next)) {
		m.fail(load, "comes after added code that has changed $al, which is live")
	}
	take := func(offset tileir.ConfigOffset) (stored fact) {
		stored, f.bytes[offset], m.at = f.bytes[offset], zeroByte, f.storedAt[offset]
		return stored
	}
	if stored := take(tileir.PaletteOffset); stored.kind == plain && stored != zeroByte {
		m.record(tileir.Edit{Kind: tileir.SetByte, Offset: tileir.PaletteOffset, Sizes: [2]tileir.Size{stored.size}})
	}
	for r := range tileir.Reg(palette.Tiles) {
		offsets := tileir.EntryOffsets(r)
		if colsb, rows := take(offsets[1]), take(offsets[0]); rows != zeroByte || colsb != zeroByte {
			m.recordEntry(r, rows, colsb)
		}
	}
	for offset, stored := range f.bytes {
		if stored != zeroByte {
			m.fail(f.storedAt[offset], "leaves something in a reserved byte of the config")
		}
	}
	m.at = load
	m.record(tileir.Edit{Kind: tileir.LoadConfig})
}
