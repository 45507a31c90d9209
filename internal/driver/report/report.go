// Package report presents allocations and tile configs: as terminal charts, web pages, LLVM remarks and tables.
// The results that it is given must have been made with tilecfg.Options.Explain.
package report

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tilecfg/tilecfg/internal/format/printable"
)

func registerName(r int) string { return "tmm" + strconv.Itoa(r) }

// pad makes text safe for a terminal, and fills it with blanks up to a width.
func pad(text string, width int) string {
	return printable.Text(text) + strings.Repeat(" ", max(width-utf8.RuneCountInString(text), 0))
}

// widen returns the width of a column that also holds text. One very long name does not widen every row.
func widen(width int, text string) int {
	const widest = 48
	return max(width, min(utf8.RuneCountInString(text), widest))
}

// table is a row of headings, and rows of as many cells.
type table [][]string

// String aligns the columns.
func (t table) String() string {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, text := range row {
			widths[i] = widen(widths[i], text)
		}
	}
	var lines strings.Builder
	for _, row := range t {
		line := ""
		for i, text := range row {
			line += pad(text, widths[i]) + "  "
		}
		lines.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return lines.String()
}
