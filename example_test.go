package tilecfg_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
)

func ExampleRun() {
	input, err := os.Open("testdata/mir/loop.mir")
	if err != nil {
		log.Fatal(err)
	}
	defer input.Close()
	var output strings.Builder
	results, err := tilecfg.Run(&output, input, tilecfg.Options{FileName: input.Name()})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Name, "has", results[0].Stats.Configs, "config")
	// Output: loop has 1 config
}

func ExampleAllocate() {
	b := mir.NewBuilder[string]("gemm")
	x, y, out, depth := b.Param(), b.Param(), b.Param(), b.Param()
	shape, stride := b.Shape(16, 64), b.Const(64)
	sums := b.For(b.Const(0), depth, 64, []mir.Value{b.Zero(shape)}, func(k mir.Value, sums []mir.Value) {
		left := b.Load(shape, b.Add(x, k), depth)
		right := b.Load(shape, b.Add(y, b.Mul(k, b.Const(16))), stride)
		sums[0] = b.Dot(mir.TDPBSSD, sums[0], left, right)
	})
	b.Store(out, stride, sums[0])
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
	for _, block := range listing.Blocks {
		for _, op := range block.Ops {
			switch op.Code {
			case mir.OpLoadConfig, mir.OpTileDot, mir.OpRelease:
				fmt.Println(op)
			}
		}
	}
	// Output:
	// ldtilecfg [slot0]
	// tmm0 = tdpbssd tmm1 tmm2
	// tilerelease
}

func ExampleAllocate_report() {
	b := mir.NewBuilder[string]("copy")
	p, stride := b.Param(), b.Const(64)
	tile := b.Load(b.Shape(16, 64), p, stride)
	b.Store(b.Call("allocate"), stride, tile)
	b.Return()
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}

	result, err := tilecfg.Allocate(f, tilecfg.Options{Explain: true})
	if err != nil {
		log.Fatal(err)
	}
	for step := range result.Report.Remarks() {
		fmt.Println(step.Kind, step.Cause)
	}
	// Output:
	// config first-use
	// spill call
	// config call
	// reload call
}

// The passes of the global strategy, one by one.
func ExampleAnalyze() {
	text, err := os.ReadFile("testdata/mir/loop.mir")
	if err != nil {
		log.Fatal(err)
	}
	functions, err := mir.Parse("loop.mir", string(text))
	if err != nil {
		log.Fatal(err)
	}

	plan, err := tilecfg.Analyze(functions[0], tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, pass := range []func(*tilecfg.Plan) error{preconfig.Divide, regalloc.Global, preconfig.Place} {
		if err := pass(plan); err != nil {
			log.Fatal(err)
		}
	}
	result, err := tilecfg.Apply(plan, tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stats.Configs, "config,", result.Stats.Spills, "spills")
	// Output: 1 config, 0 spills
}

func ExampleError() {
	b := mir.NewBuilder[string]("broken")
	b.Zero(b.Shape(32, 64))
	b.Return()
	_, err := b.Finish()
	if located, ok := errors.AsType[*tilecfg.Error](err); ok {
		fmt.Println(located.Cause)
		fmt.Println(located.Advice)
	}
	// Output:
	// the hardware has no tile of 32x64
	// use 1 to 16 rows of a multiple of 4 bytes, up to 64
}
