package mir

import (
	"fmt"
	"strconv"
)

const deadFlags = ", implicit-def dead $eflags"

// The registers for integer arguments in the System V convention.
var (
	argumentRegs   = [...]string{"$rdi", "$rsi", "$rdx", "$rcx", "$r8", "$r9"}
	argumentRegs32 = [...]string{"$edi", "$esi", "$edx", "$ecx", "$r8d", "$r9d"}
)

// Param returns the function's next parameter, a pointer or a 64-bit integer. There can be six.
func (b *Builder[T]) Param() Value {
	b.enter()
	return b.param(integerValue, &argumentRegs)
}

// Param32 is Param for a C int, which it extends by its sign.
func (b *Builder[T]) Param32() Value {
	b.enter()
	narrow := b.param(partialValue, &argumentRegs32)
	wide := b.begin(valueInfo{kind: integerValue})
	b.write("MOVSX64rr32 %#", narrow.id)
	b.endLineIn(0, true)
	return wide
}

func (d *draft) param(kind valueKind, regs *[len(argumentRegs)]string) Value {
	v := d.begin(valueInfo{kind: kind})
	if int(d.params) == len(regs) {
		d.fail("a function can have only six parameters", "pass a pointer to the others, and use LoadInt")
		return v
	}
	d.write("COPY ")
	d.write(regs[d.params])
	d.endLineIn(0, true)
	d.params++
	return v
}

// Const returns an integer constant, which can be used in every block.
func (b *Builder[T]) Const(n int64) Value {
	b.enter()
	if id, ok := b.constants[n]; ok {
		return Value{&b.draft, id}
	}
	v := b.begin(valueInfo{kind: integerValue})
	b.constants[n] = v.id
	if n == int64(int32(n)) {
		b.write("MOV64ri32 #", int32(n))
	} else {
		b.write("MOV64ri " + strconv.FormatInt(n, 10))
	}
	b.endLineIn(0, true)
	return v
}

func (d *draft) arithmetic(text string, x, y Value) Value {
	return d.define(integerValue, text, d.use(x, integerValue, "x"), d.use(y, integerValue, "y"))
}

// Add returns x + y.
func (b *Builder[T]) Add(x, y Value) Value {
	b.enter()
	return b.arithmetic("ADD64rr %#, %#"+deadFlags, x, y)
}

// Sub returns x - y.
func (b *Builder[T]) Sub(x, y Value) Value {
	b.enter()
	return b.arithmetic("SUB64rr %#, %#"+deadFlags, x, y)
}

// Mul returns x * y.
func (b *Builder[T]) Mul(x, y Value) Value {
	b.enter()
	return b.arithmetic("IMUL64rr %#, %#"+deadFlags, x, y)
}

// And returns x & y.
func (b *Builder[T]) And(x, y Value) Value {
	b.enter()
	return b.arithmetic("AND64rr %#, %#"+deadFlags, x, y)
}

// AddConst returns x + n.
func (b *Builder[T]) AddConst(x Value, n int32) Value {
	b.enter()
	return b.addConst(x, n)
}

func (d *draft) addConst(x Value, n int32) Value {
	return d.define(integerValue, "ADD64ri32 %#, #"+deadFlags, d.use(x, integerValue, "x"), n)
}

// ShiftRight returns x >> n, with zeros shifted in.
func (b *Builder[T]) ShiftRight(x Value, n int) Value {
	b.enter()
	if n < 0 || n > 63 {
		b.fail(fmt.Sprintf("an integer cannot be shifted by %d bits", n), "shift by 0 to 63")
	}
	return b.define(integerValue, "SHR64ri %#, #"+deadFlags, b.use(x, integerValue, "x"), int32(n))
}

// Select returns the integer then if the relation holds between x and y, and else otherwise.
func (b *Builder[T]) Select(x Value, relation Relation, y, then, otherwise Value) Value {
	b.enter()
	return b.choose(x, relation, y, then, otherwise)
}

// Min returns the lesser of x and y.
func (b *Builder[T]) Min(x, y Value) Value {
	b.enter()
	return b.choose(x, Less, y, x, y)
}

func (d *draft) choose(x Value, relation Relation, y, then, otherwise Value) Value {
	d.compare(x, relation, y)
	return d.define(integerValue, "CMOV64rr %#, %#, #, implicit $eflags",
		d.use(otherwise, integerValue, "otherwise"), d.use(then, integerValue, "then"), int32(relation))
}

// LoadInt returns the 8 bytes at an address.
func (b *Builder[T]) LoadInt(address Value) Value {
	b.enter()
	return b.define(integerValue, "MOV64rm %#, 1, $noreg, 0, $noreg", b.use(address, integerValue, "the address"))
}

