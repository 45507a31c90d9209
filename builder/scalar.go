package builder

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Param returns the function's next parameter, a pointer or a 64-bit integer. Parameters can be used in every block.
func (b *Builder[T]) Param() Int {
	if !b.isOpen() {
		b.enter("Param")
	}
	return Int{b.param(IntReg, integerBits)}
}

// Param32 is Param for a C int, which it extends by its sign.
func (b *Builder[T]) Param32() Int {
	if !b.isOpen() {
		b.enter("Param32")
	}
	return Int{b.param(IntReg, 32)}
}

// VectorParam is Param for a vector.
func (b *Builder[T]) VectorParam() Vector {
	if !b.isOpen() {
		b.enter("VectorParam")
	}
	return Vector{b.param(VectorReg, vectorBits)}
}

// isOpen spares a parameter the cost of finding its line. In an open function it cannot be a mistake, and messages name it by its number.
func (d *draft) isOpen() bool { return d.blocks != nil && d.model == nil }

func (d *draft) param(kind ArgKind, bits int16) value {
	v, number := d.newValue(kind, 0), d.newArgs(1)
	number[0] = immediate(int64(len(d.params)))
	d.params = scratch.Append(nil, d.params, instr{code: OpParam, bits: bits, result: v.arg, args: number})
	return v
}

// Const returns a constant, which can be used in every block.
func (b *Builder[T]) Const(n int64) Int { return Int{value{&b.draft, immediate(n)}} }

func (d *draft) arithmetic(code OpCode, x, y Int) Int {
	return Int{d.define(IntReg, instr{code: code}, d.use(x.value, "x"), d.use(y.value, "y"))}
}

// Add returns x + y.
func (b *Builder[T]) Add(x, y Int) Int {
	b.enter("Add")
	return b.arithmetic(OpAdd, x, y)
}

// AddConst returns x + n.
func (b *Builder[T]) AddConst(x Int, n int32) Int {
	b.enter("AddConst")
	return b.arithmetic(OpAdd, x, b.Const(int64(n)))
}

// Sub returns x - y.
func (b *Builder[T]) Sub(x, y Int) Int {
	b.enter("Sub")
	return b.arithmetic(OpSub, x, y)
}

// Mul returns x * y.
func (b *Builder[T]) Mul(x, y Int) Int {
	b.enter("Mul")
	return b.arithmetic(OpMul, x, y)
}

// And returns x & y.
func (b *Builder[T]) And(x, y Int) Int {
	b.enter("And")
	return b.arithmetic(OpAnd, x, y)
}

// Or returns x | y.
func (b *Builder[T]) Or(x, y Int) Int {
	b.enter("Or")
	return b.arithmetic(OpOr, x, y)
}

// Xor returns x ^ y.
func (b *Builder[T]) Xor(x, y Int) Int {
	b.enter("Xor")
	return b.arithmetic(OpXor, x, y)
}

// ShiftRight returns x >> n, with zeros shifted in.
func (b *Builder[T]) ShiftRight(x Int, n int) Int {
	b.enter("ShiftRight")
	if n < 0 || n >= integerBits {
		b.fail(fmt.Sprintf("an integer cannot be shifted by %d bits", n), "shift by 0 to 63")
	}
	return b.arithmetic(OpShiftRight, x, b.Const(int64(n)))
}

// Select returns then if the relation holds between x and y, and else otherwise.
func (b *Builder[T]) Select(x Int, relation Relation, y, then, otherwise Int) Int {
	b.enter("Select")
	return b.choose(x, relation, y, then, otherwise)
}

// Min returns the lesser of two signed integers.
func (b *Builder[T]) Min(x, y Int) Int {
	b.enter("Min")
	return b.choose(x, Less, y, x, y)
}

// Max returns the greater of two signed integers.
func (b *Builder[T]) Max(x, y Int) Int {
	b.enter("Max")
	return b.choose(x, Greater, y, x, y)
}

func (d *draft) choose(x Int, relation Relation, y, then, otherwise Int) Int {
	return Int{d.define(IntReg, d.comparing(OpSelect, relation),
		d.use(x.value, "x"), d.use(y.value, "y"), d.use(then.value, "then"), d.use(otherwise.value, "otherwise"))}
}

func (d *draft) comparing(code OpCode, relation Relation) instr {
	if !relation.exists() {
		d.fail("there is no "+relation.String(), "use a constant such as builder.Less")
	}
	return instr{code: code, relation: relation}
}

// LoadInt returns the 8 bytes at an address.
func (b *Builder[T]) LoadInt(address Int) Int {
	b.enter("LoadInt")
	return Int{b.define(IntReg, instr{code: OpLoad, bits: integerBits}, b.use(address.value, "the address"))}
}

// LoadVector returns the 64 bytes at an address.
func (b *Builder[T]) LoadVector(address Int) Vector {
	b.enter("LoadVector")
	return Vector{b.define(VectorReg, instr{code: OpLoad, bits: vectorBits}, b.use(address.value, "the address"))}
}

// StoreInt writes 8 bytes.
func (b *Builder[T]) StoreInt(address, x Int) {
	b.enter("StoreInt")
	b.store(address, x.value)
}

// StoreVector writes 64 bytes.
func (b *Builder[T]) StoreVector(address Int, x Vector) {
	b.enter("StoreVector")
	b.store(address, x.value)
}

func (d *draft) store(address Int, x value) {
	d.emit(instr{code: OpStore, bits: int16(x.arg.bits()), effects: WritesMemory}, d.use(address.value, "the address"), d.use(x, "the value"))
}
