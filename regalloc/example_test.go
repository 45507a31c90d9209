package regalloc_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
)

// A loop makes a call now and then. The accumulator is spilled once, on the path of the call.
func ExampleGlobal() {
	text, err := os.ReadFile("../testdata/mir/cold-call.mir")
	if err != nil {
		log.Fatal(err)
	}
	functions, err := mir.Parse("cold-call.mir", string(text))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := tilecfg.Analyze(functions[0], tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := preconfig.Divide(plan); err != nil {
		log.Fatal(err)
	}
	if err := regalloc.Global(plan); err != nil {
		log.Fatal(err)
	}
	if err := preconfig.Place(plan); err != nil {
		log.Fatal(err)
	}
	result, err := tilecfg.Apply(plan, tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stats.Spills, "spill,", result.Stats.Reloads, "reload")
	// Output: 1 spill, 1 reload
}
