package main

import (
	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/tileir"
)

// signature is that of c = a*b, where k is a multiple of 4, b is packed, and strides count bytes.
const signature = "func(c *int32, a, b *int8, m, n, k, strideC, strideA, strideB int)"

func kernel() *builder.Builder[struct{}] {
	f := builder.New[struct{}]("kernel")
	c, a, b := f.Param(), f.Param(), f.Param()
	m, n, k := f.Param(), f.Param(), f.Param()
	strideC, strideA, strideB := f.Param(), f.Param(), f.Param()
	at := func(base, row, stride, column builder.Int) builder.Int {
		return f.Add(f.Add(f.Mul(row, stride), base), column)
	}
	zero := f.Const(0)
	width, whole, tail := f.Mul(n, f.Const(4)), f.And(k, f.Const(-64)), f.And(k, f.Const(63))
	tailRows := f.ShiftRight(tail, 2)

	f.For(zero, m, 16, func(i builder.Int) {
		rows := f.Min(f.Sub(m, i), f.Const(16))
		f.For(zero, width, 64, func(j builder.Int) {
			colsb := f.Min(f.Sub(width, j), f.Const(64))
			sum := f.Zero(f.ShapeOf(rows, colsb))
			step := func(p, depth, depthRows builder.Int) {
				x := f.Load(f.ShapeOf(rows, depth), at(a, i, strideA, p), strideA)
				y := f.Load(f.ShapeOf(depthRows, colsb), at(b, f.ShiftRight(p, 2), strideB, j), strideB)
				sum = f.Dot(tileir.TDPBSSD, sum, x, y)
			}
			f.For(zero, whole, 64, func(p builder.Int) { step(p, f.Const(64), f.Const(16)) }, &sum)
			// This loop makes one trip if there is a tail, and else none.
			f.SetTrips(f.For(whole, k, 64, func(p builder.Int) { step(p, tail, tailRows) }, &sum), 1)
			f.Store(at(c, i, strideC, j), strideC, sum)
		})
	})
	f.Return()
	return f
}
