package lowering

// Two sizes that are both valid are equal if their low bits are. Optimisers narrow, widen, shift and mask a size
// differently for each use, so sizes are compared as fields of bits, which those operations only move about.

import "math/bits"

// significant has the bits that tell the valid sizes along an axis apart.
var significant = [...]uint64{rows: 0x1f, colsb: 0x7f}

// field is (base >> shift) & mask. Without a base it is the constant mask.
type field struct {
	base  int32 // a dim or, if negative, a sum
	shift int32
	mask  uint64
}

// sum is an operation in which no bit depends on a higher one, so that its width does not matter.
type sum struct {
	op   string
	a, b field
}

// need is the size that a use needs along one axis.
type need struct {
	size dim
	axis axis
	// quarter says that the size is K/4 of a dot product, whose K is a multiple of 4.
	quarter bool
}

// satisfies reports whether a tile that has been made with some size certainly has the one that a use needs.
func (t *dimTable) satisfies(has dim, n need) bool {
	if has == n.size || !has.known() || !n.size.known() {
		return has == n.size && has.known()
	}
	var zeros field
	if e := &t.exprs[n.size]; n.quarter && e.op == "lshr" {
		zeros = t.field(e.args[0], 3, field{})
	}
	return t.field(has, significant[n.axis], zeros) == t.field(n.size, significant[n.axis], zeros)
}

// field describes the demanded bits of d, given a field of two low bits that are known to be zeros.
func (t *dimTable) field(d dim, demanded uint64, zeros field) field {
	e := &t.exprs[d]
	width := widthOf(e.typ)
	switch {
	case e.isConstant || demanded == 0:
		return field{mask: e.constant & demanded}
	case width == 0:
		return field{base: int32(d), mask: demanded}
	}
	op, amount := t.asShift(e, zeros)
	switch inside := demanded<<amount>>amount == demanded && demanded<<amount <= ones(width); {
	case op == "trunc" || op == "zext" || op == "sext" && inside:
		return t.field(e.args[0], demanded&ones(width), zeros)
	case op == "and" && t.exprs[e.args[1]].isConstant:
		return t.field(e.args[0], demanded&t.exprs[e.args[1]].constant, zeros)
	case op == ">>" || op == "signed >>" && inside:
		return t.field(e.args[0], demanded<<amount&ones(width), zeros).shifted(amount)
	case op == "<<":
		return t.field(e.args[0], demanded>>amount, zeros).shifted(-amount)
	case op == "add" || op == "sub" || op == "mul" || op == "and" || op == "or" || op == "xor":
		low := ones(bits.Len64(demanded))
		key := sum{op, t.field(e.args[0], low, zeros), t.field(e.args[1], low, zeros)}
		if _, seen := t.sums[key]; !seen {
			t.sums[key] = -1 - int32(len(t.sums))
		}
		return field{base: t.sums[key], mask: demanded}
	}
	return field{base: int32(d), mask: demanded}
}

// asShift recognises a shift by a constant, also one that is written as a product or a quotient.
func (t *dimTable) asShift(e *expr, zeros field) (op string, amount int32) {
	by, width := &t.exprs[e.args[1]], widthOf(e.typ)
	if !by.isConstant {
		return e.op, 0
	}
	log := int32(bits.TrailingZeros64(by.constant))
	isAmount, isPower := by.constant < uint64(width), bits.OnesCount64(by.constant) == 1 && int(log) < width-1
	switch {
	case e.op == "shl" && isAmount:
		return "<<", int32(by.constant)
	case e.op == "lshr" && isAmount:
		return ">>", int32(by.constant)
	case e.op == "ashr" && isAmount:
		return "signed >>", int32(by.constant)
	case e.op == "mul" && isPower:
		return "<<", log
	case e.op == "udiv" && isPower:
		return ">>", log
	case e.op == "sdiv" && isPower: // it rounds the other way, unless nothing remains
		if rest := t.field(e.args[0], by.constant-1, zeros); rest == (field{}) || rest == zeros {
			return "signed >>", log
		}
	}
	return e.op, 0
}

// shifted moves a field to the right, or to the left by a negative amount.
func (f field) shifted(amount int32) field {
	if f.base != 0 {
		f.shift += amount
	}
	if amount < 0 {
		f.mask <<= -amount
	} else {
		f.mask >>= amount
	}
	return f
}
