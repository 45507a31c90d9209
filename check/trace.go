package check

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

// eventKind says what an output instruction does to the tile unit or to our slots.
type eventKind uint8

const (
	load eventKind = iota // from the program's memory
	zero
	reload
	dot
	read // a store of the program, or a move of a row
	spill
	exit

	// These concern the config. From loadConfig on, they also wipe the registers.
	clearConfig // zeroes eight bytes
	setByte
	loadConfig
	release
	call
	ownConfig // the input's own ldtilecfg or tilerelease
	ownTileOp // the input's use of fixed registers
)

// event is an output instruction that claims can be about.
type event struct {
	kind      eventKind
	justified bool // a claim about a value has needed it
	reg       uint8
	srcs      [3]uint8
	constant  uint8 // what a setByte writes, unless that is
	computed  int32 // at run time: then 1 + its index in facts

	at     mir.Position
	source int32 // the index in its block's owner of the input instruction that it is, or precedes

	// The last events before it in its block that concern its sources and the config.
	writers    [3]int32
	lastConfig int32

	// detail is the N of a spill's or reload's %stack.N, the offset that a config
	// event writes, or the first input instruction that a load may stand for.
	detail int32
}

// lastEvents are indexes of events, or none at the start of a block.
type lastEvents struct {
	writers [palette.Tiles]int32
	config  int32
}

var noEvents = lastEvents{[palette.Tiles]int32{none, none, none, none, none, none, none, none}, none}

// trace is the events of the output, each block's together.
type trace struct {
	events []event
	last   lastEvents

	slotSizes  map[int32]int32   // the stack objects that the output has added
	spills     map[int32][]int32 // by slot
	configSlot int32
}

func (c *checker) startTrace() {
	count := 0
	for b := range c.out.Blocks {
		for i := range c.out.Blocks[b].Instrs {
			if in := &c.out.Blocks[b].Instrs[i]; in.Kind.IsTile() || in.Def == mir.NoReg && in.Kind != mir.Branch && in.Kind != mir.Jump {
				count++
			}
		}
	}
	c.events, c.slotSizes, c.spills, c.configSlot = scratch.Reserve[event](c.in.Scratch, count), map[int32]int32{}, map[int32][]int32{}, none
	for _, object := range c.out.StackObjects() {
		c.slotSizes[object.ID] = object.Size
	}
	for _, object := range c.in.StackObjects() {
		delete(c.slotSizes, object.ID)
	}
}

func (c *checker) record(e event) {
	index := int32(len(c.events))
	e.at, e.source, e.lastConfig = c.at, c.next.Index, c.last.config
	for i, r := range e.srcs {
		e.writers[i] = c.last.writers[r]
	}
	c.events = append(c.events, e)
	switch {
	case e.kind <= dot:
		c.last.writers[e.reg] = index
	case e.kind >= loadConfig:
		for r := range c.last.writers {
			c.last.writers[r] = index
		}
	}
	if e.kind >= clearConfig {
		c.last.config = index
	}
}

// input returns the instruction of the input that an event is.
func (c *checker) input(e *event) *mir.Instr {
	return c.in.At(mir.Position{Block: c.blocks[e.at.Block].owner, Index: e.source})
}

// readTiles fills in the tile registers of a real tile instruction.
func (c *checker) readTiles(got *mir.Instr, e *event) {
	first, count := got.Kind.TileOperands()
	for i, operand := range c.out.Operands(got)[first : first+count] {
		if e.srcs[i] = uint8(operand.Value); operand.Kind != mir.PhysTile {
			e.srcs[i] = 0
			c.fail(c.at, "reads %s, which is not a tile register", got.Text(operand))
		}
	}
	if result, ok := got.DefinedTile(); ok == got.Kind.DefinesTile() {
		e.reg = uint8(result)
	} else {
		c.fail(c.at, "has the wrong kind of result")
	}
}

