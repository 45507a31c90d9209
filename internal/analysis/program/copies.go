package program

import "github.com/tilecfg/tilecfg/tileir"

// Copier is an Origin whose function may have been unrolled.
type Copier interface {
	// Original is equal for the copies of one instruction.
	Original(at tileir.Position) int32
}

// AreCopiedShapes is AreCopies for both halves of two shapes.
func (p *Program) AreCopiedShapes(a, b ShapeID) bool {
	return p.AreCopies(p.Shapes[a][0], p.Shapes[b][0]) && p.AreCopies(p.Shapes[a][1], p.Shapes[b][1])
}

// AreCopies reports whether two Dims are equal, or come from one instruction before unrolling or forecasting.
func (p *Program) AreCopies(x, y Dim) bool {
	if x == y || x.IsConstant() || y.IsConstant() {
		return x == y
	}
	a, b := p.Dim(x), p.Dim(y)
	if a.Kind == MergedDim || b.Kind == MergedDim || (a.Kind == Quarter) != (b.Kind == Quarter) {
		return false
	}
	first, second := p.Func.Values[a.Value].Def, p.Func.Values[b.Value].Def
	copier, mayHaveCopies := p.Func.Origin.(Copier)
	return a.Value == b.Value ||
		mayHaveCopies && first.Index != tileir.BeforeBlock && second.Index != tileir.BeforeBlock && copier.Original(first) == copier.Original(second)
}
