package tiletest

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/tileir"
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
	blocks                           map[string]*tally // by name
	numberPrefix                     string            // makes a name of a block's number
}

// count reads the edits that the checker has proved, so that a test does not rest on what the allocator says of its own work.
func (c Case) count(result *tilecfg.Result) (*census, error) {
	found := &census{blocks: map[string]*tally{}, numberPrefix: "bb."}
	f := result.Model
	if f == nil {
		return found, nil // there is no tile to allocate
	}
	name := f.BlockName
	switch _, isModel := c.Func.(*tileir.Func); {
	case isModel:
		found.numberPrefix = "block "
		name = func(b tileir.BlockID) string { return fmt.Sprint(found.numberPrefix, b) }
	case c.isIR():
		found.numberPrefix = "%"
		name = func(b tileir.BlockID) string { return "%" + strings.TrimPrefix(f.BlockName(b), "%") }
	}
	return found, found.add(f, result.Allocation, name)
}

func (c *census) add(f *tileir.Func, allocation *tileir.Allocation, name func(tileir.BlockID) string) error {
	outermost, err := outermostLoops(f)
	if err != nil {
		return err
	}
	for b := range tileir.BlockID(len(f.Blocks)) {
		block := &tally{}
		c.blocks[name(b)] = block
		note := func(found tally, to tileir.BlockID, guarded bool) {
			block.add(found)
			c.total.add(found)
			if outermost[b] == graph.None || outermost[b] != outermost[to] {
				return
			}
			c.inLoops.add(found)
			if !guarded {
				c.unguardedInLoops.add(found)
			}
		}
		for index, edit := range allocation.Code(f, b) {
			own := &f.Blocks[b].Instrs[index]
			if edit == nil || edit.Kind == tileir.Run {
				note(countOwn(own), b, false)
			} else {
				note(countEdit(edit), b, edit.Cold)
			}
		}
		for i, edge := range allocation.Blocks[b].Succs {
			for _, edit := range edge.Edits {
				note(countEdit(&edit), f.Blocks[b].Succs[i].To, edit.Cold)
			}
		}
	}
	return nil
}

// outermostLoops returns, by block, the loop that holds it and is in no other, or graph.None.
func outermostLoops(f *tileir.Func) ([]int32, error) {
	var edges []graph.Edge
	for b := range f.Blocks {
		for _, edge := range f.Blocks[b].Succs {
			edges = append(edges, graph.Edge{From: graph.Node(b), To: graph.Node(edge.To)})
		}
	}
	flow := graph.New(len(f.Blocks), edges)
	nest, err := flow.Nest()
	if err != nil {
		return nil, err
	}
	outermost := make([]int32, len(f.Blocks))
	for b := range outermost {
		outermost[b] = graph.None
		for loop := nest.LoopOf[b]; loop != graph.None; loop = nest.Loops[loop].Parent {
			outermost[b] = loop
		}
	}
	return outermost, nil
}

func countOwn(in *tileir.Instr) (found tally) {
	switch {
	case in.Op == tileir.Load || in.Mnemonic.Op() == tileir.Load:
		found[load]++
	case in.Mnemonic == tileir.LDTILECFG:
		found[config]++
	case in.Mnemonic == tileir.TILERELEASE:
		found[release]++
	}
	return found
}

func countEdit(edit *tileir.Edit) (found tally) {
	switch edit.Kind {
	case tileir.LoadConfig, tileir.LoadConstantConfig:
		found[config]++
		if edit.Cold {
			found[guard]++
		}
	case tileir.Spill:
		found[spill]++
	case tileir.Reload:
		found[reload]++
	case tileir.Repeat:
		found[load]++
	case tileir.Release:
		found[release]++
	}
	return found
}
