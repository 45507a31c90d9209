package graph

import "github.com/tilecfg/tilecfg/internal/analysis/scratch"

// Idom returns the immediate dominator of n, or None for the entry and for unreachable nodes.
func (g *Graph) Idom(n Node) Node { return g.idom[n] }

// Dominates reports whether every path from the entry to b passes a. A node
// dominates itself, and every node dominates the unreachable ones.
func (g *Graph) Dominates(a, b Node) bool {
	return !g.Reachable(b) || g.domFirst[a] <= g.domFirst[b] && g.domFirst[b] < g.domEnd[a]
}

// DomInterval numbers the dominator tree: n has number first, and dominates
// exactly the reachable nodes whose numbers lie in [first, end).
func (g *Graph) DomInterval(n Node) (first, end int32) { return g.domFirst[n], g.domEnd[n] }

// findDominators is the Semi-NCA algorithm. It works on preorder numbers.
func (g *Graph) findDominators() {
	count := len(g.preorder)
	memory := table{scratch.Make[int32](g.memory, 4*count), count}
	semi, best, link, dom := memory.column(), memory.column(), memory.column(), memory.column()
	for i := 1; i < count; i++ {
		dom[i] = g.pre[g.parent[g.preorder[i]]]
		link[i] = dom[i]
	}
	var path []int32
	for w := int32(count - 1); w > 0; w-- {
		semi[w] = dom[w]
		for _, pred := range g.Preds(g.preorder[w]) {
			v := g.pre[pred]
			if v > w {
				for u := v; link[u] > w; u = link[u] {
					path = scratch.Append(g.memory, path, u)
				}
				for ; len(path) > 0; path = path[:len(path)-1] {
					u := path[len(path)-1]
					best[u], link[u] = min(best[u], best[link[u]]), link[link[u]]
				}
				v = best[v]
			}
			if v != None {
				semi[w] = min(semi[w], v)
			}
		}
		best[w] = semi[w]
	}
	for w := 1; w < count; w++ {
		for dom[w] > semi[w] {
			dom[w] = dom[dom[w]]
		}
		g.idom[g.preorder[w]] = g.preorder[dom[w]]
	}
	g.numberDominatorTree()
}

func (g *Graph) numberDominatorTree() {
	size := scratch.Make[int32](g.memory, g.Len())
	for _, n := range g.postorder {
		size[n]++
		if n != 0 {
			size[g.idom[n]] += size[n]
		}
	}
	g.domEnd[0] = 1
	// Until all its children are numbered, a node's domEnd is the next free number.
	for _, n := range g.preorder[1:] {
		g.domFirst[n] = g.domEnd[g.idom[n]]
		g.domEnd[g.idom[n]] += size[n]
		g.domEnd[n] = g.domFirst[n] + 1
	}
}
