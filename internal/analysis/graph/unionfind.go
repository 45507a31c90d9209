package graph

import "github.com/tilecfg/tilecfg/internal/analysis/scratch"

// UnionFind partitions the numbers below its length into sets.
type UnionFind []int32

// NewUnionFind returns n sets of one member each.
func NewUnionFind(n int) UnionFind { return NewUnionFindIn(nil, n) }

// NewUnionFindIn is NewUnionFind in an arena.
func NewUnionFindIn(memory *scratch.Arena, n int) UnionFind {
	u := scratch.Make[int32](memory, n)
	for i := range u {
		u[i] = int32(i)
	}
	return u
}

// Find returns the member that stands for the set of x.
func (u UnionFind) Find(x int32) int32 {
	for u[x] != x {
		u[x] = u[u[x]]
		x = u[x]
	}
	return x
}

// Attach merges the set of x into that of y, whose representative stays.
func (u UnionFind) Attach(x, y int32) { u[u.Find(x)] = u.Find(y) }
