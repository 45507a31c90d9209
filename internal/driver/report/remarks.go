package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/format/printable"
)

// WriteRemarks writes LLVM's optimisation-remarks YAML: one remark for each config, spill, reload and repeat,
// and one with the modelled cycles of each loop and function.
func WriteRemarks(w io.Writer, results []*tilecfg.Result) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for _, result := range results {
		// A reader shows the values of the arguments one after another.
		remark := func(class, name string, at tilecfg.Location, args ...[2]string) {
			fmt.Fprintf(out, "--- !%s\nPass: tilecfg\nName: %s\n", class, name)
			if at.Line > 0 {
				fmt.Fprintf(out, "DebugLoc: { File: %s, Line: %d, Column: %d }\n", quote(at.File), at.Line, at.Column)
			}
			fmt.Fprintf(out, "Function: %s\nArgs:\n", quote(result.Name))
			for _, arg := range args {
				fmt.Fprintf(out, "  - %s: %s\n", arg[0], quote(arg[1]))
			}
			fmt.Fprint(out, "...\n")
		}
		cycles := func(name string, at tilecfg.Location, all, overhead float64) {
			remark("Analysis", name, at, [2]string{"Cycles", amount(all)}, [2]string{"String", " modelled cycles per call, of which "},
				[2]string{"Overhead", amount(overhead)}, [2]string{"String", " are overhead"})
		}
		for step := range result.Report.Remarks() {
			class, kind := "Missed", step.Kind.String()
			if step.Kind == tilecfg.StepConfig && step.Loop == nil {
				class = "Analysis"
			}
			remark(class, strings.ToUpper(kind[:1])+kind[1:], step.Location,
				[2]string{"String", step.String() + " ["}, [2]string{"Cause", step.Cause.String()}, [2]string{"String", "]"})
		}
		for _, loop := range result.Report.Loops {
			if loop.Cycles > 0 {
				cycles("LoopCycles", loop.Location, loop.Cycles, loop.Overhead)
			}
		}
		if report := result.Report; len(report.Steps) > 0 {
			cycles("FunctionCycles", report.Steps[0].Location, report.Cycles, report.Overhead)
		}
	}
	return out.Flush()
}

// quote uses single quotes, the only kind that LLVM's reader removes.
func quote(text string) string {
	return "'" + strings.ReplaceAll(printable.Text(text), "'", "''") + "'"
}
