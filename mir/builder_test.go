package mir_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tiletest"
)

type builder = mir.Builder[string]

func gemm2x2() *builder {
	b := mir.NewBuilder[string]("gemm")
	x, y, out, depth := b.Param(), b.Param(), b.Param(), b.Param()
	shape, stride := b.Shape(16, 64), b.Const(4096)
	zero := b.Zero(shape)
	sums := b.For(b.Const(0), depth, 64, []mir.Value{zero, zero, zero, zero}, func(k mir.Value, sums []mir.Value) {
		x, y := b.Add(x, k), b.Add(y, k)
		xs := [...]mir.Value{b.Load(shape, x, stride), b.Load(shape, b.AddConst(x, 16*4096), stride)}
		ys := [...]mir.Value{b.Load(shape, y, stride), b.Load(shape, b.AddConst(y, 16*4096), stride)}
		for i := range sums {
			sums[i] = b.Dot(mir.TDPBSSD, sums[i], xs[i/2], ys[i%2])
		}
	})
	for i, sum := range sums {
		b.Store(b.AddConst(out, int32(i/2*16*4096+i%2*64)), stride, sum)
	}
	b.Return()
	return b
}

func finish(t testing.TB, b *builder) *mir.Function {
	f, err := b.Finish()
	require.NoError(t, err)
	return f
}

func TestBuiltGEMMHasNoOverhead(t *testing.T) {
	tiletest.Run(t, []tiletest.Case{{
		Name: "2x2", Func: finish(t, gemm2x2()),
		Global: tiletest.Want{Total: tiletest.Counts{Configs: tiletest.Exactly(1), Spills: tiletest.Exactly(0)}, InLoops: tiletest.NoOverhead()},
	}})
}

func TestOpaqueWritesMemoryUnlessItSaysOtherwise(t *testing.T) {
	// The tile must outlive a config, so it is either spilled or loaded again.
	build := func(opaque func(*builder, string, ...mir.Value) mir.Value) *mir.Function {
		b := mir.NewBuilder[string]("f")
		p, shape := b.Param(), b.Shape(16, 64)
		x := b.Load(shape, p, p)
		b.Row(mir.TILEMOVROW, x, p)
		rows := opaque(b, "", p)
		b.Row(mir.TILEMOVROW, b.Load(b.ShapeOf(rows, b.Const(64)), p, p), p)
		b.Store(p, p, x)
		b.Return()
		return finish(t, b)
	}
	spills := func(n int) tiletest.Want { return tiletest.Want{Total: tiletest.Counts{Spills: tiletest.Exactly(n)}} }
	tiletest.Run(t, []tiletest.Case{
		{Name: "any", Func: build((*builder).Opaque), Global: spills(1)},
		{Name: "read-only", Func: build((*builder).OpaqueReadOnly), Global: spills(0)},
	})
}

// here returns the line of its caller. Its arguments let it share a line with a mistake.
func here(...any) int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

