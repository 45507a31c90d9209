package verify

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// Facts tells what the instructions of the old function do. They are given by their index.
type Facts interface {
	Effects(instr int32) tileir.Effects
	// MustOrder reports whether either of two instructions of a block may write memory that the other touches.
	MustOrder(x, y int32) bool
}

// Scheduled checks that a function differs from another only in a harmless order within its blocks.
// The claim is that instruction i of the new one is instruction order[i] of the old one.
//
// Every instruction must be unchanged, and follow its operands. Nothing may pass an instruction that could end the
// program or wipe the tiles. Those with effects must keep their order, and a tile load may pass only those of them
// that leave its memory alone.
func Scheduled(before, after *llvmir.Function, order []int32, facts Facts) error {
	c := &orderChecker{pair: pair{transformation: "scheduling", before: before, after: after, oldInstr: order}, facts: facts}
	if !c.sameHeader() || !slices.Equal(before.Blocks, after.Blocks) || len(order) != len(after.Instrs) {
		return c.fail(none, "the function has another outline")
	}
	for block := range graph.Node(len(after.Blocks)) {
		c.oldBlock = append(c.oldBlock, block)
	}
	taken := make([]bool, len(order))
	for i, old := range order {
		if old < 0 || int(old) >= len(order) || taken[old] || before.Instrs[old].Block != after.Instrs[i].Block {
			return c.fail(int32(i), "stands for no instruction of its block")
		}
		taken[old] = true
	}
	for _, block := range after.Blocks {
		if err := c.compareInstrs(block); err != nil {
			return err
		}
		if slices.IsSorted(order[block.First:block.End]) {
			continue
		}
		if err := c.checkOrder(block); err != nil {
			return err
		}
	}
	return nil
}

type orderChecker struct {
	pair
	facts Facts
}

func (c *orderChecker) compareInstrs(block llvmir.Block) error {
	for i := block.First; i < block.End; i++ {
		in, isEarly := &c.after.Instrs[i], false
		same := c.sameTokens(c.before.Instrs[c.oldInstr[i]].Range, in.Range, func(value int32) {
			isEarly = isEarly || i < value && c.oldInstr[value] < c.oldInstr[i]
		})
		switch {
		case !same:
			return c.fail(i, "has changed")
		case isEarly && !c.after.IsDebugInfo(in):
			return c.fail(i, "comes before its operand")
		}
	}
	return nil
}

// role says how freely an instruction may move.
type role uint8

const (
	free role = iota
	tileLoad
	ordered
	fence
)

func (c *orderChecker) roleOf(old int32) role {
	in := &c.before.Instrs[old]
	name, _, _ := c.before.Callee(in)
	intrinsic, isAMX := llvmir.FindIntrinsic(name)
	switch op := intrinsic.Mnemonic.Op(); {
	case c.before.IsDebugInfo(in):
		return free
	case in.Op == llvmir.Phi, in.Op == llvmir.Pad, in.Op.IsTerminator(), isAMX && intrinsic.Form != llvmir.Virtual, name == llvmir.ScopeDeclaration:
		return fence
	case op == tileir.Load:
		return tileLoad
	case op == tileir.Zero, op == tileir.Dot:
		return free
	}
	switch effects := c.facts.Effects(old); {
	case effects&^tileir.WritesMemory != 0:
		return fence
	case effects == 0 && c.before.IsArithmetic(in):
		return free
	}
	return ordered
}

func (c *orderChecker) checkOrder(block llvmir.Block) error {
	// rank counts the instructions before each old one that keep their order.
	var kept []int32
	roles, rank := make([]role, block.End-block.First), make([]int, block.End-block.First)
	for old := block.First; old < block.End; old++ {
		roles[old-block.First], rank[old-block.First] = c.roleOf(old), len(kept)
		if roles[old-block.First] >= ordered {
			kept = append(kept, old)
		}
	}
	newRank, latest := 0, int32(none)
	for i := block.First; i < block.End; i++ {
		old := c.oldInstr[i]
		role, oldRank := roles[old-block.First], rank[old-block.First]
		switch {
		case role == fence && (old != i || latest > old):
			return c.fail(i, "has been passed")
		case role >= ordered && oldRank != newRank:
			return c.fail(i, "has passed another instruction with effects")
		case role >= ordered:
			newRank++
		case role == tileLoad:
			passed := kept[min(oldRank, newRank):max(oldRank, newRank)]
			if slices.ContainsFunc(passed, func(other int32) bool { return c.facts.MustOrder(old, other) }) {
				return c.fail(i, "has passed a write to its memory")
			}
		}
		latest = max(latest, old)
	}
	return nil
}
