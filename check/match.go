package check

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
)

// matching lines the output up with the input. An input block becomes the output
// block of its number, continued after each guard in a new one. An edge may get new blocks too.
type matching struct {
	blocks []outBlock
	order  []mir.BlockID // in which they were matched: each loop together
	phys   *x86.PhysRegs // of the input

	at    mir.Position // in the output
	next  mir.Position // in the input: the next instruction that the output must have
	gap   int32        // in the input: the first after the last one that it had
	entry mir.BlockID  // the input block whose edge is being matched leads here, or none

	oldPhis    [][2]mir.Position     // in the input and the output
	tables     map[mir.BlockID]int32 // of the input
	redirected map[mir.TableEntry]int32
}

type outBlock struct {
	matched bool
	rank    int32       // in order
	owner   mir.BlockID // the input block that it is part of, or that its edge leaves
	target  mir.BlockID // for the first block of an edge: the input block that it leads to

	firstEvent, endEvent int32
	last                 lastEvents // at its end

	// A block that ends in a guard goes to equalTo if the config has the compared bytes.
	equalTo  mir.BlockID
	compared []comparison
}

func (c *checker) match() {
	c.phys, c.blocks = x86.NewPhysRegs(c.in), scratch.Repeat(c.in.Scratch, outBlock{owner: none, target: none, equalTo: none}, len(c.out.Blocks))
	c.startTrace()
	for b := range mir.BlockID(len(c.in.Blocks)) {
		head, ok := c.out.BlockNumbered(c.in.Blocks[b].Number)
		if !ok || (b == 0) != (head == 0) {
			c.fail(mir.Position{}, "starts a function that lacks the input's bb.%d, or has another entry", c.in.Blocks[b].Number)
			return
		}
		c.blocks[head].owner = b
	}
	nest, err := c.in.Graph().Nest()
	if err != nil {
		c.err = c.in.FunctionErrorf("%v; split the function", err)
		return
	}
	c.order = scratch.Reserve[mir.BlockID](c.in.Scratch, len(c.blocks))
	for _, b := range nest.Order {
		if c.matchBlock(b); c.err != nil {
			return
		}
	}
	for _, pair := range c.oldPhis {
		c.matchPhi(pair[0], pair[1])
	}
	c.matchJumpTables()
	c.seen = claimSet{pages: scratch.Make[page](c.in.Scratch, (len(c.blocks)+len(c.events))/64+1), memory: c.in.Scratch}
	for b := range mir.BlockID(len(c.out.Blocks)) {
		for i, instrs := 0, c.out.Blocks[b].Instrs; !c.blocks[b].matched && i < len(instrs); i++ {
			if instrs[i].IsPseudo() {
				c.fail(mir.Position{Block: b, Index: int32(i)}, "is still a pseudo")
			}
		}
	}
}

func (c *checker) head(b mir.BlockID) mir.BlockID {
	head, _ := c.out.BlockNumbered(c.in.Blocks[b].Number)
	return head
}

func (c *checker) isNew(b mir.BlockID) bool {
	_, old := c.in.BlockNumbered(c.out.Blocks[b].Number)
	return !old
}

// begin starts to match an output block.
func (c *checker) begin(b mir.BlockID) {
	block := &c.blocks[b]
	if block.matched {
		c.fail(mir.Position{Block: b}, "starts a new block that is entered from two places")
	}
	block.matched, block.owner, block.firstEvent = true, c.next.Block, int32(len(c.events))
	block.rank, c.order = int32(len(c.order)), append(c.order, b)
	c.at, c.last, c.condition = mir.Position{Block: b}, noEvents, fact{}
}

func (c *checker) end() {
	block := &c.blocks[c.at.Block]
	block.endEvent, block.last = int32(len(c.events)), c.last
}

// current returns the output instruction at hand, or nil at the end of its block.
func (c *checker) current() *mir.Instr {
	instrs := c.out.Blocks[c.at.Block].Instrs
	for ; int(c.at.Index) < len(instrs); c.at.Index++ {
		if instrs[c.at.Index].Kind != mir.Debug {
			return &instrs[c.at.Index]
		}
	}
	return nil
}

// expected returns the next input instruction that the output must have, or nil at the end of the block.
// The loads and zeros that it passes may be anywhere in the output from here on, or nowhere.
func (c *checker) expected() *mir.Instr {
	instrs := c.in.Blocks[c.next.Block].Instrs
	for c.gap = c.next.Index; int(c.next.Index) < len(instrs); c.next.Index++ {
		in := &instrs[c.next.Index]
		if in.Kind != mir.TileDot && c.isTile(in.Def) {
			c.tiles[in.Def].def = c.at
		} else if in.Kind != mir.Debug {
			return in
		}
	}
	return nil
}

func (c *checker) matchBlock(b mir.BlockID) {
	c.next, c.entry = mir.Position{Block: b}, none
	c.begin(c.head(b))
	if old, head := &c.in.Blocks[b], &c.out.Blocks[c.at.Block]; old.LiveIns() != head.LiveIns() {
		c.fail(c.at, "starts a block whose live-in registers differ from the input's")
	}
	want := c.expected()
	for ; c.err == nil; want = c.expected() {
		if !c.matchAdded(want) {
			break
		}
		c.at.Index++
		c.next.Index++
	}
	c.matchExit(want)
}

// matchAdded goes through added code, and reports whether it has stopped at the counterpart of want.
// It also stops at the terminators of a block, other than those of a guard.
func (c *checker) matchAdded(want *mir.Instr) (found bool) {
	for c.err == nil {
		got := c.current()
		switch {
		case got != nil && got.Kind == mir.Branch && c.condition.kind == differences:
			c.matchGuard(got)
		case got == nil || got.Kind.IsTerminator():
			c.checkFlagsKept()
			return false
		case want != nil && c.matchOld(want, got):
			c.checkFlagsKept()
			return true
		default:
			c.matchNew(got, want)
			c.at.Index++
		}
	}
	return false
}

func (c *checker) matchOld(want, got *mir.Instr) bool {
	switch {
	case want.Kind != got.Kind:
		return false
	case want.Kind == mir.Phi:
		if c.out.Counterpart(c.in, want.Def) != got.Def {
			return false
		}
		c.oldPhis = append(c.oldPhis, [2]mir.Position{c.next, c.at})
	case want.IsPseudo():
		return c.matchTileOp(want, got)
	case !want.Same(got), c.feedsAddedCode(got):
		return false
	case want.Kind == mir.LoadConfig || want.Kind == mir.Release:
		c.record(event{kind: ownConfig})
	case want.Kind.IsTile():
		c.record(event{kind: ownTileOp})
	case want.Kind == mir.Call || want.Kind == mir.Escape:
		c.record(event{kind: call})
	}
	return true
}

// feedsAddedCode spots a comparison that added code repeats from the input: the same text, but for a new result.
func (c *checker) feedsAddedCode(got *mir.Instr) bool {
	instrs := c.out.Blocks[c.at.Block].Instrs
	if got.Def != mir.NoReg || got.Kind != mir.Other || int(c.at.Index)+1 == len(instrs) {
		return false
	}
	next := &instrs[c.at.Index+1]
	return next.Kind == mir.Other && c.isNewReg(next.Def) && x86.ReadsFlags(next)
}

func sameOperands(a *mir.Instr, as []mir.Operand, b *mir.Instr, bs []mir.Operand) bool {
	return slices.EqualFunc(as, bs, func(x, y mir.Operand) bool { return a.Text(x) == b.Text(y) })
}
