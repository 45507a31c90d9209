package tileir

import (
	"fmt"
	"math"
)

// Costs is the table of modelled cycles. The global strategy minimises the sum of the first group, weighted by
// block frequency. The timed model, in which loads, stores and dot products overlap, also uses the latencies.
type Costs struct {
	Config      float64 `yaml:"config"`       // ldtilecfg
	StoreConfig float64 `yaml:"store_config"` // sttilecfg
	Release     float64 `yaml:"release"`      // tilerelease
	Load        float64 `yaml:"load"`
	Store       float64 `yaml:"store"`
	Zero        float64 `yaml:"zero"`
	Dot         float64 `yaml:"dot"`

	LoadLatency float64 `yaml:"load_latency"`
	DotLatency  float64 `yaml:"dot_latency"`
	ZeroLatency float64 `yaml:"zero_latency"`
	// ReuseGap is the time from the last read of a register to the first use of its next value, if registers are not renamed.
	ReuseGap float64 `yaml:"reuse_gap"`
}

// DefaultCosts returns Intel's figures for Sapphire Rapids. StoreConfig and ReuseGap are assumed.
func DefaultCosts() Costs {
	return Costs{
		Config: 204, StoreConfig: 20, Release: 13, Load: 8, Store: 16, Zero: 1, Dot: 16,
		LoadLatency: 45, DotLatency: 52, ZeroLatency: 16, ReuseGap: 32,
	}
}

// Validate returns an error unless every cost is a number from 0 to a billion.
func (c Costs) Validate() error {
	const dearest = 1e9
	for _, cost := range [...]float64{c.Config, c.StoreConfig, c.Release, c.Load, c.Store, c.Zero, c.Dot, c.LoadLatency, c.DotLatency, c.ZeroLatency, c.ReuseGap} {
		if cost < 0 || cost > dearest || math.IsNaN(cost) {
			return fmt.Errorf("tilecfg: a cost is %v; each must be from 0 to %g", cost, dearest)
		}
	}
	return nil
}
