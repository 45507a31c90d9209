package settings

import (
	"errors"
	"io"

	"github.com/spf13/pflag"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/report"
)

type statsFormat uint8

const (
	noStats statsFormat = iota
	textStats
	jsonStats
)

// Reports holds the flags that ask for more than the code.
type Reports struct {
	stats              statsFormat
	statsFile, remarks string
	failOn             tilecfg.Overhead
}

// AddFlags adds the flags of the reports.
func (r *Reports) AddFlags(flags *pflag.FlagSet) {
	formats := []string{noStats: "none", textStats: "text", jsonStats: "json"}
	(&Choice{
		Name: "stats", Usage: "print counts and modelled cycles to stderr; --stats=json chooses the `FORMAT`",
		Names: formats, Choose: IndexInto(&r.stats, formats),
	}).AddTo(flags).NoOptDefVal = formats[textStats]
	flags.Var((*Path)(&r.statsFile), "stats-file", "write the --stats to `FILE` instead")
	flags.Var((*Path)(&r.remarks), "remarks", "write the reason for each config and spill to `FILE`, as LLVM remarks")
	(&Choice{
		Name: "fail-on", Usage: "fail on any in `LIST`: spill, spill-in-loop, repeat-in-loop, config-in-loop, guard-in-loop",
		Names: []string{"spill", "spill-in-loop", "repeat-in-loop", "config-in-loop", "guard-in-loop"},
		Choose: func(names string) error {
			more, err := tilecfg.ParseOverhead(names)
			r.failOn |= more
			return err
		},
	}).AddTo(flags)
}

func (r *Reports) wanted() bool { return r.stats != noStats || r.statsFile != "" || r.remarks != "" }

// Targets returns the files that Write writes.
func (r *Reports) Targets() (targets []output.Target) {
	for _, target := range []output.Target{{Role: "--stats-file", Path: r.statsFile}, {Role: "--remarks", Path: r.remarks}} {
		if target.Path != "" {
			targets = append(targets, target)
		}
	}
	return targets
}

// Write writes the reports of an allocation that has ended with err, if it has got as far as its results.
// Statistics that have no file go to messages. It returns err, and its own errors with it.
func (r *Reports) Write(messages io.Writer, results []*tilecfg.Result, err error) error {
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
		err = errors.Join(err, output.Write(r.statsFile, writeStats))
	} else if r.stats != noStats {
		err = errors.Join(err, writeStats(messages))
	}
	if r.remarks != "" {
		err = errors.Join(err, output.Write(r.remarks, func(w io.Writer) error { return report.WriteRemarks(w, results) }))
	}
	return err
}
