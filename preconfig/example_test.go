package preconfig_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
)

// The rows of a tile change in a loop, so its config gets a guard.
func Example() {
	text, err := os.ReadFile("../testdata/mir/varying-shape.mir")
	if err != nil {
		log.Fatal(err)
	}
	functions, err := mir.Parse("varying-shape.mir", string(text))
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
	fmt.Println(result.Stats.Guards, "guard")
	// Output: 1 guard
}
