package tilecfg_test

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

func sampleText(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/mir/" + name + ".mir")
	require.NoError(t, err)
	return string(text)
}

func explained(t *testing.T, text string, strategy tilecfg.Strategy) []*tilecfg.Result {
	t.Helper()
	results, err := tilecfg.Run(io.Discard, strings.NewReader(text), tilecfg.Options{Strategy: strategy, Explain: true, FileName: "k.mir"})
	require.NoError(t, err)
	return results
}

func TestReportIsMadeOnlyOnRequest(t *testing.T) {
	results, err := tilecfg.Run(io.Discard, strings.NewReader(sampleText(t, "call")), tilecfg.Options{})
	require.NoError(t, err)
	assert.Nil(t, results[0].Report)
	assert.Nil(t, results[0].Func)
}

func TestRemarksGiveReasons(t *testing.T) {
	for _, test := range []struct {
		sample   string
		strategy tilecfg.Strategy
		cause    tilecfg.Cause
		remark   string
	}{
		{"straight", tilecfg.Global, tilecfg.CauseFirstUse, `^config: no config is loaded yet$`},
		{"call", tilecfg.Global, tilecfg.CauseCall, `^spill of %t: call to opaque$`},
		{"call", tilecfg.Global, tilecfg.CauseCall, `^config: call to opaque$`},
		{"call", tilecfg.Fast, tilecfg.CauseCall, `^config: call to opaque$`},
		{"call", tilecfg.Fast, tilecfg.CauseCall, `^reload of %t: call to opaque$`},
		{"cold-call", tilecfg.Global, tilecfg.CauseCall, `^reload of %acc: call to opaque$`},
		{"inline-asm", tilecfg.Global, tilecfg.CauseCall, `^config: inline assembly$`},
		{"pressure", tilecfg.Global, tilecfg.CausePressure, `^spill of %t\d+: 12 tiles of 16x64 are live, 8 fit$`},
		{"pressure", tilecfg.Fast, tilecfg.CausePressure, `^reload of %t\d+: 12 tiles of 16x64 are live, 8 fit$`},
		{"varying-shape", tilecfg.Global, tilecfg.CauseNewShape, `^guarded config: %least, the row count of tmm\d, is defined here$`},
		{"repeated-operand", tilecfg.Global, tilecfg.CauseSameOperand, `a dot product needs it in two registers$`},
		{"swap", tilecfg.Global, tilecfg.CauseJoin, `^reload of %[xy]: paths that meet`},
		{"loop", tilecfg.Fast, tilecfg.CauseBlockEnd, `^spill of %\w+: the fast strategy keeps no tile across blocks$`},
	} {
		t.Run(test.sample+"/"+test.strategy.String(), func(t *testing.T) {
			var remarks []string
			for step := range explained(t, sampleText(t, test.sample), test.strategy)[0].Report.Remarks() {
				if step.Cause == test.cause {
					remarks = append(remarks, step.String())
				}
			}
			assert.Regexp(t, "(?m)"+test.remark, strings.Join(remarks, "\n"))
		})
	}
}

func TestEachRemarkBlamesItsOwnCall(t *testing.T) {
	text := sampleText(t, "call")
	start, end := strings.Index(text, "    ADJCALLSTACKDOWN"), strings.Index(text, "    RET")
	text = text[:end] + strings.ReplaceAll(text[start:end], "opaque", "second") + text[end:]
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
		var remarks []string
		for step := range explained(t, text, strategy)[0].Report.Remarks() {
			remarks = append(remarks, step.String())
		}
		assert.Equal(t, []string{
			"spill of %t: call to opaque",
			"config: call to opaque", "reload of %t: call to opaque",
			"config: call to second", "reload of %t: call to second",
		}, remarks[1:], strategy)
	}
}

