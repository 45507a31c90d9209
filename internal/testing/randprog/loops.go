package randprog

const (
	maxLoopDepth = 3
	maxRepeats   = 32
)

// loop counts from 0 to trips. Inside its body the counter is below trips.
type loop struct {
	counter     *variable
	trips       *value
	latch, exit label
	depth       int
}

// mayRepeat keeps loops and calls from multiplying the running time beyond the emulator's limit.
func (g *generator) mayRepeat() bool { return g.repeats <= maxRepeats }

func (g *generator) canLoop() bool {
	return g.mayRepeat() && g.Features.Has(Loops) && (g.loop == nil || g.Features.Has(NestedLoops) && g.loop.depth < maxLoopDepth)
}

func (g *generator) countedLoop() {
	g.nested(func() {
		g.repeats *= 4
		maybeZero, irreducible := g.sometimes(ZeroTripLoops, 2), g.sometimes(IrreducibleLoops, 2)
		testAtTop := maybeZero && !irreducible && g.oneIn(2)
		var previous *tile
		if !irreducible && g.sometimes(UndefinedInputs, 3) {
			previous = g.undefinedTile(g.fixedDimension())
		}
		l := &loop{trips: g.tripCount(maybeZero), counter: g.declare(g.constant(wordKind, 0)), depth: 1}
		if g.loop != nil {
			l.depth += g.loop.depth
		}
		head, sideEntry := g.newLabel(), g.newLabel()
		l.latch, l.exit = g.newLabel(), g.newLabel()
		if maybeZero && !testAtTop {
			g.jumpIf(g.test(condition{l.trips, equal, 0, evenOdds}), l.exit)
		}
		if irreducible {
			g.jumpIf(g.test(g.noise(evenOdds)), sideEntry)
		}

		g.fallInto(head)
		if testAtTop {
			g.jumpIf(g.testCounter(l, equal, 256-loopOdds), l.exit)
		}
		g.iteration(l, previous)
		if irreducible {
			g.fallInto(sideEntry)
			g.iteration(l, nil)
		}
		if len(l.latch.preds) > 0 {
			g.fallInto(l.latch)
		}
		l.counter.now = g.compute(opAdd, l.counter.now, 1)
		if testAtTop {
			g.jump(head)
		} else {
			g.branch(g.testCounter(l, below, loopOdds), head, l.exit)
		}
		g.place(l.exit)
	})
}

func (g *generator) tripCount(maybeZero bool) *value {
	if !maybeZero && g.oneIn(2) {
		return g.constant(wordKind, g.MaxTrips-g.rng.IntN(3))
	}
	upToThree := g.compute(opAnd, pick(g, g.arguments), 3)
	if maybeZero {
		return g.compute(opMultiply, upToThree, g.MaxTrips/3)
	}
	return g.compute(opAdd, upToThree, g.MaxTrips-3)
}

func (g *generator) testCounter(l *loop, pred predicate, odds int) test {
	return g.delay(test{g.emit(value{op: opCompare, kind: flagsKind}, l.counter.now, l.trips), pred, odds})
}

// iteration writes a loop's body. The previous tile, if any, is defined from the second trip on.
func (g *generator) iteration(l *loop, previous *tile) {
	g.nested(func() {
		g.loop = l
		g.advance(l.counter.now)
		if previous != nil {
			g.when(g.test(condition{l.counter.now, notEqual, 0, loopOdds}), func() { g.reveal(previous) })
			g.redefine(previous)
		}
		if g.sometimes(IterationShapes, 2) {
			g.declareTileWith(g.declareDimension(g.iterationSize(), false))
		}
		if g.sometimes(RotatingPhis, 2) && len(g.tiles) > 0 {
			g.rotate(pick(g, g.tiles))
		}
		g.body()
	})
}

func (g *generator) breakOrContinue() {
	g.jumpIf(g.test(g.noise(exitOdds)), pick(g, []label{g.loop.exit, g.loop.latch}))
}
