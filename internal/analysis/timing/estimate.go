package timing

// A function is timed loop by loop, in time linear in its size. A trip of a loop has its own operations, and one trip of
// each loop directly inside it, so that the overlap at their borders counts. Their other trips are timed on their own.

import (
	"math"

	"github.com/tilecfg/tilecfg/tileir"
)

// Counted is an operation of a function, with its executions per call.
type Counted struct {
	Op
	Frequency float64
	// Loop is the index of its innermost loop, or -1.
	Loop int
}

// CountedLoop is a loop of a function, with its entries and its trips per call. It comes after its Parent, which may be -1.
type CountedLoop struct {
	Parent         int
	Entries, Trips float64
}

// Estimate returns the time of one call of a function, and the part of it that each loop takes, its inner loops included.
func Estimate(costs *tileir.Costs, ops []Counted, loops []CountedLoop) (whole Cycles, byLoop []Cycles) {
	// The function is level 0, and each loop the level after its index.
	levels := append([]CountedLoop{{Entries: 1, Trips: 1}}, loops...)
	own, mixed := make([][]Counted, len(levels)), make([][]Counted, len(levels))
	for _, op := range ops {
		level := op.Loop + 1
		op.Frequency /= levels[level].Trips
		own[level], mixed[level] = append(own[level], op), append(mixed[level], op)
		if outer := levels[level].Parent + 1; level > 0 {
			op.Frequency *= levels[level].Entries / levels[outer].Trips
			mixed[outer] = append(mixed[outer], op)
		}
	}
	times := make([]Cycles, len(levels))
	for level := len(levels) - 1; level >= 0; level-- {
		loop := levels[level]
		times[level].add(meanTrip(costs, mixed[level]), loop.Trips)
		if level > 0 {
			times[loop.Parent+1].add(times[level], 1)
			times[loop.Parent+1].add(meanTrip(costs, own[level]), -min(loop.Entries, loop.Trips))
		}
	}
	return times[0], times[1:]
}

func (c *Cycles) add(other Cycles, times float64) {
	c.Renamed, c.Unrenamed = c.Renamed+other.Renamed*times, c.Unrenamed+other.Unrenamed*times
}

// meanTrip times a sequence that is repeated, whose frequencies are per trip. An operation takes part in its share of
// the trips. What rounding leaves of that share, such as all of a cold path's, counts at its cost with no overlap.
func meanTrip(costs *tileir.Costs, trip []Counted) (mean Cycles) {
	const warmUp, period = 4, 12
	runs := func(op *Counted) int { return int(math.Round(min(op.Frequency, 1) * period)) }
	clock := NewClock(costs)
	for t := range warmUp + period {
		if t == warmUp {
			mean.add(clock.Now(), -1.0/period)
		}
		for i := range trip {
			if count := runs(&trip[i]); t*count%period < count {
				clock.Run(trip[i].Op)
			}
		}
	}
	mean.add(clock.Now(), 1.0/period)
	for i := range trip {
		cost := trip[i].Cost(costs)
		mean.add(Cycles{cost, cost}, trip[i].Frequency-float64(runs(&trip[i]))/period)
	}
	return mean
}
