package graph

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// MaxLoopDepth bounds loop nesting, and with it the work per node.
const MaxLoopDepth = 2000

// ErrTooDeep reports loops nested beyond MaxLoopDepth.
var ErrTooDeep = fmt.Errorf("loops are nested more than %d deep", MaxLoopDepth)

// Loop is the nodes Order[First:End] of a Nest. Order[First] is its header.
// An irreducible loop can also be entered elsewhere.
type Loop struct {
	First, End int32
	Parent     int32 // an earlier loop, or None
	Depth      int32 // 1 for an outermost loop
}

// Nest is the loop forest of a graph.
type Nest struct {
	// Order lists the reachable nodes so that each loop is contiguous, and the
	// only edges that do not lead forward go from inside a loop to its header.
	Order []Node
	// Index gives each node's place in Order, or None.
	Index []int32
	// Loops are sorted by First.
	Loops []Loop
	// LoopOf gives each node's innermost loop, or None.
	LoopOf []int32
}

// Nest returns the loops.
func (g *Graph) Nest() (*Nest, error) {
	g.nestOnce.Do(func() { g.nest, g.nestError = g.findLoops() })
	return g.nest, g.nestError
}

func (g *Graph) findLoops() (*Nest, error) {
	enclosing, isHeader, err := g.findHeaders()
	if err != nil {
		return nil, err
	}
	size := scratch.Make[int32](g.memory, g.Len())
	for _, n := range g.postorder {
		size[n]++
		if enclosing[n] != None {
			size[enclosing[n]] += size[n]
		}
	}
	nest := scratch.New(g.memory, Nest{Order: scratch.Make[Node](g.memory, len(g.postorder)), Index: g.nones(g.Len()), LoopOf: g.nones(g.Len())})
	nextFree := scratch.Make[int32](g.memory, g.Len()+1) // by header + 1
	for i := len(g.postorder) - 1; i >= 0; i-- {
		n := g.postorder[i]
		at := nextFree[enclosing[n]+1]
		nextFree[enclosing[n]+1] += size[n]
		nextFree[n+1] = at + 1
		nest.Order[at], nest.Index[n] = n, at
	}
	for at, n := range nest.Order {
		if enclosing[n] != None {
			nest.LoopOf[n] = nest.LoopOf[enclosing[n]]
		}
		if isHeader[n] {
			loop := Loop{First: int32(at), End: int32(at) + size[n], Parent: nest.LoopOf[n], Depth: 1}
			if loop.Parent != None {
				loop.Depth += nest.Loops[loop.Parent].Depth
			}
			nest.LoopOf[n] = int32(len(nest.Loops))
			nest.Loops = scratch.Append(g.memory, nest.Loops, loop)
		}
	}
	return nest, nil
}

// findHeaders collapses loops from the inside out, as Havlak's algorithm does.
// It gives each node the header of the innermost loop that it is in but does not head.
func (g *Graph) findHeaders() (enclosing []Node, isHeader []bool, err error) {
	enclosing, isHeader = g.nones(g.Len()), scratch.Make[bool](g.memory, g.Len())
	collapsed := NewUnionFindIn(g.memory, g.Len())
	height := scratch.Make[int32](g.memory, g.Len())
	var sideEntries scratch.Map[Node, []Node]
	var work []Node
	for i := len(g.preorder) - 1; i >= 0; i-- {
		header := g.preorder[i]
		for _, pred := range g.Preds(header) {
			if g.searchedBelow(header, pred) {
				isHeader[header] = true
				work = scratch.Append(g.memory, work, pred)
			}
		}
		for len(work) > 0 {
			from := work[len(work)-1]
			work = work[:len(work)-1]
			if !g.Reachable(from) {
				continue
			}
			n := collapsed.Find(from)
			switch {
			case n == header:
			case !g.searchedBelow(header, n):
				entries, _ := sideEntries.Get(header)
				sideEntries.Put(g.memory, header, scratch.Append(g.memory, entries, n))
			default:
				enclosing[n] = header
				collapsed.Attach(n, header)
				height[header] = max(height[header], height[n])
				entries, _ := sideEntries.Get(n)
				work = scratch.AppendAll(g.memory, work, g.Preds(n))
				work = scratch.AppendAll(g.memory, work, entries)
			}
		}
		if isHeader[header] {
			if height[header]++; height[header] > MaxLoopDepth {
				return nil, nil, ErrTooDeep
			}
		}
	}
	return enclosing, isHeader, nil
}
