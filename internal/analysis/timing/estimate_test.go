package timing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tilecfg/tilecfg/internal/analysis/timing"
	"github.com/tilecfg/tilecfg/tileir"
)

func TestEstimateIsCloseToARunOfTheWholeNest(t *testing.T) {
	const outer, inner = 10, 50
	costs := tileir.DefaultCosts()
	config, zero, store := timing.Op{Kind: timing.LoadConfig}, timing.Op{Kind: timing.Zero}, timing.Op{Kind: timing.Store}
	trip := []timing.Op{{Kind: timing.Load, Reg: 1}, {Kind: timing.Load, Reg: 2}, {Kind: timing.Dot, Factors: [2]tileir.Reg{1, 2}}}

	clock := timing.NewClock(&costs)
	clock.Run(config)
	for range outer {
		clock.Run(zero)
		for range inner {
			clock.Run(trip...)
		}
		clock.Run(store)
	}

	ops := []timing.Counted{{Op: config, Frequency: 1, Loop: -1}, {Op: zero, Frequency: outer}}
	for _, op := range trip {
		ops = append(ops, timing.Counted{Op: op, Frequency: outer * inner, Loop: 1})
	}
	ops = append(ops, timing.Counted{Op: store, Frequency: outer})
	whole, byLoop := timing.Estimate(&costs, ops, []timing.CountedLoop{{Parent: -1, Entries: 1, Trips: outer}, {Entries: outer, Trips: outer * inner}})
	assert.InEpsilon(t, clock.Now().Renamed, whole.Renamed, 0.02)
	assert.InEpsilon(t, clock.Now().Unrenamed, whole.Unrenamed, 0.02)
	assert.InEpsilon(t, outer*inner*costs.Dot, byLoop[1].Renamed, 1e-9)
}

func TestARarePathCountsAtItsCost(t *testing.T) {
	costs := tileir.DefaultCosts()
	whole, _ := timing.Estimate(&costs, []timing.Counted{{Op: timing.Op{Kind: timing.LoadConfig}, Frequency: 0.001, Loop: -1}}, nil)
	assert.InEpsilon(t, costs.Config/1000, whole.Renamed, 1e-9)
}
