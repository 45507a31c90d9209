package randprog

import "github.com/tilecfg/tilecfg/palette"

// tile is a variable whose shape is given by two dimensions.
type tile struct {
	*variable
	height, width *dimension
}

// temporary is a tile that is not in scope, and so is of use only within the current block.
func temporary(v *value, height, width *dimension) *tile { return &tile{&variable{v}, height, width} }

func (g *generator) declareLongLivedTiles() {
	for range g.Tiles {
		if len(g.tiles) > 0 && g.oneIn(2) {
			like := pick(g, g.tiles)
			g.declareTile(like.height, like.width)
		} else {
			g.declareTile(pick(g, g.dims), pick(g, g.dims))
		}
	}
}

func (g *generator) declareLocalTiles() {
	if g.Features.Has(LateShapes) {
		g.declareTileWith(g.declareDimension(g.newSize(), false))
	} else {
		g.declareTileWith(pick(g, g.dims))
	}
}

// declareTileWith declares a tile with d as one of its dimensions, and accumulates into it.
func (g *generator) declareTileWith(d *dimension) {
	height, width := d, pick(g, g.dims)
	if d.colsb != nil && g.oneIn(2) {
		height, width = width, height
	}
	g.accumulate(g.declareTile(height, width))
}

func (g *generator) declareTile(height, width *dimension) *tile {
	return g.declareTileAs(g.newTileValue(height, width), height, width)
}

func (g *generator) declareTileAs(initial *value, height, width *dimension) *tile {
	t := &tile{g.declare(initial), height, width}
	g.tiles, g.hasTiles = append(g.tiles, t), true
	return t
}

func (g *generator) redefine(t *tile) { t.now = g.newTileValue(t.height, t.width) }

func (g *generator) newTileValue(height, width *dimension) *value {
	switch {
	case !g.oneIn(3):
		return g.loadInput(height, width)
	case g.sometimes(VectorCasts, 3):
		return g.emit(value{op: opVectorZero, kind: tileKind})
	}
	return g.emit(value{op: opTileZero, kind: tileKind}, g.rows(height), g.colsb(width))
}

// address is where a tile is loaded or stored.
type address struct {
	pointer, stride *value
	displacement    int
}

func (g *generator) somewhereIn(pointer *value) address {
	if g.sometimes(HiddenAliases, 2) {
		return g.somewhereCrowded()
	}
	return address{pointer, pick(g, g.strides), g.displacement()}
}

func (g *generator) loadInput(height, width *dimension) *value {
	return g.load(height, width, g.somewhereIn(g.in))
}

func (g *generator) load(height, width *dimension, from address) *value {
	if g.sometimes(VectorCasts, 5) {
		return g.emit(value{op: opVectorLoad, kind: tileKind, imm: from.displacement}, from.pointer)
	}
	return g.loadRows(height, width, from)
}

func (g *generator) loadRows(height, width *dimension, from address) *value {
	return g.emit(value{op: opTileLoad, kind: tileKind, imm: from.displacement, variant: g.rng.IntN(2)},
		g.rows(height), g.colsb(width), from.pointer, from.stride)
}

func (g *generator) store(t *tile) { g.storeAt(t, g.somewhereIn(g.out)) }

func (g *generator) storeSomeTiles() {
	for _, live := range g.tiles {
		if g.oneIn(2) {
			g.store(live)
		}
	}
}

func (g *generator) storeAt(t *tile, to address) {
	// Only a full tile determines every byte of its vector.
	if t.height.isFull() && t.width.isFull() && g.sometimes(VectorCasts, 3) {
		g.emit(value{op: opVectorStore, imm: to.displacement}, to.pointer, t.now)
		return
	}
	g.storeRows(t, to)
}

func (g *generator) storeRows(t *tile, to address) {
	g.emit(value{op: opTileStore, imm: to.displacement}, g.rows(t.height), g.colsb(t.width), to.pointer, to.stride, t.now)
}

func (d *dimension) isFull() bool {
	return d.rows.now.op == opConst && d.rows.now.imm == palette.MaxRows
}

