package llvmir

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// LabelToken returns the token of a block's label, or None if it has only a number that it does not spell out.
func (f *Function) LabelToken(b graph.Node) int32 {
	if before := f.Instrs[f.Blocks[b].First].First - 1; f.Tokens[before].Kind == Label {
		return before
	}
	return None
}

// Label returns the name of a block, with its %. Only the entry block may lack a label.
func (f *Function) Label(b graph.Node) string {
	if token := f.LabelToken(b); token != None {
		text := f.Text(token)
		return "%" + text[:len(text)-1]
	}
	for _, entry := range f.locals.entries {
		if entry.Definition == (Definition{None, b}) {
			return "%" + entry.name
		}
	}
	return ""
}

// Header returns all that comes before the body.
func (f *Function) Header() Range { return Range{0, f.body} }

// UnusedPrefix returns stem, or stem with a number, such that no local name starts with it and a dot.
func (f *Function) UnusedPrefix(stem string) string {
	taken := map[string]bool{}
	for _, entry := range f.locals.entries {
		name := entry.name
		if len(name) <= len(stem) || name[:len(stem)] != stem {
			continue
		}
		end := len(stem)
		for end < len(name)-1 && isNumber(name[end:end+1]) {
			end++
		}
		taken[name[:end+1]] = true
	}
	prefix := stem
	for n := 2; taken[prefix+"."]; n++ {
		prefix = stem + strconv.Itoa(n)
	}
	return prefix
}

// ReadText makes f a definition that is not in the module's file, and parses it. Its messages name the place of a symbol.
func (m *Module) ReadText(name, text string, place int32, f *Function) error {
	f.Module, f.File, f.Name = m, &source.File{Name: m.File.Name, Text: text}, name
	f.origins = append(f.origins[:0], []origin{{old: place}})
	if err := f.lex(Whole(text)); err != nil {
		return err
	}
	f.findParts()
	return f.Parse()
}

// FirstDifference returns the offset in a text of its first token that another text does not have in the same place.
// It may lack the uselistorder directives with which the other ends.
func FirstDifference(text, other string) (offset int, differs bool) {
	if text == other {
		return 0, false
	}
	a, b := lexer{file: &source.File{Text: text}, text: text}, lexer{file: &source.File{Text: other}, text: other}
	for {
		x, y := a.next(), b.next()
		if other[y.Start:y.End] == useListOrder && text[x.Start:] == "}" {
			return 0, false
		}
		if text[x.Start:x.End] != other[y.Start:y.End] || a.err != nil || b.err != nil {
			return int(x.Start), true
		}
		if x.Kind == endOfFile {
			return 0, false
		}
	}
}

// GiveSpareMemory lets another function have the tokens of the version before the last edit, which f needs only for its next edit.
func (f *Function) GiveSpareMemory(to *Function) {
	if cap(f.oldTokens) > cap(to.Tokens) {
		f.oldTokens, to.Tokens = to.Tokens, f.oldTokens
	}
}
