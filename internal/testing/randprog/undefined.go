package randprog

// undefinedTile declares a variable that stays out of scope until the code knows it to be defined.
// Nothing would redefine it on a reshape, so its height must be fixed or its own.
func (g *generator) undefinedTile(height *dimension) *tile {
	return &tile{g.declare(g.undefined(tileKind)), height, g.fixedDimension()}
}

// reveal brings such a tile into the current scope and works on it.
func (g *generator) reveal(t *tile) {
	g.tiles = append(g.tiles, t)
	g.tileWork()
}

// defineOnOnePath defines a tile under a condition, and later uses it under the same one.
// On the other path its shape may be invalid or undefined too.
func (g *generator) defineOnOnePath() {
	g.nested(func() {
		defined, height := g.noise(evenOdds), g.fixedDimension()
		if g.sometimes(GuardedShapes, 2) {
			d := pick(g, g.guarded)
			defined, height = d.guard, d.dimension
		} else if g.sometimes(PhiShapes, 2) {
			height = g.newDimension(g.undefined(wordKind), true)
		}
		t := g.undefinedTile(height)
		g.when(g.test(defined), func() {
			if height.changes {
				g.resize(height)
			}
			g.redefine(t)
		})
		g.nested(g.body)
		g.when(g.test(defined), func() { g.reveal(t) })
	})
}

// useUndefined stores a product with an undefined operand, and then t over it.
func (g *generator) useUndefined(t *tile) {
	depth := pick(g, g.dims)
	c, a, b := temporary(t.now, t.height, t.width), temporary(nil, t.height, depth), temporary(nil, depth, t.width)
	a.now, b.now = g.loadInput(a.height, a.width), g.loadInput(b.height, b.width)
	pick(g, []*tile{c, a, b}).now = g.undefined(tileKind)
	c.now = g.multiply(c, a, b)
	place := g.somewhereIn(g.out)
	g.storeRows(c, place)
	g.storeRows(t, place)
}
