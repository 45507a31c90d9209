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
// and one with the modelled cycles of each line, worst first, of each loop and of each function.
func WriteRemarks(w io.Writer, results []*tilecfg.Result) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for _, result := range results {
		remarker{out, result.Name}.function(result.Report)
	}
	return out.Flush()
}

// remarker writes the remarks of one function.
type remarker struct {
	w      io.Writer
	symbol string
}

// argument is a part of a remark. A reader shows the values of the arguments one after another.
type argument struct{ key, value string }

func words(text string) argument { return argument{"String", text} }

func (r remarker) function(report *tilecfg.Report) {
	for step := range report.Remarks() {
		class, kind, end := "Missed", step.Kind.String(), "]"
		if step.Kind == tilecfg.StepConfig && step.Loop == nil {
			class = "Analysis"
		}
		if step.Cold {
			end += ", on a cold path"
		}
		r.write(class, strings.ToUpper(kind[:1])+kind[1:], step.Location,
			words(step.String()+" ["), argument{"Cause", step.Cause.String()}, words(end), words(". "), argument{"Advice", step.Advice})
	}
	for _, l := range linesOf(report) {
		if l.cycles > 0 && hasSource(report) {
			r.write("Analysis", "LineCycles", l.first.Location, cycles(l.cycles, l.overhead)...)
		}
	}
	for _, loop := range report.Loops {
		if loop.Cycles > 0 {
			args := append(cycles(loop.Cycles, loop.Overhead), timed(loop.Timed)...)
			r.write("Analysis", "LoopCycles", loop.Location, append(args, words("; trips: "), argument{"Trips", tripsOf(&loop)})...)
		}
	}
	if len(report.Steps) > 0 {
		args := append(cycles(report.Cycles, report.Overhead), timed(report.Timed)...)
		r.write("Analysis", "FunctionCycles", report.Location, append(args, words("; in "), argument{"SourceName", report.Function})...)
	}
}

func cycles(all, overhead float64) []argument {
	return []argument{{"Cycles", amount(all)}, words(" modelled cycles per call, of which "), {"Overhead", amount(overhead)}, words(" are overhead")}
}

func timed(t tilecfg.Timing) []argument {
	return []argument{words("; timed "), {"Renamed", amount(t.Renamed)}, words(", or "), {"Unrenamed", amount(t.Unrenamed)}, words(" if registers are not renamed")}
}

func (r remarker) write(class, name string, at tilecfg.Location, args ...argument) {
	fmt.Fprintf(r.w, "--- !%s\nPass: tilecfg\nName: %s\n", class, name)
	if at.Line > 0 {
		fmt.Fprintf(r.w, "DebugLoc: { File: %s, Line: %d, Column: %d }\n", quote(at.File), at.Line, at.Column)
	}
	fmt.Fprintf(r.w, "Function: %s\nArgs:\n", quote(r.symbol))
	for _, arg := range args {
		fmt.Fprintf(r.w, "  - %s: %s\n", arg.key, quote(arg.value))
	}
	fmt.Fprint(r.w, "...\n")
}

// quote uses single quotes, the only kind that LLVM's reader removes.
func quote(text string) string {
	return "'" + strings.ReplaceAll(printable.Text(text), "'", "''") + "'"
}
