package tilecfg_test

import (
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/mir"
	. "github.com/tilecfg/tilecfg/tiletest" //nolint:staticcheck // the table reads as prose this way
)

func TestAllocations(t *testing.T) {
	none, one := Exactly(0), Exactly(1)
	oneConfigOnly := Want{Total: Counts{Configs: one, Spills: none, Reloads: none}}
	cases := []Case{
		{Name: "straight", Want: Want{Total: Counts{Configs: one, Spills: none, Reloads: none, Releases: one}}},
		{Name: "loop",
			Global: Want{Total: oneConfigOnly.Total, InLoops: NoOverhead()},
			Fast:   Want{Blocks: map[int]Counts{1: {Configs: one, Spills: one, Reloads: one}}}},
		{Name: "swap", Global: Want{Total: Counts{Configs: one}, InLoops: Counts{Spills: AtMost(2), Reloads: AtMost(2)}}},
		{Name: "late-shape", Want: Want{Total: Counts{Configs: AtMost(2), Spills: none}}},
		{Name: "call", Want: Want{Total: Counts{Configs: Exactly(2), Spills: one, Reloads: one}}},
		{Name: "cold-call", Global: Want{Blocks: map[int]Counts{1: NoOverhead(), 2: {Configs: one, Spills: one, Reloads: one}, 3: NoOverhead()}}},
		{Name: "pressure",
			Global: Want{Total: Counts{Configs: one, Spills: AtMost(5)}},
			Fast:   Want{Total: Counts{Configs: one, Spills: AtMost(5)}}},
		{Name: "many-shapes",
			Global: Want{Total: Counts{Configs: Exactly(2), Spills: none}},
			Fast:   Want{Total: Counts{Configs: Exactly(2), Spills: none}},
			Area:   Want{Total: Counts{Configs: Exactly(10)}}},
		{Name: "shapes-in-turn", Global: Want{Total: Counts{Configs: one, Spills: AtMost(3)}}},
		{Name: "repeated-operand", Global: Want{Total: Counts{Configs: one, Spills: none}}},
		{Name: "shared-zero", Global: oneConfigOnly, Fast: oneConfigOnly},
		{Name: "undefined", Global: Want{Total: Counts{Spills: AtMost(1)}}},
		{Name: "differing-shapes", Global: Want{Total: Counts{Spills: one, Reloads: one}, Blocks: map[int]Counts{3: {Configs: one}}}},
		{Name: "varying-shape", Global: Want{Total: Counts{Guards: one}, UnguardedInLoops: NoOverhead()}},
		{Name: "guarded-shape", Want: Want{Total: Counts{Releases: Exactly(2)}}, Global: oneConfigOnly},
		{Name: "jump-table", Global: Want{Total: Counts{Spills: none, Reloads: none}}},
		{Name: "jump-tables-to-one-block", Global: oneConfigOnly},
		{Name: "landing-pad", Want: Want{Total: Counts{Releases: Exactly(2)}}, Global: Want{Blocks: map[int]Counts{4: {Configs: one, Reloads: Exactly(2)}}}},
		{Name: "inline-asm", Global: Want{Total: Counts{Configs: Exactly(2), Spills: one, Reloads: one}}},
		{Name: "fixed-then-virtual", Want: Want{Total: Counts{Spills: one, Reloads: one}}},
		{Name: "rows", Global: oneConfigOnly, Fast: oneConfigOnly},
		{Name: "nine-loads", Global: Want{Total: Counts{Configs: one, Spills: none}}},
		{Name: "fallback", Want: Want{Blocks: map[int]Counts{0: NoOverhead()}}},
		{Name: "back-to-entry", Want: Want{Total: Counts{Spills: none}}},
		{Name: "undefined-in-irreducible-loop"},
		{Name: "irreducible", Global: Want{InLoops: Counts{Configs: none}}},
	}
	var names []string
	for i := range cases {
		names, cases[i].File = append(names, cases[i].Name), "testdata/mir/"+cases[i].Name+".mir"
	}
	assert.Subset(t, names, sampleNames(t), "every sample needs a row")
	Run(t, cases)
}

func TestCostsDecideBetweenSpillsAndConfigs(t *testing.T) {
	input := sampleText(t, "shapes-in-turn")
	configs := func(costs tilecfg.Costs) int {
		results, err := tilecfg.Run(new(strings.Builder), strings.NewReader(input), tilecfg.Options{Costs: &costs})
		require.NoError(t, err)
		return results[0].Stats.Configs
	}
	cheapConfigs := tilecfg.DefaultCosts()
	cheapConfigs.Config = 1
	assert.Equal(t, 1, configs(tilecfg.DefaultCosts()))
	assert.Equal(t, 2, configs(cheapConfigs))
}

func TestConcurrentAllocationsAgree(t *testing.T) {
	var programs []randprog.Program
	for seed := range uint64(8) {
		programs = append(programs, randprog.Random(seed, randprog.All))
	}
	functions, err := mir.Parse("random", randprog.MIR(programs...))
	require.NoError(t, err)
	texts := make([]string, 2*len(functions))
	var all sync.WaitGroup
	for i := range texts {
		all.Go(func() {
			if result, err := tilecfg.Allocate(functions[i%len(functions)], tilecfg.Options{}); assert.NoError(t, err) {
				texts[i] = result.Func.String()
			}
		})
	}
	all.Wait()
	assert.Equal(t, texts[:len(functions)], texts[len(functions):])
}

func TestNothingIsAllocatedPerInstruction(t *testing.T) {
	head, tail, _ := strings.Cut(sampleText(t, "straight"), "    %a:tile")
	work, end, _ := strings.Cut("    %a:tile"+tail, "    RET 0")
	allocations := func(strategy tilecfg.Strategy, copies int) float64 {
		var body strings.Builder
		for i := range copies {
			number := func(n int) string { return "%" + strconv.Itoa(4*i+n) }
			body.WriteString(strings.NewReplacer("%a", number(0), "%b", number(1), "%z", number(2), "%sum", number(3)).Replace(work))
		}
		input := head + body.String() + "    RET 0" + end
		return testing.AllocsPerRun(1, func() {
			_, err := tilecfg.Run(io.Discard, strings.NewReader(input), tilecfg.Options{Strategy: strategy})
			require.NoError(t, err)
		})
	}
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
		assert.Less(t, allocations(strategy, 4000)-allocations(strategy, 2000), 100.0, "for 10,000 more instructions")
	}
}
