package schedule

import (
	"cmp"
	"slices"
)

// dotOrders yields the orders of the dot products that are worth a try.
func (r *run) dotOrders(yield func([]int32) bool) {
	if !yield(r.dots) || !yield(r.readersFirst(r.dots)) || !yield(r.snake(r.dots)) {
		return
	}
	// A group leaves two to four registers for the factors.
	for size := int32(max(r.registers-4, 1)); int(size) <= r.registers-2 && size < r.sums; size++ {
		grouped := r.inGroups(size)
		if !yield(grouped) || !yield(r.snake(grouped)) {
			return
		}
	}
}

// readersFirst puts the dot products that have a tile as a factor before the one that overwrites it, which spares a copy.
func (r *run) readersFirst(dots []int32) (order []int32) {
	readers := make([][]int32, len(r.tiles))
	for _, n := range dots {
		for _, t := range r.nodes[n].reads[1:] {
			readers[t] = append(readers[t], n)
		}
	}
	for _, n := range dots {
		accumulator := r.nodes[n].reads[0]
		if !r.tiles[accumulator].isZero {
			order, readers[accumulator] = append(order, readers[accumulator]...), nil
		}
		order = append(order, n)
	}
	return order
}

// snake follows each dot product with a near one that shares a factor with it, so that a new row starts where the last ended.
func (r *run) snake(dots []int32) []int32 {
	const window = 6
	order := slices.Clone(dots)
	for next := 1; next < len(order); next++ {
		last := r.nodes[order[next-1]].reads
		for i := next; i < min(next+window, len(order)); i++ {
			n := order[i]
			reads := r.nodes[n].reads
			sameSum := func(other int32) bool { return r.nodes[other].sum == r.nodes[n].sum }
			if (reads[1] == last[1] || reads[2] == last[2]) && !slices.ContainsFunc(order[next:i], sameSum) {
				copy(order[next+1:i+1], order[next:i])
				order[next] = n
				break
			}
		}
	}
	return order
}

// inGroups finishes a few sums before it starts the next.
func (r *run) inGroups(size int32) []int32 {
	sums := make([]Sum, r.sums)
	for _, n := range r.dots {
		dot := &r.nodes[n]
		sums[dot.sum] = append(sums[dot.sum], [2]int32{dot.reads[1], dot.reads[2]})
	}
	groupOf := Group(sums, len(r.tiles), size)
	order := slices.Clone(r.dots)
	slices.SortStableFunc(order, func(x, y int32) int { return cmp.Compare(groupOf[r.nodes[x].sum], groupOf[r.nodes[y].sum]) })
	return order
}
