package tiletest

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/mir"
)

// The kinds of instruction that are counted.
const (
	config = iota
	guard
	spill
	reload
	load
	release
	kinds
)

type tally [kinds]int

func (t *tally) add(other tally) {
	for kind, n := range other {
		t[kind] += n
	}
}

// census is what a function holds, by the parts that a Want names.
type census struct {
	total, inLoops, unguardedInLoops tally
	blocks                           map[int]*tally
}

// count reads the output itself, so that a test does not rest on what the allocator says of its own work.
func count(before, after *mir.Function) (*census, error) {
	input, output := opaque.Get[machine.Function](before), opaque.Get[machine.Function](after)
	c := &census{blocks: map[int]*tally{}}
	for b := range input.Blocks {
		c.blocks[int(input.Blocks[b].Number)] = &tally{}
	}
	if len(output.Blocks) == 0 {
		return c, nil
	}
	flow := output.Graph()
	nest, err := flow.Nest()
	if err != nil {
		return nil, err
	}
	ownSlots := map[int32]bool{}
	for _, object := range input.StackObjects() {
		ownSlots[object.ID] = true
	}
	isAdded := func(b machine.BlockID) bool { return c.blocks[int(output.Blocks[b].Number)] == nil }
	owners := make([]*tally, len(output.Blocks))
	for _, b := range slices.Backward(flow.Postorder()) {
		block := &output.Blocks[b]
		if owners[b] = c.blocks[int(block.Number)]; isAdded(b) {
			owners[b] = owners[flow.Idom(b)]
		}
		found := countBlock(output, block, ownSlots)
		// Of the added blocks, only what a guard skips leads to nothing but another one.
		guarded := isAdded(b) && len(block.Succs) == 1 && isAdded(block.Succs[0].Block)
		if guarded {
			found[guard] = found[config]
		}
		owners[b].add(found)
		c.total.add(found)
		if nest.LoopOf[b] != graph.None {
			if c.inLoops.add(found); !guarded {
				c.unguardedInLoops.add(found)
			}
		}
	}
	return c, nil
}

func countBlock(f *machine.Function, block *machine.Block, ownSlots map[int32]bool) (found tally) {
	usesNewSlot := func(in *machine.Instr) bool {
		base := f.Operands(in)[0]
		return base.Kind == machine.StackRef && !ownSlots[base.Value]
	}
	for i := range block.Instrs {
		switch in := &block.Instrs[i]; {
		case in.Kind == machine.LoadConfig:
			found[config]++
		case in.Kind == machine.Release:
			found[release]++
		case in.Kind == machine.TileStore && usesNewSlot(in):
			found[spill]++
		case in.Kind == machine.TileLoad && usesNewSlot(in):
			found[reload]++
		case in.Kind == machine.TileLoad:
			found[load]++
		}
	}
	return found
}
