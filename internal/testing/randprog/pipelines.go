package randprog

// plainLoop repeats a body from one to nine times. A body without branches makes a loop of one block.
func (g *generator) plainLoop(body func()) {
	g.nested(func() {
		g.repeats *= 6
		trips := g.constant(wordKind, 1+g.rng.IntN(9))
		if g.oneIn(2) {
			trips = g.compute(opAdd, g.compute(opAnd, pick(g, g.arguments), 7), 1)
		}
		counter := g.declare(g.constant(wordKind, 0))
		head, exit := g.newLabel(), g.newLabel()
		g.fallInto(head)
		g.nested(func() {
			g.advance(counter.now)
			body()
		})
		counter.now = g.compute(opAdd, counter.now, 1)
		g.branch(test{g.emit(value{op: opCompare, kind: flagsKind}, counter.now, trips), pick(g, []predicate{below, notEqual}), loopOdds}, head, exit)
		g.place(exit)
	})
}

// rotatingLoop loads each operand some trips ahead of its use, and may let several sums take turns.
func (g *generator) rotatingLoop() {
	g.nested(func() {
		height, width, depth := pick(g, g.dims), pick(g, g.dims), pick(g, g.dims)
		sums, as, bs := g.declareTiles(1+g.rng.IntN(3), height, width), g.declareTiles(1+g.rng.IntN(3), height, depth), g.declareTiles(1+g.rng.IntN(2), depth, width)
		g.plainLoop(func() {
			nextA, nextB := g.loadInput(height, depth), g.loadInput(depth, width)
			sum := g.multiply(sums[0], as[0], pick(g, bs))
			passAlong(sums, sum)
			passAlong(as, nextA)
			passAlong(bs, nextB)
			g.maybeDisturb(sums)
		})
	})
}

// passAlong gives each tile the value of the next, and the last a new one.
func passAlong(ring []*tile, last *value) {
	for i := 1; i < len(ring); i++ {
		ring[i-1].now = ring[i].now
	}
	ring[len(ring)-1].now = last
}

// loopWithManySums is a block of a matrix product, with its dot products in any order.
func (g *generator) loopWithManySums() {
	g.nested(func() {
		height, width, depth := pick(g, g.dims), pick(g, g.dims), pick(g, g.dims)
		rows, columns := 1+g.rng.IntN(4), 2+g.rng.IntN(3)
		sums := g.declareTiles(rows*columns, height, width)
		g.plainLoop(func() {
			for range 1 + g.rng.IntN(2) {
				as, bs := g.loadOperands(rows, height, depth), g.loadOperands(columns, depth, width)
				for _, i := range g.rng.Perm(len(sums)) {
					sums[i].now = g.multiply(sums[i], as[i/columns], bs[i%columns])
				}
				g.maybeDisturb(sums)
			}
		})
	})
}

// maybeDisturb adds something that a scheduler must not reorder freely.
func (g *generator) maybeDisturb(sums []*tile) {
	g.oneOf(
		option{4, true, func() {}},
		option{2, true, func() { g.store(pick(g, sums)) }},
		option{1, true, g.tileWork},
		option{1, g.Features.Has(HiddenAliases), g.scribble},
		option{1, g.Features.Has(HiddenWipes), g.callHelper},
	)
}

func (g *generator) declareTiles(count int, height, width *dimension) []*tile {
	tiles := make([]*tile, count)
	for i := range tiles {
		tiles[i] = g.declareTile(height, width)
	}
	return tiles
}

func (g *generator) loadOperands(count int, height, width *dimension) []*tile {
	tiles := make([]*tile, count)
	for i := range tiles {
		tiles[i] = temporary(g.loadInput(height, width), height, width)
	}
	return tiles
}
