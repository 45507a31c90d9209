package mir

import (
	"fmt"
	"strconv"

	"github.com/tilecfg/tilecfg/palette"
)

// TileOp names a tile instruction by its mnemonic.
type TileOp string

// The loads, for [Builder.LoadWith].
const (
	TILELOADD     TileOp = "TILELOADD"
	TILELOADDT1   TileOp = "TILELOADDT1"
	TILELOADDRS   TileOp = "TILELOADDRS"
	TILELOADDRST1 TileOp = "TILELOADDRST1"
)

// The dot products, for [Builder.Dot].
const (
	TDPBSSD      TileOp = "TDPBSSD"
	TDPBSUD      TileOp = "TDPBSUD"
	TDPBUSD      TileOp = "TDPBUSD"
	TDPBUUD      TileOp = "TDPBUUD"
	TDPBF16PS    TileOp = "TDPBF16PS"
	TDPFP16PS    TileOp = "TDPFP16PS"
	TCMMIMFP16PS TileOp = "TCMMIMFP16PS"
	TCMMRLFP16PS TileOp = "TCMMRLFP16PS"
	TDPBF8PS     TileOp = "TDPBF8PS"
	TDPBHF8PS    TileOp = "TDPBHF8PS"
	TDPHBF8PS    TileOp = "TDPHBF8PS"
	TDPHF8PS     TileOp = "TDPHF8PS"
	TMMULTF32PS  TileOp = "TMMULTF32PS"
)

// The moves of a row to a vector, for [Builder.Row].
const (
	TILEMOVROW      TileOp = "TILEMOVROW"
	TCVTROWD2PS     TileOp = "TCVTROWD2PS"
	TCVTROWPS2BF16H TileOp = "TCVTROWPS2BF16H"
	TCVTROWPS2BF16L TileOp = "TCVTROWPS2BF16L"
	TCVTROWPS2PHH   TileOp = "TCVTROWPS2PHH"
	TCVTROWPS2PHL   TileOp = "TCVTROWPS2PHL"
)

// rowInRegister ends the opcode of a row move whose index is not an immediate.
const rowInRegister = "rte"

// Shape is the rows of a tile and the bytes in each, in a function that is being built.
type Shape struct {
	owner *draft
	regs  shapeRegs
}

type shapeRegs struct {
	rows, colsb int32    // values
	constant    [2]uint8 // the same, or 0 if they are known only at run time
}

func (s shapeRegs) contradicts(other shapeRegs) bool {
	return s.constant != other.constant && s.constant[0] != 0 && other.constant[0] != 0
}

func (s shapeRegs) String() string {
	return strconv.Itoa(int(s.constant[0])) + "x" + strconv.Itoa(int(s.constant[1]))
}

// Shape returns a constant shape, which can be used in every block.
func (b *Builder[T]) Shape(rows, colsb int) Shape {
	b.enter()
	if shape := (palette.Shape{Rows: rows, Colsb: colsb}); !shape.Usable() {
		b.fail(fmt.Sprintf("the hardware has no tile of %v", shape),
			fmt.Sprintf("use 1 to %d rows of a multiple of 4 bytes, up to %d", palette.MaxRows, palette.MaxColsb))
	}
	size := func(n int) int32 {
		v := b.begin(valueInfo{kind: shapeValue})
		b.write("MOV16ri #", int32(n))
		b.endLineIn(0, true)
		return v.id
	}
	return Shape{&b.draft, shapeRegs{size(rows), size(colsb), [2]uint8{uint8(rows), uint8(colsb)}}}
}

// ShapeOf returns a shape from two integers. They must be valid wherever a tile instruction runs with them, and may be anything elsewhere.
func (b *Builder[T]) ShapeOf(rows, colsb Value) Shape {
	b.enter()
	size := func(n Value, role string) int32 {
		return b.define(shapeValue, "COPY %#.sub_16bit", b.use(n, integerValue, role)).id
	}
	return Shape{&b.draft, shapeRegs{rows: size(rows, "rows"), colsb: size(colsb, "colsb")}}
}

