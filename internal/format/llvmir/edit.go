package llvmir

import (
	"iter"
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

// Apply returns the edited text[span.Start:span.End].
func (e Edits) Apply(text string, span Span) string { return e.apply(text, span, func(int, Span) {}) }

// apply tells copied where in the result each run of the old text goes.
func (e Edits) apply(text string, span Span, copied func(to int, from Span)) string {
	size := int(span.End - span.Start)
	for _, edit := range e {
		size += len(edit.Text) - int(edit.End-edit.Start)
	}
	var out strings.Builder
	out.Grow(max(size, 0))
	for kept, added := range e.runs(text, span) {
		copied(out.Len(), kept)
		out.WriteString(text[kept.Start:kept.End])
		out.WriteString(added)
	}
	return out.String()
}

// Pieces yields the edited text[span.Start:span.End] without copying it.
func (e Edits) Pieces(text string, span Span) iter.Seq[string] {
	return func(yield func(string) bool) {
		for kept, added := range e.runs(text, span) {
			if !yield(text[kept.Start:kept.End]) || !yield(added) {
				return
			}
		}
	}
}

// runs yields each span that is kept, with the new text that follows it. What is replaced by
// nothing takes its line with it, if it was alone there.
func (e Edits) runs(text string, span Span) iter.Seq2[Span, string] {
	order := e.order()
	return func(yield func(Span, string) bool) {
		done, indented := span.Start, false
		for _, key := range order {
			edit := &e[uint32(key)]
			if edit.Start < done {
				continue
			}
			start, kept := done, text[done:edit.Start]
			done = edit.End
			if after, endsLine := strings.CutPrefix(trimIndent(text[done:span.End]), "\n"); endsLine && edit.Text == "" {
				before := strings.TrimRight(kept, " \t")
				if kept == "" && indented { // inserted code left its indentation here, for the next line to use
					done = span.End - int32(len(trimIndent(after)))
				} else if strings.HasSuffix(text[:int(edit.Start)-len(kept)+len(before)], "\n") {
					kept, done = before, span.End-int32(len(after))
				}
			}
			indented = strings.HasSuffix(edit.Text, " ") || indented && kept == "" && edit.Text == ""
			if !yield(Span{start, start + int32(len(kept))}, edit.Text) {
				return
			}
		}
		yield(Span{done, span.End}, "")
	}
}

// order returns the indexes of the edits, in the low halves of its elements, in the order in which they apply.
func (e Edits) order() []uint64 {
	keys := make([]uint64, len(e))
	for i, edit := range e {
		if keys[i] = uint64(edit.Start)<<33 | uint64(i); edit.End > edit.Start {
			keys[i] |= 1 << 32
		}
	}
	slices.Sort(keys)
	// Of the replacements that start at one place, the longest wins.
	for i := len(keys) - 1; i > 0; i-- {
		if keys[i]>>32 == keys[i-1]>>32 && e[uint32(keys[i])].End > e[uint32(keys[i-1])].End {
			keys[i], keys[i-1] = keys[i-1], keys[i]
		}
	}
	return keys
}

func trimIndent(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t' || text[0] == '\r') {
		text = text[1:]
	}
	return text
}

// Whole returns the span of all of a text.
func Whole(text string) Span { return Span{End: int32(len(text))} }
