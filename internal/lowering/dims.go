package lowering

import (
	"cmp"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
)

// dim numbers a row count or a row length, so that equal expressions have equal numbers.
type dim int32

const (
	noDim   dim = iota // nothing is known yet
	manyDim            // it differs from case to case, or cannot be computed here
)

func (d dim) known() bool { return d > manyDim }

func (d dim) join(other dim) dim {
	if d == noDim || other == noDim || d == other {
		return max(d, other)
	}
	return manyDim
}

// axis is one of the two dimensions of a shape.
type axis int

const (
	rows axis = iota
	colsb
)

// The valid sizes along an axis are the multiples of its step up to its limit.
var (
	axisStep  = [...]int{rows: 1, colsb: 4}
	axisLimit = [...]int{rows: palette.MaxRows, colsb: palette.MaxColsb}
)

type shape [2]dim

func (s shape) known() bool { return s[rows].known() && s[colsb].known() }

func (s shape) join(other shape) shape {
	return shape{s[rows].join(other[rows]), s[colsb].join(other[colsb])}
}

// expr is what a dim stands for: an operation that is safe to repeat anywhere, or an operand taken as it is.
type expr struct {
	op         string // empty for an operand
	typ        string // of the arguments
	text       string // the operand, or the result type of a conversion
	args       [2]dim
	height     int32
	instr      int32 // defines the operand, or none
	isConstant bool
	constant   uint64
}

// maxHeight bounds expressions, and so the work and the recursion on each.
const maxHeight = 6

type dimTable struct {
	f       *llvmir.Function
	exprs   []expr
	numbers map[expr]dim
	ofInstr map[int32]dim
	ofText  map[string]dim
	sums    map[sum]int32
	holders made[dim] // the instructions that compute each expression
}

func (t *dimTable) reset(f *llvmir.Function) {
	*t = dimTable{
		f: f, exprs: append(t.exprs[:0], expr{}, expr{}),
		numbers: map[expr]dim{}, ofInstr: map[int32]dim{}, ofText: map[string]dim{}, sums: map[sum]int32{}, holders: made[dim]{},
	}
}

func (t *dimTable) intern(e expr) dim {
	d, ok := t.numbers[e]
	if !ok {
		d = dim(len(t.exprs))
		t.exprs, t.numbers[e] = append(t.exprs, e), d
	}
	return d
}

// literal numbers a constant or a parameter.
func (t *dimTable) literal(text string) dim {
	d, ok := t.ofText[text]
	if !ok {
		if n, isConstant := llvmir.ParseInt(text); isConstant {
			d = t.constant(int(n))
		} else {
			d = t.intern(expr{text: text, instr: none})
		}
		t.ofText[text] = d
	}
	return d
}

func (t *dimTable) constant(n int) dim {
	return t.intern(expr{text: strconv.Itoa(n), instr: none, isConstant: true, constant: uint64(n)})
}

// value returns the value of a size that is a constant.
func (t *dimTable) value(d dim) (n int, ok bool) {
	return int(uint16(t.exprs[d].constant)), t.exprs[d].isConstant
}

// atMost returns the largest size that a valid d can have.
func (t *dimTable) atMost(d dim, a axis) int {
	if n, ok := t.value(d); ok {
		return n
	}
	return axisLimit[a]
}

func (t *dimTable) operation(op, typ, result string, a, b dim) dim {
	if x, y := &t.exprs[a], &t.exprs[b]; x.isConstant && (y.isConstant || b == noDim) {
		if d := t.fold(op, typ, cmp.Or(result, typ), [3]int64{int64(x.constant), int64(y.constant)}); d != noDim {
			return d
		}
	}
	height := 1 + max(t.exprs[a].height, t.exprs[b].height)
	return t.intern(expr{op: op, typ: typ, text: result, args: [2]dim{a, b}, height: height, instr: none})
}

// arithmetic numbers an operation on an i16 and a constant.
func (t *dimTable) arithmetic(op string, d dim, operand int) dim {
	return t.operation(op, "i16", "", d, t.constant(operand))
}

func (t *dimTable) quarter(d dim) dim { return t.arithmetic("lshr", d, 2) }

// number numbers an integer operand.
func (t *dimTable) number(operand llvmir.Range) dim { return t.numberWithin(operand, maxHeight) }

