// Package unroll replicates the bodies of loops in textual LLVM IR.
//
// Every copy keeps every exit test, so nothing has to be known about trip counts, and the new function executes
// the same instructions in the same order as the old one. Invariants:
//
//   - A region is a set of blocks that is entered only through its head. Regions nest as their loops do.
//   - A block has one copy for each combination of the copies of the regions around it. The copy's number has a
//     digit for each of those, the outermost first. Copy 0 is the block itself, and keeps its names.
//   - A value leaves its region only through a phi, so each use finds its copy by dropping digits.
package unroll

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

const none = llvmir.None

// Request asks for Factor copies of a loop, which Loops.MayUnroll must allow.
type Request struct {
	Loop   int32 // an index in Loops.Nest.Loops
	Factor int32
	// WithTail also gives each copy its own copy of the loop's Tail.
	WithTail bool
}

// region is a loop that is unrolled, or the tail of one. Region 0 is the function.
type region struct {
	head           graph.Node
	parent, depth  int32
	factor, copies int32
	tailOf         int32        // a region, or none for a loop
	blocks         []graph.Node // with those of the regions inside
	exits          []graph.Node // the blocks outside whose immediate dominator is inside, in the order of the dominator tree
	// dropsScopes is set if the region declares an alias scope. That holds for one trip, and the copies would share it.
	dropsScopes  bool
	followsLatch bool // of a tail
}

type unroller struct {
	*Loops
	regions  []region
	regionOf []int32 // by block: the innermost
	prefix   string

	exitPhis  []exitPhi
	exitPhiOf map[exitKey]value
	phisIn    map[graph.Node][]value

	revision llvmir.Revision
	text     []byte
}

// Unroll returns a version of the function with some loops unrolled. They may lie inside each other.
func (l *Loops) Unroll(requests []Request) (*llvmir.Function, error) {
	u := &unroller{Loops: l, prefix: l.f.UnusedPrefix("trip") + ".", exitPhiOf: map[exitKey]value{}, phisIn: map[graph.Node][]value{}}
	u.revision = make(llvmir.Revision, 0, len(l.f.Instrs)+l.Growth(requests, none))
	u.findRegions(requests)
	if err := u.findExitPhis(); err != nil {
		return nil, err
	}
	if err := u.write(); err != nil {
		return nil, err
	}
	return l.f.Revised(u.revision)
}

func (u *unroller) findRegions(requests []Request) {
	u.regions = []region{{head: none, parent: none, factor: 1, copies: 1, tailOf: none}}
	u.regionOf = make([]int32, len(u.f.Blocks))
	// Outer loops come first, so that inner ones take their blocks from them.
	for _, request := range slices.SortedFunc(slices.Values(requests), func(a, b Request) int { return cmp.Compare(a.Loop, b.Loop) }) {
		loop := u.addRegion(u.Blocks(request.Loop), request.Factor, none)
		if request.WithTail {
			tail := u.addRegion([]graph.Node{u.Tail(request.Loop)}, request.Factor, loop)
			u.regions[tail].followsLatch = u.exitsAtEnd(&u.regions[tail])
		}
	}
	g := u.f.Graph
	for _, block := range u.Nest.Order[1:] {
		for r := u.regionOf[g.Idom(block)]; !u.contains(r, block); r = u.regions[r].parent {
			u.regions[r].exits = append(u.regions[r].exits, block)
		}
	}
	for r := range u.regions {
		slices.SortFunc(u.regions[r].exits, func(a, b graph.Node) int { return cmp.Compare(u.domNumber(a), u.domNumber(b)) })
	}
}

func (u *unroller) addRegion(blocks []graph.Node, factor, tailOf int32) int32 {
	index, parent := int32(len(u.regions)), u.regionOf[blocks[0]]
	outer := &u.regions[parent]
	r := region{
		head: blocks[0], parent: parent, depth: outer.depth + 1, factor: factor, copies: outer.copies * factor,
		tailOf: tailOf, blocks: blocks, dropsScopes: outer.dropsScopes,
	}
	for _, block := range blocks {
		u.regionOf[block], r.dropsScopes = index, r.dropsScopes || u.block(block).declaresScope
	}
	u.regions = append(u.regions, r)
	return index
}

func (u *unroller) domNumber(block graph.Node) int32 {
	number, _ := u.f.Graph.DomInterval(block)
	return number
}

func (u *unroller) contains(r int32, block graph.Node) bool {
	inner := u.regionOf[block]
	for u.regions[inner].depth > u.regions[r].depth {
		inner = u.regions[inner].parent
	}
	return inner == r
}

// instance is one copy of a block.
type instance struct {
	block graph.Node
	copy  int32
}

func (u *unroller) copies(block graph.Node) int32 { return u.regions[u.regionOf[block]].copies }

// copyOf returns which copy of a region an instance is in.
func (u *unroller) copyOf(r int32, at instance) int32 {
	return at.copy / (u.copies(at.block) / u.regions[r].copies)
}

// follow returns the copy of a block to which an edge from an instance leads.
func (u *unroller) follow(from instance, to graph.Node) instance {
	index := u.regionOf[to]
	r := &u.regions[index]
	switch {
	case !u.f.Graph.Reachable(from.block):
		return instance{to, 0}
	case u.contains(index, from.block) && to == r.head:
		current := u.copyOf(index, from)
		return instance{to, current - current%r.factor + (current+1)%r.factor}
	case u.contains(index, from.block):
		return instance{to, u.copyOf(index, from)}
	case r.tailOf != none && u.contains(r.tailOf, from.block):
		return instance{to, u.copyOf(r.tailOf, from)}
	case r.followsLatch:
		// A path around the loop has the tiles where a whole round of the copies leaves them.
		return instance{to, (u.copyOf(r.parent, from)+1)*r.factor - 1}
	}
	return instance{to, u.copyOf(r.parent, from) * r.factor}
}

// exitsAtEnd reports whether a tail is entered from a latch of its loop.
func (u *unroller) exitsAtEnd(tail *region) bool {
	g, loop := u.f.Graph, &u.regions[tail.tailOf]
	return slices.ContainsFunc(g.Preds(loop.head), func(pred graph.Node) bool {
		return u.contains(tail.tailOf, pred) && slices.Contains(g.Succs(pred), tail.head)
	})
}
