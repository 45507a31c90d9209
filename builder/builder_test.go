package builder_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/fastpreconfig"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/regalloc"
	"github.com/tilecfg/tilecfg/tileir"
)

func gemm2x2() *builder.Builder[string] {
	b := builder.New[string]("gemm")
	x, y, out, depth := b.Param(), b.Param(), b.Param(), b.Param()
	shape, stride := b.Shape(16, 64), b.Const(4096)
	zero := b.Zero(shape)
	sums := builder.Tiles{zero, zero, zero, zero}
	b.For(b.Const(0), depth, 64, func(k builder.Int) {
		x, y := b.Add(x, k), b.Add(y, k)
		xs := [...]builder.Tile{b.Load(shape, x, stride), b.Load(shape, b.AddConst(x, 16*4096), stride)}
		ys := [...]builder.Tile{b.Load(shape, y, stride), b.Load(shape, b.AddConst(y, 16*4096), stride)}
		for i := range sums {
			sums[i] = b.Dot(tileir.TDPBSSD, sums[i], xs[i/2], ys[i%2])
		}
	}, sums)
	for i, sum := range sums {
		b.Store(b.AddConst(out, int32(i/2*16*4096+i%2*64)), stride, sum)
	}
	b.Return()
	return b
}

func compile(t testing.TB, b *builder.Builder[string], options tilecfg.Options) *builder.Listing[string] {
	listing, err := b.Compile(options)
	require.NoError(t, err)
	return listing
}

func TestGEMMHasNoOverhead(t *testing.T) {
	listing := compile(t, gemm2x2(), tilecfg.Options{})
	assert.Equal(t, tilecfg.Stats{Configs: 1, Releases: 1}, listing.Stats)
	assert.Equal(t, 3, listing.Regs-len(listing.Params)-1, "the loop computes two addresses and its next index:\n%v", listing)
}

func TestEffectsDecideWhatALiveTileCosts(t *testing.T) {
	// A tile lives across an instruction, and perhaps across another config too.
	stats := func(newShape bool, options tilecfg.Options, between func(*builder.Builder[string]) builder.Int) [2]int {
		b := builder.New[string]("f")
		p := b.Param()
		x := b.Load(b.Shape(16, 64), p, p)
		b.Row(tileir.TILEMOVROW, x, p)
		rows := between(b)
		if newShape {
			b.Row(tileir.TILEMOVROW, b.Load(b.ShapeOf(rows, b.Const(64)), p, p), p)
		}
		b.Store(p, p, x)
		b.Return()
		stats := compile(t, b, options).Stats
		return [2]int{stats.Configs, stats.Spills}
	}
	opaque := func(effects tileir.Effects) func(*builder.Builder[string]) builder.Int {
		return func(b *builder.Builder[string]) builder.Int { return b.Opaque("", effects) }
	}
	call := func(b *builder.Builder[string]) builder.Int { return b.Call("g") }
	var none tilecfg.Options
	assert.Equal(t, [2]int{2, 0}, stats(true, none, opaque(builder.ReadsOnly)))
	assert.Equal(t, [2]int{2, 1}, stats(true, none, opaque(builder.WritesMemory)))
	assert.Equal(t, [2]int{1, 0}, stats(false, none, opaque(builder.WritesMemory)))
	assert.Equal(t, [2]int{2, 1}, stats(false, none, opaque(builder.WritesMemory|builder.WipesTiles)))
	assert.Equal(t, [2]int{2, 1}, stats(false, none, call))
	assert.Equal(t, [2]int{1, 0}, stats(false, tilecfg.Options{TileFree: []string{"g"}}, call))
	assert.Equal(t, [2]int{1, 0}, stats(false, none, func(b *builder.Builder[string]) builder.Int { return b.CallTileFree("g") }))
}

func TestTripsReachTheReport(t *testing.T) {
	frequency := func(end int64, hint int) float64 {
		b := builder.New[string]("f")
		p := b.Param()
		to := p
		if end > 0 {
			to = b.Const(end)
		}
		loop := b.For(b.Const(0), to, 64, func(i builder.Int) { b.Store(i, p, b.Load(b.Shape(16, 64), p, p)) })
		if hint > 0 {
			b.SetTrips(loop, hint)
		}
		b.Return()
		return compile(t, b, tilecfg.Options{Explain: true}).Report.Loops[0].Frequency
	}
	assert.InDelta(t, 3, frequency(129, 0), 1)
	assert.InDelta(t, 2, frequency(0, 2), 1)
	assert.Greater(t, frequency(0, 1000), frequency(0, 0))
}

func TestConstantsFoldBeforeShapesAreChecked(t *testing.T) {
	b := builder.New[string]("f")
	p, depth := b.Param(), b.Const(128)
	tail := b.And(depth, b.Const(63))
	b.For(b.Sub(depth, tail), depth, 64, func(builder.Int) { b.Store(p, p, b.Zero(b.ShapeOf(b.Const(16), tail))) })
	b.Return(b.Sub(b.AddConst(b.Mul(b.Const(1), p), 7), b.Max(b.Const(2), tail)))
	assert.Regexp(t, `^block0:\s+v0 = param 0(\s+jump block\d\s+block\d:)*\s+v1 = add v0 5\s+return v1\n$`, compile(t, b, tilecfg.Options{}).String())
}

func TestGuardsSkipTheConfigsOfWholeStrips(t *testing.T) {
	b := builder.New[string]("f")
	height, width := b.Param32(), b.Const(64)
	b.For(b.Const(0), height, 16, func(row builder.Int) {
		b.Store(b.Mul(row, width), width, b.Zero(b.ShapeOf(b.Min(b.Sub(height, row), b.Const(16)), width)))
	})
	b.Return()
	m := &machine{params: []int64{1<<32 | 70}, memory: make([]byte, frameAt)}
	m.run(compile(t, b, tilecfg.Options{}))
	assert.GreaterOrEqual(t, m.guards, 5)
	assert.Equal(t, 2, m.configs)
}

func TestRefusedOverheadStillHasAListing(t *testing.T) {
	listing, err := gemm2x2().Compile(tilecfg.Options{Strategy: tilecfg.Fast, FailOn: tilecfg.SpillInLoop})
	var refusal *tilecfg.OverheadError
	require.ErrorAs(t, err, &refusal)
	assert.ErrorContains(t, err, "builder_test.go:")
	assert.NotEmpty(t, listing.Blocks)
}

func BenchmarkGEMM2x2(b *testing.B) {
	b.Run("build", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, _ = gemm2x2().Finish()
		}
	})
	b.Run("compile", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, err := gemm2x2().Compile(tilecfg.Options{})
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestPassesOneByOneCanBeListed(t *testing.T) {
	b := gemm2x2()
	f, err := b.Finish()
	require.NoError(t, err)
	p, err := plan.New(f, tilecfg.DefaultCosts())
	require.NoError(t, err)
	require.NoError(t, errors.Join(fastpreconfig.Run(p, fastpreconfig.Options{}), regalloc.Fast(p)))
	result, err := tilecfg.Apply(p, tilecfg.Options{})
	require.NoError(t, err)
	listing, err := b.List(result)
	require.NoError(t, err)
	assert.Equal(t, compile(t, gemm2x2(), tilecfg.Options{Strategy: tilecfg.Fast}).String(), listing.String())
}