func (t *dimTable) numberWithin(operand llvmir.Range, height int) dim {
	instr := definition(t.f, operand)
	if instr == none {
		return t.literal(t.f.Source(operand))
	}
	return t.numberInstr(instr, height)
}

func (t *dimTable) numberInstr(instr int32, height int) dim {
	if d, ok := t.ofInstr[instr]; ok {
		return d
	}
	d := noDim
	if height > 0 {
		d = t.numberOperation(&t.f.Instrs[instr], height-1)
	}
	if name := t.f.Instrs[instr].Name; d == noDim || t.exprs[d].height > maxHeight {
		d = t.intern(expr{text: name, instr: instr})
	} else {
		t.holders.add(d, name, instr+1)
	}
	t.ofInstr[instr] = d
	return d
}

// numberOperation returns noDim unless in is arithmetic that cannot trap.
func (t *dimTable) numberOperation(in *llvmir.Instr, height int) dim {
	f := t.f
	op, typ := f.Text(in.Keyword), f.Text(in.Operands.First)
	if widthOf(typ) == 0 {
		return noDim
	}
	if in.Op == llvmir.Resize {
		if from, to := f.CutTo(in.Operands); !from.Empty() && !to.Empty() {
			return t.operation(op, typ, f.Source(to), t.numberWithin(f.Value(from), height), noDim)
		}
	}
	left, right := f.Cut(in.Operands)
	if in.Op != llvmir.Binary || left.Empty() || right.Empty() {
		return noDim
	}
	switch op {
	case "udiv", "sdiv", "urem", "srem":
		if by := t.exprs[t.numberWithin(right, height)]; !by.isConstant || by.constant < 1 || by.constant > ones(widthOf(typ))>>1 {
			return noDim
		}
	}
	return t.operation(op, typ, "", t.numberWithin(f.Value(left), height), t.numberWithin(right, height))
}

// available reports whether d can be computed at a place.
func (t *dimTable) available(d dim, at int32) bool {
	e := &t.exprs[d]
	if e.op == "" {
		return d.known() && (e.instr == none || t.f.Precedes(e.instr, at))
	}
	return t.available(e.args[0], at) && (e.args[1] == noDim || t.available(e.args[1], at))
}

func (t *dimTable) shapeAvailable(s shape, at int32) bool {
	return t.available(s[rows], at) && t.available(s[colsb], at)
}

// substitute rebuilds d with what replace makes of each instruction in it.
func (t *dimTable) substitute(d dim, replace func(d dim, instr int32) dim) dim {
	e := t.exprs[d]
	switch {
	case !d.known() || e.op == "" && e.instr == none:
		return d
	case e.op == "":
		return replace(d, e.instr)
	}
	a, b := t.substitute(e.args[0], replace), t.substitute(e.args[1], replace)
	if a == manyDim || b == manyDim || max(t.exprs[a].height, t.exprs[b].height) > maxHeight {
		return manyDim
	}
	return t.operation(e.op, e.typ, e.text, a, b)
}

// compute returns an operand for d, which must be available, and inserts the code for it if there is none yet.
func (fn *function) compute(d dim, at int32) string {
	e := fn.dims.exprs[d]
	if e.op == "" {
		return e.text
	}
	if name, ok := fn.dims.holders.find(fn.Function, d, at); ok {
		return name
	}
	code := e.op + " " + e.typ + " " + fn.compute(e.args[0], at)
	if e.args[1] != noDim {
		code += ", " + fn.compute(e.args[1], at)
	} else if e.text != "" {
		code += " to " + e.text
	}
	return fn.dims.holders.add(d, fn.insertValue(at, code), at)
}

// operands is a shape as two i16 operands.
type operands [2]string

func (fn *function) computeShape(s shape, at int32) operands {
	return operands{fn.compute(s[rows], at), fn.compute(s[colsb], at)}
}

// made remembers values, so that one that is already there is used again.
type made[Key comparable] map[Key][]madeValue

type madeValue struct {
	name string
	from int32 // the first place that has it
}

func (m made[Key]) add(key Key, name string, from int32) string {
	m[key] = append(m[key], madeValue{name, from})
	return name
}

// find looks only at the latest few, to keep the time linear.
func (m made[Key]) find(f *llvmir.Function, key Key, at int32) (name string, ok bool) {
	const latest = 8
	all := m[key]
	for _, v := range all[max(0, len(all)-latest):] {
		if v.from == at || f.Precedes(v.from, at) {
			return v.name, true
		}
	}
	return "", false
}
