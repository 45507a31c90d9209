package main

import "github.com/tilecfg/tilecfg/mir"

const (
	tileRows  = 16
	tileBytes = 64
	tilesWide = 2 // so the result has 32 columns
)

// prefetch is an instruction that tilecfg knows nothing about. It comes back as a tag.
type prefetch struct{ of matrix }

// lowering builds `void kernel(const char *in, char *out, int rows)`.
type lowering struct {
	*mir.Builder[prefetch]
	in mir.Value
	// The strip of the result that the outer loop is at.
	firstRow, rows mir.Value
}

func lower(e expr) *mir.Builder[prefetch] {
	l := lowering{Builder: mir.NewBuilder[prefetch]("kernel")}
	l.in = l.Param()
	out, height := l.Param(), l.Param32()
	l.For(l.Const(0), height, tileRows, nil, func(row mir.Value, _ []mir.Value) {
		// The last strip may be short, so the shapes are known only at run time.
		l.firstRow, l.rows = row, l.Min(l.Const(tileRows), l.Sub(height, row))
		stride := l.Const(tilesWide * tileBytes)
		strip := l.Add(out, l.Mul(row, stride))
		for j, tile := range l.strip(e) {
			l.Store(l.AddConst(strip, int32(j*tileBytes)), stride, tile)
		}
	})
	l.Return()
	return l.Builder
}

// strip returns the tiles of an expression's current rows, from left to right.
func (l *lowering) strip(e expr) []mir.Value {
	if product, ok := e.(plusProduct); ok {
		return l.addProduct(l.strip(product.addend), product)
	}
	shape, tiles := l.ShapeOf(l.rows, l.Const(tileBytes)), make([]mir.Value, tilesWide)
	for j := range tiles {
		if m, ok := e.(matrix); ok {
			tiles[j] = l.Load(shape, l.at(m, l.firstRow, l.Const(int64(j*tileBytes))), l.stride(m))
		} else {
			tiles[j] = l.Zero(shape)
		}
	}
	return tiles
}

func (l *lowering) addProduct(sums []mir.Value, p plusProduct) []mir.Value {
	l.Asm(prefetch{p.a}, "prefetcht0 ($1)", l.at(p.a, l.AddConst(l.firstRow, tileRows), l.Const(0)))
	tail := p.depth % tileBytes
	end := l.Const(int64(p.depth - tail))
	sums = l.For(l.Const(0), end, tileBytes, sums, func(k mir.Value, sums []mir.Value) { l.step(sums, p, k, tileBytes) })
	if tail > 0 {
		l.step(sums, p, end, int(tail))
	}
	return sums
}

// step adds the columns of a from k on to the sums.
func (l *lowering) step(sums []mir.Value, p plusProduct, k mir.Value, columns int) {
	a := l.Load(l.ShapeOf(l.rows, l.Const(int64(columns))), l.at(p.a, l.firstRow, k), l.stride(p.a))
	for j := range sums {
		b := l.Load(l.Shape(columns/4, tileBytes), l.at(p.b, l.ShiftRight(k, 2), l.Const(int64(j*tileBytes))), l.stride(p.b))
		sums[j] = l.Dot(mir.TDPBSSD, sums[j], a, b)
	}
}

func (l *lowering) stride(m matrix) mir.Value { return l.Const(int64(m.stride)) }

func (l *lowering) at(m matrix, row, byteInRow mir.Value) mir.Value {
	return l.Add(l.AddConst(l.in, m.offset), l.Add(l.Mul(row, l.stride(m)), byteInRow))
}
