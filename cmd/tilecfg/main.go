// Command tilecfg allocates and configures AMX tile registers in LLVM machine IR.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/tilecfg/tilecfg"
)

func main() {
	strategy := flag.String("strategy", "global", "global, fast or area")
	var options tilecfg.Options
	flag.BoolVar(&options.AllowBadShapes, "allow-bad-shapes", false, "warn about bad constant shapes and compile on")
	flag.BoolVar(&options.NoCheck, "no-check", false, "skip the proof of the result")
	flag.Parse()
	var err error
	if options.Strategy, err = tilecfg.ParseStrategy(*strategy); err == nil {
		_, err = tilecfg.Run(os.Stdout, os.Stdin, options)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
