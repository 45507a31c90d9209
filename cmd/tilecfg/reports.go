package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/report"
)

type statsFormat uint8

const (
	noStats statsFormat = iota
	textStats
	jsonStats
)

// reports holds the flags that ask for more than the code.
type reports struct {
	stats              statsFormat
	statsFile, remarks string
	failOn             tilecfg.Overhead
}

func (r *reports) addFlags(cmd *cobra.Command) {
	formats := []string{noStats: "none", textStats: "text", jsonStats: "json"}
	(&choice{
		name: "stats", usage: "print counts and modelled cycles to stderr; --stats=json chooses the `FORMAT`",
		names: formats, set: indexInto(&r.stats, formats),
	}).addTo(cmd).NoOptDefVal = formats[textStats]
	cmd.Flags().Var((*outputPath)(&r.statsFile), "stats-file", "write the --stats to `FILE` instead")
	cmd.Flags().Var((*outputPath)(&r.remarks), "remarks", "write the reason for each config and spill to `FILE`, as LLVM remarks")
	(&choice{
		name: "fail-on", usage: "fail on any in `LIST`: spill, spill-in-loop, repeat-in-loop, config-in-loop, guard-in-loop",
		names: []string{"spill", "spill-in-loop", "repeat-in-loop", "config-in-loop", "guard-in-loop"},
		set: func(names string) error {
			more, err := tilecfg.ParseOverhead(names)
			r.failOn |= more
			return err
		},
	}).addTo(cmd)
}

func (r *reports) wanted() bool { return r.stats != noStats || r.statsFile != "" || r.remarks != "" }

// write writes the reports of an allocation that has ended with err, if it has got as far as its results.
func (r *reports) write(results []*tilecfg.Result, err error) error {
	if _, refused := errors.AsType[*tilecfg.OverheadError](err); err != nil && !refused {
		return err
	}
	writeStats := func(w io.Writer) error {
		if r.stats == jsonStats {
			return report.WriteStatsJSON(w, results)
		}
		return report.WriteStats(w, results)
	}
	if r.statsFile != "" {
		err = errors.Join(err, writeTo(r.statsFile, writeStats))
	} else if r.stats != noStats {
		err = errors.Join(err, writeStats(os.Stderr))
	}
	if r.remarks != "" {
		err = errors.Join(err, writeTo(r.remarks, func(w io.Writer) error { return report.WriteRemarks(w, results) }))
	}
	return err
}
