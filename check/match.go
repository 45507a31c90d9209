package check

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/scratch"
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
