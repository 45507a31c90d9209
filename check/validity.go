package check

// ldtilecfg never faults, because the config memory is cleared before anything else, and from then on each entry is
// written whole: empty, clamped, or with a shape that is valid. A run-time shape is valid at a point if the input has
// used it on every path to there, or uses it further on in the block before anything that may not return.

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// entryHalf returns the register and the half of its entry that a byte of the config is.
func entryHalf(offset tileir.ConfigOffset) (r tileir.Reg, half int, ok bool) {
	for r = range palette.Tiles {
		for half, entry := range tileir.EntryOffsets(r) {
			if entry == offset {
				return r, half, true
			}
		}
	}
	return 0, 0, false
}

func (p *prover) checkConfigWrites() {
	p.seen = claimSet{pages: scratch.Make[page](p.memory, (len(p.nodes)+len(p.events))/64+1), memory: p.memory}
	cleared, v := p.f.Border == tileir.SharedConfig, validity{prover: p}
	for i := 0; i < len(p.events) && p.err == nil; i++ {
		switch e := &p.events[i]; {
		case e.kind == clearConfig && e.at.node == 0 && !cleared:
			cleared = true
		case e.kind == clearConfig, !cleared && (e.kind == setEntry || e.kind == loadConfig || e.kind == sharedCall):
			p.fail(e, "needs the config to be cleared, once and for all, in the entry block")
		case e.kind == sharedCall && !p.hasRoom(tileir.UsedOffset, 1):
			p.fail(e, "needs more config memory")
		case e.kind == loadConstant:
			if config := p.code.Constants[e.edit.Constant]; config.Palette != palette.AMX || config.StartRow != 0 || config.Validate() != nil {
				p.fail(e, "loads a config that is not valid")
			}
		case e.kind == setEntry:
			p.checkEntry(e, v.provesValid)
		}
	}
}

type validity struct {
	*prover
	// sites are where the input's uses make sizes valid. They are sorted by size and then along the dominator tree,
	// and none dominates another of its size.
	sites []site
	work  []site
	found bool
}

// site is a size, as rows or as colsb, at a place of the input.
type site struct {
	value symbol
	half  int32
	at    tileir.Position
}

// checkEntry takes the store of an entry, and a proof that a size is valid.
func (p *prover) checkEntry(e *event, provesValid func(site) bool) {
	entry, empty := [2]fact{p.factOf(e.edit.Sizes[0]), p.factOf(e.edit.Sizes[1])}, fact{value: makeSymbol(constant, 0)}
	if entry[0] == empty && entry[1] == empty {
		return
	}
	for half, written := range entry {
		tested := written.clamped && written.tested[half] == written.value
		if written.clamped != entry[0].clamped || written.tested != entry[0].tested || !tested && !provesValid(site{written.value, int32(half), p.sourceOf(e)}) {
			p.fail(e, "gives tmm%d the shape %s x %s, which may be invalid here and is not clamped", e.edit.Dst, p.symbolName(entry[0].value), p.symbolName(entry[1].value))
			return
		}
	}
}

func (v *validity) provesValid(first site) bool {
	if first.value.kind() == constant {
		return v.isValidConstant(first.value, int(first.half))
	}
	for v.work = scratch.Append(v.memory, v.work[:0], first); len(v.work) > 0; {
		g := v.work[len(v.work)-1]
		v.work = v.work[:len(v.work)-1]
		if v.isValidConstant(g.value, int(g.half)) || v.isUsed(g) {
			continue
		}
		// Then it must be valid on every way into the block.
		head := v.heads[g.at.Block]
		def, isPhi := v.symbolDef(g.value)
		if def.node == none || head == 0 || v.nodes[def.node].block == g.at.Block && !isPhi {
			return false
		}
		if !v.seen.add(&claim{kind: valid, half: uint8(g.half), shape: [2]symbol{g.value}}, head) {
			continue
		}
		for _, l := range v.linksInto(head) {
			end := tileir.Position{Block: v.nodes[l.from.node].block, Index: l.edge.Exit}
			if l.edge.Kind != tileir.Early {
				end.Index = int32(len(v.f.Blocks[end.Block].Instrs))
			}
			v.work = scratch.Append(v.memory, v.work, site{v.before(g.value, int(g.half), l), g.half, end})
		}
	}
	return true
}

func (v *validity) compare(a, b site) int {
	firstA, _ := v.input.DomInterval(graph.Node(a.at.Block))
	firstB, _ := v.input.DomInterval(graph.Node(b.at.Block))
	return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.half, b.half), cmp.Compare(firstA, firstB))
}

// covers reports whether a use at one site makes the size of another valid.
func (v *validity) covers(use, other site) bool {
	return use.value == other.value && use.half == other.half && v.input.Dominates(graph.Node(use.at.Block), graph.Node(other.at.Block)) &&
		(use.at.Block != other.at.Block || use.at.Index <= other.at.Index)
}

func (v *validity) isUsed(s site) bool {
	if !v.found {
		v.findSites()
	}
	i := sort.Search(len(v.sites), func(i int) bool { return v.compare(v.sites[i], s) > 0 }) - 1
	return i >= 0 && v.covers(v.sites[i], s)
}

func (v *validity) findSites() {
	v.found = true
	for _, b := range v.input.Postorder() {
		from, instrs, first := tileir.Position{Block: tileir.BlockID(b)}, v.f.Blocks[b].Instrs, len(v.sites)
		for i := range instrs {
			in := &instrs[i]
			if in.MayStop() {
				from.Index = int32(i) + 1
			}
			_, tiles := in.Op.Arity()
			for tile := 0; in.Op.HasShape() && tile < max(tiles, 1); tile++ {
				for half, value := range v.named(in, tile) {
					const recent = 8 // most sites repeat one just before them
					s := site{value, int32(half), from}
					if value.kind() != constant && !slices.Contains(v.sites[max(len(v.sites)-recent, first):], s) {
						v.sites = scratch.Append(v.memory, v.sites, s)
					}
				}
			}
		}
	}
	slices.SortFunc(v.sites, func(a, b site) int { return cmp.Or(v.compare(a, b), cmp.Compare(a.at.Index, b.at.Index)) })
	kept := v.sites[:0]
	for _, s := range v.sites {
		if len(kept) == 0 || !v.covers(kept[len(kept)-1], s) {
			kept = append(kept, s)
		}
	}
	v.sites = kept
}
