package schedule

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/palette"
)

// dotOrders yields the orders of the dot products that are worth a try.
func (r *run) dotOrders(yield func([]int32) bool) {
	if !yield(r.dots) || !yield(r.readersFirst(r.dots)) || !yield(r.snake(r.dots)) {
		return
	}
	// A group leaves two to four registers for the factors.
	for size := int32(palette.Tiles - 4); size <= palette.Tiles-2 && size < r.sums; size++ {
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

// inGroups finishes a few sums before it starts the next. A group grows by the sum that needs the fewest further
// factors, and among those towards a square, in which each factor is used most often.
func (r *run) inGroups(size int32) []int32 {
	dotsOf := make([][]int32, r.sums)
	for _, n := range r.dots {
		dotsOf[r.nodes[n].sum] = append(dotsOf[r.nodes[n].sum], n)
	}
	groupOf, neededBy := slices.Repeat([]int32{none}, int(r.sums)), slices.Repeat([]int32{none}, len(r.tiles))
	var held [2]int // the factors of the group on either side
	for count := range r.sums {
		group := count / size
		if count%size == 0 {
			held = [2]int{}
		}
		best, bestHeld := int32(none), held
		for sum, dots := range dotsOf {
			if groupOf[sum] != none {
				continue
			}
			with := held
			for _, n := range dots {
				for side, t := range r.nodes[n].reads[1:] {
					if neededBy[t] != group {
						with[side]++
					}
				}
			}
			isBetter := cmp.Or(cmp.Compare(with[0]+with[1], bestHeld[0]+bestHeld[1]), cmp.Compare(bestHeld[0]*bestHeld[1], with[0]*with[1])) < 0
			if best == none || isBetter && count%size != 0 {
				best, bestHeld = int32(sum), with
			}
		}
		groupOf[best], held = group, bestHeld
		for _, n := range dotsOf[best] {
			neededBy[r.nodes[n].reads[1]], neededBy[r.nodes[n].reads[2]] = group, group
		}
	}
	order := slices.Clone(r.dots)
	slices.SortStableFunc(order, func(x, y int32) int { return cmp.Compare(groupOf[r.nodes[x].sum], groupOf[r.nodes[y].sum]) })
	return order
}
