package tilecfg

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/timing"
)

func (d *describer) addLoops() {
	d.counts, d.report.Loops = d.reasons.CountLoops(), make([]Loop, len(d.Loops))
	for i, loop := range d.Loops {
		header, count := &d.Blocks[loop.First], d.counts[i]
		d.report.Loops[i] = Loop{
			Header: header.ID, Parent: d.loop(loop.Parent), Depth: int(loop.Depth), Frequency: header.Freq * count.Scale,
			Entries: count.Entries, Trips: count.Trips, Basis: TripBasis(count.Basis), Unrolled: count.Unrolled, latch: count.Latch,
		}
	}
}

func (d *describer) loop(index int32) *Loop {
	if index == none {
		return nil
	}
	return &d.report.Loops[index]
}

// sumUp gives the loops and the function their cycles, added up and timed.
func (d *describer) sumUp() {
	var whole Loop
	around := func(loop *Loop) *Loop {
		if loop == nil {
			return &whole
		}
		return loop
	}
	for i := range d.report.Steps {
		step := &d.report.Steps[i]
		sum := around(step.Loop)
		sum.Cycles += step.Cycles
		if step.Cause != NoCause {
			sum.Overhead += step.Cycles
		}
		if step.Kind == StepOwn && len(step.Reads) > 1 {
			sum.Timed.Bound += step.Cycles
		}
	}
	loops := make([]timing.CountedLoop, len(d.Loops))
	for i, loop := range slices.Backward(d.report.Loops) {
		sum := around(loop.Parent)
		sum.Cycles, sum.Overhead, sum.Timed.Bound = sum.Cycles+loop.Cycles, sum.Overhead+loop.Overhead, sum.Timed.Bound+loop.Timed.Bound
		loops[i] = timing.CountedLoop{Parent: int(d.Loops[i].Parent), Entries: loop.Entries, Trips: loop.Entries * loop.Trips / float64(loop.Unrolled)}
	}
	ofWhole, byLoop := timing.Estimate(&d.Costs, d.ops, loops)
	for i, cycles := range byLoop {
		d.report.Loops[i].Timed.set(cycles)
	}
	whole.Timed.set(ofWhole)
	d.report.Cycles, d.report.Overhead, d.report.Timed = whole.Cycles, whole.Overhead, whole.Timed
}

// set keeps an estimate from falling below the bound.
func (t *Timing) set(cycles timing.Cycles) {
	t.Renamed = max(cycles.Renamed, t.Bound)
	t.Unrenamed = max(cycles.Unrenamed, t.Renamed)
}
