// Package timing is the timed cost model: a scoreboard on which tile loads, stores and dot products overlap.
//
// There is a load, a store and a matrix pipe. Each starts its operations in program order, and may run ahead of
// the others. All data is in the first-level cache, every tile costs as much as a full one, and other instructions
// are free. It is not known whether tile registers are renamed, so every figure is given for both cases.
package timing

import (
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Kind says what an operation does.
type Kind uint8

// The kinds of operation. Nothing overlaps the last three.
const (
	Zero  Kind = iota
	Load       // from Address
	Store      // to Address; also a move of a row to a vector
	Dot        // adds the product of Factors to Reg
	LoadConfig
	StoreConfig
	Release
)

// Address tells places in memory apart. A load waits for a recent store to the same one.
type Address int32

// Elsewhere is an address that is equal to no other, nor to itself.
const Elsewhere Address = 0

// Op is one executed tile instruction.
type Op struct {
	Kind Kind
	// Reg is the register that is written, or that a Store reads.
	Reg     tileir.Reg
	Factors [2]tileir.Reg
	Address Address
}

// Cycles is a modelled time on both clocks.
type Cycles struct{ Renamed, Unrenamed float64 }

// Clock times a sequence of operations. It can be copied, to try several ways of going on.
type Clock struct {
	costs              *tileir.Costs
	renamed, unrenamed board
}

// NewClock returns a clock at time 0. It keeps the pointer.
func NewClock(costs *tileir.Costs) Clock {
	return Clock{costs: costs, unrenamed: board{reuseGap: costs.ReuseGap}}
}

// Run executes operations.
func (c *Clock) Run(ops ...Op) {
	for i := range ops {
		c.renamed.run(c.costs, &ops[i])
		c.unrenamed.run(c.costs, &ops[i])
	}
}

// Now returns the time at which everything so far has ended.
func (c *Clock) Now() Cycles { return Cycles{c.renamed.end, c.unrenamed.end} }

// SteadyState returns the time of one trip of a loop that has run for a while.
func SteadyState(costs *tileir.Costs, trip []Op) Cycles {
	// Trips can repeat in a pattern, so the mean is over a count that the short periods divide.
	const warmUp, measured = 4, 6
	clock := NewClock(costs)
	for range warmUp {
		clock.Run(trip...)
	}
	start := clock.Now()
	for range measured {
		clock.Run(trip...)
	}
	end := clock.Now()
	return Cycles{(end.Renamed - start.Renamed) / measured, (end.Unrenamed - start.Unrenamed) / measured}
}

// Bound returns the time for which operations occupy the matrix pipe. No order of them is faster.
func Bound(costs *tileir.Costs, ops []Op) (cycles float64) {
	for i := range ops {
		if ops[i].Kind == Dot {
			cycles += costs.Dot
		}
	}
	return cycles
}

// recentStores is how many stores a load can be held up by.
const recentStores = 16

type board struct {
	reuseGap                        float64 // 0 if registers are renamed
	end, drained                    float64
	loadPipe, storePipe, matrixPipe float64 // when each can start another operation
	tiles                           [palette.Tiles]tileTimes

	storeAddress [recentStores]Address
	storeEnd     [recentStores]float64
	stores       uint
}

type tileTimes struct {
	ready       float64 // to be a factor, or to be stored
	accumulable float64 // earlier than ready after a dot product: those on one sum follow each other at full rate
	lastRead    float64
}

// later is max without its care for NaN, which costs more than the rest of a step.
func later(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func (b *board) endsAt(time float64) float64 {
	b.end = later(b.end, time)
	return time
}

// reusable returns the first time at which a register can have its next value.
func (b *board) reusable(tile *tileTimes) float64 {
	if b.reuseGap == 0 {
		return 0
	}
	return tile.lastRead + b.reuseGap
}

func (b *board) run(costs *tileir.Costs, op *Op) {
	switch tile := &b.tiles[op.Reg%palette.Tiles]; op.Kind {
	case Zero:
		tile.ready = b.endsAt(later(b.drained+costs.ZeroLatency, b.reusable(tile)))
		tile.accumulable = tile.ready
	case Load:
		start := later(later(b.loadPipe, b.reusable(tile)-costs.LoadLatency), b.storedAt(op.Address))
		b.loadPipe, tile.ready = start+costs.Load, b.endsAt(start+costs.LoadLatency)
		tile.accumulable = tile.ready
	case Store:
		start := later(b.storePipe, tile.ready)
		tile.lastRead, b.storePipe = later(tile.lastRead, start), b.endsAt(start+costs.Store)
		if b.reuseGap != 0 {
			tile.accumulable = later(tile.accumulable, start)
		}
		b.storeAddress[b.stores%recentStores], b.storeEnd[b.stores%recentStores] = op.Address, b.storePipe
		b.stores++
	case Dot:
		x, y := &b.tiles[op.Factors[0]%palette.Tiles], &b.tiles[op.Factors[1]%palette.Tiles]
		start := later(later(b.matrixPipe, tile.accumulable), later(x.ready, y.ready))
		x.lastRead, y.lastRead = later(x.lastRead, start), later(y.lastRead, start)
		b.matrixPipe, tile.accumulable, tile.ready = start+costs.Dot, start+costs.Dot, b.endsAt(start+costs.DotLatency)
	case LoadConfig:
		b.drain(costs.Config)
	case StoreConfig:
		b.drain(costs.StoreConfig)
	case Release:
		b.drain(costs.Release)
	}
}

// storedAt returns when the recent stores to an address have ended. They do not forward to tile loads.
func (b *board) storedAt(address Address) (end float64) {
	if address == Elsewhere {
		return 0
	}
	for i, stored := range b.storeAddress {
		if stored == address {
			end = later(end, b.storeEnd[i])
		}
	}
	return end
}

func (b *board) drain(latency float64) {
	b.end += latency
	b.drained, b.loadPipe, b.storePipe, b.matrixPipe = b.end, b.end, b.end, b.end
}
