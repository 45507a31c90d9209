package program

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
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
	InRegister DimKind = iota // the low byte of Value
	Quarter                   // a quarter of the low byte of Value
	MergedDim                 // a phi that the function does not have yet
	Forecast                  // a guess at Value, ahead of its definition
)

// DimInfo describes a run-time Dim.
type DimInfo struct {
	Kind   DimKind
	Value  tileir.Value
	Block  int32
	At     int32        // the index of its definition, or None for a phi
	Inputs []Dim        // of a MergedDim, by predecessor
	Recipe []Ingredient // of a Forecast

	formula uint64 // filled in on demand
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
	return p.Dominates(info.Block, b)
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
		return "(" + p.Func.ValueName(info.Value) + "/4)"
	case MergedDim:
		return "phi(" + p.Func.BlockName(p.Blocks[info.Block].ID) + ")"
	default:
		return p.Func.ValueName(info.Value)
	}
}

// ShapeName spells a shape for people.
func (p *Program) ShapeName(s Shape) string { return p.DimName(s[0]) + "x" + p.DimName(s[1]) }

func (p *Program) addDim(info DimInfo) Dim {
	p.dims = scratch.Append(p.Memory, p.dims, info)
	return firstVariable + Dim(len(p.dims)-1)
}

func (b *builder) dimOf(v tileir.Value) Dim {
	root := b.Func.RootOf(v)
	info := &b.Func.Values[root]
	if info.Kind == tileir.Constant {
		return Dim(info.Number)
	}
	if b.dimOfRoot[root] == 0 {
		b.dimOfRoot[root] = b.addDim(DimInfo{Value: root, Block: b.Index[info.Def.Block], At: info.Def.Index})
	}
	return b.dimOfRoot[root]
}

func (b *builder) quarter(d Dim) Dim {
	if d.IsConstant() {
		return d / 4
	}
	quarter, known := b.quarters.Get(d)
	if !known {
		info := *b.Dim(d)
		info.Kind = Quarter
		quarter = b.addDim(info)
		b.quarters.Put(b.Memory, d, quarter)
	}
	return quarter
}

func (b *builder) shapeID(shape Shape) ShapeID {
	if n := len(b.Shapes); n > 0 && b.Shapes[b.lastShape] == shape {
		return b.lastShape
	}
	id, ok := b.shapeIDs.Get(shape)
	if !ok {
		id = ShapeID(len(b.Shapes))
		b.Shapes, b.zeros = scratch.Append(b.Memory, b.Shapes, shape), scratch.Append(b.Memory, b.zeros, None)
		b.shapeIDs.Put(b.Memory, shape, id)
	}
	b.lastShape = id
	return id
}

// namedShape returns the shape that an instruction names for its result and first tile (0), or for A (1) or B (2).
func (b *builder) namedShape(in *tileir.Instr, tile int) Shape {
	return tileir.OperandShape(tile, func(i int) Dim { return b.dimOf(in.Args[i]) }, b.quarter)
}

func (b *builder) checkConstants(at tileir.Position) {
	in := b.Func.At(at)
	for i, size := range in.Sizes() {
		switch d := b.dimOf(size); {
		case !d.IsConstant() || len(b.Warnings) == maxWarnings:
		case i == 0 && (d < 1 || d > palette.MaxRows):
			b.warn(at, "%s names a tile of %d rows, which the hardware rejects; use 1 to %d rows", b.Func.Describe(at), d, palette.MaxRows)
		case i > 0 && (d < 1 || d > palette.MaxColsb || d%4 != 0 && in.Op != tileir.Zero):
			b.warn(at, "%s names a tile of %d bytes per row, which the hardware rejects; use a multiple of 4 up to %d", b.Func.Describe(at), d, palette.MaxColsb)
		}
	}
}

func (b *builder) checkAgreement(at tileir.Position, tile tileir.Value, has, named Shape) {
	for i := range has {
		if has[i] != named[i] && has[i].IsConstant() && named[i].IsConstant() && len(b.Warnings) < maxWarnings {
			b.warn(at, "%s is used as %s but was defined as %s on %v; give both one shape",
				b.Func.ValueName(tile), b.ShapeName(named), b.ShapeName(has), b.Func.Locate(b.Func.Values[tile].Def))
			return
		}
	}
}

// maxWarnings bounds the warnings per function, as each costs a search for its line.
const maxWarnings = 20

func (b *builder) warn(at tileir.Position, format string, args ...any) {
	b.Warnings = append(b.Warnings, b.Func.Errorf(at, format, args...))
}
