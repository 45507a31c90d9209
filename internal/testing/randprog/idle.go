package randprog

import "github.com/tilecfg/tilecfg/palette"

// With IdlePaths, a run does tile work only if k is above this.
const idleLimit = 8

func (g *generator) makeOneRunIdle() {
	g.runs[0][2] = 1 + g.rng.IntN(idleLimit)
	for i := 1; i < runs; i++ {
		g.runs[i][2] = palette.MaxRows - g.rng.IntN(palette.MaxRows-idleLimit)
	}
}

func (g *generator) isBusy() test {
	return g.compare(condition{g.arguments[2], above, idleLimit, pick(g, []int{coldOdds, evenOdds, loopOdds})})
}

// idleStatements writes code that every run executes, with all tile work under tests of k.
func (g *generator) idleStatements() {
	g.depth++
	for range 1 + g.rng.IntN(3) {
		canNest := g.depth < maxDepth-1
		g.oneOf(
			option{5, true, g.busyWork},
			option{3, canNest && g.mayRepeat(), func() { g.plainLoop(g.idleStatements) }},
			option{3, canNest, g.carryDormantTile},
			option{1, canNest, func() { g.when(g.compare(g.noise(evenOdds)), g.idleStatements) }},
			option{1, true, func() { g.emit(value{op: opWordStore, imm: g.displacement()}, g.out, g.noiseByte()) }},
			option{1, g.Features.Has(HotCalls), g.call},
			option{1, g.Features.Has(EarlyReturns), g.returnIfIdle},
			option{3, g.canCallMicrokernel(), g.callMicrokernel},
		)
	}
	g.depth--
}

func (g *generator) busyWork() {
	g.when(g.isBusy(), func() {
		if g.canCallMicrokernel() && g.oneIn(2) {
			g.callMicrokernel()
			return
		}
		g.tiles = append(g.tiles, g.dormant...)
		g.sequence(1 + g.rng.IntN(6))
	})
}

// carryDormantTile makes phis of a tile on paths that have no tile instruction.
func (g *generator) carryDormantTile() {
	g.nested(func() {
		t, isVector := g.undefinedTile(g.fixedDimension()), g.sometimes(VectorCasts, 2)
		switch {
		case !isVector:
			g.when(g.isBusy(), func() { g.redefine(t) })
		case g.oneIn(2):
			t.now = g.emit(value{op: opVectorZero, kind: tileKind})
		default:
			t.now = g.emit(value{op: opVectorLoad, kind: tileKind, imm: g.displacement()}, g.in)
		}
		g.dormant = append(g.dormant, t)
		g.idleStatements()
		g.busyWork()
		if isVector && g.oneIn(2) {
			g.emit(value{op: opElementStore, imm: g.displacement()}, g.out, t.now)
		}
	})
}

func (g *generator) returnIfIdle() {
	rest, exit := g.newLabel(), g.newLabel()
	g.branch(g.isBusy(), rest, exit)
	g.place(exit)
	g.leave()
	g.place(rest)
}
