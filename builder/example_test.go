package builder_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/tileir"
)

// This multiplies 16 rows of depth bytes by a matrix with 16 columns.
func Example() {
	b := builder.New[string]("gemm")
	x, y, out, depth := b.Param(), b.Param(), b.Param(), b.Param()
	shape, stride := b.Shape(16, 64), b.Const(64)
	sum := b.Zero(shape)
	b.For(b.Const(0), depth, 64, func(k builder.Int) {
		left := b.Load(shape, b.Add(x, k), depth)
		right := b.Load(shape, b.Add(y, b.Mul(k, b.Const(16))), stride)
		sum = b.Dot(tileir.TDPBSSD, sum, left, right)
	}, &sum)
	b.Store(out, stride, sum)
	b.Return()
	listing, err := b.Compile(tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}

	for _, block := range listing.Blocks {
		for _, op := range block.Ops {
			switch op.Code {
			case builder.OpLoadConfig, builder.OpTileDot, builder.OpRelease:
				fmt.Println(op)
			}
		}
	}
	// Output:
	// ldtilecfg [frame]
	// tmm0 = tdpbssd tmm1 tmm2
	// tilerelease
}

// A tile whose shape depends on the path taken.
func ExampleBuilder_Branch() {
	b := builder.New[string]("pick")
	p, n := b.Param(), b.Param()
	width, full, entry := b.Const(64), b.Const(16), b.Block()
	short, join := b.NewBlock(), b.NewBlock()
	whole := b.Load(b.Shape(16, 64), p, width)
	b.Branch(n, builder.Less, full, builder.Edge{To: short, Weight: 1}, builder.Edge{To: join, Weight: 99})

	b.SetBlock(short)
	part := b.Zero(b.ShapeOf(n, width))
	b.Jump(join)

	b.SetBlock(join)
	rows := b.Phi()
	b.Incoming(rows, full, entry)
	b.Incoming(rows, n, short)
	tile := b.TilePhi(b.ShapeOf(rows, width))
	b.TileIncoming(tile, whole, entry)
	b.TileIncoming(tile, part, short)
	b.Store(p, width, tile)
	b.Return(rows)

	listing, err := b.Compile(tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listing.Stats.Spills, "spills")
	// Output: 0 spills
}

func ExampleBuilder_OpaqueVector() {
	type relu struct{ ceiling float32 }
	b := builder.New[relu]("activate")
	p := b.Param()
	row := b.Row(tileir.TCVTROWD2PS, b.Load(b.Shape(16, 64), p, b.Const(64)), b.Const(0))
	b.StoreVector(p, b.OpaqueVector(relu{ceiling: 6}, builder.ReadsOnly, row))
	b.Return()

	listing, err := b.Compile(tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, op := range listing.Blocks[0].Ops {
		if op.Code == builder.OpOpaque {
			fmt.Println(op.Result, "is", op.Args[0], "cut at", op.Tag.ceiling)
		}
	}
	// Output: z2 is z1 cut at 6
}

func ExampleBuilder_Compile_report() {
	b := builder.New[string]("copy")
	p, stride := b.Param(), b.Const(64)
	tile := b.Load(b.Shape(16, 64), p, stride)
	b.Store(b.Call("allocate"), stride, tile)
	b.Return()

	listing, err := b.Compile(tilecfg.Options{Explain: true})
	if err != nil {
		log.Fatal(err)
	}
	for step := range listing.Report.Remarks() {
		fmt.Println(step.Kind, step.Cause)
	}
	// Output:
	// config first-use
	// spill call
	// config call
	// reload call
}

func ExampleBuilder_Compile_mistake() {
	b := builder.New[string]("broken")
	b.Zero(b.Shape(32, 64))
	b.Return()
	_, err := b.Compile(tilecfg.Options{})
	if located, ok := errors.AsType[*tilecfg.Error](err); ok {
		fmt.Println(located.Cause)
		fmt.Println(located.Advice)
	}
	// Output:
	// Shape: the hardware has no tile of 32x64
	// use 1 to 16 rows of a multiple of 4 bytes, up to 64
}

func ExampleListing_LLVMIR() {
	b := builder.New[string]("swap")
	b.Return(b.Opaque("movq $1, $0; bswapq $0", builder.ReadsOnly, b.Param()))
	listing, err := b.Compile(tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(listing.LLVMIR(func(tag string) string { return tag }))
	// Output:
	// define i64 @"swap"(i64 %p0) noinline "tune-cpu"="generic" "target-features"="" {
	// block0:
	//   %v0 = freeze i64 %p0
	//   %v1 = call i64 asm sideeffect "movq $1, $0; bswapq $0", "=&r,r,~{memory},~{flags}"(i64 %v0)
	//   ret i64 %v1
	// }
}
