package program

import (
	"fmt"
	"strconv"

	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

// Dim is a row count or a byte count. Equal Dims are equal at run time. A constant is its own Dim.
type Dim int32

const firstVariable Dim = 1 << 16

// IsConstant reports whether d is known at compile time.
func (d Dim) IsConstant() bool { return d < firstVariable }

// DimKind says how a run-time Dim is computed.
type DimKind uint8

// The kinds of run-time Dim.
const (
	InRegister DimKind = iota // the low byte of Reg
	Quarter                   // a quarter of the low byte of Reg
	MergedDim                 // a phi that the function does not have yet
	Forecast                  // a guess at Reg, ahead of its definition
)

// DimInfo describes a run-time Dim.
type DimInfo struct {
	Kind   DimKind
	Reg    mir.Reg
	Block  int32
	At     int32        // the index of its definition, or None for a phi
	Inputs []Dim        // of a MergedDim, by predecessor
	Recipe []Ingredient // of a Forecast

	formula string // filled in on demand
}

// Dim describes a Dim that is not constant.
func (p *Program) Dim(d Dim) *DimInfo { return &p.dims[d-firstVariable] }

// Shape is rows and colsb, in that order.
type Shape [2]Dim

// Largest is the shape that fills a register.
var Largest = Shape{palette.MaxRows, palette.MaxColsb}

// ShapeID indexes [Program.Shapes]. Tiles can share a register under one config if their IDs are equal.
type ShapeID int32

// IsConstant reports whether the shape is known at compile time.
func (s Shape) IsConstant() bool { return s[0].IsConstant() && s[1].IsConstant() }

// MayBeValid is false if a constant part of the shape would fault in ldtilecfg.
func (s Shape) MayBeValid() bool {
	for i, d := range s {
		if d.IsConstant() && (d < 1 || d > Largest[i]) {
			return false
		}
	}
	return true
}

// DefinedBefore reports whether d can be read before the instruction at an index of a block.
func (p *Program) DefinedBefore(d Dim, b, at int32) bool {
	if d.IsConstant() {
		return true
	}
	info := p.Dim(d)
	if info.Block == b {
		return info.At < at
	}
	return p.Graph.Dominates(p.Blocks[info.Block].ID, p.Blocks[b].ID)
}

// LastDefIn returns the index of the last instruction in a block that defines part of a shape, or None.
func (p *Program) LastDefIn(b int32, shape ShapeID) int32 {
	last := int32(None)
	for _, d := range p.Shapes[shape] {
		if !d.IsConstant() && p.Dim(d).Block == b {
			last = max(last, p.Dim(d).At)
		}
	}
	return last
}

// DimName spells a Dim for people.
func (p *Program) DimName(d Dim) string {
	if d.IsConstant() {
		return strconv.Itoa(int(d))
	}
	switch info := p.Dim(d); info.Kind {
	case Quarter:
		return "(" + p.Func.RegName(info.Reg) + "/4)"
	case MergedDim:
		return fmt.Sprintf("phi(bb.%d)", p.Func.Blocks[p.Blocks[info.Block].ID].Number)
	default:
		return p.Func.RegName(info.Reg)
	}
}

// ShapeName spells a shape for people.
func (p *Program) ShapeName(s Shape) string { return p.DimName(s[0]) + "x" + p.DimName(s[1]) }

func (b *builder) addDim(info DimInfo) Dim {
	b.dims = append(b.dims, info)
	return firstVariable + Dim(len(b.dims)-1)
}

func (b *builder) dimOf(operand mir.Operand) Dim {
	origin := b.origins.Of(operand.Reg())
	if origin.Root == mir.NoReg {
		return Dim(origin.Constant & 0xffff)
	}
	if b.regDim[origin.Root] == 0 {
		def, _ := b.Func.Def(origin.Root)
		if b.Func.At(def).Kind == mir.Phi {
			def.Index = None
		}
		b.regDim[origin.Root] = b.addDim(DimInfo{Reg: origin.Root, Block: b.Index[def.Block], At: def.Index})
	}
	return b.regDim[origin.Root]
}

func (b *builder) quarter(d Dim) Dim {
	if d.IsConstant() {
		return d / 4
	}
	if b.quarters[d] == 0 {
		info := *b.Dim(d)
		info.Kind = Quarter
		b.quarters[d] = b.addDim(info)
	}
	return b.quarters[d]
}

func (b *builder) shapeID(shape Shape) ShapeID {
	if n := len(b.Shapes); n > 0 && b.Shapes[b.lastShape] == shape {
		return b.lastShape
	}
	id, ok := b.shapeIDs[shape]
	if !ok {
		id = ShapeID(len(b.Shapes))
		b.Shapes, b.zeros, b.shapeIDs[shape] = append(b.Shapes, shape), append(b.zeros, None), id
	}
	b.lastShape = id
	return id
}

// namedShape returns the shape that a pseudo names for its result and first tile (0), or for A (1) or B (2).
func (b *builder) namedShape(operands []mir.Operand, tile int) Shape {
	switch tile {
	case 1:
		return Shape{b.dimOf(operands[0]), b.dimOf(operands[2])}
	case 2:
		return Shape{b.quarter(b.dimOf(operands[2])), b.dimOf(operands[1])}
	}
	return Shape{b.dimOf(operands[0]), b.dimOf(operands[1])}
}

const badShapeAdvice = "or pass --allow-bad-shapes to compile it anyway"

func (b *builder) checkConstants(in *mir.Instr, operands []mir.Operand) {
	for i, operand := range operands[:in.Kind.ShapeOperands()] {
		switch d := b.dimOf(operand); {
		case !d.IsConstant():
		case i == 0 && (d < 1 || d > palette.MaxRows):
			b.warn(in, "%s names a tile of %d rows, which the hardware rejects; use 1 to %d rows, %s", in.Opcode(), d, palette.MaxRows, badShapeAdvice)
		case i > 0 && (d < 1 || d > palette.MaxColsb || d%4 != 0 && in.Kind != mir.TileZero):
			b.warn(in, "%s names a tile of %d bytes per row, which the hardware rejects; use a multiple of 4 up to %d, %s", in.Opcode(), d, palette.MaxColsb, badShapeAdvice)
		}
	}
}

func (b *builder) checkAgreement(in *mir.Instr, tile mir.Reg, has, named Shape) {
	for i := range has {
		if has[i] != named[i] && has[i].IsConstant() && named[i].IsConstant() {
			if len(b.Warnings) < maxWarnings {
				def, _ := b.Func.Def(tile)
				b.warn(in, "%s is used as %s but was defined as %s on line %d; give both one shape, %s",
					b.Func.RegName(tile), b.ShapeName(named), b.ShapeName(has), b.Func.Line(b.Func.At(def)), badShapeAdvice)
			}
			return
		}
	}
}

// maxWarnings bounds the warnings per function, as each costs a search for its line.
const maxWarnings = 20

func (b *builder) warn(in *mir.Instr, format string, args ...any) {
	if len(b.Warnings) < maxWarnings {
		b.Warnings = append(b.Warnings, b.Func.Errorf(in, format, args...))
	}
}
