package calls

import (
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
)

// Mode is a set of ways to touch memory.
type Mode uint8

// The ways. To end the life of memory is to write it.
const (
	Read Mode = 1 << iota
	Write
)

// Order says what may change at an instruction apart from what it writes itself.
type Order uint8

const (
	// Unordered changes nothing else.
	Unordered Order = iota
	// Synchronizes may let another thread change, or may free, any memory but constants and the function's own unescaped objects.
	Synchronizes
	// Barrier may change or end all memory, as llvm.stackrestore and wrpkru do.
	Barrier
)

// Memory is what an instruction does to memory.
type Memory struct {
	// Pointers has each operand of an access or a call that may be a pointer. Complete says that no other operand is one.
	Pointers []Pointer
	Complete bool
	// Elsewhere is what it does to the memory that code outside the function can reach.
	Elsewhere Mode
	SetsErrno bool
	Order     Order
	// Allocates says that its result points to memory that no other pointer does.
	Allocates bool
	// LoadsTile says that it loads a virtual tile.
	LoadsTile bool
}

// Pointer is the use of one pointer.
type Pointer struct {
	Value llvmir.Range
	Area  Area
	Mode  Mode
	// Escapes says that a copy of the pointer may outlast the instruction, or be its result.
	Escapes bool
}

// Area bounds the bytes of an access: Rows runs of Width bytes, Stride apart, from the pointer on.
// If Rows is 0 they may lie anywhere in the object, before the pointer too.
type Area struct {
	Rows, Width, Stride int64
	// AtLeast is how many bytes it is sure to span.
	AtLeast int64
}

// layout says what is known of the pointers that an intrinsic takes. With any but the first, none escapes.
type layout uint8

const (
	byAttributes layout = iota
	unkept
	block // pointers, a length, and whether it is volatile
	tile  // rows, colsb, a pointer and a stride
)

// maxExtent keeps the arithmetic on areas far from overflow.
const maxExtent = 1 << 40

// Memory returns what an instruction does to memory. The Pointers are valid until the next call.
func (f *Function) Memory(instr int32) Memory {
	b, in := f.resolve(instr), &f.IR.Instrs[instr]
	m := Memory{Elsewhere: b.elsewhere, SetsErrno: b.errno, Order: b.order, LoadsTile: b.layout == tile && b.arguments == Read}
	f.pointers = f.pointers[:0]
	switch in.Op {
	case llvmir.Load, llvmir.Store, llvmir.Update:
		m.Complete = true
		f.addOperands(in, b.arguments)
	case llvmir.Call, llvmir.Invoke:
		site, ok := f.IR.CallSite(in)
		if !ok {
			break
		}
		m.Complete = site.Bundles.Empty() || site.Name == "llvm.assume"
		m.Allocates = b.callee != nil && b.callee.allocates && f.IR.Text(site.Result) == "ptr"
		f.addArguments(site, b)
		if b.layout == block && f.IR.Text(site.Args.End-1) != "false" {
			m.Order = Synchronizes
		}
	}
	m.Pointers = f.pointers
	return m
}

// addOperands is for instructions other than calls.
func (f *Function) addOperands(in *llvmir.Instr, mode Mode) {
	ir := f.IR
	first, rest := ir.Cut(in.Operands)
	second, rest := ir.Cut(rest)
	if in.Op == llvmir.Update { // the address comes first
		third, _ := ir.Cut(rest)
		f.pointers = append(f.pointers, Pointer{Value: f.valueBeforeOrdering(first), Mode: mode})
		f.addStored(second)
		f.addStored(third)
		return
	}
	var area Area
	if size := ir.SizeOfType(first); size > 0 {
		area = Area{Rows: 1, Width: size, AtLeast: size}
	}
	f.pointers = append(f.pointers, Pointer{Value: f.valueBeforeOrdering(second), Area: area, Mode: mode})
	if in.Op == llvmir.Store {
		f.addStored(first)
	}
}

func (f *Function) addStored(operand llvmir.Range) {
	if MayBePointer(f.IR, operand) {
		f.pointers = append(f.pointers, Pointer{Value: f.valueBeforeOrdering(operand), Escapes: true})
	}
}

// valueBeforeOrdering returns the value of an operand that the scope and the orderings of an atomic access may follow.
func (f *Function) valueBeforeOrdering(operand llvmir.Range) llvmir.Range {
	for at := operand.First; at < operand.End; at = f.IR.Skip(at) {
		switch f.IR.Text(at) {
		case "syncscope", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst":
			operand.End = at
		}
	}
	return f.IR.Value(operand)
}

func (f *Function) addArguments(site llvmir.CallSite, b *behavior) {
	ir := f.IR
	var values [4]llvmir.Range
	for i, rest := 0, site.Args; !rest.Empty(); i++ {
		var arg llvmir.Range
		if arg, rest = ir.Cut(rest); i < len(values) {
			values[i] = ir.Value(arg)
		}
		if !MayBePointer(ir, arg) {
			continue
		}
		given := readParameter(ir, arg)
		if b.callee != nil && i < len(b.callee.params) {
			given = parameter{given.denied | b.callee.params[i].denied, given.noCapture || b.callee.params[i].noCapture}
		}
		if b.readOnly>>i&1 != 0 {
			given.denied |= Write
		}
		mode := b.arguments &^ given.denied
		if _, copied := ir.Attribute(arg, "byval"); copied {
			mode |= Read
		}
		f.pointers = append(f.pointers, Pointer{Value: ir.Value(arg), Mode: mode, Escapes: b.layout == byAttributes && !given.noCapture})
	}
	var area Area
	switch b.layout {
	case block:
		if length, ok := f.constant(values[2], 1, maxExtent); ok {
			area = Area{Rows: 1, Width: length, AtLeast: length}
		}
	case tile:
		area = f.tileArea(values[0], values[1], values[3])
	}
	for i := range f.pointers {
		f.pointers[i].Area = area
	}
}

// tileArea takes a size that is not known for the largest there is.
func (f *Function) tileArea(rows, colsb, stride llvmir.Range) Area {
	area := Area{Rows: palette.MaxRows, Width: palette.MaxColsb}
	if n, ok := f.constant(colsb, 1, palette.MaxColsb); ok {
		area.Width, area.AtLeast = n, n
	}
	if n, ok := f.constant(rows, 1, palette.MaxRows); ok {
		area.Rows = n
	}
	if n, ok := f.constant(stride, -maxExtent, maxExtent); ok {
		area.Stride = n
	} else if area.Rows > 1 {
		area.Rows = 0
	}
	return area
}

func (f *Function) constant(value llvmir.Range, least, most int64) (int64, bool) {
	n, ok := llvmir.ParseInt(f.IR.Source(value))
	return n, ok && least <= n && n <= most
}

// MayBePointer reports whether an operand's type may be a pointer, or hold one.
func MayBePointer(f *llvmir.Function, operand llvmir.Range) bool {
	if operand.Empty() || f.SizeOfType(operand) > 0 {
		return false
	}
	switch f.Text(operand.First) {
	case "i1", "i128", "x86_fp80", "fp128", "metadata", "token", "align", llvmir.TileType:
		return operand.First+1 < operand.End && f.Tokens[operand.First+1].Kind == '*'
	}
	if last := f.Skip(operand.First) - 2; f.Tokens[operand.First].Kind == '<' && last > operand.First {
		return f.Tokens[last].Kind != llvmir.Word || f.Text(last) == "ptr"
	}
	return true
}
