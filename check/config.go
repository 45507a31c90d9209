package check

import (
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileconfig"
)

func (g *goal) offset(half uint8) int32 { return int32(tileconfig.Offset(int(g.place), int(half))) }

// followConfig takes a claim about the config back through its block, and reports whether it is still open at the start.
func (c *checker) followConfig(g *goal) bool {
	for index := g.last; c.err == nil; index = c.events[index].lastConfig {
		if index == none {
			return c.passDefs(g, none)
		}
		e := &c.events[index]
		if !c.passDefs(g, e.at.Index) || !c.passEvent(g, index) {
			return false
		}
		g.at.Index = e.at.Index
		if e.kind >= loadConfig && !c.seen.add(&g.claim, int32(len(c.blocks))+index) {
			return false
		}
	}
	return false
}

// passDefs moves a claim back to an instruction. It cannot speak of a register before that is defined.
func (c *checker) passDefs(g *goal, to int32) bool {
	for half := 0; g.kind == configByte && half < len(g.shape); half++ {
		if def, _ := c.symbolDef(g.shape[half]); def.Block == g.at.Block && to < def.Index && def.Index < g.at.Index && !c.lose(g, half) {
			return false
		}
	}
	return true
}

// lose gives up one half of a claim's shape, and reports whether the claim can go on.
func (c *checker) lose(g *goal, half int) bool {
	switch {
	case half != int(g.half):
		g.shape[half] = noSymbol
	case g.ifLoaded:
		g.claim = claim{kind: unloaded}
	default:
		c.refute(g, "on some path the config is older than that value")
		return false
	}
	return true
}

// passEvent reports whether a claim is still open before an event.
func (c *checker) passEvent(g *goal, index int32) bool {
	e := &c.events[index]
	isWrite := e.kind == setByte || e.kind == clearConfig
	setsPalette := isWrite && e.detail == 0
	marksUnloaded := setsPalette && e.constant == 0
	switch g.kind {
	case configByte:
		switch offset := g.offset(g.half); {
		case e.kind == loadConfig:
			g.ifLoaded = false
		case g.ifLoaded && isWrite:
			g.claim = claim{kind: unloaded}
			return c.passEvent(g, index)
		case e.kind == setByte && e.detail == offset:
			if !c.settles(g, c.byteOf(index)) {
				c.blame(g, e.at, "writes something else there")
			}
			return false
		case e.kind == clearConfig:
			c.blame(g, e.at, "leaves it empty")
		}
	case loaded:
		if e.kind != loadConfig {
			c.blame(g, e.at, "comes after the last ldtilecfg")
		}
		return false
	case honest:
		if e.kind == loadConfig {
			return false
		}
		g.kind = unloaded
		fallthrough
	case unloaded:
		if setsPalette && !marksUnloaded {
			c.blame(g, e.at, "sets it to 1")
		}
		return !setsPalette
	case released:
		if e.kind == loadConfig {
			c.blame(g, e.at, "configures it")
		}
		return e.kind != release && e.kind != ownConfig
	case untouched:
		if e.kind == loadConfig || e.kind == release {
			c.blame(g, e.at, "wipes them")
		}
		return e.kind != ownConfig && e.kind != ownTileOp
	}
	return true
}

// settles reports whether a byte is the one that a claim wants. The claim's shape
// is valid, since a tile of the input has it, so a clamp that tests no more leaves it alone.
func (c *checker) settles(g *goal, written fact) bool {
	for half, tested := range written.tested {
		if tested != noSymbol && !g.notEmpty && !c.provesEqual(tested, g.shape[half], half) {
			return false
		}
	}
	return c.provesEqual(written.value, g.shape[g.half], int(g.half))
}

// crossConfigEdge restates a claim at the start of a block as one at the end of a
// predecessor, and reports whether it is still open.
func (c *checker) crossConfigEdge(g *goal, block, pred mir.BlockID) bool {
	for half := 0; g.kind == configByte && half < len(g.shape); half++ {
		if earlier := c.before(g.shape[half], half, block, pred); earlier != noSymbol {
			g.shape[half] = earlier
		} else if !c.lose(g, half) {
			return false
		}
	}
	if c.blocks[pred].equalTo != block {
		return true
	}
	sawPalette, sawOtherHalf := false, false
	for _, compared := range c.blocks[pred].compared {
		switch {
		case compared.offset == 0:
			sawPalette = compared.with == fact{kind: plain, value: makeSymbol(constant, 1)}
		case g.kind != configByte:
		case compared.offset == g.offset(g.half):
			if !c.settles(g, compared.with) {
				c.refute(g, "the guard in bb.%d compares it with something else", c.out.Blocks[pred].Number)
			}
			return false
		case compared.offset == g.offset(1-g.half):
			sawOtherHalf = g.shape[1-g.half] != noSymbol
		}
	}
	if sawOtherHalf {
		// The claim on the other half is proved here, and that value is not zero.
		g.notEmpty, g.shape[1-g.half] = true, noSymbol
	}
	if sawPalette && g.kind == loaded {
		g.kind = honest
	}
	g.ifLoaded = g.ifLoaded || sawPalette && g.kind == configByte
	return true
}