func (d *draft) regsOf(shape Shape) shapeRegs {
	if shape.owner != d {
		d.fail("this is not a shape of this function", "use the result of this builder's Shape or ShapeOf")
	}
	return shape.regs
}

func (d *draft) tileShape(tile Value, role string) shapeRegs {
	d.use(tile, tileValue, role)
	return d.info(tile, role).shape
}

// writePseudo starts a tile instruction with its first two shape operands.
func (d *draft) writePseudo(op TileOp, kind Kind, example TileOp, shape shapeRegs) {
	real := string(op)
	if kind == TileRow {
		real += rowInRegister
	}
	info := namedOpcodes[real]
	if info.kind != kind || amxOpcodes[(info.amx-1)/2].real != real {
		d.fail(fmt.Sprintf("%q is not an instruction of this kind", string(op)), "use a constant such as mir."+string(example))
	}
	d.write(PseudoOpcode(real))
	d.write(" %#, %#", shape.rows, shape.colsb)
}

// Zero returns a tile of zeros. One may start any number of accumulators.
func (b *Builder[T]) Zero(shape Shape) Value {
	b.enter()
	regs := b.regsOf(shape)
	tile := b.begin(valueInfo{kind: tileValue, shape: regs})
	b.emit("PTILEZEROV %#, %#", regs.rows, regs.colsb)
	return tile
}

// Undefined returns a tile whose content does not matter, such as a phi's input on a path that never reads it.
func (b *Builder[T]) Undefined(shape Shape) Value {
	b.enter()
	tile := b.begin(valueInfo{kind: tileValue, shape: b.regsOf(shape)})
	b.emit("IMPLICIT_DEF")
	return tile
}

// Load returns the tile whose row r lies at address + r*stride.
func (b *Builder[T]) Load(shape Shape, address, stride Value) Value {
	b.enter()
	return b.load(TILELOADD, shape, address, stride)
}

// LoadWith is Load with a choice of cache hint.
func (b *Builder[T]) LoadWith(op TileOp, shape Shape, address, stride Value) Value {
	b.enter()
	return b.load(op, shape, address, stride)
}

func (d *draft) load(op TileOp, shape Shape, address, stride Value) Value {
	regs := d.regsOf(shape)
	tile := d.begin(valueInfo{kind: tileValue, shape: regs})
	d.writePseudo(op, TileLoad, TILELOADDT1, regs)
	d.writeAddress(address, stride)
	d.endLine()
	return tile
}

func (d *draft) writeAddress(address, stride Value) {
	d.write(", %#, 1, %#, 0, $noreg", d.use(address, integerValue, "the address"), d.use(stride, integerValue, "the stride"))
}

// Store writes row r of a tile to address + r*stride.
func (b *Builder[T]) Store(address, stride, tile Value) {
	b.enter()
	shape := b.tileShape(tile, "the value")
	b.write("PTILESTOREDV %#, %#", shape.rows, shape.colsb)
	b.writeAddress(address, stride)
	b.emit(", %#", tile.id)
}

// Dot returns sum + x*y as a new tile, and leaves sum as it is.
// If sum is M x N and x is M x K, in rows and bytes, y must be K/4 x N.
func (b *Builder[T]) Dot(op TileOp, sum, x, y Value) Value {
	b.enter()
	shape := b.tileShape(sum, "sum")
	tile := b.begin(valueInfo{kind: tileValue, shape: shape})
	b.writePseudo(op, TileDot, TDPBSSD, shape)
	b.emit(", %#, %#, %#, %#", b.tileShape(x, "x").colsb, sum.id, x.id, b.use(y, tileValue, "y"))
	return tile
}

// Row returns one row of a tile as a vector.
func (b *Builder[T]) Row(op TileOp, tile, index Value) Value {
	b.enter()
	narrow := b.define(partialValue, "COPY %#.sub_32bit", b.use(index, integerValue, "the index"))
	vector := b.begin(valueInfo{kind: vectorValue})
	b.writePseudo(op, TileRow, TILEMOVROW, b.tileShape(tile, "the tile"))
	b.emit(", %#, %#", tile.id, narrow.id)
	return vector
}
