package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/mdtable"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

// batchSize is how many programs share the cost of starting llc and the linker.
const batchSize = 25

// breaksLLC are the features that llc -O2 mostly refuses or miscompiles. With them, few programs are left to compare.
const breaksLLC = randprog.LateShapes | randprog.IterationShapes | randprog.MemoryShapes | randprog.PhiShapes |
	randprog.GuardedShapes | randprog.ShapeAliases | randprog.UndefinedInputs | randprog.RepeatedOperands | randprog.AsmClobbers

type randomSample struct {
	count, trips, worst int
	firstSeed           uint64
	allFeatures         bool
}

// trial is one random program that llc -O2 gets right.
type trial struct {
	program randprog.Program
	kernel  emu.Kernel
	results []emu.Result // llc's, then one for each column
}

// overhead is the modelled cycles beyond the source's own and one config and release for each run.
// Code that skips dead tiles or unneeded configs can come in below that, which earns no credit.
func (t trial) overhead(column int) int {
	runs := len(t.kernel.Runs)
	return max(0, t.results[column].Cycles()-t.kernel.Source.Cycles()-emu.Counts{Configs: runs, Releases: runs}.Cycles())
}

func (b *bench) compareOnRandom(sample randomSample) error {
	b.columns = slices.Insert(b.columns, 0, b.llc(emu.O2))
	features := randprog.All
	if !sample.allFeatures {
		features &^= breaksLLC
	}
	programs := make([]randprog.Program, sample.count)
	for i := range programs {
		programs[i] = randprog.Random(sample.firstSeed+uint64(i), features)
		programs[i].MaxTrips = sample.trips
	}
	batches := slices.Collect(slices.Chunk(programs, batchSize))
	trials := make([][]trial, len(batches))
	if err := inParallel(len(batches), func(i int) (err error) {
		trials[i], err = b.try(batches[i])
		return err
	}); err != nil {
		return err
	}
	return b.printTrials(sample, slices.Concat(trials...))
}

func (b *bench) try(programs []randprog.Program) ([]trial, error) {
	// One refusal by llc or the assembler would stop a whole module, so each program goes through llc alone first.
	programs = slices.DeleteFunc(programs, func(p randprog.Program) bool {
		assembly, err := b.llvm.Compile(p.IR(), emu.O2)
		return err != nil || repeatsRegister(assembly)
	})
	if len(programs) == 0 {
		return nil, nil
	}
	module, err := b.llvm.Prepare(randprog.IR(programs...))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "benchcode")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	in := input{filepath.Join(dir, fmt.Sprint("seed", programs[0].Seed, ".ll")), module}
	if err := os.WriteFile(in.path, []byte(module.IR), 0o600); err != nil {
		return nil, err
	}
	trials := make([]trial, len(programs))
	for _, column := range b.columns {
		results, err := b.measure(in, column)
		if err != nil {
			return nil, err
		}
		for i, result := range results {
			trials[i] = trial{programs[i], module.Kernels[i], append(trials[i].results, result)}
		}
	}
	return slices.DeleteFunc(trials, func(t trial) bool { return t.results[0].Err != nil }), nil
}

var dotProduct = regexp.MustCompile(`\ttdp\w+\t(%tmm\d), (%tmm\d), (%tmm\d)`)

// repeatsRegister reports whether a dot product names a register twice, which does not assemble.
func repeatsRegister(assembly string) bool {
	return slices.ContainsFunc(dotProduct.FindAllStringSubmatch(assembly, -1), func(r []string) bool { return r[1] == r[2] || r[1] == r[3] || r[2] == r[3] })
}

func (b *bench) printTrials(sample randomSample, trials []trial) (failures error) {
	fmt.Printf("llc -O2 gets %d of %d random programs right (seeds from %d, up to %d trips a loop).\n",
		len(trials), sample.count, sample.firstSeed, sample.trips)
	if !sample.allFeatures {
		fmt.Printf("They are drawn without %v.\n", breaksLLC)
	}
	fmt.Println("Overhead is modelled cycles beyond the source's own and one config and release for each call.")
	mdtable.Start(os.Stdout, "Random programs", "compiler", "right", "overhead", "share of llc's", "over 1% behind llc")
	headings := []string{"seed", "source"}
	for c, column := range b.columns {
		var right, overhead, llcOverhead, behind int
		for _, t := range trials {
			if err := t.results[c].Err; err != nil {
				failures = errors.Join(failures, fmt.Errorf("%v, %s: %s", t.program, column.heading, firstLine(err)))
				continue
			}
			right, overhead, llcOverhead = right+1, overhead+t.overhead(c), llcOverhead+t.overhead(0)
			if 100*t.results[c].Cycles() > 101*t.results[0].Cycles() {
				behind++
			}
		}
		share := fmt.Sprintf("%.3f", float64(overhead)/float64(max(1, llcOverhead)))
		mdtable.Row(os.Stdout, column.heading, strconv.Itoa(right), strconv.Itoa(overhead), share, strconv.Itoa(behind))
		headings = append(headings, column.heading)
	}

	last := len(b.columns) - 1
	worst := func(title string, badness func(trial) int) {
		slices.SortStableFunc(trials, func(x, y trial) int { return cmp.Compare(badness(y), badness(x)) })
		mdtable.Start(os.Stdout, title+": "+b.columns[last].heading, headings...)
		for _, t := range trials[:min(sample.worst, len(trials))] {
			cells := []string{fmt.Sprint(t.program.Seed), strconv.Itoa(t.kernel.Source.Cycles())}
			for _, result := range t.results {
				cells = append(cells, cell(result, t.kernel.Source))
			}
			mdtable.Row(os.Stdout, cells...)
		}
	}
	if sample.worst > 0 {
		worst("Furthest behind llc", func(t trial) int { return t.results[last].Cycles() - t.results[0].Cycles() })
		worst("Most overhead", func(t trial) int { return t.overhead(last) })
	}
	return failures
}
