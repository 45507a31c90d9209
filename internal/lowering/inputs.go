package lowering

// Each input of a tile phi is a tile already, is made one in the shape that the phi's users need, or is absent.
// If none of these will do, the phi stays a vector.

import "github.com/tilecfg/tilecfg/palette"

func (v *value) isConstant() bool { return v.kind == zero || v.kind == undefined }

// remakeZeros takes a tilezero for the constant that it is, if it may not have the shape that a merge needs.
// That is cheaper than testing the shape at each use.
func (w *webs) remakeZeros() {
	for _, m := range w.merges {
		for i := range m.inputs {
			in := &m.inputs[i]
			if !m.mayReshape() || !w.reachable(in.at) || !w.isZeroTile(in.origin) {
				continue
			}
			has, want := in.origin.holds.shape, w.wantOf(m, in)
			fits := w.satisfiesAt(has[rows], need{size: want[rows]}, in.at) && w.satisfiesAt(has[colsb], need{size: want[colsb], axis: colsb}, in.at)
			// A new tile of a doubtful shape has its price too, so a version of the code comes first.
			if want.known() && !fits && (w.stage != asRead || w.isValidShape(want, in.at)) {
				in.value = w.newValue(zero, m.typ, none, "zeroinitializer")
			}
		}
	}
}

// keepInMemoryIfShapeless gives up on a merge if one of its inputs needs a tile that cannot be made.
func (w *webs) keepInMemoryIfShapeless(m *value, in *input) (changed bool) {
	from := in.origin
	if m.inMemory || from.isTile() || from.kind == undefined || from.kind == zero && m.want == (shape{}) {
		return false
	}
	m.inMemory = !w.wantOf(m, in).known() || from.instr == in.at || !w.allowsTilesFor(m, in) && !w.absenceIsZero(m, in)
	return m.inMemory
}

// absenceIsZero reports whether an input is a zero that may be left undefined. The allocator then makes zeros of
// the size that the other inputs have if that is one constant, and else of the largest. They must cover the use.
func (w *webs) absenceIsZero(m *value, in *input) bool {
	if in.origin.kind != zero || w.ForLLVM || w.wantOf(m, in) != m.want {
		return false
	}
	for a, others := range m.sources.constants {
		if w.hidesConstants[a] || others != noDim && others != m.want[a] && !w.isLargest(others, axis(a)) {
			return false
		}
	}
	return true
}

func (w *webs) isLargest(d dim, a axis) bool { return d == w.dims.constant(axisLimit[a]) }

// findHiddenConstants looks for a dot product that names a run-time size for an accumulator of a small constant one.
// To the allocator its result has the constant size.
func (w *webs) findHiddenConstants() {
	for use := range w.tileUses {
		from := use.value.origin
		for a, has := range from.sources.constants {
			if w.isAccumulator(use) && has != noDim && !w.dims.exprs[use.shape[a]].isConstant && !w.isLargest(has, axis(a)) {
				w.hidesConstants[a] = true
			}
		}
	}
}

// findHoldings chooses the shapes of the tiles made for inputs, and works out what each tile phi holds.
func (w *webs) findHoldings() {
	for _, m := range w.merges {
		for i := range m.inputs {
			if in := &m.inputs[i]; m.isTile() && w.reachable(in.at) && !in.origin.isTile() {
				in.given, in.absent = w.shapeToGive(m, in)
			}
		}
	}
	w.settle(func(m *value, in *input) bool {
		if !m.isTile() {
			return false
		}
		from, before := in.origin.holds, m.holds
		if !in.origin.isTile() {
			loses := !m.typ.isTile() && !w.covers(in.given, int(m.typ.bytes), m.layout)
			from = holding{shape: in.given, partial: in.absent || loses && !in.origin.isConstant(), padded: loses && in.origin.kind == zero}
		}
		start := m.instr
		if in.label != none { // a size from another phi of the block is one round ahead of the input
			start = w.Blocks[w.blockOf(m.instr)].First
		}
		for a, d := range from.shape {
			if d.known() && !w.dims.available(d, start) {
				from.shape[a] = manyDim
			}
		}
		m.holds = holding{before.shape.join(from.shape), before.partial || from.partial, before.padded || from.padded}
		return m.holds != before
	})
}

// shapeToGive returns the shape of the tile for an input. That of an absent one is valid wherever the merge is used.
func (w *webs) shapeToGive(m *value, in *input) (s shape, absent bool) {
	want := w.wantOf(m, in)
	if m.want == (shape{}) { // the tile is only read as a vector, so any shape will do
		for a, d := range m.sources.constants {
			want[a] = w.dims.constant(w.dims.atMost(d, axis(a)))
		}
	}
	if !want.known() {
		return shape{w.dims.constant(palette.MaxRows), w.dims.constant(palette.MaxColsb)}, true
	}
	if !w.allowsTilesFor(m, in) {
		return want, true
	}
	return w.safeShape(want, in.at), false
}

// covers reports whether a tile of shape s certainly holds so many bytes of a vector.
func (w *webs) covers(s shape, bytes int, l layout) bool {
	height, _ := w.dims.value(s[rows])
	width, _ := w.dims.value(s[colsb])
	return height*width >= bytes && (l == packed || width == palette.MaxColsb)
}

// reach returns how far into a vector a tile of shape s can go.
func (w *webs) reach(s shape, l layout) int {
	height, width := w.dims.atMost(s[rows], rows), w.dims.atMost(s[colsb], colsb)
	if l == wide {
		return (height-1)*palette.MaxColsb + width
	}
	return height * width
}

// fits reports whether a vector certainly has room for a tile of shape s.
func (w *webs) fits(s shape, typ irType, l layout) bool { return w.reach(s, l) <= int(typ.bytes) }
