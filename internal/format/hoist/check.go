package hoist

// The check reads both texts, and shares no decision with the planner: it knows of neither loops nor dominators.
// It first matches the two versions, which must be the same but for tile loads and for blocks that only pass an
// edge on. It then walks the paths from each new load to those that it replaces.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/alias"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

type checker struct {
	calls         *calls.Function
	aliases       *alias.Analysis
	before, after *llvmir.Function

	blocks  []graph.Node      // by block of after: that of before, or None
	added   []int32           // the new loads
	old     map[int32][]int32 // by new load: those that it replaces
	renamed map[int32]int32   // the inverse
}

// check proves that after is before with some tile loads moved up, and that each new load reads what the old ones
// would, and runs only where one of those would.
func check(before *calls.Function, aliases *alias.Analysis, after *llvmir.Function) error {
	c := checker{calls: before, aliases: aliases, before: before.IR, after: after, old: map[int32][]int32{}, renamed: map[int32]int32{}}
	if err := c.match(); err != nil {
		return err
	}
	for _, load := range c.added {
		if err := c.checkPaths(load); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) fail(instr int32, what string) error {
	return c.after.Errorf(c.after.Instrs[instr].First, "after loads were hoisted, %s", what)
}

// isLoadMissingFrom reports whether an instruction of f is a tile load whose name the other version lacks.
func isLoadMissingFrom(other, f *llvmir.Function, instr int32) bool {
	in := &f.Instrs[instr]
	if in.Name == "" || opOf(f, in) != tileir.Load {
		return false
	}
	_, found := other.Lookup(in.Name)
	return !found
}

func (c *checker) match() error {
	before, after := c.before, c.after
	next := graph.Node(0)
	for _, block := range after.Blocks {
		label := after.Instrs[block.First].First - 1
		isOld := after.Tokens[label].Kind != llvmir.Label
		if text := after.Text(label); !isOld {
			_, isOld = before.Lookup("%" + text[:len(text)-1])
		}
		if c.blocks = append(c.blocks, graph.None); isOld {
			c.blocks[len(c.blocks)-1], next = next, next+1
		}
	}
	if int(next) != len(before.Blocks) {
		return c.fail(0, "the blocks are not the same")
	}
	old := int32(0)
	for i := range int32(len(after.Instrs)) {
		for isLoadMissingFrom(after, before, old) {
			old++
		}
		switch in := &after.Instrs[i]; {
		case isLoadMissingFrom(before, after, i):
			c.added = append(c.added, i)
		case c.blocks[in.Block] == graph.None:
			if _, _, ok := c.edgeOf(in.Block); !ok || in.Op != llvmir.Branch {
				return c.fail(i, "a new block does more than to load and go on")
			}
		case c.blocks[in.Block] != before.Instrs[old].Block || !c.isSame(&before.Instrs[old], in):
			return c.fail(i, "this instruction differs")
		default:
			old = min(old+1, int32(len(before.Instrs)-1))
		}
	}
	return nil
}

// edgeOf returns the edge of before on which the end of a block of after lies.
func (c *checker) edgeOf(block graph.Node) (from, to graph.Node, ok bool) {
	preds, succs := c.after.Graph.Preds(block), c.after.Graph.Succs(block)
	if from = c.blocks[block]; from == graph.None && len(preds) == 1 {
		from = c.blocks[preds[0]]
	}
	if from == graph.None || len(succs) != 1 {
		return 0, 0, false
	}
	return from, c.blocks[succs[0]], c.blocks[succs[0]] != graph.None
}

func (c *checker) isSame(old, in *llvmir.Instr) bool {
	if old.Name != in.Name || old.End-old.Keyword != in.End-in.Keyword {
		return false
	}
	for i := range old.End - old.Keyword {
		was, is := c.before.Text(old.Keyword+i), c.after.Text(in.Keyword+i)
		if c.before.Tokens[old.Keyword+i].Kind != llvmir.Local || c.after.Tokens[in.Keyword+i].Kind != llvmir.Local {
			if was != is {
				return false
			}
		} else if !c.meansSame(was, is, in.Op == llvmir.Phi) {
			return false
		}
	}
	return true
}

// meansSame compares two local names, and learns which new load stands for an old one.
func (c *checker) meansSame(was, is string, inPhi bool) bool {
	old, wasDefined := c.before.Lookup(was)
	now, isDefined := c.after.Lookup(is)
	switch {
	case was == is:
		_, isType := c.before.Module.Type(is)
		return wasDefined == isDefined || isType
	case !wasDefined || !isDefined || old.Block == llvmir.None || now.Block == llvmir.None:
		return false
	case old.Instr == llvmir.None && now.Instr == llvmir.None:
		from, to, ok := c.edgeOf(now.Block)
		return ok && c.blocks[now.Block] == graph.None && (inPhi && old.Block == from || !inPhi && old.Block == to)
	case old.Instr == llvmir.None || now.Instr == llvmir.None:
		return false
	}
	if load, known := c.renamed[old.Instr]; known {
		return load == now.Instr
	}
	c.renamed[old.Instr], c.old[now.Instr] = now.Instr, append(c.old[now.Instr], old.Instr)
	return isLoadMissingFrom(c.after, c.before, old.Instr) && isLoadMissingFrom(c.before, c.after, now.Instr) &&
		spelling(c.before, &c.before.Instrs[old.Instr]) == spelling(c.after, &c.after.Instrs[now.Instr])
}

func (c *checker) checkPaths(load int32) error {
	in := &c.after.Instrs[load]
	from, to, ok := c.edgeOf(in.Block)
	isLast := c.after.Instrs[load+1].Op == llvmir.Branch || isLoadMissingFrom(c.before, c.after, load+1)
	if !ok || !isLast || len(c.old[load]) == 0 {
		return c.fail(load, "this load is not on an edge, or stands for none")
	}
	between, ok := c.blocksBetween(from, to, c.old[load])
	if !ok {
		return c.fail(load, "a path to a use of this load passes it by")
	}
	for _, definition := range c.before.Mentions(c.before.Instrs[c.old[load][0]].Operands) {
		if between[definition.Block] {
			return c.fail(load, "an operand of this load may change before its use")
		}
	}
	var reads tileir.MemoryClasses
	for _, old := range c.old[load] {
		reads |= 1 << c.aliases.Reads(old)
	}
	for block := range between {
		for i := c.before.Blocks[block].First; i < c.before.Blocks[block].End; i++ {
			if reads&^c.aliases.Spares(i) != 0 {
				return c.fail(load, "the memory of this load may change before its use")
			}
		}
	}
	if !c.alwaysLoads(load, to, between) {
		return c.fail(load, "this load may run where the input runs none")
	}
	return nil
}

// blocksBetween returns the blocks on the paths from an edge to some loads. It reports false if a path from the entry avoids the edge.
func (c *checker) blocksBetween(from, to graph.Node, loads []int32) (map[graph.Node]bool, bool) {
	between := map[graph.Node]bool{}
	var work []graph.Node
	for _, load := range loads {
		work = append(work, c.before.Instrs[load].Block)
	}
	for len(work) > 0 {
		block := work[len(work)-1]
		if work = work[:len(work)-1]; between[block] {
			continue
		}
		between[block] = true
		for _, pred := range c.before.Graph.Preds(block) {
			if (pred != from || block != to) && c.before.Graph.Reachable(pred) {
				work = append(work, pred)
			}
		}
	}
	return between, !between[0]
}

// alwaysLoads reports whether each path from the start of a block gets to one of the old loads, before it can stop or turn away.
func (c *checker) alwaysLoads(load int32, start graph.Node, between map[graph.Node]bool) bool {
	seen, work := map[graph.Node]bool{start: true}, []graph.Node{start}
	for len(work) > 0 {
		block := work[len(work)-1]
		work = work[:len(work)-1]
		at, end := c.before.Blocks[block].First, c.before.Blocks[block].End
		for ; at < end; at++ {
			if now, moved := c.renamed[at]; moved && now == load {
				break
			}
			if !between[block] || mayStop(c.calls, at) {
				return false
			}
		}
		if at < end {
			continue
		}
		for _, next := range c.before.Graph.Succs(block) {
			if !seen[next] {
				seen[next], work = true, append(work, next)
			}
		}
	}
	return true
}
