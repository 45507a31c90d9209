package gemm

import (
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/examples/backend/internal/emulator"
)

// noise has gaps between its rows, and ends with its last element.
func noise[T int8 | int32](random *rand.Rand, rows, columns int) Matrix[T] {
	m := Matrix[T]{Rows: rows, Columns: columns, Stride: columns + random.IntN(9)}
	for range max(rows-1, 0)*m.Stride + columns {
		m.Data = append(m.Data, T(random.Int32()))
	}
	return m
}

func checkProduct(t *testing.T, m, n, k int, useTiles bool) {
	random := rand.New(rand.NewPCG(uint64(m), uint64(n*k)))
	a, b, c := noise[int8](random, m, k), noise[int8](random, k, n), noise[int32](random, m, n)
	want := slices.Clone(c.Data)
	for i := range m {
		for j := range n {
			var sum int32
			for p := range k {
				sum += int32(a.Data[i*a.Stride+p]) * int32(b.Data[p*b.Stride+j])
			}
			want[i*c.Stride+j] = sum
		}
	}
	assert.NoError(t, multiply(c, a, b, useTiles))
	assert.True(t, slices.Equal(want, c.Data), "%d x %d x %d", m, n, k)
}

func checkSizes(t *testing.T, useTiles bool) {
	for _, m := range []int{0, 1, 16, 37, 70} {
		for _, n := range []int{0, 1, 16, 17, 50} {
			for _, k := range []int{0, 3, 4, 60, 64, 67, 128, 203} {
				checkProduct(t, m, n, k, useTiles)
			}
		}
	}
}

func TestPlainGo(t *testing.T) { checkSizes(t, false) }

// requireTiles takes the real tile unit if there is one, and else the emulator.
func requireTiles(t *testing.T) {
	if Tiles() == nil {
		return
	}
	const source = "../../../internal/testing/emu/testdata/runtime.c"
	_, err := os.Stat(source)
	if err == nil {
		err = emulator.Install(source, t.TempDir())
	}
	if (errors.Is(err, errors.ErrUnsupported) || errors.Is(err, os.ErrNotExist)) && os.Getenv("TILECFG_REQUIRE_LLVM") != "1" {
		t.Skip(err)
	}
	require.NoError(t, err)
}

func TestKernel(t *testing.T) {
	requireTiles(t)
	checkSizes(t, true)

	// New goroutines have small stacks, which must grow at one depth or another, and collections move them between threads.
	var group sync.WaitGroup
	for depth := range 64 {
		group.Go(func() {
			below(depth, func() { checkProduct(t, 130+depth, 20, 100, true) })
			runtime.GC()
		})
	}
	group.Wait()
}

//go:noinline
func below(frames int, call func()) {
	if frames == 0 {
		call()
	} else {
		below(frames-1, call)
	}
}

func TestMisfitsAreRefused(t *testing.T) {
	a, c := New[int8](4, 4), New[int32](4, 4)
	short := a
	short.Data = a.Data[:15]
	assert.ErrorIs(t, Multiply(c, short, a), errShape)
	assert.ErrorIs(t, Multiply(c, a, New[int8](5, 4)), errShape)
	assert.ErrorIs(t, Multiply(c, a, Matrix[int8]{a.Data, 4, 4, -4}), errShape)
}
