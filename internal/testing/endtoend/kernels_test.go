package endtoend

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// unsound are the reports that llc breaks on their way to MIR, or cannot read back.
var unsound = []string{"cast-before-its-shape.ll", "vector-cast-to-narrower-tile.ll", "tiles-in-landing-pad.ll"}

// spoiled are the kernels to which llc's lowering of casts adds tile moves before we see them.
var spoiled = []string{"brgemm_beta.c", "conv3x3.c", "pipelined.c"}

func filesIn(t *testing.T, dirs ...string) (paths []string) {
	for _, dir := range dirs {
		files, err := emu.Files(testdata + dir)
		require.NoError(t, err)
		paths = append(paths, files...)
	}
	return paths
}

// eachFile runs a test on some files in parallel, and returns when all are done.
func eachFile(t *testing.T, name string, paths []string, test func(t *testing.T, i int)) {
	t.Run(name, func(t *testing.T) {
		for i, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				test(t, i)
			})
		}
	})
}

// run returns the modelled cycles of a module for the global and the fast strategy.
func run(t *testing.T, llvm *emu.LLVM, module *emu.Module, level emu.Level) (cycles [2]float64) {
	input, err := llvm.ToCut(module.IR, level)
	require.NoError(t, err)
	for i, strategy := range strategies[:2] {
		counts, err := module.Check(assemble(t, llvm, input, level, tilecfg.Options{Strategy: strategy}))
		require.NoError(t, err, strategy)
		cycles[i] = float64(counts.Cycles())
	}
	return cycles
}

// llcCycles returns the modelled cycles of llc's own allocation, or infinity if that is not right.
func llcCycles(llvm *emu.LLVM, module *emu.Module, level emu.Level) float64 {
	if assembly, err := llvm.Compile(module.IR, level); err == nil {
		if counts, err := module.Check(assembly); err == nil {
			return float64(counts.Cycles())
		}
	}
	return math.Inf(1)
}

func geometricMean(ratios []float64) float64 {
	sum := 0.0
	ratios = slices.DeleteFunc(ratios, func(ratio float64) bool { return ratio == 0 })
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}

func TestOptimizedKernels(t *testing.T) {
	llvm := emu.Require(t, 22)
	estimates, err := emu.Estimates(testdata + "kernels")
	require.NoError(t, err)
	paths := slices.DeleteFunc(filesIn(t, "kernels", "morekernels", "reports"), func(path string) bool { return slices.Contains(unsound, filepath.Base(path)) })
	overExpert, fastOverSource := make([]float64, len(paths)), make([]float64, len(paths))
	eachFile(t, "each", paths, func(t *testing.T, i int) {
		module, err := llvm.Load(paths[i])
		require.NoError(t, err)
		cycles, name := run(t, llvm, module, emu.O2), filepath.Base(paths[i])
		if name != "threaded_dispatch.c" { // tiles cross a computed goto in memory
			assert.LessOrEqual(t, cycles[0], 1.01*llcCycles(llvm, module, emu.O2))
		}
		if expert, ok := estimates[name]; ok {
			if fastOverSource[i] = cycles[1] / float64(module.Kernels[0].Source.Cycles()); !slices.Contains(spoiled, name) {
				overExpert[i] = cycles[0] / float64(expert)
			}
		}
	})
	assert.LessOrEqual(t, geometricMean(overExpert), 1.01)
	assert.LessOrEqual(t, geometricMean(fastOverSource), 7.0)
}

func TestKernelsAtEachCutOfEachVersion(t *testing.T) {
	paths := filesIn(t, "kernels")
	for _, c := range []struct {
		version int
		level   emu.Level
	}{{22, emu.O0}, {19, emu.O0}, {19, emu.O2}} {
		eachFile(t, fmt.Sprint(c.version, c.level), paths, func(t *testing.T, i int) {
			llvm := emu.Require(t, c.version)
			module, err := llvm.Load(paths[i], string(c.level))
			require.NoError(t, err)
			if cycles := run(t, llvm, module, c.level); c.level == emu.O0 && c.version == 22 {
				assert.LessOrEqual(t, cycles[1], llcCycles(llvm, module, c.level))
			}
		})
	}
}

func TestPositionIndependentJumpTables(t *testing.T) {
	llvm := emu.Require(t, 22)
	module, err := llvm.Load(testdata + "kernels/m_tail_switch.c")
	require.NoError(t, err)
	const pic = "-relocation-model=pic"
	input, err := llvm.ToCut(module.IR, emu.O2, pic)
	require.NoError(t, err)
	require.Contains(t, input, "JMP64r")
	counts, err := module.Check(assemble(t, llvm, input, emu.O2, tilecfg.Options{}, pic))
	require.NoError(t, err)
	assert.Equal(t, len(module.Kernels[0].Runs), counts.Configs)
}

func TestHandWrittenMIRCompiles(t *testing.T) {
	paths, err := filepath.Glob(testdata + "mir/*.mir")
	require.NoError(t, err)
	eachFile(t, "each", paths, func(t *testing.T, i int) {
		input, err := os.ReadFile(paths[i])
		require.NoError(t, err)
		for _, strategy := range strategies {
			assembly := assemble(t, emu.Require(t, 22), string(input), emu.O2, tilecfg.Options{Strategy: strategy}, "-mtriple=x86_64", "-mattr=+amx-int8,+avx512f")
			assert.Contains(t, assembly, "ldtilecfg")
		}
	})
}

// TestLLVMsOwnInputs needs LLVM's AMX tests with their manifest, in a folder beside the checkout. They are not ours to ship.
func TestLLVMsOwnInputs(t *testing.T) {
	const dir = "../../../../shared/upstream-tests/"
	manifest, err := os.ReadFile(dir + "MANIFEST.tsv")
	if err != nil {
		t.Skip("LLVM's tests are not there:", err)
	}
	llvm := emu.Require(t, 22)
	var paths []string
	var flags [][]string
	for line := range strings.Lines(string(manifest)) {
		if row := strings.Split(line, "\t"); row[1] == "pre-ra-mir" || row[1] == "codegen-ll" {
			paths, flags = append(paths, dir+row[0]), append(flags, []string{"-mtriple=x86_64--", "-mattr=" + strings.TrimPrefix(row[2], "-")})
		}
	}
	require.NotEmpty(t, paths)
	eachFile(t, "each", paths, func(t *testing.T, i int) {
		text, err := os.ReadFile(paths[i])
		require.NoError(t, err)
		for _, strategy := range strategies[:2] {
			options := tilecfg.Options{Strategy: strategy, AllowBadShapes: true}
			if strings.HasSuffix(paths[i], ".mir") {
				output, err := allocate(string(text), options)
				require.NoError(t, err)
				assert.NoError(t, llvm.Verify(output, flags[i]...))
				continue
			}
			for _, flags := range [][]string{flags[i], append(flags[i], "-mattr=+egpr")} {
				input, err := llvm.ToCut(string(text), emu.O2, flags...)
				require.NoError(t, err)
				_, err = emu.Pipe(assemble(t, llvm, input, emu.O2, options, flags...), llvm.Clang, "-x", "assembler", "-c", "-", "-o", filepath.Join(t.TempDir(), "out.o"))
				assert.NoError(t, err)
			}
		}
	})
}
