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
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/mir"
)

const (
	spillLine  = `TILESTORED %stack`
	reloadLine = `= TILELOADD %stack`
	loadLine   = `= TILELOADD\w* %\d`
	rowsLine   = `MOV8m[ir] %stack.\d+, 1, \$noreg, (4[89]|5\d),`
	entryLine  = `MOV8m[ir] %stack.\d+, 1, \$noreg, [1-9]`
)

var mutations = []mutation{
	{"dropped config", `LDTILECFG`, drop(1)},
	{"dropped release", `TILERELEASE`, drop(1)},
	{"dropped spill", spillLine, drop(1)},
	{"dropped reload", reloadLine, drop(1)},
	{"dropped load", loadLine, drop(1)},
	{"dropped zero", `TILEZERO`, drop(1)},
	{"dropped dot product", `= TDP`, drop(1)},
	{"dropped clearing", `MOV64mi32 %stack`, drop(1)},
	{"dropped palette", `MOV8mi %stack.\d+, 1, \$noreg, 0,`, drop(1)},
	{"dropped restoring of the flags", `\$eflags = COPY`, drop(1)},
	{"stale config entry", rowsLine, drop(2)},
	{"wrong register", `(= T|TILESTORED)`, renumber(`\$tmm(\d)`, func(n int, r *rand.Rand) int { return (n + 1 + r.IntN(7)) % 8 })},
	{"wrong slot", spillLine + "|" + reloadLine, renumber(`%stack\.(\d+)`, func(n int, _ *rand.Rand) int { return max(n-1, 0) })},
	{"wrong offset in a slot", spillLine + "|" + reloadLine, renumber(`, (0), \$noreg`, func(int, *rand.Rand) int { return 64 })},
	{"wrong offset in the config", entryLine + "|XOR8rm", renumber(`\$noreg, (\d+), \$noreg`, func(n int, r *rand.Rand) int { return n ^ (1 + r.IntN(2)) })},
	{"wrong stride", `gr64_norex2_nosp = MOV32ri64`, renumber(` (64)$`, func(int, *rand.Rand) int { return 32 })},
	{"wrong shape", `MOV8mi %stack.\d+, 1, \$noreg, [1-9]`, renumber(` (\d+)$`, func(n int, _ *rand.Rand) int { return n/2 + 1 })},
	{"wrong bound in a clamp", `CMP8ri`, renumber(`, (16|64),`, func(n int, _ *rand.Rand) int { return 80 - n })},
	{"no clamp", `= AND8rr`, rewrite(`AND8rr (%\d+), .*`, "COPY $1")},
	{"a guard that ignores a byte", `= OR8rr`, rewrite(`OR8rr %\d+, (%\d+)`, "OR8rr $1, $1")},
	{"inverted branch", `JCC_1 .*, 5,`, rewrite(`, 5,`, ", 4,")},
	{"swapped sources", `= TDP`, rewrite(`(undef \$tmm\d), (undef \$tmm\d)$`, "$2, $1")},
	{"tile trusted across a call", `ADJCALLSTACKUP`, dropAfter(reloadLine + "|LDTILECFG")},
	{"load moved past a store", loadLine, sinkPast(`TILESTORED %\d|MOV\d+m[ir] %\d`)},
	{"load repeated past a store", reloadLine, repeatLoad},
}

// blockEnd returns the index of the first line after at that jumps or starts another block.
func blockEnd(lines []string, at int) int {
	return at + slices.IndexFunc(lines[at:], regexp.MustCompile(`^ *(bb\.|J|RET|TCRET|\.\.\.)`).MatchString)
}

// dropAfter drops the matching lines from a place to the end of its block.
func dropAfter(pattern string) func([]string, int, *rand.Rand) []string {
	return func(lines []string, at int, _ *rand.Rand) []string {
		end := blockEnd(lines, at)
		return slices.Concat(lines[:at], slices.DeleteFunc(slices.Clone(lines[at:end]), regexp.MustCompile(pattern).MatchString), lines[end:])
	}
}

func sinkPast(pattern string) func([]string, int, *rand.Rand) []string {
	return func(lines []string, at int, _ *rand.Rand) []string {
		distance := slices.IndexFunc(lines[at:blockEnd(lines, at)], regexp.MustCompile(pattern).MatchString)
		if distance < 0 {
			return nil
		}
		load := lines[at]
		return slices.Insert(slices.Delete(lines, at, at+1), at+distance, load)
	}
}

// repeatLoad replaces a reload with the load whose result was spilled to its slot.
func repeatLoad(lines []string, at int, _ *rand.Rand) []string {
	result, address, _ := strings.Cut(lines[at], " = TILELOADD ")
	slot, _, _ := strings.Cut(address, ",")
	spilled := ""
	for i := at - 1; i >= 0; i-- {
		if spilled == "" && strings.Contains(lines[i], "TILESTORED "+slot+",") {
			spilled = lines[i][strings.LastIndex(lines[i], "$"):] + " = "
		} else if _, load, ok := strings.Cut(lines[i], spilled); ok && spilled != "" {
			lines[at] = result + " = " + load
			return lines
		}
	}
	return nil
}

func passesCheck(before *mir.Function, after string) bool {
	functions, err := mir.Parse("mutant", after)
	return err == nil && check.Function(before, functions[0], check.Options{}) == nil
}

// TestNoMutantMisbehaves runs on the emulator every mutant that the checker accepts.
func TestNoMutantMisbehaves(t *testing.T) {
	llvm := emu.Require(t, 22)
	counts := newTally()
	t.Run("programs", func(t *testing.T) {
		eachBatch(t, sampleSize(30, 1000), 15, randprog.All, func(t *testing.T, _ int, programs []randprog.Program) {
			var survivors []randprog.Program
			var texts, names []string
			for _, program := range programs {
				for m, text := range mutantsThatPass(t, program, counts) {
					text = strings.Replace(text, " kernel\n", " "+randprog.Symbol(len(survivors))+"\n", 1)
					survivors, texts, names = append(survivors, program), append(texts, text), append(names, m)
				}
			}
			if survivors == nil {
				return
			}
			module, err := llvm.Prepare(randprog.IR(survivors...))
			require.NoError(t, err)
			prelude, _, _ := strings.Cut(randprog.MIR(survivors...), "---\nname:")
			assembly, err := llvm.FromCut(prelude+strings.Join(texts, ""), emu.O2)
			require.NoError(t, err)
			results, err := module.Run(assembly)
			require.NoError(t, err)
			for i, result := range results {
				assert.NoError(t, result.Err, "the checker accepts %s in %v", names[i], survivors[i])
			}
		})
	})
	counts.assertEachWasRejected(t, mutations)
}

func mutantsThatPass(t *testing.T, program randprog.Program, counts *tally) func(func(string, string) bool) {
	return func(yield func(string, string) bool) {
		functions, err := mir.Parse("input", program.MIR())
		require.NoError(t, err)
		random := rand.New(rand.NewPCG(program.Seed, 0))
		for _, strategy := range strategies[:2] {
			result, err := tilecfg.Allocate(functions[0], tilecfg.Options{Strategy: strategy})
			require.NoError(t, err)
			output := result.Func.String()
			require.True(t, passesCheck(functions[0], output), "%v as text", program)
			for _, m := range mutations {
				mutant := m.mutate(output, random)
				if mutant == "" {
					continue
				}
				passes := passesCheck(functions[0], mutant)
				counts.add(m, passes)
				if passes && !yield(fmt.Sprintf("%q (%v)", m.name, strategy), mutant) {
					return
				}
			}
		}
	}
}
