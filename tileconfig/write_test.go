package tileconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/testing/sketch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
	"github.com/tilecfg/tilecfg/tileconfig"
	"github.com/tilecfg/tilecfg/tileir"
)

func write(t *testing.T, f *sketch.Func, lastPasses ...func(*plan.Plan) error) *tileir.Allocation {
	t.Helper()
	p, err := plan.New(&f.Func, tileir.DefaultCosts())
	require.NoError(t, err)
	for _, pass := range append([]func(*plan.Plan) error{preconfig.Divide, regalloc.Global, preconfig.Place}, lastPasses...) {
		require.NoError(t, pass(p))
	}
	code, err := tileconfig.Write(p, tileconfig.Options{})
	require.NoError(t, err)
	require.NoError(t, check.Allocation(&f.Func, code, check.Options{}))
	return code
}

// unitEdits lists the edits that need a tile unit. A question mark stands before those behind a guard.
func unitEdits(code *tileir.Allocation) string {
	var names []string
	for _, edit := range code.All() {
		name := edit.Kind.String()
		if edit.Kind == tileir.LoadConfig && edit.Offset == tileir.SavedOffset {
			name = "restore"
		}
		if edit.Cold {
			name = "?" + name
		}
		if edit.Kind.IsAMX() {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func TestBorders(t *testing.T) {
	const straight, fallback = "t = load 16 64; store 16 64 t", "-> 1; -> 2\n t = load 16 64; store 16 64 t; -> 2\n opaque"
	const acrossCall = "t = load 16 64; call; store 16 64 t"
	for _, c := range []struct {
		border     tileir.Border
		text, want string
	}{
		{tileir.ReleaseConfig, straight, "load-config run run release"},
		{tileir.ReleaseConfig, fallback, "load-config run run ?release"},
		{tileir.ReleaseConfig, "shared-call", "?release"},
		{tileir.ReleaseConfig, "t = load 16 64; tile-free-call; store 16 64 t", "load-config run run release"},
		{tileir.RestoreConfig, straight, "store-config load-config run run restore"},
		{tileir.RestoreConfig, fallback, "store-config load-config run run ?restore"},
		{tileir.RestoreConfig, acrossCall, "store-config load-config run spill restore store-config load-config reload run restore"},
		{tileir.KeepConfig, straight, "store-config ?load-config run run"},
		{tileir.SharedConfig, straight, "?load-config run run"},
	} {
		f := sketch.New(c.text)
		f.Border = c.border
		assert.Equal(t, c.want, unitEdits(write(t, f)), "border %d of %q", c.border, c.text)
	}
}

func TestOnlyConstantConfigsAreReadOnlyData(t *testing.T) {
	f := sketch.New("t = load 8 32; call; store 8 32 t")
	f.ReadOnlyData = true
	code := write(t, f)
	assert.Equal(t, []palette.Config{{Palette: palette.AMX, Shapes: [palette.Tiles]palette.Shape{{Rows: 8, Colsb: 32}}}}, code.Constants)
	assert.Zero(t, code.ConfigBytes)

	f = sketch.New("t = load in 32; store in 32 t")
	f.ReadOnlyData = true
	assert.Empty(t, write(t, f).Constants)
}

func TestAShapeThatMayGoUnusedIsClamped(t *testing.T) {
	code := write(t, sketch.New("t = load 16 64; store 16 64 t; -> 1; -> 2\n tt = load in 64; tu = dot in 64 64 undefined tt t; store in 64 tu; -> 2\n opaque"))
	assert.Contains(t, code.String(), "clamp")
	assert.Equal(t, 1, strings.Count(unitEdits(code), "load-config"))
}

func TestAnUndefinedTileIsZeroedWithoutAMXWhereNoneMayRun(t *testing.T) {
	code := write(t, sketch.New(`
		-> 1; -> 2 undefined
		ta = load 16 64; -> 2 ta
		(t) -> 3; -> 4
		store 16 64 t; -> 4
		opaque`))
	require.Len(t, code.Blocks[0].Succs[1].Edits, 1)
	assert.Equal(t, tileir.ClearSlot, code.Blocks[0].Succs[1].Edits[0].Kind)
}

func TestABranchToTheEntryGivesUpTheConfigOnItsOtherEdgesToo(t *testing.T) {
	f := sketch.New("-> 1 undefined\n (t) ta = dot 16 64 64 t t undefined; call; tb = load 16 in; store 16 in tb; -> 1 t; -> 0")
	f.Border = tileir.KeepConfig
	assert.Contains(t, write(t, f).String(), "4: set-byte [0], 0")
}

// The proof in write fails if the spill of td overwrites tc on the last trip.
func TestASpillStaysOnItsBackEdgeIfThePhiLeavesInItsSlot(t *testing.T) {
	for weights := range uint32(81) {
		f := sketch.New(`
			store 16 64 undefined; n = pure 16; -> 1 undefined undefined
			(ta tb) store 16 n undefined; -> 2 n ta; -> 1 tb undefined
			(m tc) td = dot 16 64 64 tc undefined undefined; store 16 in td; -> 1 tc undefined; -> 2 n td`)
		f.Blocks[1].Instrs[1].Effects = tileir.Call
		for b := 1; b <= 2; b++ {
			for i := range f.Blocks[b].Succs {
				f.Blocks[b].Succs[i].Weight, weights = 1+weights%3*15, weights/3
			}
		}
		write(t, f, regalloc.Rotate)
	}
}
