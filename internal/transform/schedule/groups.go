package schedule

import (
	"cmp"
	"slices"
)

// Sum lists the two factors of each dot product that accumulates into one tile.
type Sum [][2]int32

// Group divides sums, whose factors are numbered below some count, into groups of a size, and returns the group of each.
// A group grows by the sum that needs the fewest further factors, and among those towards a square, in which
// each factor is used most often.
func Group(sums []Sum, factors int, size int32) (groupOf []int32) {
	groupOf = slices.Repeat([]int32{none}, len(sums))
	neededBy := slices.Repeat([]int32{none}, factors)
	var held [2]int // the factors of the group on either side
	for count := range int32(len(sums)) {
		group, isFirst := count/size, count%size == 0
		if isFirst {
			held = [2]int{}
		}
		best, bestHeld := none, held
		for i, sum := range sums {
			if groupOf[i] != none || isFirst && best != none {
				continue
			}
			with := held
			for _, pair := range sum {
				for side, factor := range pair {
					if neededBy[factor] != group {
						with[side]++
					}
				}
			}
			if best == none || cmp.Or(cmp.Compare(with[0]+with[1], bestHeld[0]+bestHeld[1]), cmp.Compare(bestHeld[0]*bestHeld[1], with[0]*with[1])) < 0 {
				best, bestHeld = i, with
			}
		}
		groupOf[best], held = group, bestHeld
		for _, pair := range sums[best] {
			neededBy[pair[0]], neededBy[pair[1]] = group, group
		}
	}
	return groupOf
}
