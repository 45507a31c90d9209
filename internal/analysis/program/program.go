// Package program boils a tileir function down to what tile allocation needs:
// tile values with their shapes and live ranges, in blocks with frequencies.
package program

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
	"github.com/tilecfg/tilecfg/tileir"
)

// None marks the absence of a block, loop, op, value or shape.
const None = -1

// Program is the tile work of one function. Copies, undefined tiles, and
// phis that are dead or merge a single value have been resolved away.
type Program struct {
	Func   *tileir.Func
	Graph  *graph.Graph
	Memory *scratch.Arena // may be nil

	// Blocks holds the reachable blocks, each loop contiguous, and Index maps a tileir.BlockID to its place.
	Blocks []Block
	Index  []int32
	Loops  []graph.Loop
	Edges  []Edge
	Ops    []Op
	Values []ValueInfo
	Shapes []Shape

	// Transfers counts the slots through which Put and Get ops pass phi inputs.
	Transfers int32
	// HasFixedTiles says that the function also uses physical tile registers.
	HasFixedTiles bool
	// HasSharedCalls says that it calls a function that shares its config memory.
	HasSharedCalls bool
	Warnings       []*tileir.Error

	dims        []DimInfo
	phiDistance []int // by phi: from its definition to the next op that reads it
	memory      *repeatability
}

// Pos orders the points of a program. An op reads at an even position and writes at the next.
type Pos int32

// Block is a reachable basic block.
type Block struct {
	ID   tileir.BlockID
	Loop int32
	Freq float64 // estimated executions per call

	FirstOp, EndOp int32
	Phis           []Phi
	Preds, Succs   []int32 // edges
	Start, End     Pos     // phis are defined at Start, and read their inputs at End

	// Rigid says that some edge into the block cannot hold code. The block has no phis
	// (Put and Get ops stand for them), and every predecessor clears the registers before it leaves.
	Rigid bool
	// Idle says that no AMX instruction may be added at the start of the block. Its tiles arrive in memory.
	Idle bool
	// Untouched says that some path reaches the end of the block without any tile instruction.
	Untouched bool

	// Active and Through sample the values that are live into the block, by
	// whether or not the blocks of its innermost loop mention them.
	Active, Through []Value
}

// Edge joins two blocks.
type Edge struct {
	From, To int32
	Slot     int32 // its index among the predecessors of To
	Freq     float64
	Input    *tileir.Edge
	// Idle says that no AMX instruction may be added on the edge.
	Idle bool
}

// IsBack reports whether the edge closes a loop.
func (e *Edge) IsBack() bool { return e.To <= e.From }

// Phi merges one input per predecessor.
type Phi struct {
	Def    Value
	Inputs []Value

	param int // its index among the block's parameters
}

// OpKind says what an op does.
type OpKind uint8

// The kinds of op.
const (
	Load OpKind = iota
	Dot         // its result replaces its first operand
	Read        // a store, or a move of a row to a vector
	Put         // stores a phi input to a transfer slot
	Get         // loads a phi from a transfer slot
	Wipe        // calls: tiles and config are lost
	Stop        // an instruction that keeps the tiles but may not return, so that no config may move above it
)

// Op is an event that concerns tile registers.
type Op struct {
	Kind     OpKind
	UseCount uint8
	// KeepsConfig marks a Wipe that only clears the registers for a rigid edge.
	KeepsConfig bool
	// Idle marks a Put or Get that must do without the tile unit.
	Idle     bool
	Block    int32
	At       int32 // the index of its instruction, or of the one that it must precede
	After    int32 // of a Wipe or a Stop: the index after its last call
	Transfer int32 // of a Put or a Get: the transfer slot
	Def      Value
	Uses     [3]Value
	// Shapes are those of Uses, except that a tile that may be undefined takes the shape that the use names.
	Shapes [3]ShapeID
}

// Value is a tile value.
type Value int32

// ValueKind says where a value comes from.
type ValueKind uint8

