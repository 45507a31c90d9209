package check

// Where registers and configs are given, the flow of tiles is the input's own, and the reader has seen to it that no tile
// instruction has been added, moved or renamed. What is left to prove is the content of the configs, each of which is
// cleared, filled and loaded in one place. Each tile instruction is followed back to the configs that can serve it:
//
//   - For a load or a zero, each of them has the shape that it names.
//   - Any other instruction names a shape again, maybe by other integers. The input promises that a register has one
//     shape under one config, so it is enough that each has a shape which some instruction under it names.
//   - An entry is empty, constant and valid, clamped, or used with no branch in between.
//
// To stay linear, only the first instruction that comes to a block may vouch for the entries beyond it. That can make the
// proof fail but never pass, and it does not fail on tileconfig.Run, which takes instructions and edges in the same order.

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// givenEntry is an entry of one config.
type givenEntry struct {
	written [2]fact
	store   *event // nil if the entry is empty
	named   bool   // an instruction under the config names this shape
	certain bool   // and is sure to run
}

// naming says how much an instruction demands of the configs that serve it.
type naming uint8

const (
	defining  naming = iota // they have its shape
	offering                // nothing, but it vouches for those that do
	consuming               // something has vouched for them
)

type givenProof struct {
	*prover
	configs map[int32]*[palette.Tiles]givenEntry // by the event that loads it
	passed  []uint8                              // by node: a bit for each register that has been followed from its start
}

func (p *prover) proveGiven() {
	p.seen = claimSet{pages: scratch.Make[page](p.memory, len(p.nodes)/64+1), memory: p.memory}
	g := givenProof{p, map[int32]*[palette.Tiles]givenEntry{}, scratch.Make[uint8](p.memory, len(p.nodes))}
	g.readConfigs()
	g.followAll(0, int32(len(p.events)), defining)
	for _, b := range slices.Backward(p.input.Postorder()) {
		g.followAll(p.nodes[p.heads[b]].firstEvent, p.nodes[p.heads[b]].endEvent, offering)
	}
	g.followAll(0, int32(len(p.events)), consuming)
	for i := range int32(len(p.events)) {
		if entries := g.configs[i]; entries != nil {
			g.checkValid(entries)
		}
	}
}

func (g *givenProof) readConfigs() {
	var entries *[palette.Tiles]givenEntry
	for i := range int32(len(g.events)) {
		e := &g.events[i]
		if i == g.nodes[e.at.node].firstEvent {
			entries = nil
		}
		switch {
		case e.edit == nil, e.edit.Kind == tileir.Run, e.kind == setPalette:
		case e.kind == clearConfig:
			entries = new([palette.Tiles]givenEntry)
		case e.kind == setEntry && entries != nil:
			entries[e.edit.Dst] = givenEntry{written: [2]fact{g.factOf(e.edit.Sizes[0]), g.factOf(e.edit.Sizes[1])}, store: e}
		case e.kind == loadConfig && entries != nil:
			g.configs[i], entries = entries, nil
		case e.kind != release || !g.isOp(g.sourceOf(e), tileir.Return):
			g.fail(e, "is neither part of a given config nor the release before a return")
		}
	}
}

func (g *givenProof) followAll(first, end int32, how naming) {
	for i := first; i < end && g.err == nil; i++ {
		e := &g.events[i]
		switch {
		case e.kind <= zero && how == defining:
			g.follow(i, e.edit.Dst, g.named(g.f.At(g.sourceOf(e)), 0), how)
		case (e.kind == dot || e.kind == read) && how != defining:
			in := g.f.At(g.sourceOf(e))
			for tile := range in.Tiles() {
				g.follow(i, e.edit.Srcs[tile], g.named(in, tile), how)
			}
		}
	}
}

// follow takes the shape that an event names for a register back to the configs.
func (g *givenProof) follow(origin int32, r tileir.Reg, shape [2]symbol, how naming) {
	if how == consuming {
		shape = [2]symbol{}
	}
	e := &g.events[origin]
	// The claim's half keeps the three walks apart.
	for g.push(goal{claim{kind: givenShape, half: uint8(how), reg: r, shape: shape}, e.at, e.lastConfig, origin}); len(g.work) > 0 && g.err == nil; {
		next := g.work[len(g.work)-1]
		g.work = g.work[:len(g.work)-1]
		switch n := next.at.node; {
		case next.last != none:
			g.arrive(&next, how)
		case n == 0:
			g.fail(e, "needs a config, but there is none on a path from the start of the function")
		case how != offering || g.passed[n]>>r&1 == 0:
			g.passed[n] |= 1 << r
			g.leave(&next, how)
		}
	}
}

func (g *givenProof) leave(from *goal, how naming) {
	if !g.seen.add(&from.claim, from.at.node) {
		return
	}
	links := slices.Clone(g.linksInto(from.at.node))
	slices.SortFunc(links, func(a, b *link) int { return cmp.Compare(g.nodes[a.from.node].block, g.nodes[b.from.node].block) })
	for _, l := range links {
		next := goal{from.claim, l.from, l.last.config, from.origin}
		next.uncertain = how != consuming && (from.uncertain || len(g.flow.Succs(l.from.node)) > 1)
		for half, s := range from.shape {
			if s.kind() == quarter {
				next.shape[half] = g.before(makeSymbol(lowByte, s.id()), half, l).quartered()
			} else {
				next.shape[half] = g.before(s, half, l)
			}
		}
		g.push(next)
	}
}

// arrive takes a claim that has come to a config event.
func (g *givenProof) arrive(c *goal, how naming) {
	entries, user := g.configs[c.last], &g.events[c.origin]
	if entries == nil {
		culprit, _ := g.spell(g.events[c.last].edit, g.sourceOf(&g.events[c.last]))
		g.fail(user, "needs a config, but %s comes after the last ldtilecfg", culprit)
		return
	}
	entry := &entries[c.reg]
	switch {
	case how == consuming && !entry.named:
		g.fail(user, "needs tmm%d to have its shape, but a config gives it %s", c.reg, g.entryName(entry))
	case how == consuming:
	case isInvalid(c.shape):
		entry.named = true // a valid program does not come this way
	case c.shape[0] != noSymbol && c.shape == [2]symbol{entry.written[0].value, entry.written[1].value}:
		entry.named, entry.certain = true, entry.certain || !c.uncertain
	case how == defining:
		g.fail(user, "needs tmm%d to be %s x %s, but a config gives it %s", c.reg, g.symbolName(c.shape[0]), g.symbolName(c.shape[1]), g.entryName(entry))
	}
}

func isInvalid(shape [2]symbol) bool {
	for half, s := range shape {
		if s.kind() == constant && (s.id() < 1 || s.id() > limits[half]) {
			return true
		}
	}
	return false
}

func (g *givenProof) entryName(entry *givenEntry) string {
	if entry.store == nil {
		return "none"
	}
	return g.symbolName(entry.written[0].value) + " x " + g.symbolName(entry.written[1].value)
}

func (g *givenProof) checkValid(entries *[palette.Tiles]givenEntry) {
	for r := range entries {
		entry := &entries[r]
		isUsed := func(other givenEntry) bool { return other.certain && other.written == entry.written }
		isValid := func(s site) bool {
			return g.isValidConstant(s.value, int(s.half)) || slices.ContainsFunc(entries[:], isUsed)
		}
		if entry.store != nil {
			g.checkEntry(entry.store, isValid)
		}
	}
}