func TestMistakesAreLocatedAtTheCaller(t *testing.T) {
	other := mir.NewBuilder[string]("other")
	type kit struct {
		*builder
		p, tile mir.Value
		shape   mir.Shape
	}
	for cause, mistake := range map[string]func(b kit) int{
		"x is not a value of this function":    func(b kit) int { return here(b.Add(mir.Value{}, b.p)) },
		"y is not a value of this function":    func(b kit) int { return here(b.Add(b.p, other.Param())) },
		"the address is a tile":                func(b kit) int { return here(b.Load(b.shape, b.tile, b.p)) },
		"sum is an integer":                    func(b kit) int { return here(b.Dot(mir.TDPBSSD, b.p, b.tile, b.tile)) },
		"not a shape of this function":         func(b kit) int { return here(b.Zero(mir.Shape{})) },
		"no tile of 17x64":                     func(b kit) int { return here(b.Shape(17, 64)) },
		`"TILELOADD" is not an instruction of`: func(b kit) int { return here(b.Dot(mir.TILELOADD, b.tile, b.tile, b.tile)) },
		`"#" is not an instruction of`:         func(b kit) int { return here(b.Row("#", b.tile, b.p)) },
		"cannot read a tile":                   func(b kit) int { return here(b.Opaque("", b.tile)) },
		"no Relation(0)":                       func(b kit) int { return here(b.Select(b.p, 0, b.p, b.p, b.p)) },
		"shifted by 64":                        func(b kit) int { return here(b.ShiftRight(b.p, 64)) },
		"has no symbol":                        func(b kit) int { return here(b.Call("")) },
		"only six parameters":                  func(b kit) int { return here(b.Param(), b.Param(), b.Param(), b.Param(), b.Param(), b.Param32()) },
		"has no body":                          func(b kit) int { return here(b.For(b.p, b.p, 1, nil, nil)) },
		"has no end":                           func(b kit) int { return here(b.NewBlock()) },
		"the entry block has a phi":            func(b kit) int { return here(b.Phi()) },
		"not a block of this function":         func(b kit) int { b.Jump(mir.BasicBlock{}); return here() },
		"jump to the entry":                    func(b kit) int { b.Jump(b.Block()); return here() },
		"has ended":                            func(b kit) int { b.Return(); return here(b.Zero(b.shape)) },
		"is not a phi":                         func(b kit) int { b.Incoming(b.p, b.p, b.Block()); return here() },
		"is used as 16x64 but was defined as 8x64": func(b kit) int {
			short := b.Load(b.Shape(8, 64), b.p, b.p)
			return here(b.Dot(mir.TDPBSSD, b.tile, b.tile, short))
		},
		"a tile of 8x64 flows into a phi of 16x64": func(b kit) int {
			return here(b.For(b.p, b.p, 1, []mir.Value{b.tile}, func(_ mir.Value, carried []mir.Value) { carried[0] = b.Zero(b.Shape(8, 64)) }))
		},
		"does not dominate": func(b kit) int {
			var inner mir.Value
			b.For(b.p, b.p, 1, nil, func(i mir.Value, _ []mir.Value) { inner = b.Add(i, i) })
			return here(b.Add(inner, b.p))
		},
		"no input from its predecessor": func(b kit) int {
			next := b.NewBlock()
			b.Jump(next)
			b.SetBlock(next)
			return here(b.Phi())
		},
	} {
		b := kit{builder: mir.NewBuilder[string]("f")}
		b.p, b.shape = b.Param(), b.Shape(16, 64)
		b.tile = b.Load(b.shape, b.p, b.p)
		line := mistake(b)
		b.Return()
		f, err := b.Finish()
		if err == nil {
			_, err = tilecfg.Allocate(f, tilecfg.Options{})
		}
		var located *mir.Error
		require.ErrorAs(t, err, &located, cause)
		assert.Contains(t, located.Cause, cause)
		assert.Regexp(t, `builder_test\.go$`, located.File, cause)
		assert.Equal(t, line, located.Line, cause)
		assert.NotEmpty(t, located.Advice, cause)
	}
}

func TestNamesStayText(t *testing.T) {
	for _, b := range []*builder{{}, mir.NewBuilder[string]("f'\nbody: x")} {
		b.Return()
		_, err := b.Finish()
		assert.ErrorContains(t, err, "not a symbol")
	}
	const odd = "a\"; %1 $eflags :: {\n\\ #"
	b := mir.NewBuilder[string]("f")
	b.Asm(odd, odd)
	b.Call(odd)
	b.Return()
	f := finish(t, b)
	assert.Len(t, f.Blocks[0].Instrs, 6)
	listing, err := b.List(f)
	require.NoError(t, err)
	assert.Equal(t, odd, listing.Blocks[0].Ops[0].Tag)
	assert.Equal(t, odd, listing.Blocks[0].Ops[1].Symbol)
}

