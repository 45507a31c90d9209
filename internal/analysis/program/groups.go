package program

// Invariant: no two values of a group are live at once, so the group can have one slot, and a move between them costs nothing.

import (
	"cmp"
	"slices"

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
					links = scratch.Append(p.Memory, links, link{phi.Def, input, p.Edges[block.Preds[slot]].Freq})
				}
			}
		}
	}
	for i := range int32(len(p.Ops)) {
		if op := &p.Ops[i]; op.Kind == Dot && p.Values[op.Uses[0]].Kind != Zero && !p.IsLive(op.Uses[0], p.OpPos(i)+1) {
			// Less urgent than a phi: an accumulator stays in its register whatever its group.
			links = scratch.Append(p.Memory, links, link{op.Def, op.Uses[0], p.Blocks[op.Block].Freq / 2})
		}
	}
	webs := graph.NewUnionFindIn(p.Memory, len(p.Values))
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
			entries = scratch.Append(p.Memory, entries, entry{webs.Find(int32(v)), startingAt[r.From], r.To})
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
	groups := graph.NewUnionFindIn(p.Memory, len(p.Values))
	lists := scratch.Make[rangeSet](p.Memory, len(p.Values))
	for v := range lists {
		lists[v] = slices.Clip(p.Values[v].Ranges)
	}
	var refused scratch.Map[[2]int32, struct{}]
	for _, l := range links {
		small, large := groups.Find(int32(l.a)), groups.Find(int32(l.b))
		if len(lists[small]) > len(lists[large]) {
			small, large = large, small
		}
		if small == large || refused.Has([2]int32{small, large}) {
			continue
		}
		if slices.ContainsFunc(lists[small], lists[large].overlaps) {
			refused.Put(p.Memory, [2]int32{small, large}, struct{}{})
			continue
		}
		for _, r := range lists[small] {
			lists[large] = lists[large].add(p.Memory, r)
		}
		groups.Attach(small, large)
	}
	return groups
}

// rangeSet holds disjoint ranges in sorted runs, one for each bit of its length, the longest first. A sorted list is such a set.
type rangeSet []Range

// lastRun returns the run of the lowest bit.
func (s rangeSet) lastRun() []Range { return s[len(s)&(len(s)-1):] }

// add copies a list that has no spare capacity, as that of a value, before it changes it.
func (s rangeSet) add(memory *scratch.Arena, r Range) rangeSet {
	s = scratch.Append(memory, s, r)
	slices.SortFunc(s.lastRun(), func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	return s
}

func (s rangeSet) overlaps(r Range) bool {
	for ; len(s) > 0; s = s[:len(s)-len(s.lastRun())] {
		run := s.lastRun()
		after, _ := slices.BinarySearchFunc(run, r.To, func(other Range, end Pos) int { return cmp.Compare(other.From, end) })
		if after > 0 && run[after-1].To > r.From {
			return true
		}
	}
	return false
}
