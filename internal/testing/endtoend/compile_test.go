package endtoend

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// way is a version of LLVM and the arguments of `tilecfg compile`.
type way struct {
	version int
	args    []string
}

// otherWays are all but the default. Neighbours differ in version and level, so that even a small folder gets both.
func otherWays() (ways []way) {
	for _, how := range [][]string{nil, {"--strategy=fast"}, {"--strategy=area"}, {"--strategy=area", "--volatile"}} {
		ways = append(ways,
			way{22, append([]string{"-O2"}, how...)}, way{19, append([]string{"-O0"}, how...)},
			way{22, append([]string{"-O0"}, how...)}, way{19, append([]string{"-O2"}, how...)})
	}
	return ways[1:]
}

// canRead is false for IR in the syntax of a later LLVM.
func canRead(llvm *emu.LLVM, path string) bool {
	if filepath.Ext(path) != ".ll" {
		return true
	}
	_, err := emu.Pipe("", llvm.Opt, "-disable-output", path)
	return err == nil
}

// llcCycles returns the modelled cycles of llc's own allocation, or infinity if that is not right.
func llcCycles(llvm *emu.LLVM, module *emu.Module, level emu.Level) float64 {
	assembly, err := llvm.Compile(module.IR, level)
	if err != nil {
		return math.Inf(1)
	}
	counts, err := module.Check(assembly)
	if err != nil {
		return math.Inf(1)
	}
	return float64(counts.Cycles())
}

// cost is what a kernel takes under the default settings, over its estimate and over its bound.
type cost struct{ overEstimate, timed, unrenamed float64 }

// compileFolder runs each kernel of a folder under the default settings, where it must not be behind llc, and in other ways.
func compileFolder(t *testing.T, dir string) []cost {
	llvm := emu.Require(t, 22)
	estimates, err := emu.Estimates(testdata + dir)
	require.NoError(t, err)
	paths := filesIn(t, dir)
	costs := make([]cost, len(paths))
	eachFile(t, dir, paths, func(t *testing.T, i int) {
		module, err := llvm.Load(paths[i])
		require.NoError(t, err)
		run := func(w way) emu.Counts {
			assembly, err := emu.Require(t, w.version).CompileWith(command(t), paths[i], w.args...)
			require.NoError(t, err, w)
			counts, err := module.With(strict).Check(assembly)
			require.NoError(t, err, w)
			return counts
		}
		counts := run(way{version: 22})
		// In the smallest kernels, one load in each run is more than 1%.
		slack := emu.Counts{Loads: len(module.Kernels[0].Runs)}.Cycles()
		assert.LessOrEqual(t, float64(counts.Cycles()-slack), 1.01*llcCycles(llvm, module, emu.O2), "modelled cycles, against llc -O2")
		if bound := float64(module.Kernels[0].Source.Bound()); bound > 0 {
			costs[i].timed, costs[i].unrenamed = float64(counts.Timed)/bound, float64(counts.TimedUnrenamed)/bound
		}
		if estimate := estimates[filepath.Base(paths[i])]; estimate > 0 {
			costs[i].overEstimate = float64(counts.Cycles()) / float64(estimate)
		}
		for _, w := range inTurn(otherWays(), i, 1) {
			if canRead(emu.Require(t, w.version), paths[i]) {
				run(w)
			}
		}
	})
	return costs
}

func figures(costs []cost, of func(cost) float64) []float64 {
	all := make([]float64, len(costs))
	for i, c := range costs {
		all[i] = of(c)
	}
	return all
}

func assertNearEstimates(t *testing.T, costs []cost, mean, worst float64) {
	ratios := figures(costs, func(c cost) float64 { return c.overEstimate })
	assert.LessOrEqual(t, emu.GeometricMean(ratios), mean, "the mean over the estimates")
	assert.LessOrEqual(t, slices.Max(ratios), worst, "the worst over its estimate")
}

func TestCompileKernels(t *testing.T) {
	kernels := compileFolder(t, "kernels")
	assertNearEstimates(t, kernels, 1.02, 1.15)
	assert.LessOrEqual(t, emu.GeometricMean(figures(kernels, func(c cost) float64 { return c.timed })), 1.30, "timed cycles over the bound")
	assert.LessOrEqual(t, emu.GeometricMean(figures(kernels, func(c cost) float64 { return c.unrenamed })), 1.85, "the same without renaming")
}

func TestCompileMoreKernels(t *testing.T) { compileFolder(t, "morekernels") }

func TestCompilePatterns(t *testing.T) {
	for _, dir := range []string{"patterns", "morepatterns"} {
		assertNearEstimates(t, compileFolder(t, dir), 1.05, 1.2)
	}
}

func TestCompileReports(t *testing.T) { compileFolder(t, "reports") }

func TestCompileFrontends(t *testing.T) { compileFolder(t, "frontends") }

func TestCompileFaults(t *testing.T) { compileFolder(t, "faults") }
