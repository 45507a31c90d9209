package pipelining

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/timing"
	"github.com/tilecfg/tilecfg/internal/transform/split"
	"github.com/tilecfg/tilecfg/internal/transform/unroll"
	"github.com/tilecfg/tilecfg/internal/transform/verify"
	"github.com/tilecfg/tilecfg/tileir"
)

// split tries to divide the loops that have more sums than leave room for their factors.
func (t *tuner) split() error {
	f, divided := t.best.ir, t.loopsToSplit()
	if len(divided) == 0 || !t.start() {
		return nil
	}
	parts := make([]int, len(f.Blocks))
	for _, loop := range divided {
		parts[loop.Block] = loop.Parts
	}
	after, err := split.Apply(f, divided)
	if err == nil {
		err = verify.Split(f, after, parts)
	}
	if err == nil {
		t.keepIfBetter(t.try(after, repeatLoops(t.best, parts)))
	}
	return err
}

func (t *tuner) loopsToSplit() (divided []split.Loop) {
	f, model := t.best.ir, t.best.model
	var loops *unroll.Loops
	growth := 0
	for b := range graph.Node(len(f.Blocks)) {
		if countTiles(model, model.Blocks[b].Params) <= split.SumsPerPart || !slices.Contains(f.Graph.Succs(b), b) {
			continue
		}
		if loops == nil {
			var err error
			if loops, err = unroll.Find(f); err != nil || !loops.FitsIn(largestFunction) {
				return nil
			}
		}
		loop, ok := split.Divide(f, b)
		if added := (loop.Parts - 1) * loops.Size(b); ok && growth+added <= mostGrowth && loops.MayUnroll(loops.Nest.LoopOf[b]) {
			divided, growth = append(divided, loop), growth+added
		}
	}
	return divided
}

func countTiles(f *tileir.Func, values []tileir.Value) (count int) {
	for _, v := range values {
		if f.IsTile(v) {
			count++
		}
	}
	return count
}

// repeatLoops returns the path of a version after splitting: each part makes the trips of its loop.
func repeatLoops(v *version, parts []int) (path timing.Path) {
	for first, end := 0, 0; first < len(v.hops); first = end {
		block := v.hops[first].Block
		for end < len(v.hops) && v.hops[end].Block == block {
			end++
		}
		for range max(parts[block], 1) {
			path = append(path, v.path[first:end]...)
		}
	}
	return path
}
