// Package randprog generates random valid AMX programs, as LLVM IR and as the MIR that llc has at the cut.
//
// A program is a kernel for package emu. It terminates, stays within its buffers, and uses every tile
// under the shape that the tile has at run time. Unless it has a feature that MIR ignores, its IR and its
// MIR compute the same result, so the emulator's reference run of the one judges the compiled form of the other.
package randprog

import (
	"fmt"
	"math/rand/v2"

	"pgregory.net/rapid"
)

// Program is a recipe: equal Programs give equal text.
type Program struct {
	Seed     uint64
	Features Features
	Tiles    int // how many live side by side through a stretch of code; short-lived ones come on top
	Size     int // roughly the number of statements
	MaxTrips int // of each loop; values under 4 count as 4
}

// The ranges of [Random] and [Generator].
const (
	MaxTiles = 20
	maxSize  = 40
)

// Random derives a whole recipe from a seed, with a subset of the allowed features. Leaving features
// out finds more than always having all, which crowd each other out.
func Random(seed uint64, allowed Features) Program {
	rng := rand.New(rand.NewPCG(seed, 0))
	subset := Features(rng.Uint32())
	switch rng.IntN(4) {
	case 0:
		subset &= Features(rng.Uint32())
	case 1:
		subset |= Features(rng.Uint32())
	}
	if rng.IntN(4) > 0 {
		subset |= Loops
	}
	// Each of the other features reshapes a program, so it gets only one in four.
	rare := rand.New(rand.NewPCG(seed, 2))
	subset = subset&All | Features(rare.Uint64()&rare.Uint64())&^All
	// Half of the programs have few enough tiles to need no spill.
	tiles := 1 + rng.IntN([]int{5, MaxTiles}[rng.IntN(2)])
	return Program{Seed: seed, Features: withStyle(subset, allowed), Tiles: tiles, Size: 4 + rng.IntN(maxSize-3)}
}

// Generator is [Random] for property tests. It shrinks towards few features, tiles and statements.
func Generator(allowed Features) *rapid.Generator[Program] {
	return rapid.Custom(func(t *rapid.T) Program {
		var subset Features
		for feature := Features(1); feature < AllForIR; feature <<= 1 {
			if allowed.Has(feature) && rapid.Bool().Draw(t, feature.String()) {
				subset |= feature
			}
		}
		return Program{
			Seed:     rapid.Uint64().Draw(t, "seed"),
			Features: withStyle(subset, allowed),
			Tiles:    rapid.IntRange(1, MaxTiles).Draw(t, "tiles"),
			Size:     rapid.IntRange(1, maxSize).Draw(t, "size"),
		}
	})
}

// withStyle leaves the switches outside AllForIR as the caller set them.
func withStyle(subset, allowed Features) Features { return allowed & (subset | ^AllForIR) }

func (p Program) String() string {
	return fmt.Sprintf("Program{Seed: %d, Features: %v, Tiles: %d, Size: %d, MaxTrips: %d}", p.Seed, p.Features, p.Tiles, p.Size, p.MaxTrips)
}

// GoString makes rapid print a recipe that names its features.
func (p Program) GoString() string { return p.String() }

// IR returns a module that defines the program as @kernel.
func (p Program) IR() string { return IR(p) }

// MIR returns a file that defines the program as kernel.
func (p Program) MIR() string { return MIR(p) }

// Symbol returns the name of the function for the program at an index of a module: kernel, kernel_1, kernel_2 and so on.
func Symbol(index int) string {
	if index == 0 {
		return "kernel"
	}
	return fmt.Sprint("kernel_", index)
}
