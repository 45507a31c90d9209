package irformat

import (
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// CountTrips returns what a lift would give each block of a function for its Trips. The function need not be lowered.
func CountTrips(ir *llvmir.Function) []uint32 {
	trips := make([]uint32, len(ir.Blocks))
	nest, err := ir.Graph.Nest()
	if err != nil {
		return trips
	}
	w := weigher{Function: &Function{IR: ir, Model: tileir.Func{Blocks: make([]tileir.Block, len(ir.Blocks))}}, nest: nest}
	for _, b := range nest.Order {
		if len(ir.Graph.Succs(b)) > 1 {
			w.countTrips(b)
		}
	}
	for b := range trips {
		trips[b] = w.Model.Blocks[b].Trips
	}
	return trips
}
