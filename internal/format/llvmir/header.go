package llvmir

import "strings"

// Params returns the function's parameters, without their brackets.
func (f *Function) Params() Range { return f.Inside(f.params) }

// Prefix returns what stands between "define" or "declare" and the name.
func (f *Function) Prefix() Range { return Range{1, f.params - 1} }

// HasPrefix reports whether a word such as "dso_local" or "hidden" comes before the function's name.
func (f *Function) HasPrefix(word string) bool {
	_, ok := f.Attribute(f.Prefix(), word)
	return ok
}

// Linkage returns the function's linkage, which is "external" if it names none.
func (f *Function) Linkage() string {
	for at := f.Prefix().First; at < f.Prefix().End; at = f.Skip(at) {
		switch word := f.Text(at); word {
		case "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common", "appending", "extern_weak":
			return word
		}
	}
	return "external"
}

// Attributes returns the part of the header that starts where function attributes may stand.
func (f *Function) Attributes() Range {
	at := f.Skip(f.params)
	if at < f.body && strings.HasSuffix(f.Text(at), "unnamed_addr") {
		at++
	}
	if at+1 < f.body && f.Text(at) == "addrspace" {
		at = f.Skip(at + 1)
	}
	return Range{at, f.body}
}

// Attribute looks for an attribute in r and in the groups that r names. A string attribute is named with its quotes.
// The argument is what follows in brackets, without them, or after an =, with any quotes.
func (f *Function) Attribute(r Range, name string) (argument string, ok bool) {
	if r.Empty() {
		return "", false
	}
	return f.Module.findAttribute(f.File.Text, f.Span(r), name, true)
}

func (m *Module) findAttribute(text string, span Span, name string, followGroups bool) (argument string, ok bool) {
	l := lexer{file: m.File, text: text[:span.End], at: int(span.Start)}
	depth, before := 0, endOfFile
	for t := l.next(); t.Kind != endOfFile; before, t = t.Kind, l.next() {
		switch word := text[t.Start:t.End]; {
		case closerOf[t.Kind] != 0:
			depth++
		case isCloser[t.Kind]:
			depth--
		case depth > 0 || before == '=':
		case word == name:
			return l.argument(), true
		case t.Kind == Hash && followGroups:
			if group, found := m.AttributeGroup(word); found && strings.Contains(m.Text(group), name) {
				if argument, ok = m.findAttribute(m.File.Text, group, name, false); ok {
					return argument, true
				}
			}
		}
	}
	return "", false
}

func (l *lexer) argument() string {
	switch t := l.next(); t.Kind {
	case '=':
		t = l.next()
		return l.text[t.Start:t.End]
	case '(':
		for depth, last := 1, l.next(); last.Kind != endOfFile; last = l.next() {
			switch last.Kind {
			case '(':
				depth++
			case ')':
				depth--
			}
			if depth == 0 {
				return l.text[t.End:last.Start]
			}
		}
	}
	return ""
}