// tileWork writes a few straight-line operations on the tiles in scope. It preserves held flags.
func (g *generator) tileWork() {
	if len(g.tiles) == 0 {
		return
	}
	for range 1 + g.rng.IntN(3) {
		t := pick(g, g.tiles)
		vectors := g.Features.Has(VectorCasts)
		g.oneOf(
			option{12, true, func() { g.accumulate(t) }},
			option{2, true, func() { g.store(t) }},
			option{2, true, func() { g.store(t); g.redefine(t) }},
			option{1, g.Features.Has(DeadTiles), func() { g.redefine(t) }},
			option{1, g.Features.Has(DeadTiles), func() { g.dot(t) }},
			option{2, g.Features.Has(ReusedAccumulators), func() { g.store(temporary(g.dot(t), t.height, t.width)) }},
			option{2, g.Features.Has(ReusedAccumulators), func() { g.assignToSibling(t, g.dot(t)) }},
			option{1, g.Features.Has(ReusedAccumulators), func() { g.assignToSibling(t, t.now) }},
			option{2, g.Features.Has(TileCopies), func() { g.assignToSibling(t, g.emit(value{op: opTileCopy, kind: tileKind}, t.now)) }},
			option{2, g.Features.Has(RotatingPhis), func() { g.rotate(t) }},
			option{3, g.Features.Has(Overwrites), func() { g.loadAndOverwrite(t) }},
			option{1, g.Features.Has(UndefinedInputs), func() { g.useUndefined(t) }},
			option{2, vectors, func() { t.now = g.choose(g.compare(g.noise(evenOdds)), g.siblingOrNew(t), t.now) }},
			option{1, vectors, func() { t.now = g.emit(value{op: opVectorSum, kind: tileKind}, t.now, g.siblingOrNew(t)) }},
			option{1, vectors, func() { g.emit(value{op: opElementStore, imm: g.displacement()}, g.out, t.now) }},
		)
	}
}

// siblings returns the tiles in scope that always have t's shape, with t among them.
func (g *generator) siblings(t *tile) []*tile {
	return filter(g.tiles, func(other *tile) bool { return other.height == t.height && other.width == t.width })
}

func (g *generator) siblingOrNew(t *tile) *value {
	if other := pick(g, g.siblings(t)); other != t {
		return other.now
	}
	return g.newTileValue(t.height, t.width)
}

func (g *generator) assignToSibling(t *tile, v *value) {
	target := pick(g, g.siblings(t))
	g.store(target)
	target.now = v
}

func (g *generator) rotate(t *tile) {
	ring := g.siblings(t)
	ring = ring[g.rng.IntN(max(1, len(ring)-1)):]
	for i := 1; i < len(ring); i++ {
		ring[i-1].now, ring[i].now = ring[i].now, ring[i-1].now
	}
}

func (g *generator) accumulate(c *tile) { c.now = g.dot(c) }

func (g *generator) dot(c *tile) *value {
	repeats := g.Features.Has(RepeatedOperands)
	a := g.factor(c.height, pick(g, g.dims), func(t *tile) bool {
		return t.height == c.height && (repeats || t.now != c.now)
	})
	b := g.factor(a.width, c.width, func(t *tile) bool {
		return t.height == a.width && t.width == c.width && (repeats || t.now != c.now && t.now != a.now)
	})
	if a.height == b.height && a.width == b.width && g.sometimes(RepeatedOperands, 4) {
		b = a
	}
	return g.multiply(c, a, b)
}

// factor returns a tile in scope that fits, or loads one.
func (g *generator) factor(height, width *dimension, fits func(*tile) bool) *tile {
	if candidates := filter(g.tiles, fits); len(candidates) > 0 && g.oneIn(2) {
		return pick(g, candidates)
	}
	return temporary(g.loadInput(height, width), height, width)
}

func (g *generator) multiply(c, a, b *tile) *value {
	return g.emit(value{op: opDot, kind: tileKind, variant: g.rng.IntN(len(dots))},
		g.rows(c.height), g.colsb(c.width), g.colsb(a.width), c.now, a.now, b.now)
}

// loadAndOverwrite gives t a value that loading again would not bring back.
func (g *generator) loadAndOverwrite(t *tile) {
	place := g.somewhereIn(g.out)
	g.storeAt(t, place)
	t.now = g.load(t.height, t.width, place)
	g.accumulate(pick(g, g.tiles))
	g.oneOf(
		option{3, true, func() { g.storeAt(temporary(g.loadInput(t.height, t.width), t.height, t.width), place) }},
		option{2, true, func() { g.emit(value{op: opWordStore, imm: place.displacement}, place.pointer, g.noiseByte()) }},
		option{1, g.heldFlags == nil && g.Features.Has(HotCalls), func() { g.emit(value{op: opFill, imm: place.displacement}, place.pointer) }},
	)
}
