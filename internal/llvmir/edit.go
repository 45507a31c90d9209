package llvmir

import (
	"cmp"
	"slices"
	"strings"
)

// Edit replaces a span of the text.
type Edit struct {
	Span
	Text string
}

// Edits is a list of changes to one text. Insertions at one place keep their order, and come before
// a replacement that starts there. A replacement inside another has no effect.
type Edits []Edit

// Insert adds text at a byte offset.
func (e *Edits) Insert(at int32, text string) { e.Replace(Span{at, at}, text) }

// Replace puts text in the place of a span.
func (e *Edits) Replace(span Span, text string) { *e = append(*e, Edit{span, text}) }

// Apply appends the edited text[span.Start:span.End] to out. What is replaced by nothing takes its line
// with it, if it was alone there.
func (e Edits) Apply(out *strings.Builder, text string, span Span) {
	slices.SortStableFunc(e, func(a, b Edit) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		if a.End == a.Start || b.End == b.Start {
			return cmp.Compare(a.End, b.End)
		}
		return cmp.Compare(b.End, a.End)
	})
	done := span.Start
	for _, edit := range e {
		if edit.Start < done {
			continue
		}
		kept := text[done:edit.Start]
		done = edit.End
		if edit.Text == "" {
			before := strings.TrimRight(kept, " \t")
			after, endsLine := strings.CutPrefix(strings.TrimLeft(text[done:span.End], " \t\r"), "\n")
			if endsLine && strings.HasSuffix(text[:int(edit.Start)-len(kept)+len(before)], "\n") && (kept != "" || !strings.HasSuffix(out.String(), " ")) {
				kept, done = before, span.End-int32(len(after))
			} else if endsLine && kept == "" { // inserted code left its indentation here, for the next line to use
				done = span.End - int32(len(strings.TrimLeft(after, " \t")))
			}
		}
		out.WriteString(kept)
		out.WriteString(edit.Text)
	}
	out.WriteString(text[done:span.End])
}
