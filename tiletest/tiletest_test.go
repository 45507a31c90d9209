package tiletest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileir"
)

const samples = "../testdata/mir/"

const loopIR = `define void @f(ptr %p) {
  br label %loop
loop:
  %tile = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 64)
  %more = call i1 @g()
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %p, i64 64, x86_amx %tile)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
declare i1 @g()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
`

func built(t *testing.T) *tileir.Func {
	b := builder.New[string]("f")
	p := b.Param()
	b.For(b.Const(0), p, 1, func(builder.Int) { b.Store(b.Call("g"), p, b.Zero(b.Shape(16, 64))) })
	b.Return()
	f, err := b.Finish()
	require.NoError(t, err)
	return f
}

func TestFailureGivesReasonsAndNoCode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "loop.ll")
	require.NoError(t, os.WriteFile(path, []byte(loopIR), 0o600))
	for reason, c := range map[string]Case{
		`loop\.ll:\d+: .*in a loop: spill of %tile: call to @?g`:    {File: path},
		`cold-call\.mir:\d+: bb\.2, in a loop: spill of %acc`:       {File: samples + "cold-call.mir"},
		`tiletest_test\.go:\d+: .*in a loop: .*config: .*call to g`: {Func: built(t)},
	} {
		c.Want.InLoops = NoOverhead()
		_, err := c.Check(tilecfg.Global)
		require.ErrorContains(t, err, "configs in loops")
		assert.Regexp(t, reason, err.Error())
		assert.Less(t, strings.Count(err.Error(), "\n"), 10)
	}
}

func TestRun(t *testing.T) {
	Run(t, []Case{
		{
			File:   samples + "loop.mir",
			Want:   Want{Total: Counts{Releases: Exactly(1)}, Blocks: map[int]Counts{2: {Releases: Exactly(1)}}},
			Global: Want{Total: Counts{Configs: Exactly(1), Loads: Exactly(2)}, InLoops: NoOverhead()},
			Fast:   Want{InLoops: Counts{Configs: Exactly(1), Spills: AtMost(2)}},
		},
		{
			Name: "the code for a call stays on its path", File: samples + "cold-call.mir",
			Global: Want{Blocks: map[int]Counts{2: {Configs: Exactly(1), Spills: Exactly(1), Reloads: Exactly(1)}, 3: NoOverhead()}},
		},
		{
			Name: "a guard belongs to its block", File: samples + "varying-shape.mir",
			Global: Want{
				InLoops: Counts{Configs: Exactly(1), Guards: Exactly(1)}, UnguardedInLoops: NoOverhead(),
				Blocks: map[int]Counts{1: {Guards: Exactly(1)}},
			},
		},
		{
			Name: "LLVM IR", IR: loopIR,
			Want:   Want{Labels: map[string]Counts{"exit": {Releases: Exactly(1)}}},
			Global: Want{Labels: map[string]Counts{"loop": {Spills: Exactly(1), Reloads: Exactly(1)}}, Blocks: map[int]Counts{0: {Reloads: Exactly(0)}}},
		},
		{Name: "a refusal of LLVM IR", IR: strings.ReplaceAll(loopIR, "i16 16", "i16 17"), Error: "17 rows"},
		{Name: "built", Func: built(t), Want: Want{Blocks: map[int]Counts{3: {Releases: Exactly(1)}}}, Global: Want{InLoops: Counts{Configs: Exactly(1)}}},
		{Name: "refusal", MIR: "name: f\nbody: |\n  bb.0:\n    JMP_1 %bb.7\n", Error: "<input>:4:5: in f: there is no block bb.7"},
	})
}

func TestUnmetExpectationsFail(t *testing.T) {
	const loop = samples + "loop.mir"
	for message, c := range map[string]Case{
		"configs in the function: 1, want exactly 2": {File: loop, Want: Want{Total: Counts{Configs: Exactly(2)}}},
		"loads in loops: 2, want at most 1":          {File: loop, Global: Want{InLoops: Counts{Loads: AtMost(1)}}},
		"releases in bb.2: 1, want exactly 0":        {File: loop, Want: Want{Blocks: map[int]Counts{2: {Releases: Exactly(0)}}}},
		"the input has no bb.9":                      {File: loop, Want: Want{Blocks: map[int]Counts{9: {}}}},
		"the input is accepted":                      {File: loop, Error: "shape"},
		`the error lacks "shape"`:                    {MIR: "?", Error: "shape"},
		"set exactly one of":                         {Error: "input"},
		"0 functions fit":                            {File: loop, Function: "other"},
		"the input has no %other":                    {IR: loopIR, Want: Want{Labels: map[string]Counts{"other": {}}}},
		"pass a *tileir.Func":                        {Func: &tilecfg.Plan{}},
		"absent.mir":                                 {File: "absent.mir", Error: "absent"},
	} {
		_, err := c.Check(tilecfg.Global)
		assert.ErrorContains(t, err, message)
	}
}

func TestCountsAgreeWithStats(t *testing.T) {
	paths, err := filepath.Glob(samples + "*.mir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		functions, err := mir.Parse(path, string(text))
		require.NoError(t, err)
		for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
			result, err := tilecfg.Allocate(functions[0], tilecfg.Options{Strategy: strategy})
			require.NoError(t, err, path)
			stats := result.Stats
			total := Counts{Guards: Exactly(stats.Guards), Spills: Exactly(stats.Spills), Reloads: Exactly(stats.Reloads)}
			_, err = Case{Func: functions[0], Want: Want{Total: total}}.Check(strategy)
			assert.NoError(t, err, "%s, %v", path, strategy)
		}
	}
}
