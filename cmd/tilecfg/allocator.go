package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg"
)

// allocator holds the flags and the results of the commands that allocate.
type allocator struct {
	options tilecfg.Options
	reports reports
	results []*tilecfg.Result
}

func (a *allocator) addFlags(cmd *cobra.Command) {
	(&choice{
		name: "strategy", usage: "allocate by `STRATEGY`: global, fast or area", initial: "global",
		names: []string{"global", "fast", "area"}, set: parsedInto(&a.options.Strategy, tilecfg.ParseStrategy),
	}).addTo(cmd)
	cmd.Flags().BoolVar(&a.options.AllowBadShapes, "allow-bad-shapes", false, "only warn about constant shapes that the hardware rejects")
	cmd.Flags().BoolVar(&a.options.NoCheck, "no-check", false, "skip the proof of the result")
}

// allocate runs the library and prints its warnings.
func (a *allocator) allocate(w io.Writer, name string, r io.Reader) (err error) {
	a.options.FileName, a.options.FailOn = name, a.reports.failOn
	a.options.Explain = a.options.Explain || a.reports.wanted()
	a.results, err = tilecfg.Run(w, r, a.options)
	for _, result := range a.results {
		for _, warning := range result.Warnings {
			printMessage(os.Stderr, "warning", warning)
		}
	}
	return err
}