func TestCyclesByLoop(t *testing.T) {
	report, costs := explained(t, sampleText(t, "cold-call"), tilecfg.Global)[0].Report, tilecfg.DefaultCosts()
	require.Len(t, report.Loops, 1)
	loop := report.Loops[0]
	assert.InDelta(t, 2*costs.Load+costs.Dot, (loop.Cycles-loop.Overhead)/loop.Frequency, 1e-6)
	assert.InDelta(t, (costs.Store+costs.Config+costs.Load)/1000, loop.Overhead/loop.Frequency, 1e-3)
	assert.InDelta(t, costs.Config+costs.Zero+costs.Store+costs.Release, report.Cycles-loop.Cycles, 1e-6)
}

func TestStepsAreLocatedAtTheirInstructions(t *testing.T) {
	text := "# a comment\n" + sampleText(t, "straight") + sampleText(t, "call")
	lines := strings.Split(text, "\n")
	for _, result := range explained(t, text, tilecfg.Global) {
		for _, step := range result.Report.Steps {
			if step.Kind == tilecfg.StepOwn || step.Kind == tilecfg.StepCall {
				assert.Equal(t, "k.mir", step.Location.File)
				assert.Equal(t, strings.TrimSpace(result.Report.InputLines[step.InputLine]), lines[step.Location.Line-1][step.Location.Column-1:])
			}
		}
	}
}

func TestReportMatchesTheCodeOfRandomPrograms(t *testing.T) {
	var programs []randprog.Program
	for seed := range uint64(60) {
		programs = append(programs, randprog.Random(seed, randprog.All|randprog.DebugValues))
	}
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast, tilecfg.Area} {
		for _, result := range explained(t, randprog.MIR(programs...), strategy) {
			requireReportMatchesCode(t, result)
		}
	}
}

func requireReportMatchesCode(t *testing.T, result *tilecfg.Result) {
	counts, steps := map[tilecfg.StepKind]int{}, result.Report.Steps
	for i, step := range steps {
		counts[step.Kind]++
		code := result.Report.OutputLines[step.OutputLine]
		require.Positive(t, step.Location.Line, code)
		require.Equal(t, step.Kind != tilecfg.StepOwn && step.Kind != tilecfg.StepRelease, step.Reason != "", code)
		for _, tile := range step.Reads {
			require.Contains(t, code, fmt.Sprint("undef $tmm", tile.Register))
			if before := &steps[max(i-1, 0)]; i > 0 && before.Block == step.Block && before.Edge == step.Edge {
				require.Equal(t, tile.Value, before.Live[tile.Register], "%s: %s", result.Name, code)
			}
		}
		if len(step.Writes) > 0 && step.Kind != tilecfg.StepConfig {
			require.Contains(t, code, fmt.Sprintf("$tmm%d = ", step.Writes[0].Register))
		}
	}
	stats, instructions := result.Stats, 0
	require.Equal(t, []int{stats.Configs, stats.Spills, stats.Reloads, stats.Repeats, stats.Releases},
		[]int{counts[tilecfg.StepConfig], counts[tilecfg.StepSpill], counts[tilecfg.StepReload], counts[tilecfg.StepRepeat], counts[tilecfg.StepRelease]})
	for in := range result.Func.Instrs() {
		if in.Mnemonic != 0 {
			instructions++
		}
	}
	require.Equal(t, instructions, len(steps)-counts[tilecfg.StepCall], result.Name)
}

func TestStatsCountCopies(t *testing.T) {
	assert.Positive(t, explained(t, sampleText(t, "repeated-operand"), tilecfg.Global)[0].Stats.Copies)
	assert.Zero(t, explained(t, sampleText(t, "call"), tilecfg.Global)[0].Stats.Copies)
}

func TestLoadsThatOnlyMoveAreNoOverhead(t *testing.T) {
	// Once the stores are row moves, which write no memory, each of the twelve loads can wait for its use.
	text := regexp.MustCompile(`PTILESTOREDV .*, %(t\d+)`).ReplaceAllString(sampleText(t, "pressure"), "%row$1:vr512 = PTILEMOVROWrriV %r, %c, %$1, 0")
	result := explained(t, text, tilecfg.Global)[0]
	assert.Equal(t, tilecfg.Stats{Configs: 1, Releases: 1}, result.Stats)
	assert.InDelta(t, tilecfg.DefaultCosts().Config, result.Report.Overhead, 1e-9)
}
