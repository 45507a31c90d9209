// Package tileir is the model on which tiles are allocated. It knows no format.
//
// A client describes one function as a [Func]: its blocks, its tile instructions, the integers that
// are their shapes, and what its other instructions do to memory and to the tile unit. It gets back an
// [Allocation]: a register for each tile operand, and the code to add, keyed by its own instructions.
// LLVM IR, MIR and the builder are such clients, and so is any backend with an IR of its own.
package tileir

import (
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
)

// BlockID is an index into [Func.Blocks].
type BlockID int32

// Position names an instruction by its block and its index there.
type Position struct {
	Block BlockID
	Index int32
}

// BeforeBlock is the Index at which a block's parameters are defined.
// Constants and the function's inputs are defined there in the entry block.
const BeforeBlock = -1

// Func is a function in SSA form. Blocks[0] is its entry. Allocation does not change it.
type Func struct {
	Name   string
	Blocks []Block
	// Values is indexed by Value, so its first element is not used.
	Values []ValueInfo

	Border Border
	// ReturnsTwice says that the function calls something like setjmp.
	ReturnsTwice bool
	// ReadOnlyData says that the client can emit [LoadConstantConfig].
	ReadOnlyData bool
	// Origin gives messages and reports the client's names and places. It may be nil.
	Origin Origin

	args    []Value // what the Add methods have copied
	misused bool    // one of them was given a block that does not exist
	sharedWork
}

type sharedWork = opaque.Box[workspace.Workspace]

// Border says what a function may expect of the config when it starts, and how it leaves it.
type Border uint8

const (
	// ReleaseConfig expects nothing, and releases the tile unit before it returns. This is the ABI's way.
	ReleaseConfig Border = iota
	// RestoreConfig puts the config that it found back before it returns or makes a call.
	RestoreConfig
	// KeepConfig loads a config only if the unit has another, and never releases it.
	KeepConfig
	// SharedConfig works on its caller's config memory, and leaves the release to the caller. See [SharedCall].
	SharedConfig
)

// Block is a basic block. It starts with any number of [Marker] instructions, and ends with one or
// more of [Branch] and [Return].
type Block struct {
	// Params are the block's phis. Each edge into the block has an argument for each. The entry block has none.
	Params []Value
	Instrs []Instr
	// Succs has at most one edge to any block.
	Succs []Edge
	// Trips is how often the loop that this block heads runs each time it is entered, or 0 if that is not known.
	Trips uint32
}

// Edge is a way out of a block.
type Edge struct {
	To BlockID
	// Weight is relative to the block's other edges. If none is above 1, loops are taken to go on.
	Weight uint32
	// Args are the values of the target's Params. NoValue is an undefined one.
	Args []Value
	Kind EdgeKind
	Busy Busy
	// Exit is the index of the instruction from which an Early edge leaves.
	Exit int32
}

// EdgeKind says whether code can be put on an edge.
type EdgeKind uint8

const (
	// Splittable edges can hold code.
	Splittable EdgeKind = iota
	// Fixed edges leave at the end of the block and cannot be redirected, as those of a computed goto.
	Fixed
	// Early edges leave from within a call, as an exception does. One that keeps the tiles must be the block's Branch.
	Early
)

// Busy says what code that is added at some place has to leave alone.
type Busy uint8

const (
	// FlagsLive means that added arithmetic must save the processor's flags, so that it had better go elsewhere.
	FlagsLive Busy = 1 << iota
	// NoGuard means that added code cannot branch.
	NoGuard
)

// Value is a tile or an integer. Only the low byte of an integer counts as a size.
type Value int32

// NoValue is the absence of a value. As a tile it is undefined, and takes the shape of its use. The passes make it zeros.
const NoValue Value = 0

// ValueKind says what a value is.
type ValueKind uint8

// The kinds of value.
const (
	Integer  ValueKind = iota // known only at run time
	Constant                  // an integer that is known now
	Tile
)

// ValueInfo describes a value.
type ValueInfo struct {
	Kind ValueKind
	// Number is the value of a Constant.
	Number uint16
	// Root is an Integer with the same low byte whose definition dominates this one and that has no Root itself, or NoValue.
	// Tiles can share a register under one config only if their sizes are equal constants or have one root.
	Root Value
	Def  Position
}

// RootOf returns the value that stands for all with the same low byte as v.
func (f *Func) RootOf(v Value) Value {
	if root := f.Values[v].Root; root != NoValue {
		return root
	}
	return v
}

// IsTile reports whether v is a tile.
func (f *Func) IsTile(v Value) bool { return v != NoValue && f.Values[v].Kind == Tile }

// At returns the instruction at a position.
func (f *Func) At(p Position) *Instr { return &f.Blocks[p.Block].Instrs[p.Index] }

// FirstOrdinary returns the index of the first instruction that code may precede.
func (b *Block) FirstOrdinary() int32 {
	first := 0
	for first < len(b.Instrs) && b.Instrs[first].Op == Marker {
		first++
	}
	return int32(first)
}

// FirstTerminator returns the index of the last instruction that code may precede.
func (b *Block) FirstTerminator() int32 {
	first := len(b.Instrs)
	for first > 0 && b.Instrs[first-1].Op.IsTerminator() {
		first--
	}
	return int32(first)
}

// ExitIndex returns the index of the last instruction that code for one of the block's edges may precede within the block.
func (b *Block) ExitIndex(edge *Edge) int32 {
	if edge.Kind == Early {
		return edge.Exit - b.Instrs[edge.Exit].Setup
	}
	return b.FirstTerminator()
}
