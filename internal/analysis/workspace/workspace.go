// Package workspace holds what the passes and the prover share while they work on one tileir.Func.
package workspace

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Workspace belongs to a function that will not change any more.
type Workspace struct {
	// Memory may be nil.
	Memory *scratch.Arena
	// Graph is the function's control flow. It is set once the function is known to be well formed.
	Graph *graph.Graph

	// Given says that the function's registers and configs are its author's, so that it has shapes but no tile values.
	Given bool
	// Quarters maps each root of such a function that is a quarter of another to that one.
	Quarters map[int32]int32
}

// Of returns the workspace of a function, or nil if a user may still change it.
func Of(f opaque.Carrier[Workspace]) *Workspace { return opaque.Get(f) }

// Attach promises that a function will not change any more.
func Attach(f opaque.Carrier[Workspace], w *Workspace) { opaque.Set(f, w) }
