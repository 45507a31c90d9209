// Package builder writes a whole tile kernel from Go, with no LLVM and no IR of your own.
//
// A [Builder] takes integers, vectors, any number of tiles, and control flow. [Builder.Compile] returns a
// [Listing], in which the tiles have registers and the config code stands among the other instructions.
// Emit that with your own assembler, or print it for LLVM with [Listing.LLVMIR].
package builder

import (
	"runtime"

	"github.com/tilecfg/tilecfg/tileir"
)

// Builder makes one function in SSA form, on one goroutine. T is the type of the tags on its opaque instructions.
//
// Instructions go to the end of the current block, which at first is the entry. The first mistake is kept,
// and returned by Compile or Finish. It is located at the call that made it, and so is any fault that allocation finds.
type Builder[T any] struct {
	draft
	tags []T
}

// Int is a 64-bit integer or a pointer.
type Int struct{ value }

// Vector is 512 bits.
type Vector struct{ value }

// Tile is a matrix of some [Shape]. Like every value, it never changes.
type Tile struct {
	value
	rows, colsb Arg
}

// Operand is an [Int] or a [Vector].
type Operand interface{ isOperand() }

func (Int) isOperand()    {}
func (Vector) isOperand() {}

type value struct {
	owner *draft
	arg   Arg
}

// draft is a function being built.
type draft struct {
	code
	name    string
	err     error
	current blockID
	layout  []blockID // in the order of becoming current

	calls   []call
	serving callID
	defs    []definition // by register

	params   []instr
	inputs   []phiInput
	results  []int // the bits of each, as the first Return gave them
	returned bool
	symbols  []string

	model *model // nil until Finish
}

// call is a call of one of the builder's methods. Turning its return address into a line is slow, so that waits for an error.
type call struct {
	method string
	pc     uintptr
}

type callID int32

func (c call) place() tileir.Place {
	frame, _ := runtime.CallersFrames([]uintptr{c.pc}).Next()
	return tileir.Place{File: frame.File, Line: frame.Line}
}

type definition struct {
	block blockID
	call  callID
	param int32 // 1 + the index among the block's phis, or 0
}

// New starts a function with a symbol as its name.
func New[T any](name string) *Builder[T] {
	b := &Builder[T]{draft: draft{name: name}}
	b.enter("New")
	return b
}

// enter must be called directly by an exported function.
func (d *draft) enter(method string) {
	const skipped = 3 // Callers, enter, and the method
	var pc [1]uintptr
	runtime.Callers(skipped, pc[:])
	if d.blocks == nil {
		const usualCalls, usualBlocks = 32, 4
		d.calls, d.defs, d.blocks = make([]call, 0, usualCalls), make([]definition, 0, usualCalls), make([]block, 0, usualBlocks)
		d.setBlock(d.newBlock())
	}
	d.serving = callID(len(d.calls))
	d.calls = append(d.calls, call{method, pc[0]})
	if d.model != nil {
		d.fail("the function is finished", "start another with New")
	}
}

func (d *draft) fail(cause, advice string) { d.failAt(d.serving, cause, advice) }

func (d *draft) failAt(id callID, cause, advice string) {
	if d.err == nil {
		c := d.calls[id]
		place := c.place()
		d.err = &tileir.Error{File: place.File, Line: place.Line, Function: d.name, Cause: c.method + ": " + cause, Advice: advice}
	}
}

// use returns what stands for a value in instructions. After a mistake that is a placeholder.
func (d *draft) use(v value, role string) Arg {
	switch v.owner {
	case d:
		return v.arg
	case nil:
		d.fail(role+" has not been set", "assign it the result of one of the builder's methods")
	default:
		d.fail(role+" is a value of another function", "use only the results of this builder's methods")
	}
	return immediate(0)
}

func (d *draft) useAll(operands []Operand, role string) []Arg {
	args := d.newArgs(len(operands))
	for i, operand := range operands {
		var v value
		switch x := operand.(type) {
		case Int:
			v = x.value
		case Vector:
			v = x.value
		default:
			d.fail(role+" is neither an Int nor a Vector", "pass the value itself")
		}
		args[i] = d.use(v, role)
	}
	return args
}

func (d *draft) newValue(kind ArgKind, in blockID) value {
	d.defs = append(d.defs, definition{block: in, call: d.serving})
	return value{d, d.newReg(kind)}
}

func (d *draft) emit(in instr, args ...Arg) {
	if d.blocks[d.current].ended() {
		d.fail("the current block has ended with a jump, a branch or a return", "start another with SetBlock")
		return
	}
	in.call = d.serving
	d.append(d.current, in, args...)
}

func (d *draft) define(kind ArgKind, in instr, args ...Arg) value {
	result := d.newValue(kind, d.current)
	in.result = result.arg
	d.emit(in, args...)
	return result
}
