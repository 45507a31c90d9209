package tiletest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
)

const samples = "../testdata/mir/"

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
