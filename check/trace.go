package check

// The trace is the allocated function as a graph of nodes, each a run of events. A block of the input starts a node,
// a guard adds a cold one and one to go on in, and an edge with edits has its own. Nodes are numbered so that each
// loop is in one piece and only back edges lead to an earlier node. Points are numbered along with them.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

type nodeID = graph.Node

// point is an instruction or an edit of the trace. A phi's index is none.
type point struct {
	node  nodeID
	index int32
}

// eventKind says what an instruction or an edit does to the tile unit or to our memory.
type eventKind uint8

const (
	// These write a register.
	load eventKind = iota // from the program's memory
	zero
	reload
	dot

	read // a store of the program, or a move of a row
	spill
	clearSlot
	copySlot
	touch // the first tile instruction of the input in its block
	stop  // an instruction that may not return
	exit
	markUse    // a write of the byte at UsedOffset
	saveConfig // sttilecfg to SavedOffset

	// These concern the config.
	clearConfig
	setPalette
	setEntry
	readConfig // sttilecfg over the config itself

	// These also wipe the registers.
	loadConfig
	loadConstant
	restoreConfig
	release
	call
	sharedCall
	ownConfig // the input's own ldtilecfg or tilerelease
	ownTileOp // the input's use of fixed registers
)

// event is an instruction or an edit that claims can be about.
type event struct {
	kind      eventKind
	justified bool // a claim about a value has needed it
	at        point
	source    int32 // the index in its node's block of the input instruction that it is, or precedes
	gap       int32 // the first instruction of the run of loads, zeros and copies before that one

	// The last events before it in its node that concern its sources and the config.
	writers    [3]int32
	lastConfig int32

	edit *tileir.Edit // nil for an instruction of the input
}

// lastEvents are indexes of events, or none at the start of a node.
type lastEvents struct {
	writers [palette.Tiles]int32
	config  int32
}

var noEvents = lastEvents{[palette.Tiles]int32{none, none, none, none, none, none, none, none}, none}

type node struct {
	block                tileir.BlockID // that it is part of, or that its edge leaves
	start                int32          // its first point
	firstEvent, endEvent int32
	firstIn, endIn       int32 // in incoming
}

// link leads from a point of one node to the start of another.
type link struct {
	from     point
	to       nodeID
	endEvent int32
	last     lastEvents
	// edge is the edge of the input that the link completes, or nil. The phis of its target take Args and newArgs.
	edge    *tileir.Edge
	newArgs []tileir.Value
	// expected are the comparisons of the guard that the link leaves. They were all met unless it leads to the cold node.
	expected []tileir.Edit
	cold     bool
}

// write is an instruction that may change the program's memory.
type write struct {
	at      point
	source  int32
	changes tileir.MemoryClasses
}

type trace struct {
	nodes    []node
	links    []link
	incoming []*link // by target
	flow     *graph.Graph
	events   []event
	writes   []write

	heads      []nodeID // by block
	firstInstr []int32  // by block: an index into points
	points     []point  // of the input's instructions
	integers   []integer
	reads      []integerRead

	// Where the layout has got to.
	here point
	next tileir.Position
	gap  int32
	last lastEvents
}

func (p *prover) sourceOf(e *event) tileir.Position {
	return tileir.Position{Block: p.nodes[e.at.node].block, Index: e.source}
}

func (p *prover) linksInto(n nodeID) []*link { return p.incoming[p.nodes[n].firstIn:p.nodes[n].endIn] }

func (p *prover) pointOf(at tileir.Position) point {
	if at.Index == tileir.BeforeBlock {
		return point{p.heads[at.Block], none}
	}
	return p.points[p.firstInstr[at.Block]+at.Index]
}
