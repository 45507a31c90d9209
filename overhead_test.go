package tilecfg_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
)

func TestFailOn(t *testing.T) {
	coldCall := sampleText(t, "cold-call")
	for _, test := range []struct {
		name, text string
		strategy   tilecfg.Strategy
		found      tilecfg.Overhead
	}{
		{"clean loop", sampleText(t, "loop"), tilecfg.Global, 0},
		{"fast loop", sampleText(t, "loop"), tilecfg.Fast, tilecfg.AnySpill | tilecfg.SpillInLoop | tilecfg.ConfigInLoop},
		{"no loop", sampleText(t, "pressure"), tilecfg.Global, tilecfg.AnySpill},
		{"guard", sampleText(t, "varying-shape"), tilecfg.Global, tilecfg.GuardInLoop},
		{"cold call", coldCall, tilecfg.Global, tilecfg.AnySpill},
		{"warm call", strings.Replace(coldCall, "(999)", "(9)", 1), tilecfg.Global, tilecfg.AnySpill | tilecfg.SpillInLoop | tilecfg.ConfigInLoop},
	} {
		t.Run(test.name, func(t *testing.T) {
			for kind := tilecfg.AnySpill; kind <= tilecfg.GuardInLoop; kind <<= 1 {
				var out strings.Builder
				results, err := tilecfg.Run(&out, strings.NewReader(test.text), tilecfg.Options{Strategy: test.strategy, FailOn: kind})
				require.Len(t, results, 1)
				if test.found&kind == 0 {
					assert.NoError(t, err)
					assert.Contains(t, out.String(), "LDTILECFG")
					continue
				}
				var refusal *tilecfg.OverheadError
				require.ErrorAs(t, err, &refusal, kind)
				assert.Equal(t, kind, refusal.Found)
				assert.Empty(t, out.String())
			}
		})
	}
}

func TestAllocateLocatesOverheadLikeRun(t *testing.T) {
	text, options := sampleText(t, "call"), tilecfg.Options{FailOn: tilecfg.AnySpill, FileName: "k.mir"}
	_, ofRun := tilecfg.Run(&strings.Builder{}, strings.NewReader(text), options)
	require.ErrorContains(t, ofRun, "spill: spill of %t: call to opaque")
	functions, err := mir.Parse("k.mir", text)
	require.NoError(t, err)
	result, err := tilecfg.Allocate(functions[0], options)
	assert.EqualError(t, err, ofRun.Error())
	assert.NotNil(t, result.Report)
}

func TestOverheadNames(t *testing.T) {
	parsed, err := tilecfg.ParseOverhead("config-in-loop,spill")
	require.NoError(t, err)
	assert.Equal(t, tilecfg.AnySpill|tilecfg.ConfigInLoop, parsed)
	assert.Equal(t, "spill,config-in-loop", parsed.String())
	_, err = tilecfg.ParseOverhead("spill,")
	assert.ErrorContains(t, err, `there is no overhead ""`)
	_, err = tilecfg.Run(&strings.Builder{}, strings.NewReader(""), tilecfg.Options{FailOn: 0x80})
	assert.ErrorContains(t, err, "there is no overhead 0x80")
}

func TestAGuardThatMostlyMissesIsAConfigInALoop(t *testing.T) {
	ir := irOf(t, "clang-22", "explain/usual-call.c")
	results, err := tilecfg.RunIR(&strings.Builder{}, strings.NewReader(ir), tilecfg.Options{FailOn: tilecfg.ConfigInLoop})
	assert.ErrorContains(t, err, "config-in-loop: guarded config: ")
	require.Len(t, results, 1)
}

func TestAMicrokernelIsInTheLoopThatCallsIt(t *testing.T) {
	options := tilecfg.Options{FailOn: tilecfg.SpillInLoop}
	_, err := tilecfg.RunIR(&strings.Builder{}, strings.NewReader(irOf(t, "clang-22", "faults/tiles-behind-a-pointer.c")), options)
	assert.ErrorContains(t, err, "in step: spill-in-loop: ")

	results, err := tilecfg.RunIR(&strings.Builder{}, strings.NewReader(irOf(t, "clang-22", "explain/members.cpp", "-O0")), options)
	assert.ErrorContains(t, err, "in _ZN4blas4Sums3addEPKc: spill-in-loop: ")
	assert.True(t, slices.ContainsFunc(results[0].Report.Steps, func(s tilecfg.Step) bool { return s.Reason == "call to blas::Sums::add" }))
}
