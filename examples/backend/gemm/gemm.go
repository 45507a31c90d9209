// Package gemm multiplies matrices of int8 on the AMX tile unit, with no cgo. Without that unit it uses plain Go.
package gemm

import "errors"

//go:generate go run ../generate kernel_linux_amd64.s

// Matrix has its element (i, j) at Data[i*Stride+j].
type Matrix[T int8 | int32] struct {
	Data                  []T
	Rows, Columns, Stride int
}

// New returns a matrix of zeros.
func New[T int8 | int32](rows, columns int) Matrix[T] {
	return Matrix[T]{make([]T, rows*columns), rows, columns, columns}
}

// Row returns the elements of a row.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Columns] }

// fits matters because the kernel checks no bounds.
func (m Matrix[T]) fits() bool {
	if m.Rows <= 0 || m.Columns <= 0 {
		return m.Rows >= 0 && m.Columns >= 0
	}
	return m.Columns <= min(m.Stride, len(m.Data)) && m.Rows-1 <= (len(m.Data)-m.Columns)/m.Stride
}

var errShape = errors.New("gemm: the sizes of the matrices do not fit each other, or their data")

// Multiply sets c to a*b.
func Multiply(c Matrix[int32], a, b Matrix[int8]) error { return multiply(c, a, b, Tiles() == nil) }

func multiply(c Matrix[int32], a, b Matrix[int8], useTiles bool) error {
	if !a.fits() || !b.fits() || !c.fits() || c.Rows != a.Rows || c.Columns != b.Columns || a.Columns != b.Rows {
		return errShape
	}
	if c.Rows == 0 || c.Columns == 0 {
		return nil
	}
	// The tile unit takes the depth in fours. The rest is added here.
	done := 0
	if useTiles && a.Columns >= 4 {
		done = a.Columns &^ 3
		onTiles(c, a, pack(b, done))
	}
	for i := range c.Rows {
		sums := c.Row(i)
		if done == 0 {
			clear(sums)
		}
		for p := done; p < a.Columns; p++ {
			x := int32(a.Row(i)[p])
			for j, y := range b.Row(p) {
				sums[j] += x * int32(y)
			}
		}
	}
	return nil
}

// pack interleaves each four rows, as a dot product wants its right factor.
func pack(b Matrix[int8], rows int) Matrix[int8] {
	packed := New[int8](rows/4, 4*b.Columns)
	for p := range rows {
		for j, y := range b.Row(p) {
			packed.Row(p / 4)[4*j+p%4] = y
		}
	}
	return packed
}

// The tile state belongs to a thread, and a goroutine may move to another between any two Go statements. But the runtime
// never preempts assembly, and the kernel loads its config and releases it within one call, so no LockOSThread is needed.
// Its stack can move only in its prologue, before the config exists. The collector has to wait for it, so each call is kept short.
func onTiles(c Matrix[int32], a, packed Matrix[int8]) {
	const rowsPerCall = 64
	for i := 0; i < c.Rows; i += rowsPerCall {
		kernel(&c.Row(i)[0], &a.Row(i)[0], &packed.Data[0], min(c.Rows-i, rowsPerCall), c.Columns, 4*packed.Rows, 4*c.Stride, a.Stride, packed.Stride)
	}
}
