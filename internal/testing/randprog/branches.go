package randprog

// Odds of a branch, in 256.
const (
	coldOdds = 4
	exitOdds = 24
	evenOdds = 128
	loopOdds = 248
)

// condition compares a word with a constant. It gives the same answer wherever it is tested.
type condition struct {
	word *value
	pred predicate
	imm  int
	odds int
}

func (g *generator) noiseByte() *value {
	return g.emit(value{op: opLoadByte, kind: wordKind, imm: g.displacement()}, g.in)
}

func (g *generator) noise(odds int) condition { return condition{g.noiseByte(), below, odds, odds} }

func (g *generator) compare(c condition) test {
	return test{g.emit(value{op: opCompare, kind: flagsKind, imm: c.imm}, c.word), c.pred, c.odds}
}

func (g *generator) test(c condition) test { return g.delay(g.compare(c)) }

// delay may put tile code between a comparison and the branch on it.
func (g *generator) delay(t test) test {
	if g.sometimes(LiveFlags, 2) {
		g.heldFlags = t.flags
		g.workUnderFlags()
		g.heldFlags = nil
	}
	return t
}

func (g *generator) workUnderFlags() {
	g.nested(func() {
		if g.sometimes(LateShapes, 3) {
			size := g.choose(test{flags: g.heldFlags, pred: above}, g.constant(wordKind, g.validSize()), g.arguments[0])
			g.declareTileWith(g.rowsOnly(size))
		}
		g.tileWork()
	})
}

func (g *generator) when(t test, write func()) {
	then, join := g.newLabel(), g.newLabel()
	g.branch(t, then, join)
	g.place(then)
	g.nested(write)
	g.fallInto(join)
}

func (g *generator) ifElse() {
	c := g.noise(evenOdds)
	if g.oneIn(4) {
		c = condition{pick(g, g.arguments), above, 8, evenOdds}
	}
	t := g.test(c)
	if g.oneIn(2) {
		g.when(t, g.body)
		return
	}
	then, otherwise, join := g.newLabel(), g.newLabel(), g.newLabel()
	g.branch(t, then, otherwise)
	for _, arm := range []label{then, otherwise} {
		g.place(arm)
		g.nested(g.body)
		g.jump(join)
	}
	g.place(join)
}

// branchTwice keeps the flags live through a branch and its join.
func (g *generator) branchTwice() {
	t := g.compare(g.noise(evenOdds))
	g.heldFlags = t.flags
	g.when(t, g.workUnderFlags)
	g.workUnderFlags()
	g.heldFlags, t.pred = nil, above
	g.when(t, g.body)
}

func (g *generator) jumpTable() {
	const entries = 8
	index := g.compute(opAnd, g.noiseByte(), entries-1)
	join := g.newLabel()
	targets := make([]label, 3+g.rng.IntN(3), entries)
	for i := range targets {
		targets[i] = g.newLabel()
	}
	arms := len(targets)
	targets = append(targets, join)
	table := targets
	for len(table) < entries {
		table = append(table, pick(g, targets))
	}
	if g.sometimes(ComputedGotos, 2) {
		g.emit(value{op: opComputedGoto}, index)
	} else {
		g.emit(value{op: opSwitch}, index)
	}
	g.linkTo(table...)
	for i, arm := range targets[:arms] {
		g.place(arm)
		g.nested(g.body)
		if g.oneIn(4) {
			g.jump(targets[i+1])
		} else {
			g.jump(join)
		}
	}
	g.place(join)
}

func (g *generator) earlyReturn() {
	t := g.test(g.noise(exitOdds))
	exit, rest := g.newLabel(), g.newLabel()
	g.branch(t, exit, rest)
	g.place(exit)
	g.storeSomeTiles()
	g.leave()
	g.place(rest)
}
