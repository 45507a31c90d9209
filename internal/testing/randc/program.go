// Package randc generates random valid C and C++ that uses tiles through clang's __tile1024i.
//
// A program is a kernel for package emu. It terminates, has no undefined behaviour, and reads no byte of a tile's
// vector that the tile does not cover. With [ReferenceFlag] the same text uses no tile intrinsic, so its right result
// owes nothing to clang's casts. Each simple statement has a line of its own, and may be deleted.
package randc

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

// Language is the extension of a source file.
type Language string

// The languages. C++ adds exceptions, destructors and lambdas, and lacks variable-length arrays of tiles.
const (
	C   Language = ".c"
	CXX Language = ".cpp"
)

// ReferenceFlag makes clang compile tile operations to calls of the emulator's reference.
const ReferenceFlag = "-DREFERENCE"

//go:embed testdata/prelude.h
var prelude string

// Source returns a file with a kernel for each seed, named by [randprog.Symbol]. Equal arguments give equal text.
func Source(language Language, seeds ...uint64) string {
	var file strings.Builder
	file.WriteString(prelude)
	for i, seed := range seeds {
		g := &generator{language: language, rng: rand.New(rand.NewPCG(seed, 0)), symbol: randprog.Symbol(i)}
		g.statements, g.mutes = 4+g.rng.IntN(36), g.rng.Uint64()&g.rng.Uint64()
		fmt.Fprintf(&file, "\n// Seed %d\n// KERNEL: %s\n", seed, g.symbol)
		// Only the first run has a k that some programs take as a sign to do no tile work.
		for _, k := range []int{1 + g.rng.IntN(idleLimit), idleLimit + 1 + g.rng.IntN(4), maxSize} {
			fmt.Fprintf(&file, "// ARGS: %d %d %d\n", g.size(), g.size(), k)
		}
		g.kernel()
		file.WriteString(g.definitions.String())
	}
	return file.String()
}
