package builder

import (
	"fmt"

	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Shape is the rows of a tile and the bytes in each.
type Shape struct{ rows, colsb value }

const shapeAdvice = "use 1 to 16 rows of a multiple of 4 bytes, up to 64"

// Shape returns a constant shape, which can be used in every block.
func (b *Builder[T]) Shape(rows, colsb int) Shape {
	shape := palette.Shape{Rows: rows, Colsb: colsb}
	if !shape.Usable() {
		b.enter("Shape")
		b.fail(fmt.Sprintf("the hardware has no tile of %v", shape), shapeAdvice)
	}
	return Shape{b.Const(int64(rows)).value, b.Const(int64(colsb)).value}
}

// ShapeOf returns a shape from two integers. They must be valid wherever a tile instruction runs with them, and may be anything elsewhere.
func (b *Builder[T]) ShapeOf(rows, colsb Int) Shape { return Shape{rows.value, colsb.value} }

// shaped returns a tile that lacks only its value.
func (d *draft) shaped(shape Shape) Tile {
	return Tile{rows: d.use(shape.rows, "the shape's number of rows"), colsb: d.use(shape.colsb, "the shape's number of bytes")}
}

func (d *draft) tileInstr(code OpCode, mnemonic, example tileir.Mnemonic) instr {
	if mnemonic.Op() != example.Op() {
		d.fail(fmt.Sprintf("%q is not an instruction of this kind", mnemonic), "use a constant such as tileir."+example.String())
	}
	return instr{code: code, mnemonic: mnemonic}
}

// Zero returns a tile of zeros. One may start any number of accumulators.
func (b *Builder[T]) Zero(shape Shape) Tile {
	b.enter("Zero")
	t := b.shaped(shape)
	t.value = b.define(virtualTile, instr{code: OpTileZero, mnemonic: tileir.TILEZERO}, t.rows, t.colsb)
	return t
}

// Undefined returns a tile whose content does not matter, such as a phi's input on a path that never reads it.
func (b *Builder[T]) Undefined(shape Shape) Tile {
	b.enter("Undefined")
	t := b.shaped(shape)
	t.value = b.define(virtualTile, instr{code: opUndefined})
	return t
}

// Load returns the tile whose row r lies at address + r*stride.
func (b *Builder[T]) Load(shape Shape, address, stride Int) Tile {
	b.enter("Load")
	return b.load(tileir.TILELOADD, shape, address, stride)
}

// LoadWith is Load with a choice of cache hint, such as [tileir.TILELOADDT1].
func (b *Builder[T]) LoadWith(op tileir.Mnemonic, shape Shape, address, stride Int) Tile {
	b.enter("LoadWith")
	return b.load(op, shape, address, stride)
}

func (d *draft) load(op tileir.Mnemonic, shape Shape, address, stride Int) Tile {
	t := d.shaped(shape)
	t.value = d.define(virtualTile, d.tileInstr(OpTileLoad, op, tileir.TILELOADDT1),
		d.use(address.value, "the address"), d.use(stride.value, "the stride"), t.rows, t.colsb)
	return t
}

// Store writes row r of a tile to address + r*stride.
func (b *Builder[T]) Store(address, stride Int, t Tile) {
	b.enter("Store")
	b.emit(instr{code: OpTileStore, mnemonic: tileir.TILESTORED},
		b.use(address.value, "the address"), b.use(stride.value, "the stride"), b.use(t.value, "the tile"), t.rows, t.colsb)
}

// Dot returns sum + x*y as a new tile, by an instruction such as [tileir.TDPBSSD].
// If sum is M x N and x is M x K, in rows and bytes, y must be K/4 x N.
func (b *Builder[T]) Dot(op tileir.Mnemonic, sum, x, y Tile) Tile {
	b.enter("Dot")
	sum.value = b.define(virtualTile, b.tileInstr(OpTileDot, op, tileir.TDPBSSD),
		b.use(sum.value, "sum"), b.use(x.value, "x"), b.use(y.value, "y"), sum.rows, sum.colsb, x.colsb)
	return sum
}

// Row returns one row of a tile, by an instruction such as [tileir.TILEMOVROW].
func (b *Builder[T]) Row(op tileir.Mnemonic, t Tile, index Int) Vector {
	b.enter("Row")
	return Vector{b.define(VectorReg, b.tileInstr(OpTileRow, op, tileir.TILEMOVROW),
		b.use(t.value, "the tile"), b.use(index.value, "the index"), t.rows, t.colsb)}
}
