// Package graph analyses control flow: dominators, loops and block order.
// It serves both machine IR and LLVM IR, and never recurses.
package graph

import (
	"sync"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Node is a dense node number. Node 0 is the entry.
type Node = int32

// None marks the absence of a node or a loop.
const None = -1

// Edge leads from one node to another.
type Edge struct{ From, To Node }

// Graph is an immutable directed graph with its dominator tree.
type Graph struct {
	memory       *scratch.Arena
	succs, preds adjacency

	// Depth-first search from the entry.
	preorder  []Node
	postorder []Node
	pre       []int32 // by node: index in preorder, or None if unreachable
	lastBelow []int32 // by node: the largest pre among its descendants
	parent    []Node

	idom             []Node
	domFirst, domEnd []int32 // by node: its subtree's interval in the dominator tree

	nestOnce  sync.Once
	nest      *Nest
	nestError error
}

// New analyses the graph of n > 0 nodes. Successors and predecessors keep the order of edges.
func New(n int, edges []Edge) *Graph { return NewIn(nil, n, edges) }

// NewIn is New with all memory, also that of the Nest, taken from an arena.
func NewIn(memory *scratch.Arena, n int, edges []Edge) *Graph {
	g := &scratch.Make[Graph](memory, 1)[0]
	g.memory = memory
	g.succs = g.group(n, edges, func(e Edge) (Node, Node) { return e.From, e.To })
	g.preds = g.group(n, edges, func(e Edge) (Node, Node) { return e.To, e.From })
	g.search()
	g.findDominators()
	return g
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.pre) }

// Succs returns the successors of n.
func (g *Graph) Succs(n Node) []Node { return g.succs.of(n) }

// Preds returns the predecessors of n, unreachable ones included.
func (g *Graph) Preds(n Node) []Node { return g.preds.of(n) }

// Reachable reports whether a path leads from the entry to n.
func (g *Graph) Reachable(n Node) bool { return g.pre[n] != None }

// Postorder lists the reachable nodes, each after all that it dominates.
func (g *Graph) Postorder() []Node { return g.postorder }

type adjacency struct {
	start []int32
	nodes []Node
}

func (a adjacency) of(n Node) []Node { return a.nodes[a.start[n]:a.start[n+1]:a.start[n+1]] }

func (g *Graph) group(n int, edges []Edge, split func(Edge) (key, value Node)) adjacency {
	memory := scratch.Make[int32](g.memory, n+2+len(edges))
	start, nodes := memory[:n+2], memory[n+2:]
	for _, e := range edges {
		key, _ := split(e)
		start[key+2]++
	}
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	for _, e := range edges {
		key, value := split(e)
		nodes[start[key+1]] = value
		start[key+1]++
	}
	return adjacency{start[:n+1], nodes}
}

// table hands out slices of one length from a single allocation.
type table struct {
	cells  []int32
	height int
}

func (t *table) column() []int32 {
	column := t.cells[:t.height:t.height]
	t.cells = t.cells[t.height:]
	return column
}

func (g *Graph) nones(n int) []int32 { return scratch.Repeat[int32](g.memory, None, n) }

func (g *Graph) search() {
	n := len(g.succs.start) - 1
	memory := table{g.nones(3 * n), n}
	g.pre, g.parent, g.idom = memory.column(), memory.column(), memory.column()
	memory = table{scratch.Make[int32](g.memory, 6*n), n}
	g.lastBelow, g.domFirst, g.domEnd = memory.column(), memory.column(), memory.column()
	g.preorder, g.postorder = memory.column()[:1], memory.column()[:0]
	g.pre[0] = 0
	tried := memory.column()
	for at := Node(0); at != None; {
		succs := g.Succs(at)
		if int(tried[at]) == len(succs) {
			g.lastBelow[at] = int32(len(g.preorder) - 1)
			g.postorder = append(g.postorder, at)
			at = g.parent[at]
			continue
		}
		// Last successor first, so that reverse postorder lists them as written.
		tried[at]++
		if next := succs[len(succs)-int(tried[at])]; g.pre[next] == None {
			g.pre[next], g.parent[next] = int32(len(g.preorder)), at
			g.preorder = append(g.preorder, next)
			at = next
		}
	}
}

func (g *Graph) searchedBelow(ancestor, n Node) bool {
	return g.pre[ancestor] <= g.pre[n] && g.pre[n] <= g.lastBelow[ancestor]
}
