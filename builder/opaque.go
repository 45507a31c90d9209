package builder

import (
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// The effects that an opaque instruction can have. Join them with |. Any of them may read memory.
const (
	// ReadsOnly is no effect: across the instruction, a tile may be loaded again instead of spilled.
	ReadsOnly tileir.Effects = 0
	// WritesMemory keeps the loads of tiles on their side of the instruction.
	WritesMemory = tileir.WritesMemory
	// MayNotReturn is for a trap or a check, behind which alone a shape may be valid.
	MayNotReturn = tileir.MayNotReturn
	// WipesTiles has the live tiles saved, and the config loaded anew.
	WipesTiles = tileir.WipesTiles
)

// Opaque adds an instruction that only the caller understands, and that the listing gives back with its tag.
// It is never moved, repeated or dropped. Its result need not be used.
//
// It cannot pass processor flags to another instruction, as config code may come in between.
func (b *Builder[T]) Opaque(tag T, effects tileir.Effects, inputs ...Operand) Int {
	b.enter("Opaque")
	return Int{b.opaque(IntReg, tag, effects, inputs)}
}

// OpaqueVector is Opaque with a vector as its result.
func (b *Builder[T]) OpaqueVector(tag T, effects tileir.Effects, inputs ...Operand) Vector {
	b.enter("OpaqueVector")
	return Vector{b.opaque(VectorReg, tag, effects, inputs)}
}

func (b *Builder[T]) opaque(kind ArgKind, tag T, effects tileir.Effects, inputs []Operand) value {
	if effects&^(WritesMemory|MayNotReturn|WipesTiles) != 0 {
		b.fail("an opaque instruction cannot have these effects", "pass ReadsOnly, or any of WritesMemory, MayNotReturn and WipesTiles")
	}
	b.tags = append(b.tags, tag)
	return b.define(kind, instr{code: OpOpaque, effects: effects, detail: int32(len(b.tags) - 1), args: b.useAll(inputs, "an input")})
}

// Call calls a function, and returns its 64-bit result, if it has one. The callee may use the tile unit, so live tiles are saved around it.
func (b *Builder[T]) Call(symbol string, args ...Operand) Int {
	b.enter("Call")
	return b.call(symbol, tileir.Call, args)
}

// CallTileFree is Call for a callee that is promised to leave the tile unit alone, so that tiles and config survive it.
func (b *Builder[T]) CallTileFree(symbol string, args ...Operand) Int {
	b.enter("CallTileFree")
	return b.call(symbol, tileir.Call&^WipesTiles, args)
}

func (d *draft) call(symbol string, effects tileir.Effects, args []Operand) Int {
	d.checkSymbol(d.serving, symbol)
	d.symbols = append(d.symbols, symbol)
	return Int{d.define(IntReg, instr{code: OpCall, effects: effects, detail: int32(len(d.symbols) - 1), args: d.useAll(args, "an argument")})}
}

func (d *draft) checkSymbol(at callID, symbol string) {
	if symbol == "" || strings.Contains(symbol, "\x00") || strings.HasPrefix(symbol, "llvm.") {
		d.failAt(at, "the name is not a symbol", `pass one that is not empty, has no zero byte, and does not start with "llvm."`)
	}
}
