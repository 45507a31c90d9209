// Package mdtable prints the Markdown tables of the benchmarks, row by row as they are measured.
package mdtable

import (
	"fmt"
	"io"
	"strings"
)

// Start prints a section's title and the head of its table. All columns but the first align to the right.
func Start(w io.Writer, title string, columns ...string) {
	fmt.Fprintf(w, "\n## %s\n\n", title)
	Row(w, columns...)
	fmt.Fprintf(w, "|---|%s\n", strings.Repeat("---:|", len(columns)-1))
}

// Row prints one row.
func Row(w io.Writer, cells ...string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }
