package schedule

import (
	"cmp"
	"slices"
)

// arranger puts the nodes of a run in order. Whatever it is asked for, it first places all that must come before.
type arranger struct {
	*run
	order     []int32
	placed    []bool
	isOperand []bool // by tile: some dot product reads it
	// The first node, and the first pinned one, that may not have been placed yet.
	nextNode   int32
	nextPinned int
	stack      []visit
}

// visit is a node that waits for its predecessors, of which next is the first that has not been looked at.
type visit struct{ node, next int32 }

// arrange returns an order of all nodes that has the dot products in the given one, as far as that can be.
func (r *run) arrange(dots []int32, storeEarly bool) []int32 {
	a := arranger{
		run: r, order: make([]int32, 0, len(r.nodes)), placed: make([]bool, len(r.nodes)),
		isOperand: make([]bool, len(r.tiles)),
	}
	for _, n := range dots {
		for _, t := range r.nodes[n].reads {
			a.isOperand[t] = true
		}
	}
	for _, n := range dots {
		a.catchUp()
		for storeEarly && a.placeReadyStore() {
		}
		a.placeOperands(&r.nodes[n])
		a.place(n)
	}
	a.catchUp()
	return a.order
}

// catchUp places what was written before the first dot product that is still to come, but for that which waits for one.
func (a *arranger) catchUp() {
	for ; int(a.nextNode) < len(a.nodes); a.nextNode++ {
		switch n := &a.nodes[a.nextNode]; {
		case a.placed[a.nextNode]:
		case n.kind == dot:
			return
		case n.result == none || !a.isOperand[n.result]:
			a.place(a.nextNode)
		}
	}
}

// placeReadyStore places the next pinned node if that is a store that waits only for its address.
func (a *arranger) placeReadyStore() bool {
	for a.nextPinned < len(a.pinned) && a.placed[a.pinned[a.nextPinned]] {
		a.nextPinned++
	}
	if a.nextPinned == len(a.pinned) {
		return false
	}
	next := a.pinned[a.nextPinned]
	waits := func(n int32) bool { return !a.placed[n] && a.nodes[n].kind != arithmetic }
	if a.nodes[next].kind != store || slices.ContainsFunc(a.nodes[next].after, waits) {
		return false
	}
	a.place(next)
	return true
}

// placeOperands keeps the order in which they were written. Which load is best first depends on the registers.
func (a *arranger) placeOperands(n *node) {
	tiles := [...]int32{n.reads[0], n.reads[1], n.reads[2]}
	slices.SortFunc(tiles[:], func(x, y int32) int { return cmp.Compare(a.tiles[x].def, a.tiles[y].def) })
	for _, t := range tiles {
		if def := a.tiles[t].def; def != none {
			a.place(def)
		}
	}
}

func (a *arranger) place(n int32) {
	for a.stack = append(a.stack[:0], visit{n, 0}); len(a.stack) > 0; {
		top := &a.stack[len(a.stack)-1]
		if after := a.nodes[top.node].after; !a.placed[top.node] && int(top.next) < len(after) {
			top.next++
			a.stack = append(a.stack, visit{after[top.next-1], 0})
			continue
		}
		if !a.placed[top.node] {
			a.placed[top.node], a.order = true, append(a.order, top.node)
		}
		a.stack = a.stack[:len(a.stack)-1]
	}
}
