package builder_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/tileir"
)

// here returns the line of its caller. Its arguments let it share a line with a mistake.
func here(...any) int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

type kit struct {
	*builder.Builder[string]
	p     builder.Int
	tile  builder.Tile
	shape builder.Shape
}

func (b kit) next() (before builder.BasicBlock) {
	before, next := b.Block(), b.NewBlock()
	b.Jump(next)
	b.SetBlock(next)
	return before
}

func TestMistakesAreLocatedAtTheCaller(t *testing.T) {
	other, nothing := builder.New[string]("other"), func(builder.Int) {}
	for cause, mistake := range map[string]func(b kit) int{
		"Add: x has not been set":              func(b kit) int { return here(b.Add(builder.Int{}, b.p)) },
		"y is a value of another function":     func(b kit) int { return here(b.Add(b.p, other.Const(1))) },
		"number of rows has not been set":      func(b kit) int { return here(b.Zero(builder.Shape{})) },
		"Dot: sum has not been set":            func(b kit) int { return here(b.Dot(tileir.TDPBSSD, builder.Tile{}, b.tile, b.tile)) },
		"an input is neither":                  func(b kit) int { return here(b.Opaque("", 0, nil)) },
		"an argument is neither":               func(b kit) int { return here(b.Call("f", (*builder.Int)(nil))) },
		"no tile of 17x64":                     func(b kit) int { return here(b.Shape(17, 64)) },
		"a tile of 17 rows":                    func(b kit) int { return here(b.Zero(b.ShapeOf(b.AddConst(b.Const(16), 1), b.Const(64)))) },
		"no tile has -1 rows":                  func(b kit) int { return here(b.Zero(b.ShapeOf(b.Const(-1), b.p))) },
		`"TILELOADD" is not an instruction of`: func(b kit) int { return here(b.Dot(tileir.TILELOADD, b.tile, b.tile, b.tile)) },
		`"" is not an instruction of`:          func(b kit) int { return here(b.Row(200, b.tile, b.p)) },
		"cannot have these effects":            func(b kit) int { return here(b.Opaque("", tileir.SharedCall)) },
		"no Relation(0)":                       func(b kit) int { return here(b.Select(b.p, 0, b.p, b.p, b.p)) },
		"shifted by 64":                        func(b kit) int { return here(b.ShiftRight(b.p, 64)) },
		"not a symbol":                         func(b kit) int { return here(b.Call("")) },
		"has no body":                          func(b kit) int { return here(b.For(b.p, b.p, 1, nil)) },
		"never ends":                           func(b kit) int { return here(b.For(b.p, b.p, 0, nothing)) },
		"variable is nil":                      func(b kit) int { return here(b.For(b.p, b.p, 1, nothing, nil, (*builder.Tile)(nil))) },
		"variable has not been set":            func(b kit) int { return here(b.For(b.p, b.p, 1, nothing, new(builder.Vector))) },
		"carried twice":                        func(b kit) int { return here(b.For(b.p, b.p, 1, nothing, &b.tile, &b.tile)) },
		"trips is below 1":                     func(b kit) int { b.SetTrips(b.Block(), 0); return here() },
		"has no end":                           func(b kit) int { return here(b.NewBlock()) },
		"entry block cannot have a phi":        func(b kit) int { return here(b.Phi()) },
		"not a block of this function":         func(b kit) int { b.Jump(builder.BasicBlock{}); return here() },
		"jump to the entry":                    func(b kit) int { b.Jump(b.Block()); return here() },
		"has ended":                            func(b kit) int { b.Return(); return here(b.Zero(b.shape)) },
		"results differ":                       func(b kit) int { b.Return(); b.SetBlock(b.NewBlock()); b.Return(b.p); return here() },
		"is not a phi":                         func(b kit) int { b.Incoming(b.p, b.p, b.Block()); return here() },
		"no input from the entry block":        func(b kit) int { b.next(); return here(b.Phi()) },
		"does not lead to the phi's block":     func(b kit) int { b.next(); b.Incoming(b.Phi(), b.p, b.Block()); return here() },
		"is finished":                          func(b kit) int { b.Return(); _, _ = b.Finish(); return here(b.Param()) },
		"from the entry block already": func(b kit) int {
			entry, phi := b.next(), b.Phi()
			b.Incoming(phi, b.p, entry)
			b.Incoming(phi, b.p, entry)
			return here() - 1
		},
		"the tile from Load on line": func(b kit) int {
			short := b.Load(b.Shape(8, 64), b.p, b.p)
			return here(b.Dot(tileir.TDPBSSD, b.tile, b.tile, short))
		},
		"a tile of 8x64 flows into a phi of 16x64": func(b kit) int {
			return here(b.For(b.p, b.p, 1, func(builder.Int) { b.tile = b.Zero(b.Shape(8, 64)) }, &b.tile))
		},
		"is not computed on every path": func(b kit) int {
			b.For(b.p, b.p, 1, func(builder.Int) { b.tile = b.Zero(b.shape) })
			return here(b.Row(tileir.TILEMOVROW, b.tile, b.p))
		},
	} {
		b := kit{Builder: builder.New[string]("f")}
		b.p, b.shape = b.Param(), b.Shape(16, 64)
		b.tile = b.Load(b.shape, b.p, b.p)
		line := mistake(b)
		b.Return()
		_, err := b.Compile(tilecfg.Options{})
		var located *tilecfg.Error
		require.ErrorAs(t, err, &located, cause)
		assert.Contains(t, located.Cause, cause)
		assert.Regexp(t, `mistakes_test\.go$`, located.File, cause)
		assert.Equal(t, line, located.Line, cause)
		assert.NotEmpty(t, located.Advice, cause)
		assert.NotRegexp(t, `%|--|\bv\d`, located.Cause+located.Advice, "only the caller's own terms")
	}
}

func TestZeroBuilderHasNoName(t *testing.T) {
	var b builder.Builder[string]
	b.Return()
	_, err := b.Finish()
	assert.ErrorContains(t, err, "not a symbol")
}

func TestListTakesOnlyItsOwnAllocation(t *testing.T) {
	other, err := gemm2x2().Finish()
	require.NoError(t, err)
	foreign, err := new(tilecfg.Allocator).Allocate(other, tilecfg.Options{})
	require.NoError(t, err)
	finished := gemm2x2()
	_, err = finished.Finish()
	require.NoError(t, err)
	for _, b := range []*builder.Builder[string]{gemm2x2(), finished} {
		for _, result := range []*tilecfg.Result{nil, {}, foreign} {
			_, err = b.List(result)
			assert.ErrorContains(t, err, "not an allocation")
		}
	}
}

func TestUnfinishedAllocationIsNotListed(t *testing.T) {
	_, err := gemm2x2().Compile(tilecfg.Options{StopAfter: tilecfg.RegAlloc})
	assert.ErrorContains(t, err, "every pass")
}
