package endtoend

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

var everyWay = flag.Bool("every-way", false, "compile each kernel with every strategy at both levels, and not with one of those in turn")

type way struct {
	strategy tilecfg.Strategy
	level    int
	volatile bool
}

// ways starts with the defaults.
var ways = []way{
	{tilecfg.Global, 2, false}, {tilecfg.Fast, 2, false}, {tilecfg.Area, 2, false}, {tilecfg.Area, 2, true},
	{tilecfg.Global, 0, false}, {tilecfg.Fast, 0, false}, {tilecfg.Area, 0, false}, {tilecfg.Area, 0, true},
}

// compile does what `tilecfg compile` does.
func compile(t *testing.T, llvm *emu.LLVM, ir string, w way) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kernel.ll")
	require.NoError(t, os.WriteFile(path, []byte(ir), 0o600))
	assembly, err := toolchain.Compile(t.Context(), path, toolchain.Options{
		OptLevel: w.level, Volatile: w.volatile, Clang: llvm.Clang, LLC: llvm.LLC,
		Allocate: func(out io.Writer, mir io.Reader) error {
			_, err := tilecfg.Run(out, mir, tilecfg.Options{Strategy: w.strategy})
			return err
		},
	})
	require.NoError(t, err, "%+v", w)
	return string(assembly)
}

func TestCompiledKernels(t *testing.T) {
	llvm := emu.Require(t, 22)
	estimates, err := emu.Estimates(testdata + "kernels")
	require.NoError(t, err)
	paths := slices.DeleteFunc(filesIn(t, "kernels", "morekernels", "reports"), func(path string) bool { return filepath.Base(path) == "tiles-in-landing-pad.ll" })
	overExpert := make([]float64, len(paths))
	eachFile(t, "each", paths, func(t *testing.T, i int) {
		module, err := llvm.Load(paths[i])
		require.NoError(t, err)
		for j, w := range ways {
			if j > 0 && j != 1+i%(len(ways)-1) && !*everyWay {
				continue
			}
			counts, err := module.Check(compile(t, llvm, module.IR, w))
			require.NoError(t, err, "%+v", w)
			if expert, ok := estimates[filepath.Base(paths[i])]; ok && j == 0 {
				overExpert[i] = float64(counts.Cycles()) / float64(expert)
			}
		}
	})
	assert.LessOrEqual(t, slices.Max(overExpert), 1.15)
	assert.LessOrEqual(t, geometricMean(overExpert), 1.02)
}

func TestSoakVectorCasts(t *testing.T) {
	llvm := emu.Require(t, 22)
	eachBatch(t, *emulated, 20, randprog.VectorCasts, func(t *testing.T, programs []randprog.Program) {
		module, err := llvm.Prepare(randprog.IR(programs...))
		require.NoError(t, err)
		for _, w := range []way{ways[0], ways[1+int(programs[0].Seed/20)%(len(ways)-1)]} {
			checkRuns(t, module, programs, compile(t, llvm, module.IR, w), fmt.Sprintf("%+v", w))
		}
	})
}