// The kinds of value.
const (
	Computed ValueKind = iota
	Loaded
	Merged // by a phi
	// Zero values have no definition and no live range. Each use zeroes a register anew.
	Zero
)

// ValueInfo describes a value.
type ValueInfo struct {
	Kind  ValueKind
	Input tileir.Value // NoValue for Zero
	Shape ShapeID
	Block int32
	Op    int32 // None for phis and zeros
	// Group is shared by values that flow into each other and are never live together. They have one spill slot.
	Group  Value
	Ranges []Range
	Reads  []Use // in order
}

// Use is a read of a value by an op or a phi.
type Use struct {
	At    Pos
	Block int32
	Phi   Value // None for an op
}

// Range is the positions from From up to, but not including, To.
type Range struct{ From, To Pos }

// NeedsNoConfig reports whether the op does without the tile registers, and so belongs to no region.
func (op *Op) NeedsNoConfig() bool { return op.Kind == Wipe || op.Kind == Stop || op.Idle }

// OpPos returns the position at which an op reads.
func (p *Program) OpPos(op int32) Pos {
	block := &p.Blocks[p.Ops[op].Block]
	return block.Start + 2 + 2*Pos(op-block.FirstOp)
}

// IsHeader reports whether a block heads its innermost loop.
func (p *Program) IsHeader(b int32) bool {
	return p.Blocks[b].Loop != None && p.Loops[p.Blocks[b].Loop].First == b
}

// InLoop reports whether a loop, which may be None for the whole function, holds a block.
func (p *Program) InLoop(b, loop int32) bool {
	return loop == None || p.Loops[loop].First <= b && b < p.Loops[loop].End
}

// EdgeLoop returns the innermost loop that holds both ends of an edge.
func (p *Program) EdgeLoop(edge *Edge) int32 {
	loop := p.Blocks[edge.From].Loop
	for !p.InLoop(edge.To, loop) {
		loop = p.Loops[loop].Parent
	}
	return loop
}

// Depth returns the number of loops around a block.
func (p *Program) Depth(b int32) int32 {
	if loop := p.Blocks[b].Loop; loop != None {
		return p.Loops[loop].Depth
	}
	return 0
}

// Instrs returns the instructions of a block.
func (p *Program) Instrs(b int32) []tileir.Instr { return p.Func.Blocks[p.Blocks[b].ID].Instrs }

// Input returns the block of the function that a block stands for.
func (p *Program) Input(b int32) *tileir.Block { return &p.Func.Blocks[p.Blocks[b].ID] }

// Position returns the position of an instruction of a block.
func (p *Program) Position(b, index int32) tileir.Position {
	return tileir.Position{Block: p.Blocks[b].ID, Index: index}
}

// ValueName spells a value for people.
func (p *Program) ValueName(v Value) string {
	if p.Values[v].Kind == Zero {
		return "zero"
	}
	return p.Func.ValueName(p.Values[v].Input)
}

// Dominates reports whether every path to block b passes block a.
func (p *Program) Dominates(a, b int32) bool {
	return p.Graph.Dominates(graph.Node(p.Blocks[a].ID), graph.Node(p.Blocks[b].ID))
}

// New analyses a function that has a workspace. Constant shapes that the hardware would reject become Warnings.
func New(f *tileir.Func) (*Program, error) {
	if err := f.Verify(); err != nil {
		return nil, err
	}
	work := workspace.Of(f)
	p := scratch.New(work.Memory, Program{Func: f, Graph: work.Graph, Memory: work.Memory})
	if err := p.orderBlocks(); err != nil {
		return nil, err
	}
	p.estimateFrequencies()
	p.findIdlePlaces()
	b := newBuilder(p)
	b.defineValues()
	b.solveShapes()
	b.collectOps()
	if err := p.checkFixedTiles(); err != nil {
		return nil, err
	}
	if err := p.findLiveRanges(); err != nil {
		return nil, err
	}
	p.groupValues()
	p.measurePhis()
	return p, nil
}
