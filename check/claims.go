package check

// Each tile instruction makes claims about the point before it. A claim is followed backwards along every path until
// an event settles it, turns it into others, or refutes it. One that comes back to a node where it has been is done,
// so the proof is an induction over the length of the path.
//
//	claim       settled by                        becomes                                      refuted by
//	inRegister  the value's dot product, a zero   inSlot at a reload; inMemory at a load;      another write of the register,
//	                                              and configByte and loaded at each of these   a wipe, the value's definition
//	inSlot      a clearing, for zeros             inRegister at a spill; inSlot at a copy      the value's definition
//	inMemory    the value's load                  -                                            a write to its class of memory
//	configByte  a store or a guard of that size   unloaded, where it holds only if loaded      another size, the size's definition
//	loaded      ldtilecfg                         marksTruly, past a guard on the palette      any other config event
//	marksTruly  ldtilecfg, sttilecfg, a callee    unloaded at any other config event           -
//	unloaded    a store of palette 0              -                                            a store of palette 1
//	intact      the program's own tile code       -                                            our ldtilecfg or tilerelease
//
// At a phi, a claim about the phi becomes one about its input on each edge. All but intact are refuted by the function's entry.

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

type claimKind uint8

const (
	inRegister claimKind = iota // register reg holds value
	inSlot                      // slot holds value
	inMemory                    // memory is as it was when value was loaded
	configByte                  // one half of the entry of register reg is shape[half], in the config memory
	loaded                      // the unit has the config that is in memory
	marksTruly                  // it has, if the palette byte is 1
	unloaded                    // the palette byte is 0
	intact                      // we have left the input's own config and tiles alone
	equal                       // shape[0] and shape[1] are the same number; provesEqual deals with these
	valid                       // shape[0] is a valid half of a shape; provesValid deals with these
	givenShape                  // register reg has shape under each given config; proveGiven deals with these
)

// claim is something that must be true at a point, on every path to it.
type claim struct {
	kind claimKind
	half uint8
	reg  tileir.Reg
	// reshaped: the register's shape is proved at the use, so it need not be the value's own.
	reshaped bool
	// ifLoaded: the claim matters only if the palette byte is 1.
	ifLoaded bool
	// notEmpty: a guard has seen the other half of the entry, so no clamp has emptied it.
	notEmpty bool
	// uncertain: control may turn away before it reaches the instruction that made a givenShape claim.
	uncertain bool

	slot  tileir.Slot
	value tileir.Value
	shape [2]symbol
}

// goal is a claim at a point, from where it is followed backwards.
type goal struct {
	claim
	at     point
	last   int32 // the last event before it in its node that may concern it; for a slot, the one after
	origin int32 // the event that made the claim
}

type claims struct {
	work []goal
	seen claimSet

	// The last shape claimed for each register, which the next load is likely to claim again.
	lastShapes [palette.Tiles]goal

	equations  []equation
	slotWrites [][]int32                        // by slot: the events that write it
	writesTo   [tileir.MaxMemoryClasses][]write // filled in on demand
	shortcuts  []shortcut                       // by node
}

func (p *prover) push(g goal) { p.work = scratch.Append(p.memory, p.work, g) }

// visit reports whether a claim is new at an event.
func (p *prover) visit(c *claim, event int32) bool { return p.seen.add(c, int32(len(p.nodes))+event) }

func (p *prover) prove() {
	p.findSlotWrites()
	for i := range int32(len(p.events)) {
		switch e := &p.events[i]; {
		case e.kind == dot, e.kind == read:
			p.claimSources(i)
		case e.kind == sharedCall, e.kind == exit && p.f.Border == tileir.SharedConfig:
			p.push(goal{claim{kind: marksTruly}, e.at, e.lastConfig, i})
		case e.kind == call && p.f.Border == tileir.SharedConfig:
			// The call may throw, and a caller that catches that goes on with this config memory.
			p.push(goal{claim{kind: unloaded}, e.at, e.lastConfig, i})
		case e.kind == ownTileOp:
			p.push(goal{claim{kind: intact}, e.at, e.lastConfig, i})
		}
		p.drain()
	}
	p.justifyTheRest()
}

func (p *prover) drain() {
	for len(p.work) > 0 && p.err == nil {
		g := p.work[len(p.work)-1]
		p.work = p.work[:len(p.work)-1]
		var open bool
		switch g.kind {
		case inRegister:
			open = p.followRegister(&g)
		case inSlot:
			open = p.followSlot(&g)
		case inMemory:
			open = p.followMemory(&g)
		default:
			open = p.followConfig(&g)
		}
		if open && (g.kind == inSlot || g.kind == inMemory) {
			p.skipAhead(&g)
		}
		if open && p.seen.add(&g.claim, g.at.node) {
			p.leaveNode(&g)
		}
	}
}

// leaveNode hands a claim that is open at the start of a node to its predecessors.
func (p *prover) leaveNode(g *goal) {
	n := g.at.node
	if n == 0 && g.kind != intact && (g.kind != marksTruly || p.f.Border != tileir.SharedConfig) {
		p.refute(g, "nothing provides for that on a path from the start of the function")
	}
	for _, l := range p.linksInto(n) {
		next := goal{g.claim, l.from, l.endEvent, g.origin}
		switch g.kind {
		case inSlot, inMemory:
		case inRegister:
			next.last = l.last.writers[g.reg]
		default:
			next.last = l.last.config
		}
		if g.kind > inMemory && !p.crossConfigLink(&next, l) {
			continue
		}
		if p.isPhi(g.value) && p.defOf(g.value).node == n {
			next.value = p.inputFrom(g.value, l)
		}
		p.push(next)
	}
}

// refute fails the check at the instruction that made a claim.
func (p *prover) refute(g *goal, format string, args ...any) {
	if p.err != nil {
		return
	}
	var need string
	switch g.kind {
	case inRegister:
		need = fmt.Sprintf("tmm%d to hold %s", g.reg, p.valueName(g.value))
	case inSlot:
		need = fmt.Sprintf("slot %d to hold %s", g.slot, p.valueName(g.value))
	case inMemory:
		need = fmt.Sprintf("memory to be as it was when %s was loaded", p.valueName(g.value))
	case configByte:
		need = fmt.Sprintf("the %s of tmm%d to be %s", [...]string{"rows", "colsb"}[g.half], g.reg, p.symbolName(g.shape[g.half]))
	case loaded:
		need = "the config in the slot to be loaded"
	case marksTruly, unloaded:
		need = "the slot's palette to be 0 whenever its config is not the one that is loaded"
	case intact:
		need = "the function's own config and tiles to be intact"
	}
	p.fail(&p.events[g.origin], "needs %s, but %s", need, fmt.Sprintf(format, args...))
}

// blame refutes a claim because of what an event does.
func (p *prover) blame(g *goal, e *event, does string) { p.blameAt(g, e.edit, p.sourceOf(e), does) }

func (p *prover) blameAt(g *goal, edit *tileir.Edit, at tileir.Position, does string) {
	culprit, _ := p.spell(edit, at)
	p.refute(g, "%s in %s %s", culprit, p.f.BlockName(at.Block), does)
}
