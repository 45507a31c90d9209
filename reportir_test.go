package tilecfg_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

// irOf compiles a file of testdata with debug information, at -O2 unless the flags say otherwise.
func irOf(t *testing.T, clang, path string, flags ...string) string {
	t.Helper()
	usual := []string{"-O2", "-g", "-fno-discard-value-names", "-mamx-int8", "-mamx-bf16", "-S", "-emit-llvm", "testdata/" + path, "-o", "-"}
	return llvmtest.Run(t, clang, "", append(usual, flags...)...)
}

func explainedIR(t *testing.T, ir string, options tilecfg.Options) []*tilecfg.Result {
	t.Helper()
	options.Explain = true
	results, err := tilecfg.RunIR(io.Discard, strings.NewReader(ir), options)
	require.NoError(t, err)
	return results
}

func remarksOf(results []*tilecfg.Result) string {
	var text strings.Builder
	for _, result := range results {
		for step := range result.Report.Remarks() {
			text.WriteString(result.Report.Function + ": " + step.String() + ". " + step.Advice + "\n")
		}
	}
	return text.String()
}

func TestATileHasOneNameAndOneLife(t *testing.T) {
	for _, version := range llvmtest.Versions {
		report := explainedIR(t, irOf(t, "clang-"+version, "kernels/cold_call.c"), tilecfg.Options{})[0].Report
		type event struct {
			what string
			line int
			cold bool
		}
		events, lives := map[event]bool{}, map[string]*tilecfg.Life{}
		for _, step := range report.Steps {
			for _, tile := range append(step.Reads, step.Writes...) {
				if tile.Life == nil {
					continue
				}
				if lives[tile.Name] == nil {
					lives[tile.Name] = tile.Life
				}
				require.Same(t, lives[tile.Name], tile.Life, tile.Name)
				if tile.Name == "c01" {
					events[event{step.Kind.String() + " " + step.Mnemonic.String(), step.Location.Line, step.Cold}] = true
				}
			}
		}
		assert.Len(t, report.Lives, 8)
		assert.Len(t, lives, 8)
		assert.Equal(t, map[event]bool{
			{"own TILEZERO", 15, false}: true, {"spill TILESTORED", 17, true}: true, {"reload TILELOADD", 17, true}: true,
			{"own TDPBSSD", 23, false}: true, {"own TILESTORED", 29, false}: true,
		}, events)
	}
}

func TestNamesOfCxx(t *testing.T) {
	results := explainedIR(t, irOf(t, "clang-22", "explain/members.cpp"), tilecfg.Options{})
	assert.Contains(t, remarksOf(results), "void blas::gemm<1024>(char const*, char*): spill of sums.half[1]: call to blas::yield.")
	assert.Equal(t, 1024.0, results[0].Report.Loops[0].Trips)
}

func TestRunTimeSizesHaveNames(t *testing.T) {
	results := explainedIR(t, irOf(t, "clang-22", "kernels/tails_min.c"), tilecfg.Options{})
	assert.Regexp(t, `config: c\.col, the row \w+ of tmm\d, is defined at line \d+`, remarksOf(results))
	for _, step := range results[0].Report.Steps {
		for _, tile := range step.Writes {
			assert.Regexp(t, `^(\d+|\[[a-z][^%]*\])x(\d+|\[[a-z][^%]*\])$`, tile.Shape)
		}
	}
}

func TestTilesThatStayInMemoryAreSpills(t *testing.T) {
	for _, test := range []struct {
		path, flag string
		remarks    []string
	}{
		{"faults/tiles-behind-a-pointer.c", "-g", []string{"step: reload of s->c10: the tiles behind the pointer s stay in memory", "Let step be inlined"}},
		{"faults/tiles-behind-a-pointer.c", "-g0", []string{"step: reload of *s: the tiles behind the pointer s stay in memory"}},
		{"faults/tiles-in-indexed-array.c", "-g", []string{"spill of c[]: c stays in memory: it is indexed with a value that is known only at run time"}},
		{"kernels/gemm_1x1.c", "-O0", []string{"reload of a: every variable stays in memory: the function is not optimised. Compile with -O1"}},
		{"explain/memory.c", "-g", []string{
			"global: reload of total: total stays in memory: it is a global variable",
			"escapes: spill of t: t stays in memory: its address is passed to inspect",
			"as_vector: spill of t: the tile is also used as a vector",
			"reshaped: spill of wide: the tile is used in another shape",
		}},
	} {
		ir := irOf(t, "clang-22", test.path, test.flag)
		results := explainedIR(t, ir, tilecfg.Options{})
		for _, remark := range test.remarks {
			assert.Contains(t, remarksOf(results), remark)
		}
		plain, err := tilecfg.RunIR(io.Discard, strings.NewReader(ir), tilecfg.Options{})
		require.NoError(t, err)
		for i, result := range results {
			requireStatsMatchSteps(t, result)
			assert.Equal(t, result.Stats, plain[i].Stats)
		}
		_, err = tilecfg.RunIR(io.Discard, strings.NewReader(ir), tilecfg.Options{FailOn: tilecfg.AnySpill})
		assert.ErrorContains(t, err, "in memory", test.path)
	}
}

