package endtoend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// run returns the modelled cycles of a module, given as IR for llc, under the global and the fast strategy.
func run(t *testing.T, llvm *emu.LLVM, module *emu.Module, ir string, level emu.Level) (cycles [2]float64) {
	input, err := llvm.ToCut(ir, level)
	require.NoError(t, err)
	for i, strategy := range strategies[:2] {
		counts, err := module.With(strict).Check(assemble(t, llvm, input, level, tilecfg.Options{Strategy: strategy}))
		require.NoError(t, err, strategy)
		cycles[i] = float64(counts.Cycles())
	}
	return cycles
}

// The casts are lowered first, since llc's own lowering miscompiles some.
func TestKernelsAsMIR(t *testing.T) {
	llvm := emu.Require(t, 22)
	paths := append(everyNth(filesIn(t, "kernels", "morekernels"), 4), filesIn(t, "reports")...)
	eachFile(t, "each", paths, func(t *testing.T, i int) {
		module, err := llvm.Load(paths[i])
		require.NoError(t, err)
		if strings.Contains(module.IR, " landingpad ") {
			t.Skip("llc cannot read back the MIR of a landing pad")
		}
		lowered, err := emu.Pipe(module.IR, command(t), "lower", "-")
		require.NoError(t, err)
		run(t, llvm, module, lowered, emu.O2)
	})
}

func TestKernelsAtEachCutOfEachVersion(t *testing.T) {
	cuts := []struct {
		version int
		level   emu.Level
	}{{22, emu.O0}, {22, emu.O2}, {19, emu.O0}, {19, emu.O2}}
	paths := everyNth(filesIn(t, "kernels"), 2)
	eachFile(t, "each", paths, func(t *testing.T, i int) {
		for _, cut := range inTurn(cuts, i, 1) {
			llvm := emu.Require(t, cut.version)
			module, err := llvm.Load(paths[i], string(cut.level))
			require.NoError(t, err)
			fast := run(t, llvm, module, module.IR, cut.level)[1]
			if cut.level == emu.O0 && cut.version == 22 {
				assert.LessOrEqual(t, fast, llcCycles(llvm, module, cut.level))
			}
		}
	})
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

// The files are the samples in testdata/mir, and in testdata/soak the random programs that once failed.
func TestMIRFilesCompile(t *testing.T) {
	paths, err := filepath.Glob(testdata + "mir/*.mir")
	require.NoError(t, err)
	found, err := filepath.Glob(testdata + "soak/*.mir")
	require.NoError(t, err)
	require.NotEmpty(t, found)
	paths = append(paths, found...)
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
