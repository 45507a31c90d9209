package tileir

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/printable"
)

// Error is a fault in the input.
type Error struct {
	File     string
	Line     int    // from 1; 0 if the fault is in the file as a whole
	Column   int    // in bytes from 1; 0 if unknown
	Function string // empty outside functions
	Cause    string
	Advice   string // what to do next; may be empty
	Source   string // the line of input; may be empty
}

// Error formats e as "file:line:col: in function: cause; advice".
func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(e.File)
	for _, n := range []int{e.Line, e.Column} {
		if n > 0 {
			fmt.Fprintf(&b, ":%d", n)
		}
	}
	if e.Function != "" {
		b.WriteString(": in " + e.Function)
	}
	b.WriteString(": " + e.Cause)
	if e.Advice != "" {
		b.WriteString("; " + e.Advice)
	}
	return printable.Text(b.String())
}

// Excerpt returns the source line and a line with a caret under the column, or "" if there is no source line.
func (e *Error) Excerpt() string {
	const context = 100
	if e.Source == "" {
		return ""
	}
	at := min(max(e.Column-1, 0), len(e.Source))
	before := printable.Text(e.Source[max(at-context, 0):at])
	after := printable.Text(e.Source[at:min(at+context, len(e.Source))])
	return before + after + "\n" + strings.Repeat(" ", len([]rune(before))) + "^\n"
}
