package mir

import (
	"runtime"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/format/source"
)

// Builder makes a function in SSA form, for a compiler that has an IR of its own.
// T is the type of the tags on its opaque instructions.
//
// Instructions go to the end of the current block, which at first is the entry.
// The first mistake is kept and returned by Finish. It is located at the call that
// made it, and so is any fault that allocation finds later.
// A Builder is for one function and one goroutine.
type Builder[T any] struct {
	draft
	tags map[int32]T // by the result of the instruction
}

// Value is the result of an instruction: a 64-bit integer, a tile, or a 512-bit vector.
type Value struct {
	owner *draft
	id    int32 // N in %N
}

type valueKind uint8

const (
	integerValue valueKind = iota
	tileValue
	vectorValue
	shapeValue   // serves only as an operand of pseudos
	partialValue // 32 bits, on their way to or from an integer
)

var (
	valueNames = [...]string{"an integer", "a tile", "a vector"}
	// An integer's class lets it be the stride of a tile instruction, with or without APX.
	valueClasses = [...]string{"gr64_norex2_nosp", "tile", "vr512", "gr16", "gr32"}
)

type valueInfo struct {
	kind  valueKind
	shape shapeRegs // of a tile
	phi   int32     // 1 + its index in phis, or 0
}

// draft is a function being built, as lines of MIR in the order of the calls.
type draft struct {
	name    string
	err     error
	site    callSite // the call that is being served
	created callSite

	text    []byte
	lines   []draftLine
	values  []valueInfo
	phis    []draftPhi
	blocks  []draftBlock // by number
	current int32
	started int32 // how many blocks have been current
	params  int32

	constants map[int64]int32  // the value that holds each
	symbols   map[int32]string // by the result of a call

	file *source.File // of the latest Finish
}

type draftLine struct {
	start, end int32
	block      int32
	leads      bool // it goes to the top of its block
	site       callSite
}

// callSite is a return address. Turning one into a file and a line is slow, so that waits for an error.
type callSite uintptr

func (s callSite) resolve() (file string, line int) {
	frame, _ := runtime.CallersFrames([]uintptr{uintptr(s)}).Next()
	return frame.File, frame.Line
}

// NewBuilder starts a function. Its name is a symbol: letters, digits, and any of _ . $ -
func NewBuilder[T any](name string) *Builder[T] {
	const usualLines = 96
	b := &Builder[T]{draft: draft{
		name: name, text: make([]byte, 0, 48*usualLines), lines: make([]draftLine, 0, usualLines), values: make([]valueInfo, 0, usualLines),
	}}
	b.enter()
	return b
}

// enter must be called first by each exported method, and by nothing else.
func (d *draft) enter() {
	const skipped = 3 // Callers, enter, and the method
	var pc [1]uintptr
	runtime.Callers(skipped, pc[:])
	if d.site = callSite(pc[0]); d.blocks == nil {
		d.created, d.constants = d.site, map[int64]int32{}
		d.setBlock(d.newBlock())
	}
}

func (d *draft) fail(cause, advice string) {
	if d.err == nil {
		d.err = d.errorAt(d.site, cause, advice)
	}
}

func (d *draft) errorAt(site callSite, cause, advice string) *Error {
	file, line := site.resolve()
	return &Error{File: file, Line: line, Function: d.name, Cause: cause, Advice: advice}
}

// info describes any value of the function. After a mistake it describes a placeholder.
func (d *draft) info(v Value, role string) valueInfo {
	if v.owner != d {
		d.fail(role+" is not a value of this function", "use the result of one of this builder's methods")
		return valueInfo{}
	}
	return d.values[v.id]
}

// use returns the number of a value that must be of some kind.
func (d *draft) use(v Value, kind valueKind, role string) int32 {
	if has := d.info(v, role).kind; has != kind && d.err == nil {
		d.fail(role+" is "+valueNames[has], "pass "+valueNames[kind])
	}
	return v.id
}

func (d *draft) newValue(info valueInfo) Value {
	d.values = append(d.values, info)
	return Value{d, int32(len(d.values) - 1)}
}

// write appends text to the current line, with the next number in place of each #.
func (d *draft) write(text string, numbers ...int32) {
	copied := 0
	for i := 0; len(numbers) > 0; i++ {
		if text[i] == '#' {
			d.text = strconv.AppendInt(append(d.text, text[copied:i]...), int64(numbers[0]), 10)
			copied, numbers = i+1, numbers[1:]
		}
	}
	d.text = append(d.text, text[copied:]...)
}

// writeQuoted escapes all that could mean something to a reader of MIR.
func (d *draft) writeQuoted(text string) {
	const digits = "0123456789ABCDEF"
	d.text = append(d.text, '"')
	for i := range len(text) {
		if c := text[i]; isWordByte[c] && c != '-' {
			d.text = append(d.text, c)
		} else {
			d.text = append(d.text, '\\', digits[c>>4], digits[c&15])
		}
	}
	d.text = append(d.text, '"')
}

func (d *draft) writeResult(v Value) {
	d.write("%#:", v.id)
	d.text = append(append(d.text, valueClasses[d.values[v.id].kind]...), " = "...)
}

func (d *draft) endLineIn(block int32, leads bool) {
	start := int32(0)
	if n := len(d.lines); n > 0 {
		start = d.lines[n-1].end
	}
	d.lines = append(d.lines, draftLine{start, int32(len(d.text)), block, leads, d.site})
}

func (d *draft) endLine() {
	if d.blocks[d.current].ended {
		d.fail("the current block has ended with a jump, a branch or a return", "start another with SetBlock")
	}
	d.endLineIn(d.current, false)
}

func (d *draft) emit(text string, numbers ...int32) {
	d.write(text, numbers...)
	d.endLine()
}

// begin starts an instruction with a result.
func (d *draft) begin(info valueInfo) Value {
	v := d.newValue(info)
	d.writeResult(v)
	return v
}

func (d *draft) define(kind valueKind, text string, numbers ...int32) Value {
	v := d.begin(valueInfo{kind: kind})
	d.emit(text, numbers...)
	return v
}
