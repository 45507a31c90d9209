package pipelining_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/tileir"
)

const testdata = "../../../testdata/"

func runIR(t testing.TB, ir string, options tilecfg.Options) string {
	t.Helper()
	var out strings.Builder
	_, err := tilecfg.RunIR(&out, strings.NewReader(ir), options)
	require.NoError(t, err)
	return out.String()
}

var tileCall = regexp.MustCompile(`call void @llvm\.x86\.t\w+\((i8 \d(, )?)*`)

// tileCode compiles a kernel, and returns its tile instructions with their registers.
func tileCode(t *testing.T, path string, options tilecfg.Options, cflags ...string) []string {
	t.Helper()
	ir, err := emu.Require(t, 22).IR(path, cflags...)
	require.NoError(t, err)
	return tileCall.FindAllString(runIR(t, ir, options), -1)
}

func countDots(code []string) int { return strings.Count(strings.Join(code, ""), ".tdp") }

// The limits are modelled cycles over the bound of the matrix pipe, a little above what each kernel takes.
func TestKernelsKeepThePipeBusy(t *testing.T) {
	llvm := emu.Require(t, 22)
	for path, limit := range map[string]struct {
		renamed, unrenamed float64
		extraMoves         int
	}{
		"kernels/gemm_1x1.c":               {1.32, 1.42, 0},
		"kernels/gemm_3x3.c":               {1.12, 1.65, 380},
		"kernels/k_tail_branch.c":          {1.17, 2.30, 115},
		"kernels/pipelined.c":              {1.24, 1.72, 4},
		"kernels/tails_min.c":              {2.85, 2.95, 18},
		"pipelines/batched_products.c":     {1.80, 2.95, 0},
		"pipelines/gemm_3x1_loads_first.c": {1.22, 1.30, 0},
		"pipelines/prefetch_depth_two.c":   {1.30, 1.62, 0},
		"pipelines/sliding_window.c":       {1.22, 1.30, 0},
		"pipelines/straight_4x4.c":         {1.10, 1.80, 220},
		"pipelines/three_sums_in_turn.c":   {1.35, 1.80, 0},
	} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			module, err := llvm.Load(testdata + path)
			require.NoError(t, err)
			assembly, err := llvm.Compile(runIR(t, module.IR, tilecfg.Options{}), emu.O2)
			require.NoError(t, err)
			counts, err := module.Check(assembly)
			require.NoError(t, err)
			bound := float64(counts.Bound())
			assert.LessOrEqual(t, float64(counts.Timed)/bound, limit.renamed)
			assert.LessOrEqual(t, float64(counts.TimedUnrenamed)/bound, limit.unrenamed)
			assert.LessOrEqual(t, counts.Moves()-module.Kernels[0].Source.Moves(), limit.extraMoves)
		})
	}
}

func TestDebugInfoDoesNotChangeTheCode(t *testing.T) {
	for _, path := range []string{"kernels/gemm_3x3.c", "kernels/pipelined.c", "kernels/stationary_b.c", "pipelines/straight_4x4.c"} {
		assert.Equal(t, tileCode(t, testdata+path, tilecfg.Options{}), tileCode(t, testdata+path, tilecfg.Options{}, "-O2", "-g"), path)
	}
}

func TestWhatKeepsALoopAsWritten(t *testing.T) {
	const path, written = testdata + "pipelines/three_sums_in_turn.c", 1
	assert.Equal(t, 3*written, countDots(tileCode(t, path, tilecfg.Options{})))
	assert.Equal(t, written, countDots(tileCode(t, path, tilecfg.Options{}, "-Os")))
	assert.Equal(t, written, countDots(tileCode(t, path, tilecfg.Options{Strategy: tilecfg.Fast})))

	source, err := os.ReadFile(path)
	require.NoError(t, err)
	withPragma := filepath.Join(t.TempDir(), "kernel.c")
	require.NoError(t, os.WriteFile(withPragma, []byte(strings.Replace(string(source), "for (int t", "\n#pragma nounroll\nfor (int t", 1)), 0o600))
	assert.Equal(t, written, countDots(tileCode(t, withPragma, tilecfg.Options{})))
}

func TestNothingTakesTurnsIfRegistersAreRenamed(t *testing.T) {
	costs := tileir.DefaultCosts()
	costs.ReuseGap = 0
	assert.Equal(t, 1, countDots(tileCode(t, testdata+"kernels/gemm_1x1.c", tilecfg.Options{Costs: &costs})))
}

const (
	load  = "call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)"
	dot   = "call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64"
	store = "call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64"
	start = "define void @f(ptr %in, ptr noalias %out, i1 %again) {\nentry:\n" +
		"%zero = call x86_amx @llvm.x86.tilezero.internal(i16 16, i16 64)\nbr label %after0\nafter0:\n"
)

// manyLoops returns a function with a row of short reductions, each of which would gain from unrolling.
func manyLoops(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "br label %%loop%[1]d\nloop%[1]d:\n%%c%[1]d = phi x86_amx [ %%zero, %%after%[1]d ], [ %%d%[1]d, %%loop%[1]d ]\n"+
			"%%at%[1]d = load volatile ptr, ptr %%in\n%%a%[1]d = %[3]s\n%%b%[1]d = %[3]s\n%%d%[1]d = %[4]s, x86_amx %%c%[1]d, x86_amx %%a%[1]d, x86_amx %%b%[1]d)\n"+
			"br i1 %%again, label %%loop%[1]d, label %%after%[2]d\nafter%[2]d:\n%[5]s, x86_amx %%d%[1]d)\n", i, i+1,
			strings.Replace(load, "%in", fmt.Sprint("%", "at", i), 1), dot, store)
	}
	return start + text.String() + "ret void\n}\n"
}

// hugeBlock returns a function whose one block adds to twelve sums in turn.
func hugeBlock(dots int) string {
	const sums = 12
	var text strings.Builder
	for i := range dots {
		sum := "%zero"
		if i >= sums {
			sum = fmt.Sprintf("%%d%d", i-sums)
		}
		fmt.Fprintf(&text, "%%a%[1]d = %[2]s\n%%b%[1]d = %[2]s\n%%d%[1]d = %[3]s, x86_amx %[4]s, x86_amx %%a%[1]d, x86_amx %%b%[1]d)\n", i, load, dot, sum)
	}
	for i := dots - sums; i < dots; i++ {
		fmt.Fprintf(&text, "%s, x86_amx %%d%d)\n", store, i)
	}
	return start + text.String() + "ret void\n}\n"
}

func TestGrowthKeepsToTheBudget(t *testing.T) {
	const loops, perCopy, mostGrowth = 400, 5, 2048
	copies := countDots(tileCall.FindAllString(runIR(t, manyLoops(loops), tilecfg.Options{}), -1)) - loops
	assert.Positive(t, copies)
	assert.LessOrEqual(t, copies*perCopy, mostGrowth)
}

func BenchmarkLargeFunctions(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		for name, ir := range map[string]string{"block": hugeBlock(size), "loops": manyLoops(size)} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					_, err := tilecfg.RunIR(io.Discard, strings.NewReader(ir), tilecfg.Options{})
					require.NoError(b, err)
				}
			})
		}
	}
}
