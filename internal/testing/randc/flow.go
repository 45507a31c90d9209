package randc

import "fmt"

func (g *generator) condition() string {
	return g.either(g.noise()+" < 128", g.noise()+" < 128", "m > 8", "n % 2", g.rare())
}

func (g *generator) rare() string {
	return fmt.Sprintf(g.either("%s < 40", "__builtin_expect(%s < 40, 0)"), g.noise())
}

// index returns a small number that is not negative.
func (g *generator) index() string { return pick(g, append([]string{"m", "k"}, g.counters...)) }

func (g *generator) loop() { g.loopAround(g.body) }

func (g *generator) loopAround(body func()) {
	counter := g.name("i")
	if g.oneIn(4) {
		g.line("#pragma %s", g.either("nounroll", "unroll 2"))
	}
	trips := g.either("2", "3", "5", "(m & 3)", "1 + n % 5", "k / 4", "k / 2")
	g.block(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %[2]s; %[1]s++, %[3]s) ", counter, trips, advance), func() {
		g.counters, g.inLoop = append(g.counters, counter), true
		body()
	}, "")
}

// gotoLoop has two entries.
func (g *generator) gotoLoop() {
	name := g.name("again")
	g.block("", func() {
		g.line("int %s_trips = 0; if (%s) goto %[1]s_middle;", name, g.condition())
		g.block(name+": ", g.body, "")
		g.block(name+"_middle: ", g.body, "")
		g.line("if (%s, ++%[2]s_trips < 3) goto %[2]s;", advance, name)
	}, "")
}

func (g *generator) ifElse() {
	g.block("if ("+g.condition()+") ", g.body, "")
	if g.oneIn(2) {
		g.block("else ", g.body, "")
	}
}

func (g *generator) switchCases() {
	g.block("switch ("+g.noise()+" % 6) ", func() {
		for _, label := range []string{"case 0: ", "case 1: case 4: ", "case 2: ", "case 3: "} {
			g.block(label, g.body, g.either(" break;", " break;", ""))
		}
	}, "")
}

// guardDimension declares a size that is valid only where it is used.
func (g *generator) guardDimension() {
	size := g.name("d")
	g.line("const int %s = %s;", size, g.either(g.noise()+" & 31", "m - 8", "n & 3"))
	g.block(fmt.Sprintf("if (%[1]s > 0 && %[1]s <= 16) ", size), func() {
		g.dims = append(g.dims, size)
		g.declareTile(size, pick(g, g.dims))
		g.body()
	}, "")
}

func (g *generator) jumpOut() {
	jump := g.exit
	if g.inLoop && !g.oneIn(4) {
		jump = g.either("break;", "continue;")
	}
	g.block("if ("+g.rare()+") ", func() {
		g.store(pick(g, g.tiles))
		g.line("%s", jump)
	}, "")
}

func (g *generator) tryCatch() {
	g.block("try ", func() {
		g.inTry = true
		g.body()
		g.throw()
		g.accumulate()
	}, "")
	g.block(g.either("catch (int) ", "catch (...) "), func() {
		g.body()
		if g.oneIn(5) {
			g.line("opaque(); throw;")
		}
	}, "")
}

// throw wipes the tile unit first, unless this function catches: nobody releases it on the way through a frame.
func (g *generator) throw() {
	if g.inTry && g.oneIn(2) {
		g.line("if (%s) throw 2;", g.condition())
	} else {
		g.line("throw_if(%s);", g.rare())
	}
}
