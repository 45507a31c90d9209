package fastpreconfig_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/fastpreconfig"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/regalloc"
)

// A call in the middle of a block starts a second config.
func ExampleRun() {
	text, err := os.ReadFile("../testdata/mir/call.mir")
	if err != nil {
		log.Fatal(err)
	}
	functions, err := mir.Parse("call.mir", string(text))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := tilecfg.Analyze(functions[0], tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := fastpreconfig.Run(plan, fastpreconfig.Options{}); err != nil {
		log.Fatal(err)
	}
	if err := regalloc.Fast(plan); err != nil {
		log.Fatal(err)
	}
	result, err := tilecfg.Apply(plan, tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stats.Configs, "configs")
	// Output: 2 configs
}
