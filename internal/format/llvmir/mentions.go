package llvmir

import (
	"iter"
	"strings"
)

// Mentions yields each function or global that a part of the file names, and whether arguments follow the name.
func (m *Module) Mentions(span Span) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		if !strings.Contains(m.Text(span), "@") {
			return
		}
		l := lexer{file: m.File, text: m.File.Text[:span.End], at: int(span.Start)}
		for t := l.next(); t.Kind != endOfFile; {
			next := l.next()
			if t.Kind == Global && !yield(Unquote(m.Text(t.Span)[1:]), next.Kind == '(') {
				return
			}
			t = next
		}
	}
}

// Opening yields the words and strings with which a part of the file starts, up to its first bracket. It spares
// the lexing of an initializer that may be huge.
func (m *Module) Opening(span Span) iter.Seq[string] {
	return func(yield func(string) bool) {
		l := lexer{file: m.File, text: m.File.Text[:span.End], at: int(span.Start)}
		for t := l.next(); t.Kind != endOfFile && (t.Kind == '(' || closerOf[t.Kind] == 0); t = l.next() {
			if (t.Kind == Word || t.Kind == String) && !yield(m.Text(t.Span)) {
				return
			}
		}
	}
}
