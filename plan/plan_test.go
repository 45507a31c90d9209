package plan_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/fastpreconfig"
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/testing/sketch"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
	"github.com/tilecfg/tilecfg/tileir"
)

type pass = func(*plan.Plan) error

var global = []pass{preconfig.Divide, regalloc.Global, preconfig.Place}

const acrossCall = "t = load 16 64; call; store 16 64 t"

// after verifies the plan before and after each pass.
func after(t *testing.T, text string, passes ...pass) *plan.Plan {
	t.Helper()
	p, err := plan.New(&sketch.New(text).Func, tileir.DefaultCosts())
	require.NoError(t, err)
	require.NoError(t, p.Verify())
	for _, run := range passes {
		require.NoError(t, run(p))
		require.NoError(t, p.Verify())
	}
	return p
}

func TestAPlanPrintsItself(t *testing.T) {
	assert.Equal(t, `plan of f, complete
region of ops 0 to 0: 1 of 16x64
region of ops 2 to 2: 1 of 16x64
b0, frequency 1:
  configure tmm0=16x64
  run v3 = load tmm0
  spill v3 tmm0
  wipe
  configure tmm0=16x64
  reload v3 tmm0
  run read v3 tmm0
`, after(t, acrossCall, global...).String())
	fast := func(p *plan.Plan) error { return fastpreconfig.Run(p, fastpreconfig.Options{}) }
	assert.Contains(t, after(t, acrossCall, fast).String(), "op 2: read v3")
	assert.Contains(t, after(t, acrossCall, fast, regalloc.Fast).String(), "reload v3")
}

func TestVerifyFindsABrokenPlan(t *testing.T) {
	for want, damage := range map[string]func(*decision.Plan){
		"lacks registers":     func(p *decision.Plan) { p.Regions = p.Regions[:1] },
		"more than 8":         func(p *decision.Plan) { p.Regions[0].Budgets[0].Regs = 9 },
		"out of order":        func(p *decision.Plan) { p.Code[0][0].At = 3 },
		"has no guard":        func(p *decision.Plan) { p.Code[0][0].Cold = true },
		"each dot product an": func(p *decision.Plan) { p.Code[0] = p.Code[0][:len(p.Code[0])-1] },
	} {
		p := after(t, acrossCall, global...)
		damage(opaque.Get[decision.Plan](p))
		assert.ErrorContains(t, p.Verify(), want)
	}
}

func TestPassesRefuseToRunOutOfTurn(t *testing.T) {
	for _, p := range []*plan.Plan{nil, {}, after(t, acrossCall), after(t, acrossCall, global...)} {
		require.ErrorIs(t, regalloc.Global(p), decision.ErrOrder)
	}
}

func missRates(t *testing.T, text string) (rates []float64) {
	p := opaque.Get[decision.Plan](after(t, text, global...))
	for _, steps := range p.Code {
		for _, step := range steps {
			if step.Kind == decision.Guard {
				rates = append(rates, p.Configs[step.Config].MissRate)
			}
		}
	}
	return rates
}

func TestGuardsKnowHowOftenTheyMiss(t *testing.T) {
	// Three products whose nine tiles all differ in shape do not fit in one config.
	const wide, narrow = "ta = load 16 64; tb = load 16 60; tc = dot 16 60 64 undefined ta tb; store 16 60 tc; td = load 15 56; te = load 14 52; tf = dot 15 52 56 undefined td te; store 15 52 tf;",
		"tg = load 8 32; th = load 8 28; ti = dot 8 28 32 undefined tg th; store 8 28 ti; tj = load 7 24; tk = load 6 20; tl = dot 7 20 24 undefined tj tk; store 7 20 tl;"
	assert.Equal(t, []float64{1.0 / 16}, missRates(t, "t = load 16 64; store 16 64 t; -> 1\n rows = opaque; tt = load rows 64; store rows 64 tt; -> 1; -> 2\n opaque"),
		"a run-time shape seldom changes")
	inTurn := missRates(t, "-> 1\n"+wide+"-> 2; -> 3\n"+narrow+"-> 3\n -> 1; -> 4\n opaque")
	require.NotEmpty(t, inTurn)
	assert.InDelta(t, 0.5, slices.Max(inTurn), 1e-6, "the other config is loaded on every second trip")
	for _, rate := range missRates(t, "-> 1\n -> 2; -> 3\n"+wide+"-> 4\n"+narrow+"-> 4\n -> 1; -> 5\n opaque") {
		assert.Less(t, rate, 0.5, "configs that exclude each other")
	}
}
