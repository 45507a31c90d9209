package check

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileconfig"
)

// entryHalf returns the tile and the half of its entry that a byte of the config is.
func entryHalf(offset int32) (tile, half int, ok bool) {
	for tile = range palette.Tiles {
		for half = range limits {
			if tileconfig.Offset(tile, half) == int(offset) {
				return tile, half, true
			}
		}
	}
	return 0, 0, false
}

// checkConfigWrites proves that ldtilecfg never faults. The slot is cleared before
// anything else, and from then on each entry is written whole, empty or valid.
func (c *checker) checkConfigWrites() {
	const allCleared = 1<<(palette.ConfigSize/8) - 1
	cleared, v := 0, validity{checker: c}
	for i := int32(0); int(i) < len(c.events) && c.err == nil; i++ {
		e := &c.events[i]
		switch {
		case e.kind == clearConfig && e.at.Block == 0 && cleared != allCleared:
			cleared |= 1 << (e.detail / 8)
		case e.kind != setByte && e.kind != loadConfig && e.kind != clearConfig:
		case cleared != allCleared || e.kind == clearConfig:
			c.fail(e.at, "needs the config to be cleared, once and for all, in the entry block")
		case e.kind == loadConfig:
			if !c.setsPalette(e.lastConfig) {
				c.fail(e.at, "does not follow a store of palette 1")
			}
		case e.detail == 0:
			if e.computed != 0 || e.constant > 1 {
				c.fail(e.at, "writes a palette other than 0 or 1")
			}
		default:
			tile, half, ok := entryHalf(e.detail)
			i++
			if !ok || half != 0 || int(i) == len(c.events) || c.events[i].kind != setByte || c.events[i].lastConfig != i-1 ||
				int(c.events[i].detail) != palette.ColsbOffset(tile) {
				c.fail(e.at, "should write the rows of a tile, and be followed by a store of its colsb")
			} else if entry := [2]fact{c.byteOf(i - 1), c.byteOf(i)}; !v.isSafe(entry, e) {
				c.fail(e.at, "gives tmm%d the shape %s x %s, which may be invalid here and is not clamped",
					tile, c.symbolName(entry[0].value), c.symbolName(entry[1].value))
			}
		}
	}
}

// setsPalette reports whether the stores that end with an event include one of palette 1.
func (c *checker) setsPalette(index int32) bool {
	for ; index != none && c.events[index].kind == setByte; index = c.events[index].lastConfig {
		if e := &c.events[index]; e.detail == 0 {
			return e.constant == 1
		}
	}
	return false
}

// validity knows where a run-time shape is valid because the input uses it: on every
// path to the point, or further on in the block with no call in between.
type validity struct {
	*checker
	sites map[use][]mir.Position // in the input; none dominates another, and they are in the order of the dominator tree
}

type use struct {
	value symbol
	half  int
}

func (v *validity) isSafe(entry [2]fact, e *event) bool {
	empty := fact{kind: plain, value: makeSymbol(constant, 0)}
	if entry[0] == empty && entry[1] == empty {
		return true
	}
	for half, written := range entry {
		tested := written.kind == clamped && written.tested[half] == written.value
		if written.kind != entry[0].kind || written.tested != entry[0].tested ||
			!tested && !v.provesValid(use{written.value, half}, mir.Position{Block: v.blocks[e.at.Block].owner, Index: e.source}) {
			return false
		}
	}
	return true
}

func (v *validity) provesValid(first use, at mir.Position) bool {
	if first.value.kind() == constant {
		return v.isValidConstant(first.value, first.half)
	}
	type goal struct {
		use
		at mir.Position
	}
	for work := []goal{{first, at}}; len(work) > 0; work = work[1:] {
		g := work[0]
		if v.isValidConstant(g.value, g.half) || v.isUsed(g.use, g.at) {
			continue
		}
		// Then it must be valid on every way into the block.
		head := v.head(g.at.Block)
		def, isPhi := v.symbolDef(g.value)
		if def.Block == none || head == 0 || v.blocks[def.Block].owner == g.at.Block && !isPhi {
			return false
		}
		if !v.seen.add(&claim{kind: valid, half: uint8(g.half), shape: [2]symbol{g.value}}, head) {
			continue
		}
		for _, pred := range v.flow.Preds(head) {
			if owner := v.blocks[pred].owner; v.flow.Reachable(pred) {
				end := len(v.in.Blocks[owner].Instrs)
				if at, early := v.in.EarlyExit(owner, g.at.Block); early {
					end = at
				}
				work = append(work, goal{use{v.before(g.value, g.half, head, pred), g.half}, mir.Position{Block: owner, Index: int32(end)}})
			}
		}
	}
	return true
}

func (v *validity) rank(at mir.Position) int32 {
	first, _ := v.in.Graph().DomInterval(at.Block)
	return first
}

func (v *validity) isUsed(u use, at mir.Position) bool {
	if v.sites == nil {
		v.findSites()
	}
	sites := v.sites[u]
	i := sort.Search(len(sites), func(i int) bool { return v.rank(sites[i]) > v.rank(at) }) - 1
	return i >= 0 && v.in.Graph().Dominates(sites[i].Block, at.Block) && (sites[i].Block != at.Block || sites[i].Index <= at.Index)
}

func (v *validity) findSites() {
	v.sites = map[use][]mir.Position{}
	flow := v.in.Graph()
	blocks := slices.Clone(flow.Postorder())
	slices.SortFunc(blocks, func(a, b mir.BlockID) int {
		return cmp.Compare(v.rank(mir.Position{Block: a}), v.rank(mir.Position{Block: b}))
	})
	for _, b := range blocks {
		from, instrs := mir.Position{Block: b}, v.in.Blocks[b].Instrs
		for i := range instrs {
			in := &instrs[i]
			if in.Kind == mir.Call || in.Kind == mir.Escape {
				from.Index = int32(i) + 1
			}
			_, tiles := in.Kind.TileOperands()
			for tile := 0; in.IsPseudo() && tile < max(tiles, 1); tile++ {
				for half, value := range v.named(in, tile) {
					if u := (use{value, half}); value.kind() != constant {
						if sites := v.sites[u]; len(sites) == 0 || !flow.Dominates(sites[len(sites)-1].Block, b) {
							v.sites[u] = append(sites, from)
						}
					}
				}
			}
		}
	}
}
