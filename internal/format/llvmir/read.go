package llvmir

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/tileir"
)

// Lex makes f the tokens of a part of the file, such as a global or a metadata node. It reuses the memory of f.
func (m *Module) Lex(span Span, f *Function) error {
	f.Module, f.File, f.Name, f.origins = m, m.File, "", f.origins[:0]
	f.Instrs, f.Blocks, f.Graph, f.Implicit = f.Instrs[:0], f.Blocks[:0], nil, f.Implicit[:0]
	f.params, f.body = 0, 0
	return f.lex(span)
}

// ReadHeader makes f a declaration, or a definition with an empty body.
func (m *Module) ReadHeader(s Symbol, f *Function) error {
	span := s.Span
	if s.IsDefinition() {
		span.End = s.Body.Start
	}
	err := m.lexFunction(s.Name, span, f)
	f.body = int32(len(f.Tokens))
	return err
}

// Read makes f a definition, and parses it. It reuses the memory of f.
func (m *Module) Read(s Symbol, f *Function) error {
	if !s.IsDefinition() {
		return m.ReadHeader(s, f)
	}
	if err := m.lexFunction(s.Name, s.Span, f); err != nil {
		return err
	}
	return f.Parse()
}

func (m *Module) lexFunction(name string, span Span, f *Function) error {
	if err := m.Lex(span, f); err != nil {
		return err
	}
	f.Name = name
	if edits := f.spellOutAliases(); len(edits) > 0 {
		if err := f.relex(edits); err != nil {
			return err
		}
	}
	f.findParts()
	return nil
}

func (f *Function) lex(span Span) error {
	l := lexer{file: f.File, text: f.File.Text[:span.End], at: int(span.Start)}
	if f.Tokens = l.appendAll(f.Tokens[:0]); l.err != nil {
		return l.err
	}
	return nil
}

// findParts finds the parameters and the body. The index has seen that they are there.
func (f *Function) findParts() {
	last := int32(len(f.Tokens) - 1)
	for f.params = 0; f.params < last && f.Tokens[f.params].Kind != Global; {
		f.params = f.Skip(f.params)
	}
	f.params, f.body = f.params+1, f.Tokens[last].Match
}

// Extent returns the span of f in f.File.
func (f *Function) Extent() Span { return f.Span(Range{0, int32(len(f.Tokens))}) }

// String returns the text of f.
func (f *Function) String() string { return f.Source(Range{0, int32(len(f.Tokens))}) }

// Edited reports whether the text of f is no longer that of the module.
func (f *Function) Edited() bool { return len(f.origins) > 0 }

// Apply edits a definition and parses it again. Its messages go on naming places of the input.
func (f *Function) Apply(edits Edits) error {
	if len(edits) == 0 {
		return nil
	}
	if err := f.relex(edits); err != nil {
		return err
	}
	f.findParts()
	return f.Parse()
}

// origin says where a run of edited text came from: kept bytes from old on, and then new text that stands for the place after them.
type origin struct{ start, old, kept int32 }

func (f *Function) relex(edits Edits) error {
	origins := make([]origin, 0, len(edits)+1)
	text := edits.apply(f.File.Text, f.Extent(), func(start int, kept Span) {
		origins = append(origins, origin{int32(start), kept.Start, kept.End - kept.Start})
	})
	f.File, f.origins = &source.File{Name: f.File.Name, Text: text}, append(f.origins, origins)
	l := lexer{file: f.File, text: text}
	if f.Tokens, f.oldTokens = l.appendEdited(f.oldTokens[:0], f.Tokens, origins), f.Tokens; l.err != nil {
		return l.err
	}
	return nil
}

// InputOffset returns the offset in the module's file that a token came from. New code counts as where it was put.
func (f *Function) InputOffset(token int32) int32 {
	offset := f.Tokens[token].Start
	for _, origins := range slices.Backward(f.origins) {
		after, _ := slices.BinarySearchFunc(origins, offset+1, func(o origin, offset int32) int { return cmp.Compare(o.start, offset) })
		o := origins[after-1]
		offset = o.old + min(offset-o.start, o.kept)
	}
	return offset
}

// Place returns where a token is in the input.
func (f *Function) Place(token int32) tileir.Place { return f.Module.Place(f.InputOffset(token)) }

// Errorf returns an error at a token. What follows the last "; " of format is the advice.
func (f *Function) Errorf(token int32, format string, args ...any) error {
	err := f.Module.File.Errorf(int(f.InputOffset(token)), format, args...)
	err.Function = f.Name
	return err
}
