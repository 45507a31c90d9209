package verify

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// Unrolled checks that a function differs from another only in having several copies of some blocks.
//
// Walking both from their entries pairs each new block with an old one, whose instructions it must repeat. So the
// two take the same path if they compute the same values. They do if every operand is the copy of its old value
// that ran last: no path from its definition to the use passes another. A further phi is a copy of the value that
// all its inputs are copies of.
func Unrolled(before, after *llvmir.Function) error {
	c := &copyChecker{pair: pair{
		transformation: "unrolling", before: before, after: after,
		oldBlock: slices.Repeat([]graph.Node{none}, len(after.Blocks)), oldInstr: slices.Repeat([]int32{none}, len(after.Instrs)),
	}}
	c.uses = make([]use, 0, 2*len(after.Instrs))
	c.copies, c.isMerge = make([]int32, len(before.Blocks)), make([]bool, len(after.Instrs))
	c.oldInput, c.edges = make([]llvmir.Range, len(before.Blocks)), make([]int32, len(after.Blocks))
	if !c.sameHeader() {
		return c.fail(none, "the function has another header")
	}
	for _, step := range [...]func() error{c.pairBlocks, c.compareInstrs, c.checkUses} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

type copyChecker struct {
	pair
	reached []graph.Node // each after one of its predecessors
	copies  []int32      // by old block
	isMerge []bool       // by new instruction: it is a phi that the old function lacks
	uses    []use

	inputs   []llvmir.Incoming
	oldInput []llvmir.Range // by old block, for the phi at hand
	edges    []int32        // by new block; all zero between phis
}

// use is a read of a value before an instruction. A phi reads at the end of a predecessor.
type use struct{ value, user, at int32 }

func (c *copyChecker) pairBlocks() error {
	c.oldBlock[0], c.reached = 0, []graph.Node{0}
	for i := 0; i < len(c.reached); i++ {
		block := c.reached[i]
		c.copies[c.oldBlock[block]]++
		succs, oldSuccs := c.after.Graph.Succs(block), c.before.Graph.Succs(c.oldBlock[block])
		if len(succs) != len(oldSuccs) {
			return c.fail(c.after.Terminator(block), "has other successors")
		}
		for j, to := range succs {
			if c.oldBlock[to] == none {
				c.oldBlock[to], c.reached = oldSuccs[j], append(c.reached, to)
			}
		}
		if err := c.pairInstrs(block); err != nil {
			return err
		}
	}
	return nil
}

func (c *copyChecker) pairInstrs(block graph.Node) error {
	old, oldEnd := c.before.Blocks[c.oldBlock[block]].First, c.before.Blocks[c.oldBlock[block]].End
	for i := c.after.Blocks[block].First; i < c.after.Blocks[block].End; i++ {
		in := &c.after.Instrs[i]
		switch {
		case old == oldEnd:
			return c.fail(i, "is new")
		case in.Op == llvmir.Phi && c.before.Instrs[old].Op != llvmir.Phi:
			c.isMerge[i], c.oldInstr[i] = true, c.mergedValue(in)
		default:
			c.oldInstr[i], old = old, old+1
		}
	}
	return nil
}

// mergedValue guesses what a further phi is a copy of, from an input that has been paired already.
func (c *copyChecker) mergedValue(phi *llvmir.Instr) int32 {
	for _, definition := range c.after.Mentions(phi.Operands) {
		if definition.Instr != none && c.oldInstr[definition.Instr] != none {
			return c.oldInstr[definition.Instr]
		}
	}
	return none
}

func (c *copyChecker) compareInstrs() error {
	for _, block := range c.reached {
		for i := c.after.Blocks[block].First; i < c.after.Blocks[block].End; i++ {
			if c.oldInstr[i] == none || !c.repeats(i) {
				return c.fail(i, "is no copy of an old instruction")
			}
		}
	}
	return nil
}

// repeats compares an instruction with its original. Metadata may be lost, but not gained.
func (c *copyChecker) repeats(i int32) bool {
	in, old := &c.after.Instrs[i], &c.before.Instrs[c.oldInstr[i]]
	switch {
	case c.isMerge[i]:
		return c.oldBlock[in.Block] != old.Block && c.eachInput(i, func(input llvmir.Incoming, note func(int32)) bool {
			// The old value's name is its first token.
			return c.sameTokens(llvmir.Range{First: old.First, End: old.First + 1}, input.Value, note)
		})
	case in.Op != old.Op || !c.addsNoMetadata(old, in):
		return false
	case c.before.IsDebugInfo(old):
		return c.after.IsDebugInfo(in)
	case in.Op == llvmir.Phi:
		return c.repeatsPhi(old, i)
	}
	return c.sameTokens(llvmir.Range{First: old.Keyword, End: old.Operands.End}, llvmir.Range{First: in.Keyword, End: in.Operands.End},
		func(value int32) { c.uses = append(c.uses, use{value, i, i}) })
}

func (c *copyChecker) addsNoMetadata(old, in *llvmir.Instr) bool {
	next := in.Operands.End
	for at := old.Operands.End; at < old.End && next < in.End; at++ {
		if c.before.Text(at) == c.after.Text(next) {
			next++
		}
	}
	return next == in.End
}

func (c *copyChecker) repeatsPhi(old *llvmir.Instr, i int32) bool {
	oldInputs, err := c.before.AppendIncoming(nil, old)
	if err != nil {
		return false
	}
	for _, input := range oldInputs {
		c.oldInput[input.From] = input.Value
	}
	return c.eachInput(i, func(input llvmir.Incoming, note func(int32)) bool {
		return c.sameTokens(c.oldInput[c.oldBlock[input.From]], input.Value, note)
	})
}

// eachInput reports whether a phi has one input for each edge, and all that can be reached are right.
func (c *copyChecker) eachInput(phi int32, isRight func(input llvmir.Incoming, note func(value int32)) bool) bool {
	var err error
	if c.inputs, err = c.after.AppendIncoming(c.inputs[:0], &c.after.Instrs[phi]); err != nil {
		return false
	}
	preds := c.after.Graph.Preds(c.after.Instrs[phi].Block)
	for _, pred := range preds {
		c.edges[pred]++
	}
	for _, input := range c.inputs {
		note := func(value int32) { c.uses = append(c.uses, use{value, phi, c.after.Terminator(input.From)}) }
		c.edges[input.From]--
		if c.edges[input.From] < 0 || c.oldBlock[input.From] != none && !isRight(input, note) {
			return false
		}
	}
	return len(c.inputs) == len(preds)
}

// checkUses walks back from the uses of each value that has several copies, as far as its definition.
func (c *copyChecker) checkUses() error {
	c.uses = slices.DeleteFunc(c.uses, func(u use) bool {
		return !c.isMerge[u.value] && c.copies[c.before.Instrs[c.oldInstr[u.value]].Block] == 1
	})
	slices.SortStableFunc(c.uses, func(a, b use) int { return cmp.Compare(a.value, b.value) })
	liveIn := slices.Repeat([]int32{none}, len(c.after.Blocks)) // the last value that was found live into each block
	var work []graph.Node
	for _, u := range c.uses {
		home, old := c.after.Instrs[u.value].Block, c.oldInstr[u.value]
		block := c.after.Instrs[u.at].Block
		if block == home && u.value < u.at {
			continue
		}
		isStale := c.oldBlock[block] == c.before.Instrs[old].Block && old < c.oldInstr[u.at]
		for work = append(work[:0], block); len(work) > 0 && !isStale; {
			block, work = work[len(work)-1], work[:len(work)-1]
			if liveIn[block] == u.value {
				continue
			}
			liveIn[block], isStale = u.value, block == 0
			for _, pred := range c.after.Graph.Preds(block) {
				if pred != home && c.oldBlock[pred] != none {
					work, isStale = append(work, pred), isStale || c.oldBlock[pred] == c.before.Instrs[old].Block
				}
			}
		}
		if isStale {
			return c.fail(u.user, "reads "+c.after.Instrs[u.value].Name+", which is not the latest copy of its value")
		}
	}
	return nil
}