// StoreInt writes 8 bytes.
func (b *Builder[T]) StoreInt(address, value Value) {
	b.enter()
	b.emit("MOV64mr %#, 1, $noreg, 0, $noreg, %#", b.use(address, integerValue, "the address"), b.use(value, integerValue, "the value"))
}

// StoreVector writes the 64 bytes that Row has returned.
func (b *Builder[T]) StoreVector(address, vector Value) {
	b.enter()
	b.emit("VMOVUPSZmr %#, 1, $noreg, 0, $noreg, %#", b.use(address, integerValue, "the address"), b.use(vector, vectorValue, "the value"))
}

// Call calls a function with up to six integers, and returns its integer result, if it has one.
// The callee may use the tile unit, so live tiles are saved around it.
func (b *Builder[T]) Call(symbol string, args ...Value) Value {
	const stack = "implicit-def $rsp, implicit-def dead $eflags, implicit-def $ssp, implicit $rsp, implicit $ssp"
	b.enter()
	if symbol == "" || len(args) > len(argumentRegs) {
		b.fail("this call has no symbol, or more than six arguments", "name the callee, and pass a pointer to any further arguments")
		args = nil
	}
	b.emit("ADJCALLSTACKDOWN64 0, 0, 0, " + stack)
	for i, arg := range args {
		b.emit(argumentRegs[i]+" = COPY %#", b.use(arg, integerValue, "an argument"))
	}
	b.write("CALL64pcrel32 &")
	b.writeQuoted(symbol)
	b.write(", csr_64, implicit $rsp, implicit $ssp")
	for _, reg := range argumentRegs[:len(args)] {
		b.write(", implicit " + reg)
	}
	b.emit(", implicit-def $rsp, implicit-def $ssp, implicit-def $rax")
	b.emit("ADJCALLSTACKUP64 0, 0, " + stack)
	result := b.define(integerValue, "COPY $rax")
	if b.symbols == nil {
		b.symbols = map[int32]string{}
	}
	b.symbols[result.id] = symbol
	return result
}

// Opaque adds an instruction that only the caller understands, and that [Builder.List] gives back with its tag.
//
// It reads integers and vectors, and has an integer result, which need not be used.
// It may read and write any memory. It must leave the tile unit alone, and cannot pass
// processor flags to another instruction. In printed MIR it is empty inline assembly.
func (b *Builder[T]) Opaque(tag T, inputs ...Value) Value {
	b.enter()
	return b.tag(b.assembly("", inputs), tag)
}

// OpaqueReadOnly is Opaque for an instruction that writes no memory.
// Across it, allocation may load a tile again instead of spilling it. In printed MIR it is a KILL, which does nothing.
func (b *Builder[T]) OpaqueReadOnly(tag T, inputs ...Value) Value {
	b.enter()
	result := b.begin(valueInfo{kind: integerValue})
	b.write("KILL")
	for i, input := range inputs {
		if i > 0 {
			b.write(",")
		}
		b.write(" %#", b.opaqueInput(input))
	}
	b.endLine()
	return b.tag(result, tag)
}

// Asm is Opaque with AT&T assembly for llc to emit, in which $0 is the result, and $1 and so on are the inputs.
// Assembly that mentions "tile" or "tmm" is taken to wipe the tile unit, as a call does.
func (b *Builder[T]) Asm(tag T, assembly string, inputs ...Value) Value {
	b.enter()
	return b.tag(b.assembly(assembly, inputs), tag)
}

func (b *Builder[T]) tag(result Value, tag T) Value {
	if b.tags == nil {
		b.tags = map[int32]T{}
	}
	b.tags[result.id] = tag
	return result
}

func (d *draft) opaqueInput(input Value) int32 {
	if d.info(input, "an input").kind == tileValue {
		d.fail("an opaque instruction cannot read a tile", "store the tile, or pass its rows from Row")
	}
	return input.id
}

func (d *draft) assembly(text string, inputs []Value) Value {
	// LLVM's codes for the effects of inline assembly, and for the groups of its operands.
	const (
		readsWritesAndMore = 25
		earlyResult        = 11
		registerInput      = 9
		clobber            = 12
	)
	result := d.newValue(valueInfo{kind: integerValue})
	d.write("INLINEASM &")
	d.writeQuoted(text)
	d.write(", #, #, def early-clobber %#:", readsWritesAndMore, earlyResult, result.id)
	d.write(valueClasses[integerValue])
	for _, input := range inputs {
		d.write(", #, %#", registerInput, d.opaqueInput(input))
	}
	d.emit(", #"+deadFlags, clobber)
	return result
}
