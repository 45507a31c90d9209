package randprog

import (
	"math/bits"
	"strings"
)

// Features is a set of switches. With none, a program is straight-line code on 16x64 tiles.
type Features uint32

// What a program may contain. A feature that is about loops needs Loops too.
const (
	Branches         Features = 1 << iota // if and if-else; in loops, break and continue
	Loops                                 // counted loops
	NestedLoops                           // up to three deep
	ZeroTripLoops                         // loops that some runs skip
	IrreducibleLoops                      // loops with a second entry
	Switches                              // jump tables, with shared cases and cases that fall into the next
	CriticalEdges                         // without it, every critical edge is split
	EarlyReturns                          // with tiles live

	ConstantShapes  // other than 16x64
	ArgumentShapes  // passed in m, n and k
	LateShapes      // computed after tile code has begun
	IterationShapes // computed from a loop's counter
	MemoryShapes    // loaded from the input
	PhiShapes       // tiles whose shape depends on the path taken
	GuardedShapes   // zero or too large where a guard skips their uses
	ShapeAliases    // one shape in several registers, through copies, extensions and shifts

	RotatingPhis       // tiles that trade places
	UndefinedInputs    // undefined tiles and shapes, which never reach the result
	ReusedAccumulators // values that outlive a dot product that accumulates into them
	RepeatedOperands   // one value as several operands of a dot product
	TileCopies         // COPY of a tile; MIR only
	DeadTiles          // values that nothing uses
	Overwrites         // stores and calls that write the memory that a live tile came from
	LiveFlags          // tile code between a comparison and its uses, across blocks too

	HotCalls    // on the main path
	ColdCalls   // under a branch that is marked unlikely and is so
	TailCalls   // in place of returns
	AsmClobbers // inline assembly that releases the tiles

	// DebugValues adds DBG_VALUE lines to the MIR and changes nothing else.
	DebugValues
	// VectorCasts writes the IR as clang does, with tiles as <256 x i32> between casts, and adds what
	// only vectors can do: selects, plain loads and stores, arithmetic. MIR ignores it.
	VectorCasts
	// OptNone marks the IR's function optnone, as llc -O0 needs to leave tile phis alone.
	OptNone

	// All is every feature but the last three, which are about how a program is written down.
	All = DebugValues - 1
)

var featureNames = strings.Fields(`Branches Loops NestedLoops ZeroTripLoops IrreducibleLoops Switches CriticalEdges EarlyReturns
	ConstantShapes ArgumentShapes LateShapes IterationShapes MemoryShapes PhiShapes GuardedShapes ShapeAliases
	RotatingPhis UndefinedInputs ReusedAccumulators RepeatedOperands TileCopies DeadTiles Overwrites LiveFlags
	HotCalls ColdCalls TailCalls AsmClobbers DebugValues VectorCasts OptNone`)

// Has reports whether f includes all of wanted.
func (f Features) Has(wanted Features) bool { return f&wanted == wanted }

// String returns the set as a Go expression.
func (f Features) String() string {
	if f == 0 {
		return "0"
	}
	var names []string
	for ; f != 0; f &= f - 1 {
		names = append(names, featureNames[bits.TrailingZeros32(uint32(f))])
	}
	return strings.Join(names, "|")
}
