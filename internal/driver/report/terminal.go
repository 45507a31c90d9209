package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/format/printable"
	"github.com/tilecfg/tilecfg/palette"
)

// style is the parameter of an ANSI escape.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// WriteChart explains each function for a terminal, the one with the most overhead first.
func WriteChart(w io.Writer, results []*tilecfg.Result, colour bool) error {
	t := terminal{Writer: bufio.NewWriter(w), colour: colour, sources: sources{}, explained: map[string]bool{}}
	results = byOverhead(results)
	if len(results) == 0 {
		t.line(plain, nothingToAllocate)
	}
	if len(results) > 1 {
		t.write(overviewTable(results).String())
	}
	for i, result := range results {
		if i > 0 || len(results) > 1 {
			t.write("\n")
		}
		t.function(result)
	}
	return t.Flush()
}

type terminal struct {
	*bufio.Writer // keeps the first error for Flush
	colour        bool
	sources       sources
	explained     map[string]bool // the terms
}

func (t terminal) write(text string) { _, _ = t.WriteString(text) }

func (t terminal) line(s style, text string) {
	if text = strings.TrimRight(printable.Text(text), " "); t.colour && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	t.write(text + "\n")
}

func (t terminal) function(result *tilecfg.Result) {
	report := result.Report
	t.line(bold, report.Function+": "+summaryOf(result))
	t.line(plain, timingOf(report))
	if note := t.sources.note(report); note != "" && hasSource(report) {
		t.line(faint, note)
	}
	t.write("\n")
	t.lines(report)
	if loops := loopTable(report); len(loops) > 1 {
		t.write("\n" + loops.String())
	}
	t.write("\n")
	t.chart(result)
	if causes := causeTable(report); len(causes) > 1 {
		t.write("\n" + causes.String())
	}
	t.write("\n")
	for _, term := range termsOf(report) {
		if !t.explained[term.Word] {
			t.explained[term.Word] = true
			t.line(faint, pad(term.Word, len("spill, reload"))+"  "+term.Meaning)
		}
	}
}

// lines lists the worst lines, each with its findings. Advice that stands just above is not repeated.
func (t terminal) lines(report *tilecfg.Report) {
	const mostLines = 20
	lines := slices.DeleteFunc(linesOf(report), func(l *line) bool { return l.cycles == 0 })
	shown := lines[:min(len(lines), mostLines)]
	figures := table{{"line", "cycles", "overhead", ""}}
	for _, l := range shown {
		figures = append(figures, []string{shortLocation(l.first.Location), amount(l.cycles), amount(l.overhead), strings.TrimSpace(t.sources.text(report, l))})
	}
	rows, advice := strings.Split(figures.String(), "\n"), ""
	t.line(plain, rows[0])
	for i, l := range shown {
		t.line(plain, rows[i+1])
		for _, f := range l.findings {
			t.line(styleOf(f.steps[0]), "    "+f.what()+": "+f.why())
			if f.advice() != advice {
				advice = f.advice()
				t.line(green, "    -> "+advice)
			}
		}
	}
	if len(lines) > len(shown) {
		t.line(faint, fmt.Sprintf("and %s with less overhead", counted(len(lines)-len(shown), "line")))
	}
}

func (t terminal) chart(result *tilecfg.Result) {
	const rowsPerRuler = 40
	var where, operation int
	var registers [palette.Tiles]int
	for r := range chartOf(result) {
		where, operation = widen(where, shortLocation(r.Location)), widen(operation, r.operation)
		for i, c := range r.cells {
			registers[i] = widen(max(registers[i], len("tmm0")), c.text)
		}
	}
	columns := func(at, what string, cell func(register int) string) string {
		var text strings.Builder
		text.WriteString("  " + pad(at, where) + "  " + pad(what, operation) + "  ")
		for i, width := range registers {
			text.WriteString(pad(cell(i), width) + " ")
		}
		return text.String()
	}
	count := 0
	for r := range chartOf(result) {
		if count++; count%rowsPerRuler == 1 {
			t.line(faint, columns("", "", registerName))
		}
		if r.heading != "" {
			t.line(faint, r.heading)
		}
		t.line(styleOf(r.Step), columns(shortLocation(r.Location), r.operation, func(i int) string { return r.cells[i].text })+" "+r.Reason)
	}
}

func styleOf(step *tilecfg.Step) style {
	if step.Cold {
		return faint
	}
	switch step.Kind {
	case tilecfg.StepConfig, tilecfg.StepRelease:
		return cyan
	case tilecfg.StepSpill, tilecfg.StepReload:
		return red
	case tilecfg.StepRepeat, tilecfg.StepCall:
		return yellow
	}
	return plain
}
