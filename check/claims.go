package check

import (
	"fmt"

	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

type claimKind uint8

const (
	inRegister claimKind = iota // register place holds value
	inSlot                      // %stack.place holds value
	inMemory                    // memory is as it was when value was loaded
	configByte                  // one half of the entry of register place is shape[half], in the slot
	loaded                      // the unit has the config that is in the slot
	honest                      // it has, if the slot's palette is 1
	unloaded                    // the slot's palette is 0
	released                    // none of our configs is loaded
	untouched                   // we have left the input's own config and tiles alone
	equal                       // shape[0] and shape[1] are the same number; provesEqual deals with these
	valid                       // shape[0] is a valid half of a shape; provesValid deals with these
)

// claim is something that must be true at a point, on every path to it.
type claim struct {
	kind claimKind
	half uint8
	// reshaped: the register's shape is proved at the use, so it need not be the value's own.
	reshaped bool
	// ifLoaded: the claim matters only if the slot's palette is 1.
	ifLoaded bool
	// notEmpty: a guard has seen the other half of the entry, so no clamp has emptied it.
	notEmpty bool

	place int32
	value mir.Reg
	shape [2]symbol
}

// goal is a claim at a position, from where it is followed backwards.
type goal struct {
	claim
	at     mir.Position
	last   int32 // the last event before it in its block that may concern it; for a slot, the one after
	origin int32 // the event that made the claim
}

type claims struct {
	work []goal

	seen claimSet

	// The last shape claimed for each register, which the next load is likely to claim again.
	lastShapes [palette.Tiles]goal

	equations []equation
	writes    [][]int32  // by block: the instructions that may write memory; filled in on demand
	lastWrite []int32    // by rank: the last block so far that has any
	shortcuts []shortcut // by rank
}

func (c *checker) prove() {
	c.work = make([]goal, 0, 16)
	for i := range int32(len(c.events)) {
		switch e := &c.events[i]; e.kind {
		case dot, read:
			c.claimSources(i)
		case exit:
			c.work = append(c.work, goal{claim{kind: released}, e.at, e.lastConfig, i})
		case ownTileOp:
			c.work = append(c.work, goal{claim{kind: untouched}, e.at, e.lastConfig, i})
		}
		c.drain()
	}
	c.justifyTheRest()
}

func (c *checker) drain() {
	for len(c.work) > 0 && c.err == nil {
		g := c.work[len(c.work)-1]
		c.work = c.work[:len(c.work)-1]
		var open bool
		switch g.kind {
		case inRegister:
			open = c.followRegister(&g)
		case inSlot:
			open = c.followSlot(&g)
		case inMemory:
			open = c.followMemory(&g)
		default:
			open = c.followConfig(&g)
		}
		if open && (g.kind == inSlot || g.kind == inMemory) {
			c.skipAhead(&g)
		}
		if open && c.seen.add(&g.claim, g.at.Block) {
			c.leaveBlock(&g)
		}
	}
}

// leaveBlock hands a claim that is open at the start of a block to its predecessors.
func (c *checker) leaveBlock(g *goal) {
	block := g.at.Block
	if block == 0 && g.kind != released && g.kind != untouched {
		c.refute(g, "nothing provides for that on a path from the start of the function")
	}
	for _, pred := range c.flow.Preds(block) {
		if !c.flow.Reachable(pred) {
			continue
		}
		from := &c.blocks[pred]
		next := goal{g.claim, c.leaving(pred, block), from.endEvent, g.origin}
		for next.last > from.firstEvent && c.events[next.last-1].at.Index >= next.at.Index {
			next.last--
		}
		switch isEnd := next.last == from.endEvent; {
		case g.kind == inSlot || g.kind == inMemory:
		case !isEnd:
			next.last-- // the call or escape by which the edge leaves
		case g.kind == inRegister:
			next.last = from.last.writers[g.place]
		default:
			next.last = from.last.config
		}
		if g.kind <= inMemory {
			if g.value >= 0 && c.tiles[g.value].kind == mir.Phi && c.tiles[g.value].def.Block == block {
				next.value = c.inputFrom(g.value, pred)
			}
		} else if !c.crossConfigEdge(&next, block, pred) {
			continue
		}
		c.work = append(c.work, next)
	}
}

// refute fails the check at the instruction that made a claim.
func (c *checker) refute(g *goal, format string, args ...any) {
	if c.err != nil {
		return
	}
	var need string
	switch g.kind {
	case inRegister:
		need = fmt.Sprintf("tmm%d to hold %s", g.place, c.valueName(g.value))
	case inSlot:
		need = fmt.Sprintf("%%stack.%d to hold %s", g.place, c.valueName(g.value))
	case inMemory:
		need = fmt.Sprintf("memory to be as it was when %s was loaded", c.valueName(g.value))
	case configByte:
		need = fmt.Sprintf("the %s of tmm%d to be %s", [...]string{"rows", "colsb"}[g.half], g.place, c.symbolName(g.shape[g.half]))
	case loaded:
		need = "the config in the slot to be loaded"
	case honest, unloaded:
		need = "the slot's palette to be 0 whenever its config is not the one that is loaded"
	case released:
		need = "the tile unit to be released"
	case untouched:
		need = "the function's own config and tiles to be intact"
	}
	c.fail(c.events[g.origin].at, "needs %s, but %s", need, fmt.Sprintf(format, args...))
}

// blame refutes a claim because of what an instruction does.
func (c *checker) blame(g *goal, at mir.Position, does string) {
	c.refute(g, "%s in bb.%d %s", quote(c.out.At(at)), c.out.Blocks[at.Block].Number, does)
}
