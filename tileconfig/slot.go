package tileconfig

import (
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

// Byte is a value for the config: a virtual register of class gr8, or a constant if Reg is mir.NoReg.
type Byte struct {
	Reg      mir.Reg
	Constant uint8
}

// Constant returns a constant Byte.
func Constant(value int) Byte { return Byte{mir.NoReg, uint8(value)} }

// Entry is the rows and the colsb of one tile.
type Entry [2]Byte

// Offset returns where one half of a tile's entry lies in the config.
// A valid colsb fits in its low byte, so the high one always stays zero.
func Offset(tile, half int) int {
	if half == 0 {
		return palette.RowsOffset(tile)
	}
	return palette.ColsbOffset(tile)
}

// Slot writes the instructions that work on a config in a stack slot.
// Only the methods that say so change $eflags.
type Slot struct {
	Editor *mir.Editor
	ID     int32 // N in %stack.N
}

const (
	deadFlags = ", implicit-def dead $eflags"
	liveFlags = ", implicit-def $eflags"

	// AllTiles is the implicit operands of an instruction that wipes the tile registers.
	AllTiles = "implicit-def dead $tmm0, implicit-def dead $tmm1, implicit-def dead $tmm2, implicit-def dead $tmm3, " +
		"implicit-def dead $tmm4, implicit-def dead $tmm5, implicit-def dead $tmm6, implicit-def dead $tmm7"
)

func (s Slot) address(line mir.Line, offset int) mir.Line {
	return line.Text("%stack.").Int(int(s.ID)).Text(", 1, $noreg, ").Int(offset).Text(", $noreg")
}

// Clear zeroes the slot. Every entry is then empty, and the config is marked as not loaded.
func (s Slot) Clear() {
	for offset := 0; offset < palette.ConfigSize; offset += 8 {
		s.address(s.Editor.Add().Text("MOV64mi32 "), offset).Text(", 0").End()
	}
}

func (s Slot) store(offset int, value Byte) {
	if value.Reg == mir.NoReg {
		s.address(s.Editor.Add().Text("MOV8mi "), offset).Text(", ").Int(int(int8(value.Constant))).End()
	} else {
		s.address(s.Editor.Add().Text("MOV8mr "), offset).Text(", ").Reg(value.Reg).End()
	}
}

// Store writes a tile's entry.
func (s Slot) Store(tile int, entry Entry) {
	for half, value := range entry {
		s.store(Offset(tile, half), value)
	}
}

// SetPalette writes the palette: 1 before the config is loaded, or 0 to mark it as not loaded.
func (s Slot) SetPalette(id int) { s.store(0, Constant(id)) }

// Load loads the config with the given opcode: LDTILECFG, or its pseudo.
func (s Slot) Load(opcode string) {
	s.address(s.Editor.Add().Text(opcode).Text(" "), 0).Text(", " + AllTiles).End()
}

// define starts an instruction with a new result.
func (s Slot) define(class, opcode string) (mir.Reg, mir.Line) {
	r := s.Editor.NewReg()
	return r, s.Editor.Add().Reg(r).Text(":").Text(class).Text(" = ").Text(opcode).Text(" ")
}

func (s Slot) unary(opcode string, source mir.Reg, rest string) mir.Reg {
	r, line := s.define("gr8", opcode)
	line.Reg(source).Text(rest).End()
	return r
}

func (s Slot) binary(opcode string, a, b mir.Reg, flags string) mir.Reg {
	r, line := s.define("gr8", opcode)
	line.Reg(a).Text(", ").Reg(b).Text(flags).End()
	return r
}

// InRegister puts a Byte in a register, unless it is in one.
func (s Slot) InRegister(value Byte) mir.Reg {
	if value.Reg != mir.NoReg {
		return value.Reg
	}
	r, line := s.define("gr8", "MOV8ri")
	line.Int(int(int8(value.Constant))).End()
	return r
}

// LowByte returns the low byte of a general register.
func (s Slot) LowByte(source mir.Reg, class mir.Class) Byte {
	switch class {
	case mir.GR8:
		return Byte{Reg: source}
	case mir.GR64: // that class includes $rip, which has no low byte
		wide, line := s.define("gr64_with_sub_8bit", "COPY")
		line.Reg(source).End()
		source = wide
	}
	return Byte{Reg: s.unary("COPY", source, ".sub_8bit")}
}

// Quarter returns a quarter of a register. It changes $eflags.
func (s Slot) Quarter(value Byte) Byte {
	return Byte{Reg: s.unary("SHR8ri", value.Reg, ", 2"+deadFlags)}
}

// Clamp returns the entry if the hardware accepts it, and else an empty one: that
// does not fault when it is loaded, but still does if it is used. It changes $eflags.
func (s Slot) Clamp(entry Entry) Entry {
	const below = "2, implicit $eflags"
	mask := mir.NoReg
	for half, limit := range [...]int{palette.MaxRows, palette.MaxColsb} {
		if entry[half].Reg == mir.NoReg {
			continue
		}
		fromZero := s.unary("DEC8r", entry[half].Reg, deadFlags)
		s.Editor.Add().Text("CMP8ri ").Reg(fromZero).Text(", ").Int(limit).Text(liveFlags).End()
		fits, line := s.define("gr8", "SETCCr")
		line.Text(below).End()
		if ones := s.unary("NEG8r", fits, deadFlags); mask == mir.NoReg {
			mask = ones
		} else {
			mask = s.binary("AND8rr", mask, ones, deadFlags)
		}
	}
	for half := 0; half < len(entry) && mask != mir.NoReg; half++ {
		entry[half] = Byte{Reg: s.binary("AND8rr", s.InRegister(entry[half]), mask, deadFlags)}
	}
	return entry
}

// Expectation is a byte that the config should have.
type Expectation struct {
	Offset int
	Value  Byte
}

// Compare sets the zero flag if the slot meets all of at least one expectations.
func (s Slot) Compare(expected []Expectation) {
	var differences mir.Reg
	for i, e := range expected {
		flags := deadFlags
		if i == len(expected)-1 {
			flags = liveFlags
		}
		value := s.InRegister(e.Value)
		difference, line := s.define("gr8", "XOR8rm")
		if line = s.address(line.Reg(value).Text(", "), e.Offset); i == 0 {
			line.Text(flags).End()
			differences = difference
		} else {
			line.Text(deadFlags).End()
			differences = s.binary("OR8rr", differences, difference, flags)
		}
	}
}

// SaveFlags copies $eflags to a register.
func (s Slot) SaveFlags() mir.Reg {
	r, line := s.define("gr64", "COPY")
	line.Text("$eflags").End()
	return r
}

// RestoreFlags undoes what has happened to $eflags since SaveFlags.
func (s Slot) RestoreFlags(saved mir.Reg) { s.Editor.Add().Text("$eflags = COPY ").Reg(saved).End() }
