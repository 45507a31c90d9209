package program

import (
	"cmp"
	"slices"

	"github.com/emirpasic/gods/trees/redblacktree"
	"github.com/emirpasic/gods/utils"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// link joins two values that would rather share a register or a slot.
type link struct {
	a, b Value
	freq float64
}

// groupValues sets Group. A web of linked values is one group if none of them are live together, as is usual.
func (p *Program) groupValues() {
	var links []link
	for b := range p.Blocks {
		block := &p.Blocks[b]
		for _, phi := range block.Phis {
			for slot, input := range phi.Inputs {
				if p.Values[input].Kind != Zero {
					links = append(links, link{phi.Def, input, p.Edges[block.Preds[slot]].Freq})
				}
			}
		}
	}
	for i := range int32(len(p.Ops)) {
		if op := &p.Ops[i]; op.Kind == Dot && p.Values[op.Uses[0]].Kind != Zero && !p.IsLive(op.Uses[0], p.OpPos(i)+1) {
			// Less urgent than a phi: an accumulator stays in its register whatever its group.
			links = append(links, link{op.Def, op.Uses[0], p.Blocks[op.Block].Freq / 2})
		}
	}
	webs := graph.NewUnionFind(len(p.Values))
	for _, l := range links {
		webs.Attach(int32(l.a), int32(l.b))
	}
	tangled := p.tangledWebs(webs)
	links = slices.DeleteFunc(links, func(l link) bool { return !tangled[webs.Find(int32(l.a))] })
	groups := p.untangle(links)
	for v := range int32(len(p.Values)) {
		if web := webs.Find(v); tangled[web] {
			p.Values[v].Group = Value(groups.Find(v))
		} else {
			p.Values[v].Group = Value(web)
		}
	}
}

// tangledWebs marks the webs in which two values are live at once.
func (p *Program) tangledWebs(webs graph.UnionFind) []bool {
	// Bucket the ranges by their start, which sorts them in linear time.
	type entry struct {
		web, next int32
		to        Pos
	}
	startingAt, entries := scratch.Make[int32](p.Memory, int(p.Blocks[len(p.Blocks)-1].End)+2), scratch.Make[entry](p.Memory, len(p.Values)+1)[:1]
	for v := range p.Values {
		for _, r := range p.Values[v].Ranges {
			entries = append(entries, entry{webs.Find(int32(v)), startingAt[r.From], r.To})
			startingAt[r.From] = int32(len(entries) - 1)
		}
	}
	tangled, busyUntil := scratch.Make[bool](p.Memory, len(p.Values)), scratch.Make[Pos](p.Memory, len(p.Values))
	for from, i := range startingAt {
		for ; i != 0; i = entries[i].next {
			e := entries[i]
			tangled[e.web] = tangled[e.web] || Pos(from) < busyUntil[e.web]
			busyUntil[e.web] = max(busyUntil[e.web], e.to)
		}
	}
	return tangled
}

// untangle follows the most frequent links first, unless they would join values that are live together.
func (p *Program) untangle(links []link) graph.UnionFind {
	if len(links) == 0 {
		return nil
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(b.freq, a.freq) })
	groups := graph.NewUnionFind(len(p.Values))
	// Short lists of ranges stay slices. Long ones become trees, from the start of each range to its end.
	const longList = 64
	lists, trees := make([][]Range, len(p.Values)), map[int32]*redblacktree.Tree{}
	listOf := func(group int32) []Range {
		if lists[group] == nil {
			return p.Values[group].Ranges
		}
		return lists[group]
	}
	refused := map[[2]int32]bool{}
	for _, l := range links {
		small, large := groups.Find(int32(l.a)), groups.Find(int32(l.b))
		if len(listOf(small)) > len(listOf(large)) {
			small, large = large, small
		}
		if small == large || refused[[2]int32{small, large}] {
			continue
		}
		tree := trees[large]
		if tree == nil && len(listOf(large)) > longList {
			tree = redblacktree.NewWith(utils.Int32Comparator)
			addRanges(tree, listOf(large))
			trees[large] = tree
		}
		if slices.ContainsFunc(listOf(small), func(r Range) bool { return overlaps(r, listOf(large), tree) }) {
			refused[[2]int32{small, large}] = true
			continue
		}
		if tree != nil {
			addRanges(tree, listOf(small))
		}
		lists[large] = append(listOf(large), listOf(small)...)
		groups.Attach(small, large)
		delete(trees, small)
	}
	return groups
}

func addRanges(tree *redblacktree.Tree, ranges []Range) {
	for _, r := range ranges {
		tree.Put(int32(r.From), r.To)
	}
}

func overlaps(r Range, ranges []Range, tree *redblacktree.Tree) bool {
	if tree == nil {
		return slices.ContainsFunc(ranges, func(other Range) bool { return r.From < other.To && other.From < r.To })
	}
	before, found := tree.Floor(int32(r.To - 1))
	return found && before.Value.(Pos) > r.From
}
