package endtoend

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

const (
	irCall       = `call void @llvm\.x86\.`
	irSpill      = irCall + `tilestored64\(i8 \d, ptr %tile\.slot`
	irReload     = irCall + `tileloadd64\(i8 \d, ptr %tile\.slot`
	irLoad       = irCall + `tileloadd\w+\(i8 \d, ptr %[tv]\d`
	irStore      = irCall + `tilestored64\(i8 \d, ptr %[tv]\d`
	irConfigByte = `store i8 \S+, ptr %tile\.config\.\d`
)

var irMutations = []mutation{
	{"dropped config", irCall + `ldtilecfg`, drop(1)},
	{"dropped release", irCall + `tilerelease`, drop(1)},
	{"dropped spill", irSpill, drop(1)},
	{"dropped reload", irReload, drop(1)},
	{"dropped load", irLoad, drop(1)},
	{"dropped store", irStore, drop(1)},
	{"dropped zero", irCall + `tilezero`, drop(1)},
	{"dropped dot product", irCall + `tdp`, drop(1)},
	{"dropped clearing", `zeroinitializer, ptr %tile\.config`, drop(1)},
	{"dropped palette", `store i8 1, ptr %tile\.config$`, drop(1)},
	{"stale config entry", irConfigByte, drop(1)},
	{"wrong register", irCall + `t(ile[lsz]|dp)`, renumber(`i8 (\d)`, func(n int, r *rand.Rand) int { return (n + 1 + r.IntN(7)) % 8 })},
	{"wrong slot", irSpill + "|" + irReload, renumber(`slot(\d+)`, func(n int, _ *rand.Rand) int { return max(n-1, 0) })},
	{"short slot", `%tile\.slot\d+ = alloca`, rewrite(`\[1024 x`, "[64 x")},
	{"wrong stride", irSpill + "|" + irReload + "|" + irLoad, rewrite(`i64 64\)`, "i64 32)")},
	{"wrong offset in the config", `%tile\.config\.\d+ = getelementptr`, renumber(`i64 (\d+)`, func(n int, r *rand.Rand) int { return n ^ (1 + r.IntN(2)) })},
	{"wrong shape", irConfigByte, renumber(`store i8 (\d+)`, func(n int, _ *rand.Rand) int { return n/2 + 1 })},
	{"wrong constant config", `^@tilecfg\.config`, rewrite(`\\(40|10)`, `\08`)},
	{"wrong bound in a clamp", `\.fits = icmp`, renumber(`, (16|64)`, func(n int, _ *rand.Rand) int { return 80 - n })},
	{"no clamp", `= select i1 %tile\.\d+\.valid`, rewrite(`select i1 \S+,`, "select i1 true,")},
	{"a guard that ignores a byte", `\.or = or i1`, rewrite(`or i1 \S+,`, "or i1 false,")},
	{"inverted guard", `= icmp ne i8 %tile`, rewrite(`icmp ne`, "icmp eq")},
	{"swapped sources", irCall + `tdp`, rewrite(`(i8 \d), (i8 \d)\)`, "$2, $1)")},
	{"other dot product", irCall + `tdpbssd`, rewrite(`tdpbssd`, "tdpbuud")},
	{"release on a path without tiles", `^  ret void`, rewrite(`ret void`, "call void @llvm.x86.tilerelease()\n  ret void")},
	{"call after a reload", irReload, rewrite(`$`, "\n  call void @opaque()")},
	{"load moved past a store", irLoad, sinkWithinBlock(irStore + `|^  store |@llvm\.(memset|memcpy|stackrestore|lifetime\.end|x86\.wrpkru)`)},
	{"dot products in another order", irCall + `tdp`, sinkWithinBlock(irCall + `tdp`)},
}

var irBlockBorder = regexp.MustCompile(`^\S|^$`)

// sinkWithinBlock moves a line down past the next one that matches.
func sinkWithinBlock(pattern string) func([]string, int, *rand.Rand) []string {
	target := regexp.MustCompile(pattern)
	return func(lines []string, at int, _ *rand.Rand) []string {
		for to := at + 1; !irBlockBorder.MatchString(lines[to]); to++ {
			if target.MatchString(lines[to]) {
				line := lines[at]
				return slices.Insert(slices.Delete(lines, at, at+1), to, line)
			}
		}
		return nil
	}
}

func checkIR(before, after string, options tilecfg.Options) error {
	return tilecfg.CheckIR(tilecfg.Input{Name: "before", Reader: strings.NewReader(before)}, tilecfg.Input{Name: "after", Reader: strings.NewReader(after)}, options)
}

// TestNoIRMutantMisbehaves runs on the emulator every mutant that the checker accepts.
func TestNoIRMutantMisbehaves(t *testing.T) {
	llvm := emu.Require(t, 22)
	counts := newTally()
	t.Run("programs", func(t *testing.T) {
		eachBatch(t, sampleSize(24, 500), 1, randprog.AllForIR, func(t *testing.T, batch int, programs []randprog.Program) {
			program, options := programs[0], tilecfg.Options{Strategy: strategies[batch%3/2], OnReturn: tilecfg.Release}
			input := program.IR()
			output, err := allocateIR(input, options)
			require.NoError(t, err)
			require.NoError(t, checkIR(input, output, options), "%v as text", program)
			module, err := llvm.Prepare(input)
			require.NoError(t, err)
			random := rand.New(rand.NewPCG(program.Seed, 0))
			for _, m := range irMutations {
				mutant := m.mutate(output, random)
				if mutant == "" {
					continue
				}
				passes := checkIR(input, mutant, options) == nil
				counts.add(m, passes)
				if !passes {
					continue
				}
				assembly, err := llvm.Compile(mutant, emu.O0)
				if err == nil {
					_, err = module.With(strict).Check(assembly)
				}
				if !assert.NoError(t, err, "the checker accepts %q in %v", m.name, program) {
					keepFailure(t, fmt.Sprint("mutant", program.Seed, ".ll"), mutant)
				}
			}
		})
	})
	counts.assertEachWasRejected(t, irMutations)
}
