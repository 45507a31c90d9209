package graph

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func randomGraph(t *rapid.T) (*Graph, []Edge) {
	n := rapid.Int32Range(1, 14).Draw(t, "nodes")
	edges := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Edge {
		return Edge{rapid.Int32Range(0, n-1).Draw(t, "from"), rapid.Int32Range(0, n-1).Draw(t, "to")}
	}), int(n), 3*int(n)).Draw(t, "edges")
	return New(int(n), edges), edges
}

func reachesAvoiding(g *Graph, avoid, target Node) bool {
	seen := map[Node]bool{avoid: true}
	for work := []Node{0}; len(work) > 0; work = work[1:] {
		if n := work[0]; !seen[n] {
			if n == target {
				return true
			}
			seen[n] = true
			work = append(work, g.Succs(n)...)
		}
	}
	return false
}

func TestDominatorsMatchTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, _ := randomGraph(t)
		for a := range Node(g.Len()) {
			for b := range Node(g.Len()) {
				require.Equal(t, !reachesAvoiding(g, a, b), g.Dominates(a, b), "%d over %d", a, b)
			}
		}
	})
}

func TestOnlyEdgesToHeadersLeadBackward(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, edges := randomGraph(t)
		nest, err := g.Nest()
		require.NoError(t, err)
		for _, e := range edges {
			if from, to := nest.Index[e.From], nest.Index[e.To]; from != None && to <= from {
				loop := nest.Loops[nest.LoopOf[e.To]]
				require.Equal(t, loop.First, to)
				require.Less(t, from, loop.End)
			}
		}
	})
}
