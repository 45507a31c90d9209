package llvmir

import (
	"iter"
	"strings"
)

// Mentions yields each function or global that a part of the file names, intrinsics aside, and whether arguments follow the name.
// It lexes only those names, and what could hide an @.
func (m *Module) Mentions(span Span) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		var s skipper
		text := m.File.Text[:span.End]
		for at := int(span.Start); s.find(text, '@', at) < len(text); {
			at = min(s.find(text, '@', at), s.find(text, '"', at), s.find(text, ';', at), s.find(text, '/', at))
			if strings.HasPrefix(text[at:], "@llvm.") {
				at++
				continue
			}
			l := lexer{file: m.File, text: text, at: at}
			t := l.next()
			at = l.at
			if t.Kind == Global && !yield(Unquote(m.Text(t.Span)[1:]), l.next().Kind == '(') {
				return
			}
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
