package check

import "github.com/tilecfg/tilecfg/tileir"

// followConfig takes a claim about the config back through its node, and reports whether it is still open at the start.
func (p *prover) followConfig(g *goal) bool {
	for index := g.last; p.err == nil; index = p.events[index].lastConfig {
		if index == none {
			return p.passDefs(g, none)
		}
		e := &p.events[index]
		if !p.passDefs(g, e.at.index-1) || !p.passEvent(g, e) {
			return false
		}
		g.at.index = e.at.index
		if e.kind >= loadConfig && !p.visit(&g.claim, index) {
			return false
		}
	}
	return false
}

// passDefs moves a claim back to just after a point. It cannot speak of an integer before that is defined.
func (p *prover) passDefs(g *goal, to int32) bool {
	for half := 0; g.kind == configByte && half < len(g.shape); half++ {
		if def, _ := p.symbolDef(g.shape[half]); def.node == g.at.node && to < def.index && def.index < g.at.index && !p.lose(g, half) {
			return false
		}
	}
	return true
}

// lose gives up one half of a claim's shape, and reports whether the claim can go on.
func (p *prover) lose(g *goal, half int) bool {
	switch {
	case half != int(g.half):
		g.shape[half] = noSymbol
	case g.ifLoaded:
		g.claim = claim{kind: unloaded}
	default:
		p.refute(g, "on some path the config is older than that value")
		return false
	}
	return true
}

// passEvent reports whether a claim is still open before an event.
func (p *prover) passEvent(g *goal, e *event) bool {
	loads := e.kind == loadConfig || e.kind == loadConstant
	rewrites := e.kind == readConfig || e.kind == sharedCall
	switch g.kind {
	case configByte:
		return p.passEventForByte(g, e)
	case loaded:
		if !loads {
			p.blame(g, e, "comes after the last ldtilecfg")
		}
		return false
	case marksTruly:
		if loads || rewrites {
			return false
		}
		g.kind = unloaded
		fallthrough
	case unloaded:
		if rewrites || e.kind == setPalette && e.edit.Sizes[0] != tileir.ConstantSize(0) {
			p.blame(g, e, "sets it to 1")
		}
		return e.kind != setPalette && e.kind != clearConfig
	case intact:
		if e.kind >= loadConfig && e.kind <= release {
			p.blame(g, e, "wipes them")
		}
		return e.kind != ownConfig && e.kind != ownTileOp
	}
	return true
}

func (p *prover) passEventForByte(g *goal, e *event) bool {
	var written fact
	switch {
	case e.kind == loadConfig:
		g.ifLoaded = false
		return true
	case g.ifLoaded && e.kind < readConfig:
		g.claim = claim{kind: unloaded}
		return p.passEvent(g, e)
	case e.kind == loadConstant:
		shape := p.code.Constants[e.edit.Constant].Shapes[g.reg]
		written.value = makeSymbol(constant, int32([...]int{shape.Rows, shape.Colsb}[g.half]))
	case e.kind == setEntry && e.edit.Dst == g.reg:
		written = p.factOf(e.edit.Sizes[g.half])
	case e.kind == clearConfig:
		p.blame(g, e, "leaves it empty")
	case e.kind != readConfig && e.kind != sharedCall:
		return true
	}
	if !p.settles(g, written) {
		p.blame(g, e, "writes something else there")
	}
	return false
}

// settles reports whether a byte is the one that a claim wants. The claim's shape
// is valid, since a tile of the input has it, so a clamp that tests no more leaves it alone.
func (p *prover) settles(g *goal, written fact) bool {
	for half, tested := range written.tested {
		if tested != noSymbol && !g.notEmpty && !p.provesEqual(tested, g.shape[half], half) {
			return false
		}
	}
	return p.provesEqual(written.value, g.shape[g.half], int(g.half))
}

// crossConfigLink restates a claim at the start of a node as one at the start of a link, and reports whether it is still open.
func (p *prover) crossConfigLink(g *goal, l *link) bool {
	for half := 0; g.kind == configByte && half < len(g.shape); half++ {
		if earlier := p.before(g.shape[half], half, l); earlier != noSymbol {
			g.shape[half] = earlier
		} else if !p.lose(g, half) {
			return false
		}
	}
	sawPalette, sawOtherHalf, offsets := false, false, tileir.EntryOffsets(g.reg)
	for i := 0; i < len(l.expected) && !l.cold; i++ {
		switch expect := &l.expected[i]; {
		case expect.Offset == tileir.PaletteOffset && (g.kind == unloaded || g.ifLoaded) && expect.Sizes[0] == tileir.ConstantSize(0):
			return false
		case expect.Offset == tileir.PaletteOffset:
			sawPalette = p.factOf(expect.Sizes[0]) == fact{value: makeSymbol(constant, 1)}
		case g.kind != configByte:
		case expect.Offset == offsets[g.half]:
			if !p.settles(g, p.factOf(expect.Sizes[0])) {
				p.refute(g, "the guard in %s compares it with something else", p.f.BlockName(p.nodes[l.from.node].block))
			}
			return false
		case expect.Offset == offsets[1-g.half]:
			sawOtherHalf = g.shape[1-g.half] != noSymbol
		}
	}
	if sawOtherHalf {
		// The claim on the other half is proved here, and that value is not zero.
		g.notEmpty, g.shape[1-g.half] = true, noSymbol
	}
	if sawPalette && g.kind == loaded {
		g.kind = marksTruly
	}
	g.ifLoaded = g.ifLoaded || sawPalette && g.kind == configByte
	return true
}
