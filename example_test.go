package tilecfg_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
)

func ExampleRunIR() {
	input, err := os.Open("testdata/frontends/mlir_gemm_2x2_bf16.ll")
	if err != nil {
		log.Fatal(err)
	}
	defer input.Close()
	var output strings.Builder
	results, err := tilecfg.RunIR(&output, input, tilecfg.Options{FileName: input.Name()})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Stats.Configs, "config,", results[0].Stats.Spills, "spills")
	// Output: 1 config, 0 spills
}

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
	for _, pass := range []func(*tilecfg.Plan) error{preconfig.Divide, regalloc.Global, preconfig.Place, regalloc.Rotate} {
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
