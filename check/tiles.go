package check

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
)

// claimSources claims that a tile instruction of the input finds its operands.
func (c *checker) claimSources(index int32) {
	e := &c.events[index]
	in := c.input(e)
	for i, operand := range x86.TileSources(in, c.in.Operands(in)) {
		v := c.valueOf(operand)
		// For any other tile, the program promises that the use names the shape that it has.
		reshaped := c.mayBeUndefined(v)
		if reshaped {
			c.claimShape(index, e.srcs[i], c.named(in, i))
		}
		c.work = append(c.work, goal{claim{kind: inRegister, place: int32(e.srcs[i]), value: v, reshaped: reshaped}, e.at, e.writers[i], index})
	}
}

// claimShape claims that a register is configured with a shape just before an event.
func (c *checker) claimShape(index int32, r uint8, shape [2]symbol) {
	e, last := &c.events[index], &c.lastShapes[r]
	g := goal{claim{kind: configByte, place: int32(r), shape: shape}, e.at, e.lastConfig, index}
	if last.claim == g.claim && last.last == g.last && last.at.Block == g.at.Block {
		return
	}
	*last = g
	c.work = append(c.work, g)
	g.half = 1
	c.work = append(c.work, g, goal{claim{kind: loaded}, e.at, e.lastConfig, index})
}

// passesDef reports whether a claim, on its way back to an event, passes the point where its value is made.
func (c *checker) passesDef(g *goal, writer int32) bool {
	if g.value < 0 {
		return false
	}
	t := &c.tiles[g.value]
	if t.kind == mir.Phi || t.def.Block != g.at.Block || t.def.Index > g.at.Index || writer != none && c.events[writer].at.Index >= t.def.Index {
		return false
	}
	c.refute(g, "nothing puts it there after it is defined")
	return true
}

// The follow methods take a claim back through its block, and report whether it is still open at the start.

func (c *checker) followRegister(g *goal) bool {
	if c.passesDef(g, g.last) {
		return false
	}
	if g.last == none {
		return true
	}
	e, v := &c.events[g.last], g.value
	switch {
	case e.kind > dot:
		c.blame(g, e.at, "wipes it")
		return false
	case v == anything:
		return false
	case e.kind == dot && c.input(e).Def == v:
		return false
	case e.kind == reload:
		c.work = append(c.work, goal{claim{kind: inSlot, place: e.detail, value: v}, e.at, g.last, g.last})
	case e.kind == zero && (v == undefined || c.tiles[v].isZero):
	case e.kind == load && c.isLoadOf(e, v):
		c.claimLoad(g.last, v)
	default:
		c.blame(g, e.at, "puts something else there")
		return false
	}
	if e.justified = true; !g.reshaped {
		c.claimShape(g.last, e.reg, c.shapeOf(v))
	}
	return false
}

func (c *checker) isLoadOf(e *event, v mir.Reg) bool {
	if v < 0 || c.tiles[v].kind != mir.TileLoad {
		return false
	}
	want, got := c.definition(v), c.out.At(e.at)
	return want.RealOpcode() == got.RealOpcode() && sameOperands(want, c.in.Operands(want)[want.Kind.ShapeOperands():], got, c.out.Operands(got))
}

func (c *checker) claimLoad(index int32, v mir.Reg) {
	e := &c.events[index]
	c.tiles[v].isLoaded = true
	def, _ := c.in.Def(v)
	if def.Block == c.blocks[e.at.Block].owner && e.detail <= def.Index && def.Index < e.source {
		return // it stands where the input has it
	}
	g := goal{claim{kind: inMemory, value: v}, e.at, index, index}
	for _, operand := range c.out.Operands(c.out.At(e.at)) {
		if c.noteRead(operand.Reg()); operand.Kind == mir.Physical {
			c.refute(&g, "its address has a physical register, which may have changed")
		}
	}
	c.work = append(c.work, g)
}

// lastSpill returns the last event before another that stores to a slot, or none.
func (c *checker) lastSpill(slot, before int32) int32 {
	spills := c.spills[slot]
	if i, _ := slices.BinarySearch(spills, before); i > 0 {
		return spills[i-1]
	}
	return none
}

func (c *checker) followSlot(g *goal) bool {
	writer := c.lastSpill(g.place, g.last)
	if writer < c.blocks[g.at.Block].firstEvent {
		writer = none
	}
	if c.passesDef(g, writer) {
		return false
	}
	if writer == none {
		return true
	}
	e := &c.events[writer]
	e.justified = true
	// A reload and a spill may feed each other around a loop.
	if cl := (claim{kind: inRegister, place: int32(e.srcs[0]), value: g.value}); c.seen.add(&cl, int32(len(c.blocks))+writer) {
		c.work = append(c.work, goal{cl, e.at, e.writers[0], writer})
	}
	return false
}

func (c *checker) followMemory(g *goal) bool {
	from, def := int32(0), c.tiles[g.value].def
	ends := def.Block == g.at.Block && def.Index <= g.at.Index
	if ends {
		from = def.Index
	}
	writes := c.writesIn(g.at.Block)
	if i, _ := slices.BinarySearch(writes, from); i < len(writes) && writes[i] < g.at.Index {
		c.blame(g, mir.Position{Block: g.at.Block, Index: writes[i]}, "may write memory")
		return false
	}
	return !ends
}

// writesIn lists the instructions of a block that may write the program's memory. Our slots are no part of that.
func (c *checker) writesIn(b mir.BlockID) []int32 {
	if c.writes == nil {
		c.writes = make([][]int32, len(c.blocks))
	}
	if c.writes[b] != nil {
		return c.writes[b]
	}
	writes, instrs := []int32{}, c.out.Blocks[b].Instrs
	events := c.events[c.blocks[b].firstEvent:c.blocks[b].endEvent]
	for i := range int32(len(instrs)) {
		isOurs := false
		if len(events) > 0 && events[0].at.Index == i {
			kind := events[0].kind
			isOurs, events = kind == spill || kind >= clearConfig && kind <= release, events[1:]
		}
		if !isOurs && instrs[i].MayWriteMemory() {
			writes = append(writes, i)
		}
	}
	c.writes[b] = writes
	return writes
}

// justifyTheRest deals with the tile instructions that no use needs, since those too could fault.
func (c *checker) justifyTheRest() {
	tried := mir.Position{Block: none} // the loads of the input up to here are spoken for
	for i := int32(0); int(i) < len(c.events) && c.err == nil; i++ {
		switch e := &c.events[i]; {
		case e.justified:
		case e.kind == spill:
			c.work = append(c.work, goal{claim{kind: inRegister, place: int32(e.srcs[0]), value: anything}, e.at, e.writers[0], i})
		case e.kind == load:
			if owner := c.blocks[e.at.Block].owner; tried.Block != owner || tried.Index < e.detail {
				tried = mir.Position{Block: owner, Index: e.detail}
			}
			for ; !e.justified && tried.Index < e.source; tried.Index++ {
				if v := c.in.At(tried).Def; c.isTile(v) && !c.tiles[v].isLoaded && c.isLoadOf(e, v) {
					e.justified = true
					c.claimShape(i, e.reg, c.shapeOf(v))
				}
			}
			fallthrough
		case e.kind == zero, e.kind == reload:
			if !e.justified {
				c.fail(e.at, "makes a tile that nothing reads and that the input does not make here")
			}
		}
		c.drain()
	}
}
