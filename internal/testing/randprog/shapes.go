package randprog

import "github.com/tilecfg/tilecfg/palette"

// dimension is a size from 1 to 16. It serves as a number of rows and, times four, as the bytes in a
// row, so any tile of m by k can be multiplied with any of k by n.
type dimension struct {
	rows, colsb *variable
	changes     bool // reshape may assign to it
}

// guardedDimension is valid only where its guard holds.
type guardedDimension struct {
	*dimension
	guard condition
}

func (g *generator) validSize() int { return 1 + g.rng.IntN(palette.MaxRows) }

func (g *generator) declareFirstDimensions() {
	// The first never changes, so that fixedDimension has one to give.
	for i := range 1 + g.rng.IntN(3) {
		g.declareDimension(g.newSize(), i > 0 && g.sometimes(PhiShapes, 2))
	}
	if g.Features.Has(GuardedShapes) {
		g.declareGuardedDimension()
	}
}

func (g *generator) declareDimension(size *value, changes bool) *dimension {
	d := g.newDimension(size, changes)
	g.dims = append(g.dims, d)
	return d
}

func (g *generator) newDimension(size *value, changes bool) *dimension {
	rows, colsb := g.shapeOperands(size)
	if changes {
		return &dimension{g.declare(rows), g.declare(colsb), true}
	}
	return &dimension{&variable{rows}, &variable{colsb}, false}
}

// rowsOnly makes a dimension without the shift, which would clobber the flags.
func (g *generator) rowsOnly(size *value) *dimension {
	return &dimension{rows: &variable{g.narrow(size)}}
}

func (g *generator) shapeOperands(size *value) (rows, colsb *value) {
	switch size.op {
	case opConst:
		return g.constant(shapeKind, size.imm), g.constant(shapeKind, 4*size.imm)
	case opUndefined:
		return g.undefined(shapeKind), g.undefined(shapeKind)
	}
	if g.sometimes(ShapeAliases, 3) {
		size = g.compute(opAdd, size, 1<<16) // bits that are not part of the shape
	}
	return g.narrow(size), g.narrow(g.compute(opShiftLeft, size, 2))
}

func (g *generator) narrow(word *value) *value {
	return g.emit(value{op: opNarrow, kind: shapeKind}, word)
}

// newSize returns a word from 1 to 16.
func (g *generator) newSize() (size *value) {
	g.oneOf(
		option{2, true, func() { size = g.constant(wordKind, palette.MaxRows) }},
		option{3, g.Features&(ConstantShapes|PhiShapes) != 0, func() { size = g.constant(wordKind, g.validSize()) }},
		option{3, g.Features.Has(ArgumentShapes), func() { size = pick(g, g.arguments) }},
		option{3, g.Features.Has(MemoryShapes), func() { size = g.wrapToSize(g.noiseByte()) }},
		option{3, g.Features.Has(LateShapes) && g.hasTiles, func() { size = g.wrapToSize(g.scramble(pick(g, g.arguments))) }},
		option{3, g.Features.Has(IterationShapes) && g.loop != nil, func() { size = g.iterationSize() }},
	)
	return size
}

func (g *generator) scramble(word *value) *value {
	return g.compute(opMultiply, word, 3+2*g.rng.IntN(7))
}

func (g *generator) wrapToSize(word *value) *value {
	return g.compute(opAdd, g.compute(opAnd, word, palette.MaxRows-1), 1)
}

// iterationSize changes on every trip, or like min(16, rest) only on the last.
func (g *generator) iterationSize() *value {
	counter := g.loop.counter.now
	if g.oneIn(3) {
		return g.wrapToSize(g.scramble(counter))
	}
	total := g.compute(opAdd, g.compute(opMultiply, g.loop.trips, palette.MaxRows), 1-g.validSize())
	rest := g.sum(total, g.compute(opMultiply, counter, -palette.MaxRows))
	full := g.constant(wordKind, palette.MaxRows)
	return g.choose(g.compare(condition{word: rest, pred: below, imm: palette.MaxRows}), rest, full)
}

