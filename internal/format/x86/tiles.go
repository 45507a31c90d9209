package x86

import "github.com/tilecfg/tilecfg/internal/format/machine"

// TileSources returns the tiles that a pseudo reads, given all its operands.
func TileSources(in *machine.Instr, operands []machine.Operand) []machine.Operand {
	first, count := in.Kind.TileOperands()
	return operands[in.Kind.ShapeOperands()+first:][:count]
}

// NarrowestClass returns a register class of some width that every instruction accepts.
func NarrowestClass(class machine.Class) string {
	return [...]string{machine.GR8: "gr8", machine.GR16: "gr16", machine.GR32: "gr32_nosp", machine.GR64: "gr64_nosp"}[class]
}
