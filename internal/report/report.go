// Package report presents allocations and tile configs: as terminal charts, web pages, LLVM remarks and tables.
package report

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tilecfg/tilecfg/internal/source"
)

func registerName(r int) string { return "tmm" + strconv.Itoa(r) }

// pad fills text with blanks up to a width.
func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-utf8.RuneCountInString(text), 0))
}

// widestColumn keeps one long name from widening every row.
const widestColumn = 48

// table aligns columns of text that may come from the input.
type table struct {
	w      io.Writer
	rows   [][]string
	widths []int
}

func newTable(w io.Writer, headings ...string) *table {
	t := &table{w: w, widths: make([]int, len(headings))}
	t.add(headings...)
	return t
}

func (t *table) add(cells ...string) {
	for i := range cells {
		cells[i] = source.Printable(cells[i])
		t.widths[i] = max(t.widths[i], min(utf8.RuneCountInString(cells[i]), widestColumn))
	}
	t.rows = append(t.rows, cells)
}

func (t *table) flush() error {
	out := bufio.NewWriter(t.w) // keeps the first error for Flush
	for _, row := range t.rows {
		for i := range row {
			row[i] = pad(row[i], t.widths[i])
		}
		_, _ = out.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
	return out.Flush()
}
