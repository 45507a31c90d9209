package alias

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// address is a constant number of bytes from a root, whose definition dominates the address's own.
type address struct {
	root   value
	offset int64
}

// place is the bytes of an access.
type place struct {
	address
	area calls.Area
}

// isSmall keeps sums of offsets from wrapping round.
func isSmall(n int64) bool { return -1<<44 <= n && n <= 1<<44 }

// bounds returns the lowest offset of a bounded place, and the one after its highest. The stride may be negative.
func (p place) bounds() (low, high int64) {
	lastRow := (p.area.Rows - 1) * p.area.Stride
	return p.offset + min(lastRow, 0), p.offset + max(lastRow, 0) + p.area.Width
}

// step returns the distance between rows, or 0 if there is only one.
func (p place) step() int64 { return max(p.area.Stride, -p.area.Stride) * min(p.area.Rows-1, 1) }

// meets reports whether two places with one root may share a byte.
func (p place) meets(q place) bool {
	if p.area.Rows == 0 || q.area.Rows == 0 {
		return true
	}
	pLow, pHigh := p.bounds()
	qLow, qHigh := q.bounds()
	if pHigh <= qLow || qHigh <= pLow {
		return false
	}
	// Tiles that lie side by side in a matrix interleave their rows, but keep to their own columns.
	pitch, rest := p.step(), q.step()
	for rest != 0 { // their greatest common divisor
		pitch, rest = rest, pitch%rest
	}
	if pitch == 0 {
		return true
	}
	column := ((q.offset-p.offset)%pitch + pitch) % pitch
	return column < p.area.Width || column+q.area.Width > pitch
}

// join returns a place that covers two.
func (p place) join(q place) place {
	joined := place{p.address, calls.Area{AtLeast: min(p.area.AtLeast, q.area.AtLeast)}}
	switch {
	case p == q:
		return p
	case p.root != q.root:
		joined.root = none
	case p.area.Rows > 0 && q.area.Rows > 0:
		pLow, pHigh := p.bounds()
		qLow, qHigh := q.bounds()
		joined.offset = min(pLow, qLow)
		joined.area.Rows, joined.area.Width = 1, max(pHigh, qHigh)-joined.offset
	}
	return joined
}

// baseOf returns the pointer among the operands of a getelementptr.
func baseOf(f *llvmir.Function, operands llvmir.Range) llvmir.Range {
	_, rest := f.Cut(operands)
	base, _ := f.Cut(rest)
	return f.Value(base)
}

// constantOffset returns the bytes that a getelementptr adds to its pointer.
func constantOffset(f *llvmir.Function, operands llvmir.Range) (offset int64, ok bool) {
	indexed, rest := f.Cut(operands)
	base, rest := f.Cut(rest)
	if indexed.Empty() || base.Empty() || f.Text(base.First) != "ptr" || f.Value(base).First != base.First+1 {
		return 0, false // a vector, or another address space
	}
	for first := true; !rest.Empty(); first = false {
		var operand llvmir.Range
		if operand, rest = f.Cut(rest); !first {
			if indexed.Empty() || f.Tokens[indexed.First].Kind != '[' {
				return 0, false
			}
			indexed = f.ElementType(indexed.First)
		}
		index, isConstant := constantIndex(f, operand)
		size := f.SizeOfType(indexed)
		if !isConstant || index != 0 && (size == 0 || size > 1<<31) {
			return 0, false
		}
		if offset += index * size; !isSmall(offset) {
			return 0, false
		}
	}
	return offset, true
}

// constantIndex reads an operand such as "i8 255", which is signed.
func constantIndex(f *llvmir.Function, operand llvmir.Range) (int64, bool) {
	if operand.End-operand.First != 2 {
		return 0, false
	}
	width, err := strconv.Atoi(strings.TrimPrefix(f.Text(operand.First), "i"))
	n, ok := llvmir.ParseInt(f.Text(operand.First + 1))
	if err != nil || !ok || width < 1 || width > 64 {
		return 0, false
	}
	n = n << (64 - width) >> (64 - width)
	return n, -1<<31 <= n && n <= 1<<31
}