func requireStatsMatchSteps(t *testing.T, result *tilecfg.Result) {
	t.Helper()
	counts := map[tilecfg.StepKind]int{}
	for step := range result.Report.Remarks() {
		counts[step.Kind]++
		require.NotEmpty(t, step.Advice, step)
	}
	require.Equal(t, []int{result.Stats.Spills, result.Stats.Reloads, result.Stats.Repeats},
		[]int{counts[tilecfg.StepSpill], counts[tilecfg.StepReload], counts[tilecfg.StepRepeat]}, result.Name)
}

func TestTripsAreThoseOfTheSource(t *testing.T) {
	for _, test := range []struct {
		flags string
		trips float64
		basis tilecfg.TripBasis
	}{
		{"-O0 -DTRIPS=1024", 1024, tilecfg.TripsKnown},
		{"-O1 -DTRIPS=1024", 1024, tilecfg.TripsKnown},
		{"-O3 -march=sapphirerapids -DTRIPS=1024", 1024, tilecfg.TripsKnown},
		{"-O2 -DTRIPS=1023", 1023, tilecfg.TripsKnown},
		{"-O0 -DTRIPS=1024 -DBREAK", 1024, tilecfg.TripsAtMost},
		{"-O1 -DTRIPS=n -DBREAK", 12, tilecfg.TripsGuessed},
		{"-O0 -DTRIPS=n", 12, tilecfg.TripsGuessed},
		{"-O2 -DTRIPS=n", 12, tilecfg.TripsGuessed},
	} {
		report := explainedIR(t, irOf(t, "clang-22", "explain/trips.c", strings.Fields(test.flags)...), tilecfg.Options{})[0].Report
		loop := report.Loops[0]
		assert.Equal(t, 7, loop.Location.Line, test.flags)
		assert.Equal(t, test.basis, loop.Basis, test.flags)
		assert.InDelta(t, test.trips, loop.Trips, 0.5, test.flags)
		assert.InEpsilon(t, tilecfg.DefaultCosts().Dot, loop.Timed.Bound/(loop.Entries*loop.Trips), 0.01, test.flags)
	}
}

func TestTimedCyclesComeFromTheCostTable(t *testing.T) {
	ir, costs := irOf(t, "clang-22", "explain/trips.c", "-O1", "-DTRIPS=1024"), tilecfg.DefaultCosts()
	loop := explainedIR(t, ir, tilecfg.Options{})[0].Report.Loops[0]
	// The loads hide behind the dot product, unless they have to wait for its registers.
	assert.InEpsilon(t, 1024*(2*costs.Load+costs.Dot), loop.Cycles, 1e-9)
	assert.InEpsilon(t, 1024*costs.Dot, loop.Timed.Renamed, 1e-9)
	assert.Greater(t, loop.Timed.Unrenamed, loop.Timed.Renamed)

	costs.Load = 50
	loop = explainedIR(t, ir, tilecfg.Options{Costs: &costs})[0].Report.Loops[0]
	assert.InEpsilon(t, 1024*2*costs.Load, loop.Timed.Renamed, 1e-9)
}

func TestCalleeOfAnUnoptimisedCall(t *testing.T) {
	ir := irOf(t, "clang-22", "explain/copy.c", "-O0", "-fno-builtin")
	assert.Contains(t, remarksOf(explainedIR(t, ir, tilecfg.Options{})), "config: call to memcpy")

	text := strings.Replace(sampleText(t, "call"), "CALL64pcrel32 &opaque,", "%callee:gr64 = MOV64ri &hook\n    CALL64r %callee,", 1)
	assert.Contains(t, remarksOf(explained(t, text, tilecfg.Global)), "spill of %t: call to hook")

	text = strings.Replace(sampleText(t, "call"), "&opaque", "target-flags(x86-plt) <mcsymbol hook>", 1)
	assert.Contains(t, remarksOf(explained(t, text, tilecfg.Global)), "spill of %t: call to hook")
}

func TestReportsOfRandomIR(t *testing.T) {
	var programs []randprog.Program
	for seed := range uint64(30) {
		p := randprog.Random(seed, randprog.AllForIR)
		if seed%2 == 0 {
			p.Features |= randprog.VectorCasts
		}
		programs = append(programs, p)
	}
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
		for _, result := range explainedIR(t, randprog.IR(programs...), tilecfg.Options{Strategy: strategy}) {
			requireStatsMatchSteps(t, result)
			report := result.Report
			require.LessOrEqual(t, report.Timed.Bound, report.Timed.Renamed, result.Name)
			require.Less(t, report.Timed.Unrenamed, 20*report.Cycles+1, result.Name)
			for _, step := range report.Steps {
				require.Positive(t, step.Location.Line, result.Name)
			}
		}
	}
}
