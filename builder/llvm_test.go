package builder_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
	"github.com/tilecfg/tilecfg/tileir"
)

func tagIsAssembly(tag string) string { return tag }

// layer is testdata/layer.c, with a call that wipes the tile unit before the tail.
func layer() *builder.Builder[string] {
	b := builder.New[string]("kernel")
	in, out, height := b.Param(), b.Param(), b.Param32()
	narrow, wide := b.Const(128), b.Const(160)
	b.For(b.Const(0), height, 16, func(row builder.Int) {
		rows := b.Opaque("mov $1, $0", builder.ReadsOnly, b.Min(b.Const(16), b.Sub(height, row)))
		shape, offset := b.ShapeOf(rows, b.Const(64)), b.Mul(row, narrow)
		sums := builder.Tiles{b.Load(shape, b.Add(in, offset), narrow), b.Load(shape, b.AddConst(b.Add(in, offset), 64), narrow)}
		step := func(k builder.Int, depth int) {
			x := b.Load(b.ShapeOf(rows, b.Const(int64(depth))), b.AddConst(b.Add(in, b.Add(b.Mul(row, wide), k)), 1<<16), wide)
			for j := range sums {
				w := b.Load(b.Shape(depth/4, 64), b.AddConst(b.Add(in, b.Mul(k, b.Const(32))), int32(1<<17+64*j)), narrow)
				sums[j] = b.Dot(tileir.TDPBSSD, sums[j], x, w)
			}
		}
		b.For(b.Const(0), narrow, 64, func(k builder.Int) { step(k, 64) }, sums)
		b.Call("opaque")
		step(narrow, 32)
		for j, sum := range sums {
			b.Store(b.AddConst(b.Add(out, offset), int32(64*j)), narrow, sum)
		}
	})
	b.Return()
	return b
}

func TestLLVMIRIsRightOnTheEmulator(t *testing.T) {
	for version, level := range map[int]emu.Level{22: emu.O2, 19: emu.O0} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			llvm := emu.Require(t, version)
			reference, err := llvm.Load("testdata/layer.c")
			require.NoError(t, err)
			for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
				assembly, err := llvm.Compile(compile(t, layer(), tilecfg.Options{Strategy: strategy}).LLVMIR(tagIsAssembly), level)
				require.NoError(t, err)
				_, err = reference.Check(assembly)
				assert.NoError(t, err, strategy)
			}
		})
	}
}

const oddName = "a\"; %1 @b {\n\\ #"

func everyInstruction() *builder.Builder[string] {
	b := builder.New[string](oddName)
	p, n, vector := b.Param(), b.Param32(), b.VectorParam()
	args := []builder.Operand{vector, b.Const(1 << 40), b.Opaque("", builder.MayNotReturn)}
	for range 10 {
		args = append(args, b.Param())
	}
	shape := b.ShapeOf(b.And(n, b.LoadInt(p)), b.Const(64))
	tile, sum, y := b.Undefined(shape), b.Zero(shape), b.Load(b.Shape(16, 64), p, n)
	b.StoreInt(p, b.Call("odd name", b.CallTileFree("odd name", args...), b.Call(oddName)))
	for op := tileir.TILELOADD; op.String() != ""; op++ {
		switch op.Op() {
		case tileir.Load:
			b.Store(p, n, tile)
			tile = b.LoadWith(op, shape, p, n)
		case tileir.Dot:
			sum = b.Dot(op, sum, tile, y)
		case tileir.Row:
			b.StoreVector(p, b.Row(op, sum, b.Const(3)))
			b.For(b.Const(0), n, 1, func(i builder.Int) {
				vector = b.OpaqueVector("vpaddd $1, $2, $0", builder.ReadsOnly, vector, b.Row(op, sum, i))
			}, &vector)
		}
	}
	b.Return(n, vector, b.LoadVector(p))
	return b
}

func TestEveryInstructionIsListed(t *testing.T) {
	listing := compile(t, everyInstruction(), tilecfg.Options{})
	assert.Equal(t, []int{64, 32, 512}, listing.Params[:3])
	assert.Equal(t, []int{64, 512, 512}, listing.Results)
	for _, want := range []string{
		`= param32 1\n`, `z\d+ = param512 2\n`, `= param 12\n`, `= call odd name z\d+ 1099511627776( v\d+){11}\n`,
		`tmm\d = tileloaddrst1 \[v\d+, v\d+\]\n`, `tmm\d = tmmultf32ps tmm\d tmm\d\n`, `z\d+ = tcvtrowps2phl tmm\d v\d+\n`, `tilemovrow tmm\d 3\n`,
		`store512 \[v\d+\] z\d+\n`, `z\d+ = opaque vpaddd .* z\d+ z\d+\n`, `block\d+ v\d+ z\d+:\n`, `return v\d+ z\d+ z\d+\n`,
	} {
		assert.Regexp(t, want, listing.String())
	}
}

func TestLLCCompilesEveryInstruction(t *testing.T) {
	ir := compile(t, everyInstruction(), tilecfg.Options{OnReturn: tilecfg.Restore}).LLVMIR(tagIsAssembly)
	for _, level := range []string{"-O0", "-O2"} {
		assembly := llvmtest.Run(t, "llc-22", ir, level, "-mtriple=x86_64-linux-gnu", "-verify-machineinstrs", "-o", "-")
		assert.Contains(t, assembly, `"odd name"`)
		assert.Contains(t, assembly, "vpaddd")
		for op := tileir.TILELOADD; op < tileir.TILERELEASE; op++ {
			assert.Contains(t, assembly, strings.ToLower(op.String())+"\t")
		}
	}
}
