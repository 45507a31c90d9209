package builder

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// code is a function before or after allocation. Block 0 is its entry.
type code struct {
	blocks []block
	regs   int
	spare  []Arg // the rest of the chunk from which args are cut
	// memory is nil for a draft, which outlives every call.
	memory *scratch.Arena
}

type blockID = graph.Node

type block struct {
	params []Arg
	instrs []instr
	succs  []edge

	// number is the block of the caller to which this one belongs.
	number                blockID
	added, placed, isDead bool
	call                  callID
	trips                 uint32
	loop                  *countedLoop // if this is the header of a For
}

type countedLoop struct {
	from, to Arg
	step     int32
}

type edge struct {
	to     blockID
	weight uint32
	args   []Arg
}

// instr is an [Op] with all of its operands in args: first the base and the stride of its address, if it has
// those, and last, until it is allocated, the sizes of its tiles.
type instr struct {
	code     OpCode
	relation Relation
	mnemonic tileir.Mnemonic
	effects  tileir.Effects
	guard    bool
	bits     int16
	offset   int32
	detail   int32 // the index of its symbol or its tag
	call     callID
	result   Arg
	args     []Arg
}

// These never reach a listing.
const (
	opMove = OpTileRow + 1 + iota
	opUndefined

	virtualTile = Frame + 1
)

const (
	integerBits = 64
	vectorBits  = 512
)

func immediate(n int64) Arg { return Arg{Immediate, n} }

func (a Arg) isVirtual() bool {
	return a.Kind == IntReg || a.Kind == VectorReg || a.Kind == virtualTile
}

func (a Arg) bits() int {
	if a.Kind == VectorReg {
		return vectorBits
	}
	return integerBits
}

// addressArgs says how many of an instruction's args are its address.
func (c OpCode) addressArgs() int {
	switch c {
	case OpLoad, OpStore, OpLoadConfig, OpStoreConfig:
		return 1
	case OpTileLoad, OpTileStore:
		return 2
	}
	return 0
}

func (c OpCode) isArithmetic() bool { return OpAdd <= c && c <= OpSelect }

func (b *block) ended() bool {
	if len(b.instrs) == 0 {
		return false
	}
	last := b.instrs[len(b.instrs)-1].code
	return last == OpJump || last == OpBranch || last == OpReturn
}

func (b *block) edgeTo(target blockID) *edge {
	for i := range b.succs {
		if b.succs[i].to == target {
			return &b.succs[i]
		}
	}
	return nil
}

func (c *code) newReg(kind ArgKind) Arg {
	c.regs++
	return Arg{kind, int64(c.regs - 1)}
}

func (c *code) newArgs(n int) []Arg {
	const chunk = 96
	if len(c.spare) < n {
		c.spare = scratch.Make[Arg](c.memory, max(n, chunk))
	}
	args := c.spare[:n:n]
	c.spare = c.spare[n:]
	return args
}

// append adds an instruction with a copy of args, or with its own if there are none.
func (c *code) append(to blockID, in instr, args ...Arg) {
	if len(args) > 0 {
		in.args = c.newArgs(len(args))
		copy(in.args, args)
	}
	b := &c.blocks[to]
	b.instrs = scratch.Append(c.memory, b.instrs, in)
}

func (c *code) flow(memory *scratch.Arena) *graph.Graph {
	edges := scratch.Reserve[graph.Edge](memory, 2*len(c.blocks))
	for from := range c.blocks {
		for _, e := range c.blocks[from].succs {
			edges = append(edges, graph.Edge{From: blockID(from), To: e.to})
		}
	}
	return graph.NewIn(memory, len(c.blocks), edges)
}
