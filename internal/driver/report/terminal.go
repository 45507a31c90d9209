package report

import (
	"bufio"
	"io"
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
	yellow style = "33"
	cyan   style = "36"
)

const (
	legend       = "A name is written, * is read, | is kept. A config sets the shapes shown and leaves = alone; ? is behind a guard."
	nothingToSee = "No function has virtual tiles."
)

// WriteChart explains each function for a terminal.
func WriteChart(w io.Writer, results []*tilecfg.Result, colour bool) error {
	t := terminal{Writer: bufio.NewWriter(w), colour: colour}
	for _, result := range results {
		t.line(bold, result.Name+": "+summaryOf(result))
		t.chart(result)
		for _, table := range [...]table{loopTable(result.Report), causeTable(result.Report)} {
			if len(table) > 1 {
				t.write("\n" + table.String())
			}
		}
		t.write("\n")
	}
	if len(results) == 0 {
		t.line(plain, nothingToSee)
	} else {
		t.line(faint, legend)
	}
	return t.Flush()
}

type terminal struct {
	*bufio.Writer // keeps the first error for Flush
	colour        bool
}

func (t terminal) write(text string) { _, _ = t.WriteString(text) }

func (t terminal) line(s style, text string) {
	if text = strings.TrimRight(printable.Text(text), " "); t.colour && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	t.write(text + "\n")
}

func (t terminal) chart(result *tilecfg.Result) {
	const rowsPerRuler = 40
	var where, operation int
	var registers [palette.Tiles]int
	for r := range chartOf(result) {
		where, operation = widen(where, shortLocation(r.Location)), widen(operation, r.operation)
		for i, c := range r.cells {
			registers[i] = widen(max(registers[i], len("tmm0")), c.String())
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
		t.line(styleOf(r.Kind), columns(shortLocation(r.Location), r.operation, func(i int) string { return r.cells[i].String() })+" "+r.Reason)
	}
}

func styleOf(kind tilecfg.StepKind) style {
	switch kind {
	case tilecfg.StepConfig, tilecfg.StepRelease:
		return cyan
	case tilecfg.StepSpill, tilecfg.StepReload:
		return red
	case tilecfg.StepRepeat, tilecfg.StepCall:
		return yellow
	}
	return plain
}
