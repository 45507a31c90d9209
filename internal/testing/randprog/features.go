package randprog

import (
	"math/bits"
	"strings"
)

// Features is a set of switches. With none, a program is straight-line code on 16x64 tiles.
type Features uint64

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

	EndingMemory  // tiles that outlive their source: a stack restore, wrpkru or clzero ends it
	IdlePaths     // runs and paths without tile work, on which tiles are undefined or mere vectors
	ByteAssembly  // tilerelease, spelled with data directives
	RotatingLoops // loops of one block that pass their tiles along, as software pipelines do
	ManySums      // loops of one block with up to 16 accumulators

	// From here on, MIR ignores a feature.
	Lifetimes     // tiles that outlive a stack object, whose place another takes
	Reshapes      // casts between shapes that may differ at run time; needs VectorCasts
	Exceptions    // invoke, shared landing pads with tiles live, resume
	MustTailCalls // in place of returns
	ComputedGotos // in place of jump tables, and threaded interpreters
	AsmGotos      // some of which release the tiles
	Setjmps       // with tiles live into the second return
	HiddenWipes   // calls into a random graph of helpers, of which a few wipe the tile unit
	Microkernels  // calls to other random programs, directly and through layers
	HiddenAliases // accesses crowded into a few objects, through disguised pointers and odd strides
	NoAlias       // on the parameters

	// DebugValues adds DBG_VALUE lines to the MIR and changes nothing else.
	DebugValues
	// VectorCasts writes the IR as clang does, with tiles as <256 x i32> between casts, and adds what
	// only vectors can do: selects, plain loads and stores, arithmetic. MIR ignores it.
	VectorCasts
	// OptNone marks the IR's function optnone, as llc -O0 needs to leave tile phis alone.
	OptNone

	// All is the features of a self-contained function on two buffers. The benchmarks draw from it.
	All = EndingMemory - 1
	// AllForMIR and AllForIR are all that each form can express. They leave out the last three
	// switches, which are about how a program is written down.
	AllForMIR = Lifetimes - 1
	AllForIR  = DebugValues - 1

	onlyInIR = AllForIR&^AllForMIR | VectorCasts
)

var featureNames = strings.Fields(`Branches Loops NestedLoops ZeroTripLoops IrreducibleLoops Switches CriticalEdges EarlyReturns
	ConstantShapes ArgumentShapes LateShapes IterationShapes MemoryShapes PhiShapes GuardedShapes ShapeAliases
	RotatingPhis UndefinedInputs ReusedAccumulators RepeatedOperands TileCopies DeadTiles Overwrites LiveFlags
	HotCalls ColdCalls TailCalls AsmClobbers EndingMemory IdlePaths ByteAssembly RotatingLoops ManySums
	Lifetimes Reshapes Exceptions MustTailCalls ComputedGotos AsmGotos Setjmps HiddenWipes Microkernels HiddenAliases NoAlias
	DebugValues VectorCasts OptNone`)

// Has reports whether f includes all of wanted.
func (f Features) Has(wanted Features) bool { return f&wanted == wanted }

// String returns the set as a Go expression.
func (f Features) String() string {
	if f == 0 {
		return "0"
	}
	var names []string
	for ; f != 0; f &= f - 1 {
		names = append(names, featureNames[bits.TrailingZeros64(uint64(f))])
	}
	return strings.Join(names, "|")
}