// matchTileOp takes the real form of a dot product, a store or a row move.
func (c *checker) matchTileOp(want, got *mir.Instr) bool {
	if got.IsPseudo() || got.RealOpcode() != want.RealOpcode() {
		return false
	}
	wanted, operands := c.in.Operands(want)[want.Kind.ShapeOperands():], c.out.Operands(got)
	first, count := want.Kind.TileOperands()
	if !sameOperands(want, wanted[:first], got, operands[:first]) || !sameOperands(want, wanted[first+count:], got, operands[first+count:]) ||
		want.Kind == mir.TileRow && (want.Def == mir.NoReg || c.out.Counterpart(c.in, want.Def) != got.Def) {
		return false
	}
	e := event{kind: read}
	if c.readTiles(got, &e); want.Kind == mir.TileDot {
		e.kind, c.tiles[want.Def].def = dot, c.at
		if e.reg != e.srcs[0] || e.srcs[0] == e.srcs[1] || e.srcs[0] == e.srcs[2] || e.srcs[1] == e.srcs[2] {
			c.fail(c.at, "needs three different registers, with the result in the first")
		}
	}
	c.record(e)
	return true
}

// ourSlot returns the added stack object that an address lies in.
func (c *checker) ourSlot(address []mir.Operand) (id int32, ok bool) {
	if len(address) < mir.AddressOperands || address[0].Kind != mir.StackRef {
		return 0, false
	}
	_, ok = c.slotSizes[address[0].Value]
	return address[0].Value, ok
}

// matchNewTileOp takes a tile instruction that the output need not have at this point.
func (c *checker) matchNewTileOp(got *mir.Instr) bool {
	var e event
	operands := c.out.Operands(got)
	slot, isSlot := c.ourSlot(operands)
	switch {
	case got.IsPseudo():
		c.fail(c.at, "is still a pseudo")
		return true
	case got.Kind == mir.Release:
		e.kind = release
	case got.Kind == mir.LoadConfig && c.configOffset(operands) == 0:
		e.kind = loadConfig
	case got.Kind == mir.TileZero:
		e.kind = zero
	case got.Kind == mir.TileLoad && !isSlot:
		e.kind, e.detail = load, c.gap
	case got.Kind == mir.TileLoad:
		e.kind, e.detail = reload, slot
	case got.Kind == mir.TileStore && isSlot:
		e.kind, e.detail = spill, slot
		c.spills[slot] = append(c.spills[slot], int32(len(c.events)))
	default:
		return false
	}
	if e.kind == reload || e.kind == spill {
		if c.slotSizes[slot] < palette.TileBytes || !operands[1].Is(mir.Immediate, 1) || !c.isStride(operands[2]) ||
			!operands[3].Is(mir.Immediate, 0) || operands[4].Kind != mir.NoRegister {
			c.fail(c.at, "should address a whole slot of %d bytes with a stride of %d", palette.TileBytes, palette.MaxColsb)
		}
	}
	c.readTiles(got, &e)
	c.record(e)
	return true
}

func (c *checker) isStride(operand mir.Operand) bool {
	if !c.isAvailable(operand, c.at) {
		return false
	}
	def, _ := c.out.Def(operand.Reg())
	in := c.out.At(def)
	c.operands = c.out.ReadOperands(c.operands[:0], in)
	return in.Opcode() == "MOV32ri64" && len(c.operands) == 1 && c.operands[0].Is(mir.Immediate, palette.MaxColsb)
}

// configOffset returns the byte of the config that an address names, or none.
func (c *checker) configOffset(address []mir.Operand) int32 {
	slot, ok := c.ourSlot(address)
	if !ok || c.slotSizes[slot] != palette.ConfigSize || c.configSlot != none && c.configSlot != slot ||
		address[2].Kind != mir.NoRegister || address[3].Kind != mir.Immediate || address[4].Kind != mir.NoRegister ||
		uint32(address[3].Value) >= palette.ConfigSize {
		return none
	}
	c.configSlot = slot
	return address[3].Value
}
