package program_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
	"github.com/tilecfg/tilecfg/internal/testing/sketch"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/tileir"
)

type analysed struct {
	*program.Program
	sketch *sketch.Func
}

func analyse(t *testing.T, f *sketch.Func) analysed {
	t.Helper()
	workspace.Attach(&f.Func, &workspace.Workspace{})
	p, err := program.New(&f.Func)
	require.NoError(t, err)
	return analysed{p, f}
}

func (a analysed) block(id tileir.BlockID) *program.Block { return &a.Blocks[a.Index[id]] }

func (a analysed) value(name string) program.Value {
	return program.Value(slices.IndexFunc(a.Values, func(info program.ValueInfo) bool { return info.Input == a.sketch.Named[name] }))
}

func (a analysed) shape(v program.Value) program.Shape { return a.Shapes[a.Values[v].Shape] }

func (a analysed) kinds() (kinds []program.OpKind) {
	for _, op := range a.Ops {
		kinds = append(kinds, op.Kind)
	}
	return kinds
}

const sum = `
	t0 = zero 16 64; tb = load 16 64; -> 1 t0
	(t1) ta = load 16 64; t2 = dot 16 64 64 t1 ta tb; -> 1 t2; -> 2
	store 16 64 t2`

func TestLiveRangesOfALoop(t *testing.T) {
	p := analyse(t, sketch.New(sum))
	assert.Equal(t, []program.OpKind{program.Load, program.Load, program.Dot, program.Read}, p.kinds(), "a zero is no op")
	assert.True(t, p.IsLiveIn(p.value("tb"), p.Index[1]))
	assert.True(t, p.IsLive(p.value("tb"), p.block(1).End), "the next trip reads it")
	assert.False(t, p.IsLive(p.value("ta"), p.block(1).End))
	assert.False(t, p.IsLiveIn(p.value("tb"), p.Index[2]))
	assert.Equal(t, p.Values[p.value("t1")].Group, p.Values[p.value("t2")].Group, "a sum and its phi share a slot")
}

func TestFrequenciesFollowKnownTrips(t *testing.T) {
	f := sketch.New(sum)
	f.Blocks[1].Trips = 100
	p := analyse(t, f)
	assert.InDelta(t, 100, p.block(1).Freq, 1e-6)
	assert.InDelta(t, 1, p.block(2).Freq, 1e-6)
}

func TestIdlePlaces(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		idle []bool // by block
	}{
		"a fallback":                 {"-> 1; -> 2\n t = load 16 64; -> 2\n opaque", []bool{true, false, true}},
		"work on both sides":         {"-> 1; -> 2\n t = load 16 64; -> 3\n tt = load 8 64; -> 3\n opaque", []bool{false, false, false, false}},
		"a call that may exit":       {"tile-free-call; -> 1\n t = load 16 64", []bool{true, false}},
		"a loop that may spin":       {"-> 1\n -> 1; -> 2\n t = load 16 64", []bool{true, true, false}},
		"a loop that is sure to run": {"-> 1\n t = load 16 64; -> 1; -> 2\n call", []bool{false, false, false}},
	} {
		p := analyse(t, sketch.New(c.text))
		for b, idle := range c.idle {
			assert.Equal(t, idle, p.block(tileir.BlockID(b)).Idle, "%s, block %d", name, b)
		}
	}
}

func TestAPhiOfTilesTakesItsShapeFromThePhiOfSizes(t *testing.T) {
	p := analyse(t, sketch.New(`
		ta = load 16 64; -> 1; -> 2 ta 16
		tb = load 8 64; -> 2 tb 8
		(t rows) store rows 64 t`))
	shape := p.shape(p.value("t"))
	assert.Equal(t, p.sketch.Named["rows"], p.Dim(shape[0]).Value)
	assert.Equal(t, program.Dim(64), shape[1])
}

func TestAnUndefinedInputIsAsLargeAsItsUses(t *testing.T) {
	for rows, want := range map[string]program.Dim{"8": 8, "rows": 16} {
		p := analyse(t, sketch.New(`
			-> 1; -> 2 undefined 13
			ta = load 8 64; -> 2 ta 8
			(t rows) call; store `+rows+` 64 t`))
		inputs := p.block(2).Phis[0].Inputs
		zero := inputs[slices.IndexFunc(inputs, func(v program.Value) bool { return p.Values[v].Kind == program.Zero })]
		assert.Equal(t, program.Shape{want, 64}, p.shape(zero), "read with %s rows", rows)
	}
}

func TestOnlyAHandlerWithTileWorkClearsTheRegisters(t *testing.T) {
	const text = "t = load 16 64; call; => 2; -> 1\n store 16 64 t\n"
	for handler, clears := range map[string]bool{"call": false, "store 16 64 t": true} {
		f := sketch.New(text + handler)
		f.Blocks[0].Instrs[1].Effects &^= tileir.WipesTiles
		f.Blocks[0].Succs[0].Exit = 2 // a call that keeps the tiles leaves at the branch
		p := analyse(t, f)
		ops := p.Ops[p.block(0).FirstOp:p.block(0).EndOp]
		assert.Equal(t, clears, slices.ContainsFunc(ops, func(op program.Op) bool { return op.Kind == program.Wipe }), handler)
	}
}

func TestALoadIsRepeatedOnlyWhileItsMemoryStays(t *testing.T) {
	for spares, repeatable := range map[tileir.MemoryClasses]bool{0: false, 1: true} {
		f := sketch.New("t = load 16 64; write; store 16 64 t")
		f.Blocks[0].Instrs[1].Spares = spares
		p := analyse(t, f)
		assert.Equal(t, repeatable, p.CanRepeatBefore(p.value("t"), 1))
	}
}

func TestTooManyLiveTilesAreRefused(t *testing.T) {
	for count, refused := range map[int]bool{program.MaxLiveTiles: false, program.MaxLiveTiles + 1: true} {
		var loads, stores strings.Builder
		for i := range count {
			fmt.Fprintf(&loads, "t%d = load 16 64;", i)
			fmt.Fprintf(&stores, "store 16 64 t%d;", i)
		}
		_, err := plan.New(&sketch.New(loads.String()+"-> 1\n"+stores.String()).Func, tileir.DefaultCosts())
		if refused {
			require.ErrorContains(t, err, "more than 16384 tiles are live")
		} else {
			require.NoError(t, err)
		}
	}
}
