package regalloc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/timing"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
	"github.com/tilecfg/tilecfg/tileconfig"
	"github.com/tilecfg/tilecfg/tileir"
)

// straightLine writes a function of one block, on tiles of 64 bytes a row.
type straightLine struct {
	tileir.Func
	full, wide tileir.Value // 16 and 64
}

func newStraightLine() *straightLine {
	f := &straightLine{}
	f.AddBlock()
	f.full, f.wide = f.AddConstant(16), f.AddConstant(64)
	return f
}

func (f *straightLine) load(rows tileir.Value) tileir.Value {
	return f.Add(0, tileir.Instr{Op: tileir.Load}, rows, f.wide)
}

func (f *straightLine) dot(rows, sum, a, b tileir.Value) tileir.Value {
	return f.Add(0, tileir.Instr{Op: tileir.Dot}, rows, f.wide, f.wide, sum, a, b)
}

func (f *straightLine) store(rows, tile tileir.Value) {
	f.Add(0, tileir.Instr{Op: tileir.Store}, rows, f.wide, tile)
}

// rotate allocates and proves the function, and returns its times without and with Rotate.
func (f *straightLine) rotate(t *testing.T) (without, with timing.Measures) {
	t.Helper()
	f.Add(0, tileir.Instr{Op: tileir.Return})
	p, err := plan.New(&f.Func, tileir.DefaultCosts())
	require.NoError(t, err)
	require.ErrorIs(t, regalloc.Rotate(p), decision.ErrOrder)
	for _, pass := range []func(*plan.Plan) error{preconfig.Divide, regalloc.Global, preconfig.Place} {
		require.NoError(t, pass(p))
	}
	decided := opaque.Get[decision.Plan](p)
	path := timing.ChoosePath(decided)
	without = path.Follow(decided, nil)
	require.NoError(t, regalloc.Rotate(p))
	require.NoError(t, p.Verify())
	with = path.Follow(decided, nil)
	code, err := tileconfig.Write(p, tileconfig.Options{})
	require.NoError(t, err)
	require.NoError(t, check.Allocation(&f.Func, code, check.Options{}))
	assert.Equal(t, without.Sum, with.Sum, "no step is added")
	assert.Equal(t, without.Renamed, with.Renamed)
	return without, with
}

func TestFactorsOfDifferentShapesShareTheIdleRegisters(t *testing.T) {
	f := newStraightLine()
	rows, sum := f.AddInput(), tileir.NoValue
	for range 12 {
		sum = f.dot(rows, sum, f.load(rows), f.load(f.full))
	}
	f.store(rows, sum)
	without, with := f.rotate(t)
	assert.Greater(t, without.Unrenamed, without.Renamed+200)
	assert.Equal(t, with.Renamed, with.Unrenamed)
}

func TestSumsTakeTurns(t *testing.T) {
	f := newStraightLine()
	a := f.load(f.full)
	for range 4 {
		f.store(f.full, f.dot(f.full, tileir.NoValue, a, f.load(f.full)))
	}
	without, with := f.rotate(t)
	assert.Greater(t, without.Unrenamed, without.Renamed+150)
	assert.Equal(t, with.Renamed, with.Unrenamed)
}

// The load that nothing reads gets the register of a factor that is loaded next, and must not be moved after that.
func TestUnreadLoadStaysAhead(t *testing.T) {
	f := newStraightLine()
	rows := f.AddConstant(8)
	var sums [5]tileir.Value // which leave one register for A and two for B
	for i := range sums {
		sums[i] = f.load(rows)
	}
	for range 3 {
		for i := range sums {
			b, other := f.load(f.full), f.load(f.full)
			sums[i] = f.dot(rows, f.dot(rows, sums[i], f.load(rows), b), f.load(rows), other)
			f.load(rows)
			sums[i] = f.dot(rows, sums[i], tileir.NoValue, f.load(f.full))
		}
	}
	for _, sum := range sums {
		f.store(rows, sum)
	}
	without, with := f.rotate(t)
	assert.LessOrEqual(t, with.Unrenamed, without.Unrenamed)
}
