package tilecfg_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/tileir"
)

// describeGEMM describes the K loop of a 2x2 block.
func describeGEMM(f *tileir.Func) {
	f.Reset("gemm")
	entry, loop, exit := f.AddBlock(), f.AddBlock(), f.AddBlock()
	rows, colsb := f.AddConstant(16), f.AddConstant(64)
	zero := f.Add(entry, tileir.Instr{Op: tileir.Zero}, rows, colsb)
	f.Add(entry, tileir.Instr{Op: tileir.Branch})
	f.AddEdge(entry, tileir.Edge{To: loop}, zero, zero, zero, zero)
	var factors, sums [4]tileir.Value
	for i := range factors {
		factors[i] = f.Add(loop, tileir.Instr{Op: tileir.Load}, rows, colsb)
	}
	for i := range sums {
		sums[i] = f.Add(loop, tileir.Instr{Op: tileir.Dot}, rows, colsb, colsb, f.AddParam(loop, tileir.Tile), factors[i/2], factors[2+i%2])
		f.Add(exit, tileir.Instr{Op: tileir.Store}, rows, colsb, sums[i])
	}
	f.Add(loop, tileir.Instr{Op: tileir.Branch})
	f.AddEdge(loop, tileir.Edge{To: loop}, sums[:]...)
	f.AddEdge(loop, tileir.Edge{To: exit})
	f.Add(exit, tileir.Instr{Op: tileir.Return})
}

func BenchmarkAllocator(b *testing.B) {
	var f tileir.Func
	var allocator tilecfg.Allocator
	b.ReportAllocs()
	for b.Loop() {
		describeGEMM(&f)
		if _, err := allocator.Allocate(&f, tilecfg.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

// models returns functions of every kind, as they are lifted from LLVM IR.
func models(t *testing.T) (all []*tileir.Func) {
	const programs = 25
	for _, onReturn := range []tilecfg.OnReturn{tilecfg.Release, tilecfg.Restore, tilecfg.Keep} {
		var some []randprog.Program
		for seed := range uint64(programs) {
			some = append(some, randprog.Random(seed+programs*uint64(onReturn), randprog.AllForIR))
		}
		options := tilecfg.Options{Explain: true, Strategy: tilecfg.Fast, OnReturn: onReturn}
		results, err := tilecfg.RunIR(io.Discard, strings.NewReader(randprog.IR(some...)), options)
		require.NoError(t, err)
		for _, result := range results {
			if result.Model != nil {
				all = append(all, result.Model)
			}
		}
	}
	require.Greater(t, len(all), programs)
	return all
}

func TestWarmAllocatorMakesNoGarbage(t *testing.T) {
	var allocator tilecfg.Allocator
	var described tileir.Func
	all := append(models(t), &described)
	allocateAll := func() {
		describeGEMM(&described)
		for _, f := range all {
			for strategy := range tilecfg.Area + 1 {
				if _, err := allocator.Allocate(f, tilecfg.Options{Strategy: strategy}); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	allocateAll()
	// The average is rounded down, which allows for a cache that the runtime fills once.
	assert.Zero(t, testing.AllocsPerRun(3, allocateAll))
}
