package mir_test

import (
	"fmt"
	"log"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
)

func ExampleParse() {
	functions, err := mir.Parse("zero.mir", `name: zero
body: |
  bb.0:
    %size:gr16 = MOV16ri 16
    %tile:tile = PTILEZEROV %size, %size
    RET 0
`)
	if err != nil {
		log.Fatal(err)
	}
	for _, in := range functions[0].Blocks[0].Instrs {
		fmt.Println(in.Opcode(), in.Kind.IsTile())
	}
	// Output:
	// MOV16ri false
	// PTILEZEROV true
	// RET false
}

// A tile whose shape depends on the path taken.
func ExampleBuilder_Branch() {
	b := mir.NewBuilder[string]("pick")
	p, n := b.Param(), b.Param()
	width, full, entry := b.Const(64), b.Const(16), b.Block()
	short, join := b.NewBlock(), b.NewBlock()
	whole := b.Load(b.Shape(16, 64), p, width)
	b.Branch(n, mir.Less, full, mir.Edge{To: short, Weight: 1}, mir.Edge{To: join, Weight: 99})

	b.SetBlock(short)
	part := b.Zero(b.ShapeOf(n, width))
	b.Jump(join)

	b.SetBlock(join)
	rows := b.Phi()
	b.Incoming(rows, full, entry)
	b.Incoming(rows, n, short)
	tile := b.TilePhi(b.ShapeOf(rows, width))
	b.Incoming(tile, whole, entry)
	b.Incoming(tile, part, short)
	b.Store(p, width, tile)
	b.Return()

	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	result, err := tilecfg.Allocate(f, tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stats.Spills, "spills")
	// Output: 0 spills
}

func ExampleBuilder_Opaque() {
	type barrier struct{ group int }
	b := mir.NewBuilder[barrier]("clear")
	p := b.Param()
	b.Opaque(barrier{group: 3}, p)
	b.Store(p, b.Const(64), b.Zero(b.Shape(16, 64)))
	b.Return()
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	result, err := tilecfg.Allocate(f, tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	listing, err := b.List(result.Func)
	if err != nil {
		log.Fatal(err)
	}
	for _, op := range listing.Blocks[0].Ops {
		if op.Code == mir.OpOpaque {
			fmt.Println("barrier of group", op.Tag.group, "on", op.Args[0])
		}
	}
	// Output: barrier of group 3 on v0
}