func everyInstruction() *builder {
	b := mir.NewBuilder[string]("every.instruction")
	p, n := b.Param(), b.Param32()
	shape := b.ShapeOf(b.And(n, b.LoadInt(p)), b.Const(64))
	tile := b.Undefined(shape)
	for _, op := range []mir.TileOp{mir.TILELOADD, mir.TILELOADDT1, mir.TILELOADDRS, mir.TILELOADDRST1} {
		b.Store(p, n, tile)
		tile = b.LoadWith(op, shape, p, n)
	}
	sum, y := b.Zero(shape), b.Load(b.Shape(16, 64), p, n)
	for _, op := range []mir.TileOp{
		mir.TDPBSSD, mir.TDPBSUD, mir.TDPBUSD, mir.TDPBUUD, mir.TDPBF16PS, mir.TDPFP16PS, mir.TCMMIMFP16PS, mir.TCMMRLFP16PS,
		mir.TDPBF8PS, mir.TDPBHF8PS, mir.TDPHBF8PS, mir.TDPHF8PS, mir.TMMULTF32PS,
	} {
		sum = b.Dot(op, sum, tile, y)
	}
	b.StoreInt(p, b.Call("odd name", b.Const(1<<40), b.OpaqueReadOnly("none"), b.OpaqueReadOnly("two", p, n)))
	for _, op := range []mir.TileOp{mir.TILEMOVROW, mir.TCVTROWD2PS, mir.TCVTROWPS2BF16H, mir.TCVTROWPS2BF16L, mir.TCVTROWPS2PHH, mir.TCVTROWPS2PHL} {
		row := b.Row(op, sum, n)
		b.StoreVector(b.Opaque("row", row), row)
	}
	b.Return()
	return b
}

func TestEveryInstructionIsListed(t *testing.T) {
	b := everyInstruction()
	f := finish(t, b)
	_, err := b.List(f)
	require.ErrorContains(t, err, "not an allocation")
	result, err := tilecfg.Allocate(f, tilecfg.Options{})
	require.NoError(t, err)
	_, err = gemm2x2().List(result.Func)
	require.ErrorContains(t, err, "not an allocation")
	listing, err := b.List(result.Func)
	require.NoError(t, err)
	text := ""
	for _, op := range listing.Blocks[0].Ops {
		text += op.String() + "\n"
	}
	for _, want := range []string{
		`= param32 1\n`, `= move 1099511627776\n`, `= opaque none\n`, `= opaque two v\d+ v\d+\n`, `= call odd name v\d+ v\d+ v\d+\n`,
		`tmm\d = tileloaddrst1 \[v\d+, v\d+\]\n`, `tmm\d = tmmultf32ps tmm\d tmm\d\n`, `v\d+ = tcvtrowps2phl tmm\d v\d+\n`, `store512 \[v\d+\] v\d+\n`,
	} {
		assert.Regexp(t, want, text)
	}
}

func TestLLCCompilesEveryInstruction(t *testing.T) {
	llvm := emu.Require(t, 22)
	const features = "-mattr=+amx-int8,+amx-bf16,+amx-fp16,+amx-complex,+amx-fp8,+amx-tf32,+amx-movrs,+amx-avx512,+avx10.2"
	f := finish(t, everyInstruction())
	require.NoError(t, llvm.Verify(f.String(), features))
	result, err := tilecfg.Allocate(f, tilecfg.Options{})
	require.NoError(t, err)
	for _, level := range []emu.Level{emu.O0, emu.O2} {
		assembly, err := llvm.FromCut(result.Func.String(), level, features)
		require.NoError(t, err)
		assert.Contains(t, assembly, `"odd name"`)
		assert.Contains(t, assembly, "tcvtrowps2phl")
	}
}

func BenchmarkGEMM2x2(b *testing.B) {
	b.Run("build", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			finish(b, gemm2x2())
		}
	})
	for name, options := range map[string]tilecfg.Options{"global": {}, "global-unchecked": {NoCheck: true}, "fast": {Strategy: tilecfg.Fast}} {
		b.Run("build+"+name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := tilecfg.Allocate(finish(b, gemm2x2()), options)
				require.NoError(b, err)
			}
		})
	}
}
