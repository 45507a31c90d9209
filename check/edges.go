package check

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
)

// matchGuard takes `JCC cold, not equal; JMP rest`, and a cold block of added code that leads to the rest.
func (c *checker) matchGuard(branch *mir.Instr) {
	const notEqual = 5
	guard, operands := c.at, c.out.Operands(branch)
	cold, _ := c.out.BlockNumbered(operands[0].Value)
	c.at.Index++
	rest := c.jumpTarget()
	if len(operands) != 2 || !operands[1].Is(mir.Immediate, notEqual) || rest == none || rest == cold ||
		!c.isNew(cold) || !c.isNew(rest) || len(c.out.Blocks[guard.Block].Succs) != 2 || c.condition.lastConfig != c.last.config {
		c.fail(guard, "is not a guard, which jumps to a new block if the config differs, and goes on in another")
		return
	}
	if c.busy()&x86.Pinned != 0 {
		c.fail(guard, "splits its block while physical registers are live")
	}
	c.blocks[guard.Block].equalTo, c.blocks[guard.Block].compared = rest, c.comparisons[c.condition.first:c.condition.end]
	c.end()
	c.begin(cold)
	for got := c.current(); c.err == nil && got != nil && !got.Kind.IsTerminator(); got = c.current() {
		c.matchNew(got, nil)
		c.at.Index++
	}
	if c.jumpTarget() != rest || len(c.out.Blocks[cold].Succs) != 1 {
		c.fail(c.at, "does not return from the cold block of a guard to the code that follows it")
	}
	c.end()
	c.begin(rest)
	c.flagsChanged = true
}

// jumpTarget returns where the output goes from here if all that is left of the block is a jump or nothing, and else none.
func (c *checker) jumpTarget() mir.BlockID {
	got := c.current()
	if got == nil {
		if next, falls := c.out.FallsTo(c.at.Block); falls {
			return next
		}
		return none
	}
	if c.at.Index++; got.Kind != mir.Jump || c.current() != nil {
		return none
	}
	target, _ := c.out.BlockNumbered(c.out.Operands(got)[0].Value)
	return target
}

// matchExit matches a block's terminators, the first of which is want, and its edges.
func (c *checker) matchExit(want *mir.Instr) {
	b, last := c.next.Block, c.at.Block
	type jump struct {
		at       mir.Position
		from, to mir.BlockID // its target in the input and the output
	}
	jumps := make([]jump, 0, 4)
	for ; want != nil && c.err == nil; want = c.expected() {
		got := c.current()
		isJump := want.Kind == mir.Branch || want.Kind == mir.Jump
		switch {
		case got == nil, got.Kind != want.Kind, !isJump && !want.Same(got),
			isJump && !sameOperands(want, c.in.Operands(want)[1:], got, c.out.Operands(got)[1:]):
			c.fail(c.at, "stands where %s should", quote(want))
		case isJump:
			from, _ := c.in.BlockNumbered(c.in.Operands(want)[0].Value)
			to, _ := c.out.BlockNumbered(c.out.Operands(got)[0].Value)
			jumps = append(jumps, jump{c.at, from, to})
		case want.Kind == mir.Return:
			c.record(event{kind: exit})
		}
		c.at.Index++
		c.next.Index++
	}
	if next, falls := c.in.FallsTo(b); falls {
		jumps = append(jumps, jump{c.at, next, c.jumpTarget()})
	} else if _, falls := c.out.FallsTo(last); falls || c.current() != nil {
		c.fail(c.at, "goes on where the input does not")
	}
	c.end()
	c.matchEdges(b, last)
	for _, j := range jumps {
		if c.err == nil && (j.to == none || c.destination(j.to) != j.from) {
			c.fail(j.at, "does not lead to bb.%d", c.in.Blocks[j.from].Number)
		}
	}
}

// destination returns the input block that an output block is, or that its edge leads to.
func (c *checker) destination(b mir.BlockID) mir.BlockID {
	if c.isNew(b) {
		return c.blocks[b].target
	}
	return c.blocks[b].owner
}

func (c *checker) matchEdges(b, last mir.BlockID) {
	old, succs := &c.in.Blocks[b], c.out.Blocks[last].Succs
	end := mir.Position{Block: last, Index: int32(len(c.out.Blocks[last].Instrs))}
	for _, succ := range succs {
		if !c.isNew(succ.Block) || c.err != nil {
			continue
		}
		c.next, c.gap, c.entry = mir.Position{Block: b, Index: int32(len(old.Instrs))}, int32(len(old.Instrs)), c.peekDestination(succ.Block)
		c.begin(succ.Block)
		c.matchAdded(nil)
		target := c.jumpTarget()
		c.end()
		if target == none || c.isNew(target) || c.blocks[target].owner != c.entry || len(c.out.Blocks[c.at.Block].Succs) != 1 || !c.out.LeavesAtEnd(last, succ.Block) {
			c.fail(mir.Position{Block: succ.Block}, "starts a new block that does not lie on an edge of the input")
			return
		}
		if c.blocks[succ.Block].target = c.entry; old.JumpsIndirectly() {
			if c.redirected == nil {
				c.redirected, c.tables = map[mir.TableEntry]int32{}, c.in.OwnJumpTables()
			}
			table, isOwn := c.tables[b]
			if !isOwn {
				c.fail(end, "has a new successor, but no jump table of its own to lead there")
			}
			c.redirected[mir.TableEntry{Table: table, Target: c.in.Blocks[c.entry].Number}] = c.out.Blocks[succ.Block].Number
		}
	}
	if c.err != nil {
		return
	}
	got, want := make([]mir.BlockID, 0, 4), make([]mir.BlockID, 0, 4)
	for _, succ := range succs {
		got = append(got, c.destination(succ.Block))
	}
	for _, succ := range old.Succs {
		want = append(want, succ.Block)
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		c.fail(end, "has other successors than bb.%d of the input", old.Number)
	}
}

// peekDestination follows new blocks to the first old one.
func (c *checker) peekDestination(b mir.BlockID) mir.BlockID {
	for range c.out.Blocks {
		succs := c.out.Blocks[b].Succs
		if !c.isNew(b) || len(succs) == 0 {
			break
		}
		b = succs[0].Block
	}
	return c.blocks[b].owner
}

func (c *checker) matchPhi(old, at mir.Position) {
	want, got := c.in.At(old), c.out.At(at)
	for _, pred := range c.flow.Preds(at.Block) {
		if !c.flow.Reachable(pred) {
			continue
		}
		wanted, _ := c.inPhis.input(c.in, want, c.blocks[pred].owner)
		if input, ok := c.outPhis.input(c.out, got, pred); !ok || got.Text(input) != want.Text(wanted) {
			c.fail(at, "should take %s from bb.%d", want.Text(wanted), c.out.Blocks[pred].Number)
		}
	}
}

func (c *checker) matchJumpTables() {
	same := len(c.in.JumpTables()) == len(c.out.JumpTables())
	for id, table := range c.in.JumpTables() {
		same = same && slices.EqualFunc(table, c.out.JumpTables()[id], func(want, got int32) bool {
			if number, ok := c.redirected[mir.TableEntry{Table: id, Target: want}]; ok {
				want = number
			}
			return want == got
		})
	}
	if !same {
		c.fail(mir.Position{}, "starts a function whose jump tables do not match its edges")
	}
}
