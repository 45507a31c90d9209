package x86

import (
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Byte is a value for the config: a virtual register of class gr8, or a constant if Reg is machine.NoReg.
type Byte struct {
	Reg      machine.Reg
	Constant uint8
}

// Constant returns a constant Byte.
func Constant(value int) Byte { return Byte{machine.NoReg, uint8(value)} }

// Entry is the rows and the colsb of one tile.
type Entry [2]Byte

// ConfigSlot writes the instructions that work on a config in a stack slot.
// Only the methods that say so change $eflags.
type ConfigSlot struct {
	Editor *machine.Editor
	ID     int32 // N in %stack.N
}

const (
	deadFlags = ", implicit-def dead $eflags"
	liveFlags = ", implicit-def $eflags"

	// AllTiles is the implicit operands of an instruction that wipes the tile registers.
	AllTiles = "implicit-def dead $tmm0, implicit-def dead $tmm1, implicit-def dead $tmm2, implicit-def dead $tmm3, " +
		"implicit-def dead $tmm4, implicit-def dead $tmm5, implicit-def dead $tmm6, implicit-def dead $tmm7"
)

// Address appends the address of a byte of the slot.
func (s ConfigSlot) Address(line machine.Line, offset tileir.ConfigOffset) machine.Line {
	return line.Text("%stack.").Int(int(s.ID)).Text(", 1, $noreg, ").Int(int(offset)).Text(", $noreg")
}

// Clear zeroes the slot. Every entry is then empty, and the config is marked as not loaded.
func (s ConfigSlot) Clear() {
	for offset := tileir.ConfigOffset(0); offset < palette.ConfigSize; offset += 8 {
		s.Address(s.Editor.Add().Text("MOV64mi32 "), offset).Text(", 0").End()
	}
}

// SetByte writes one byte.
func (s ConfigSlot) SetByte(offset tileir.ConfigOffset, value Byte) {
	if value.Reg == machine.NoReg {
		s.Address(s.Editor.Add().Text("MOV8mi "), offset).Text(", ").Int(int(int8(value.Constant))).End()
	} else {
		s.Address(s.Editor.Add().Text("MOV8mr "), offset).Text(", ").Reg(value.Reg).End()
	}
}

// SetFrom writes the low byte of a physical register.
func (s ConfigSlot) SetFrom(offset tileir.ConfigOffset, r General) {
	s.Address(s.Editor.Add().Text("MOV8mr "), offset).Text(", ").Text(r.LowByte()).End()
}

// LoadAL reads one byte into $al.
func (s ConfigSlot) LoadAL(offset tileir.ConfigOffset) {
	s.Address(s.Editor.Add().Text("$al = MOV8rm "), offset).End()
}

// QuarterInPlace divides one byte by 4. It changes $eflags.
func (s ConfigSlot) QuarterInPlace(offset tileir.ConfigOffset) {
	s.Address(s.Editor.Add().Text("SHR8mi "), offset).Text(", 2" + deadFlags).End()
}

// Load loads the config at an offset with the given opcode: LDTILECFG, or its pseudo.
func (s ConfigSlot) Load(opcode string, offset tileir.ConfigOffset) {
	s.Address(s.Editor.Add().Text(opcode).Text(" "), offset).Text(", " + AllTiles).End()
}

// Save stores the unit's config at an offset.
func (s ConfigSlot) Save(offset tileir.ConfigOffset) {
	s.Address(s.Editor.Add().Text("STTILECFG "), offset).End()
}

// define starts an instruction with a new result.
func (s ConfigSlot) define(class, opcode string) (machine.Reg, machine.Line) {
	r := s.Editor.NewReg()
	return r, s.Editor.Add().Reg(r).Text(":").Text(class).Text(" = ").Text(opcode).Text(" ")
}

func (s ConfigSlot) unary(opcode string, source machine.Reg, rest string) machine.Reg {
	r, line := s.define("gr8", opcode)
	line.Reg(source).Text(rest).End()
	return r
}

func (s ConfigSlot) binary(opcode string, a, b machine.Reg, flags string) machine.Reg {
	r, line := s.define("gr8", opcode)
	line.Reg(a).Text(", ").Reg(b).Text(flags).End()
	return r
}

// InRegister puts a Byte in a register, unless it is in one.
func (s ConfigSlot) InRegister(value Byte) machine.Reg {
	if value.Reg != machine.NoReg {
		return value.Reg
	}
	r, line := s.define("gr8", "MOV8ri")
	line.Int(int(int8(value.Constant))).End()
	return r
}

// LowByte returns the low byte of a general register.
func (s ConfigSlot) LowByte(source machine.Reg, class machine.Class) Byte {
	switch class {
	case machine.GR8:
		return Byte{Reg: source}
	case machine.GR64: // that class includes $rip, which has no low byte
		wide, line := s.define("gr64_with_sub_8bit", "COPY")
		line.Reg(source).End()
		source = wide
	}
	return Byte{Reg: s.unary("COPY", source, ".sub_8bit")}
}

// Quarter returns a quarter of a register. It changes $eflags.
func (s ConfigSlot) Quarter(value Byte) Byte {
	return Byte{Reg: s.unary("SHR8ri", value.Reg, ", 2"+deadFlags)}
}

// Clamp returns the entry if the hardware accepts it, and else an empty one: that
// does not fault when it is loaded, but still does if it is used. It changes $eflags.
func (s ConfigSlot) Clamp(entry Entry) Entry {
	const below = "2, implicit $eflags"
	mask := machine.NoReg
	for half, limit := range [...]int{palette.MaxRows, palette.MaxColsb} {
		if entry[half].Reg == machine.NoReg {
			continue
		}
		fromZero := s.unary("DEC8r", entry[half].Reg, deadFlags)
		s.Editor.Add().Text("CMP8ri ").Reg(fromZero).Text(", ").Int(limit).Text(liveFlags).End()
		fits, line := s.define("gr8", "SETCCr")
		line.Text(below).End()
		if ones := s.unary("NEG8r", fits, deadFlags); mask == machine.NoReg {
			mask = ones
		} else {
			mask = s.binary("AND8rr", mask, ones, deadFlags)
		}
	}
	for half := 0; half < len(entry) && mask != machine.NoReg; half++ {
		entry[half] = Byte{Reg: s.binary("AND8rr", s.InRegister(entry[half]), mask, deadFlags)}
	}
	return entry
}

// Expectation is a byte that the config should have.
type Expectation struct {
	Offset tileir.ConfigOffset
	Value  Byte
}

// Compare sets the zero flag if the slot meets all of at least one expectations.
func (s ConfigSlot) Compare(expected []Expectation) {
	var differences machine.Reg
	for i, e := range expected {
		flags := deadFlags
		if i == len(expected)-1 {
			flags = liveFlags
		}
		value := s.InRegister(e.Value)
		difference, line := s.define("gr8", "XOR8rm")
		if line = s.Address(line.Reg(value).Text(", "), e.Offset); i == 0 {
			line.Text(flags).End()
			differences = difference
		} else {
			line.Text(deadFlags).End()
			differences = s.binary("OR8rr", differences, difference, flags)
		}
	}
}

// SaveFlags copies $eflags to a register.
func (s ConfigSlot) SaveFlags() machine.Reg {
	r, line := s.define("gr64", "COPY")
	line.Text("$eflags").End()
	return r
}

// RestoreFlags undoes what has happened to $eflags since SaveFlags.
func (s ConfigSlot) RestoreFlags(saved machine.Reg) {
	s.Editor.Add().Text("$eflags = COPY ").Reg(saved).End()
}