func (g *generator) fixedDimension() *dimension {
	return pick(g, filter(g.dims, func(d *dimension) bool { return !d.changes }))
}

// reshape gives a dimension a new size, and so every tile that has it a new value.
func (g *generator) reshape() {
	changing := filter(g.dims, func(d *dimension) bool { return d.changes })
	if len(changing) == 0 {
		g.declareTileWith(g.declareDimension(g.newSize(), true))
		return
	}
	d := pick(g, changing)
	affected := filter(g.tiles, func(t *tile) bool { return t.height == d || t.width == d })
	for _, t := range affected {
		g.store(t)
	}
	g.resize(d)
	for _, t := range affected {
		g.redefine(t)
	}
}

// reinterpret declares a tile with the bytes of another, in a shape that has no more of them.
func (g *generator) reinterpret() {
	t := pick(g, g.tiles)
	height, width := t.height, t.width
	g.oneOf(
		option{1, height.colsb != nil, func() { height, width = width, height }},
		option{2, true, func() { height = g.atMost(height) }},
		option{2, true, func() { width = g.atMost(width) }},
	)
	g.declareTileAs(t.now, height, width)
}

// atMost returns a new dimension that equals d in some runs and is smaller in others.
func (g *generator) atMost(d *dimension) *dimension {
	size, other := g.emit(value{op: opWiden, kind: wordKind}, d.rows.now), g.newSize()
	if d.rows.now.op == opConst && other.op == opConst {
		return g.newDimension(g.constant(wordKind, min(d.rows.now.imm, other.imm)), false)
	}
	smaller := test{flags: g.emit(value{op: opCompare, kind: flagsKind}, other, size), pred: below}
	return g.newDimension(g.choose(smaller, other, size), false)
}

func (g *generator) resize(d *dimension) { d.rows.now, d.colsb.now = g.shapeOperands(g.newSize()) }

func (g *generator) declareGuardedDimension() {
	source := pick(g, g.arguments)
	if g.sometimes(MemoryShapes, 2) {
		source = g.noiseByte()
	}
	var size *value
	var guard condition
	if g.oneIn(2) {
		size = g.compute(opAnd, source, pick(g, []int{1, 3, 12}))
		guard = condition{size, notEqual, 0, evenOdds}
	} else {
		// With the wider mask, some invalid sizes have a valid low byte.
		size = g.compute(opAnd, g.compute(opMultiply, source, 37), pick(g, []int{0x1f, 0x10f}))
		guard = condition{g.compute(opAdd, size, -1), below, palette.MaxRows, evenOdds}
	}
	g.guarded = append(g.guarded, guardedDimension{g.newDimension(size, false), guard})
}

func (g *generator) useGuardedDimension() {
	if g.sometimes(LateShapes, 3) {
		g.declareGuardedDimension()
	}
	d := pick(g, g.guarded)
	g.when(g.test(d.guard), func() {
		g.dims = append(g.dims, d.dimension)
		g.declareTileWith(d.dimension)
		g.body()
	})
}

func (g *generator) rows(d *dimension) *value {
	if g.heldFlags == nil && d.colsb != nil && d.colsb.now.op != opConst && g.sometimes(ShapeAliases, 8) {
		return g.compute(opShiftRight, d.colsb.now, 2)
	}
	return g.alias(d.rows.now)
}

func (g *generator) colsb(d *dimension) *value { return g.alias(d.colsb.now) }

// alias may return a valid shape in another register.
func (g *generator) alias(shape *value) *value {
	switch {
	case !g.sometimes(ShapeAliases, 4):
		return shape
	case shape.op == opConst:
		return g.constant(shapeKind, shape.imm)
	}
	return g.narrow(g.emit(value{op: opWiden, kind: wordKind, variant: g.rng.IntN(len(widenings))}, shape))
}
