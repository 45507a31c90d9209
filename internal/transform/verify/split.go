package verify

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// Split checks that a function differs from another only in running some loops of one block several times over.
// The claim is that each block is replaced, in place, by as many as parts says.
//
// Such a loop must have no effects, so that each part finds the same memory. A part must start from the same values,
// take its own copy of every operand that the loop computes, and have the loop's branch. Then it makes the same trips
// and ends with the same values, and later code may read those of any part. Each instruction must be in some part,
// so that no fault is lost.
func Split(before, after *llvmir.Function, parts []int) error {
	c := splitChecker{pair: pair{transformation: "splitting", before: before, after: after}, parts: parts}
	for old, count := range parts {
		c.firstPart = append(c.firstPart, graph.Node(len(c.oldBlock)))
		c.oldBlock = append(c.oldBlock, slices.Repeat([]graph.Node{graph.Node(old)}, max(count, 1))...)
	}
	if !c.sameHeader() || len(parts) != len(before.Blocks) || len(c.oldBlock) != len(after.Blocks) {
		return c.fail(none, "the function has another outline")
	}
	if err := c.pairInstrs(); err != nil {
		return err
	}
	for i := range int32(len(after.Instrs)) {
		if !c.repeats(i) {
			return c.fail(i, "is no copy of an old instruction")
		}
	}
	return nil
}

type splitChecker struct {
	pair
	parts     []int
	firstPart []graph.Node // by old block
}

// pairInstrs guesses the original of each instruction from its name, to which a part adds a prefix.
func (c *splitChecker) pairInstrs() error {
	isKept := make([]bool, len(c.before.Instrs))
	for block, span := range c.after.Blocks {
		isSplit, old := c.parts[c.oldBlock[block]] > 1, c.before.Blocks[c.oldBlock[block]]
		for i := span.First; i < span.End; i++ {
			for isSplit && old.First < old.End && !c.hasNameOf(block, i, old.First) {
				old.First++
			}
			if old.First == old.End {
				return c.fail(i, "is new")
			}
			c.oldInstr, isKept[old.First] = append(c.oldInstr, old.First), true
			old.First++
		}
	}
	for i := range c.before.Instrs {
		in := &c.before.Instrs[i]
		succs := c.before.Graph.Succs(in.Block)
		isBackEdge := in.Op == llvmir.Branch && len(succs) == 2 && (succs[0] == in.Block) != (succs[1] == in.Block)
		switch {
		case !isKept[i]:
			return c.fail(none, c.before.Source(in.Range)+" is lost")
		case c.parts[in.Block] > 1 && (len(c.before.Graph.Preds(in.Block)) != 2 || !isBackEdge && !c.before.IsRepeatable(in) && !c.before.IsDebugInfo(in)):
			return c.fail(none, c.before.Source(in.Range)+" runs more often")
		}
	}
	return nil
}

func (c *splitChecker) hasNameOf(block int, instr, old int32) bool {
	label, oldLabel := c.after.Label(graph.Node(block)), c.before.Label(c.oldBlock[block])
	name, oldName := c.after.Instrs[instr].Name, c.before.Instrs[old].Name
	if oldName == "" || name == "" || label == oldLabel {
		return name == oldName && c.after.IsDebugInfo(&c.after.Instrs[instr]) == c.before.IsDebugInfo(&c.before.Instrs[old])
	}
	bare := func(name string) string { return strings.TrimLeft(name, `%"`) }
	return strings.HasSuffix(name, bare(oldName)) && len(bare(name))-len(bare(oldName)) == len(bare(label))-len(bare(oldLabel))
}

func (c *splitChecker) repeats(i int32) bool {
	in, old := &c.after.Instrs[i], &c.before.Instrs[c.oldInstr[i]]
	if c.before.IsDebugInfo(old) {
		return c.after.IsDebugInfo(in)
	}
	if in.End-in.First != old.End-old.First {
		return false
	}
	for offset := range in.End - in.First {
		was, now := llvmir.Range{First: old.First + offset, End: old.First + offset + 1}, llvmir.Range{First: in.First + offset, End: in.First + offset + 1}
		if named, ok := local(c.before, was.First); ok && named.Instr == none {
			current, ok := local(c.after, now.First)
			if !ok || current.Instr != none || current.Block != c.label(in, named.Block) {
				return false
			}
			continue
		}
		isOwn := true
		same := c.sameTokens(was, now, func(value int32) {
			home := c.after.Instrs[value].Block
			isOwn = home == in.Block || c.oldBlock[home] != old.Block
		})
		if !same || !isOwn {
			return false
		}
	}
	return true
}

// label returns the block that a phi or a branch must name in place of an old one.
func (c *splitChecker) label(in *llvmir.Instr, old graph.Node) graph.Node {
	lastPart := func(old graph.Node) graph.Node { return c.firstPart[old] + graph.Node(max(c.parts[old], 1)) - 1 }
	switch own := c.oldBlock[in.Block]; {
	case old == own:
		return in.Block
	case in.Op == llvmir.Phi && in.Block > c.firstPart[own]:
		return in.Block - 1
	case in.Op == llvmir.Phi:
		return lastPart(old)
	case in.Block < lastPart(own):
		return in.Block + 1
	}
	return c.firstPart[old]
}
