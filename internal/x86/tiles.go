package x86

import "github.com/tilecfg/tilecfg/mir"

// TileSources returns the tiles that a pseudo reads, given all its operands.
func TileSources(in *mir.Instr, operands []mir.Operand) []mir.Operand {
	first, count := in.Kind.TileOperands()
	return operands[in.Kind.ShapeOperands()+first:][:count]
}
