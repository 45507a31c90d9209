package reason

// The plan's frequencies count the trips of a loop as it stands. A report counts those of the loop that the author wrote,
// so that its figures do not depend on whether the loop was unrolled, or on whether its counter is in a register.

import (
	"math"

	"github.com/tilecfg/tilecfg/tileir"
)

// Basis says how much is known of a trip count.
type Basis uint8

// The bases of a trip count.
const (
	Guessed Basis = iota
	Known
	AtMost // the count is known, but the loop has another exit
)

// LoopCount says how often a loop runs.
type LoopCount struct {
	// Entries is how often it starts in a call, and Trips how many trips of the loop in the source it then does.
	Entries, Trips float64
	Basis          Basis
	Unrolled       int
	// Scale corrects the plan's frequencies within the loop.
	Scale float64
	// Latch is a block that closes the loop.
	Latch tileir.BlockID
}

// usualTrips is what the plan makes of a loop about which nothing is known.
const usualTrips = 12

// loopShape is what the plan says of a loop.
type loopShape struct {
	SourceLoop
	entries, trips float64
	latch          int32
	exits          int
	exit           int32 // the last block that has one
	// lastTrip is the share of a trip that comes before the exit.
	lastTrip float64
}

// CountLoops returns the counts of the plan's loops.
func (f *Finder) CountLoops() []LoopCount {
	type sibling struct {
		parent int32
		place  string
	}
	shapes, unrolled := f.shapeLoops(), map[sibling]int{}
	for l, shape := range shapes {
		if key := (sibling{f.p.Loops[l].Parent, shape.Place}); shape.Place != "" {
			unrolled[key] = max(unrolled[key], shape.Unrolled)
		}
	}
	counts := make([]LoopCount, len(shapes))
	for l, shape := range shapes {
		loop, outer := f.p.Loops[l], 1.0
		if loop.Parent != none {
			outer = counts[loop.Parent].Scale
		}
		count := LoopCount{Entries: shape.entries * outer, Unrolled: max(shape.Unrolled, 1), Latch: f.p.Blocks[shape.latch].ID}
		copies, headers := float64(count.Unrolled), float64(f.p.Input(loop.First).Trips)
		switch main := unrolled[sibling{loop.Parent, shape.Place}]; {
		case shape.Trips > 0:
			count.Trips, count.Basis = float64(shape.Trips), Known
		case headers > 1:
			count.Trips, count.Basis = math.Round((headers-1+shape.lastTrip)*copies), Known
		case count.Unrolled > 1:
			count.Trips = max(usualTrips, copies)
		case main > 1: // it does the trips that its unrolled sibling leaves over
			count.Trips = min(shape.trips, float64(main)/2)
		default:
			count.Trips = shape.trips
		}
		if count.Basis == Known && shape.exits > count.Unrolled {
			count.Basis = AtMost
		}
		count.Scale = min(outer*count.Trips/copies/shape.trips, maxScale)
		counts[l] = count
	}
	return counts
}

// maxScale keeps the frequencies of a deep nest finite.
const maxScale = 1e100

func (f *Finder) shapeLoops() []loopShape {
	p := f.p
	shapes, own := make([]loopShape, len(p.Loops)), make([][]tileir.BlockID, len(p.Loops))
	for b := range p.Blocks {
		block := &p.Blocks[b]
		if block.Loop == none {
			continue
		}
		own[block.Loop] = append(own[block.Loop], block.ID)
		for _, e := range block.Succs {
			if edge := &p.Edges[e]; !p.InLoop(edge.To, block.Loop) && edge.Input.Kind != tileir.Early {
				shapes[block.Loop].exits, shapes[block.Loop].exit = shapes[block.Loop].exits+1, int32(b)
			}
		}
	}
	for l := range int32(len(shapes)) {
		shape, header := &shapes[l], &p.Blocks[p.Loops[l].First]
		for _, e := range header.Preds {
			if edge := &p.Edges[e]; edge.IsBack() {
				shape.latch = edge.From
			} else {
				shape.entries += edge.Freq
			}
		}
		f.measureTrip(shape, header.Freq, own[l])
		shape.SourceLoop = f.terms.Loop(LoopBlocks{Header: header.ID, Own: own[l], Contains: func(b tileir.BlockID) bool { return p.InLoop(p.Index[b], l) }})
	}
	return shapes
}

// measureTrip counts a trip by the tile work on every path through the loop, since an exit may lie anywhere in it.
func (f *Finder) measureTrip(shape *loopShape, headerFreq float64, own []tileir.BlockID) {
	var work, runs, beforeExit float64
	for _, id := range own {
		b := f.p.Index[id]
		if !f.p.Dominates(b, shape.latch) {
			continue
		}
		ops := float64(f.p.Blocks[b].EndOp - f.p.Blocks[b].FirstOp)
		work, runs = work+ops, runs+ops*f.p.Blocks[b].Freq
		if b <= shape.exit {
			beforeExit += ops
		}
	}
	switch {
	case work > 0:
		runs, shape.lastTrip = runs/work, beforeExit/work
	case shape.exit >= shape.latch:
		runs, shape.lastTrip = headerFreq, 1
	default:
		runs = min(f.p.Blocks[shape.latch].Freq, headerFreq)
	}
	shape.trips = 1
	if shape.entries > 0 && runs > 0 {
		shape.trips = runs / shape.entries
	}
}
