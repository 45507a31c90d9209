// Package locate finds the lines of instructions: in their file, and in the source that its debug information names.
package locate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// Location is a place in a file. Line and Column count from 1, and are 0 if unknown.
type Location struct {
	File         string
	Line, Column int
}

// Index answers in about constant time, after one pass over the file. It is safe for concurrent use.
type Index struct {
	name       string
	lineStarts []int32
	metadata   map[string]string // of the IR module, by "!N"
}

// New indexes all the documents of a file.
func New(name string, docs []machine.Document) *Index {
	x := &Index{name: name, metadata: map[string]string{}}
	offset := int32(0)
	for i := range docs {
		for line := range strings.Lines(docs[i].Text()) {
			x.lineStarts, offset = append(x.lineStarts, offset), offset+int32(len(line))
			if line = strings.TrimLeft(line, " "); !docs[i].IsFunction() && strings.HasPrefix(line, "!") {
				if id, node, ok := strings.Cut(line, " = "); ok {
					x.metadata[id] = node
				}
			}
		}
	}
	return x
}

// MIR returns where an offset is in the file.
func (x *Index) MIR(offset int) Location {
	line, _ := slices.BinarySearch(x.lineStarts, int32(offset)+1)
	return Location{x.name, line, offset - int(x.lineStarts[line-1]) + 1}
}

// Near returns the place in the source of an instruction of a block, or of the nearest that has one.
// It adds the file to files.
func (x *Index) Near(block []machine.Instr, at int, files map[string]File) (Location, bool) {
	return nearest(at, len(block), func(i int) Location { return x.source(&block[i], files) })
}

// source returns the innermost place of an instruction that is not in a library.
func (x *Index) source(in *machine.Instr, files map[string]File) (at Location) {
	_, node, ok := strings.Cut(in.String(), "debug-location ")
	if !ok || in.Kind == machine.Debug {
		return at
	}
	if !strings.HasPrefix(node, "!DILocation(") {
		node = x.metadata[leadingValue(node)]
	}
	for depth := 0; depth < deepestInlining && node != "" && (at.Line == 0 || isLibrary(at.File)); depth++ {
		line, _ := strconv.Atoi(field(node, "line"))
		column, _ := strconv.Atoi(field(node, "column"))
		file := x.metadata[field(x.metadata[field(node, "scope")], "file")]
		if name := source.Unescape(field(file, "filename")); line > 0 && name != "" {
			at = Location{name, line, max(column, 0)}
			files[name] = fileOf(name, source.Unescape(field(file, "directory")), field(file, "checksumkind"), field(file, "checksum"))
		}
		node = x.metadata[field(node, "inlinedAt")]
	}
	return at
}

// field returns a field of a node such as !DILocation(line: 3, scope: !7), or "". It skips strings and inner nodes.
func field(node, name string) string {
	depth, quoted := 0, false
	for i := range len(node) {
		switch c := node[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ')':
			if depth--; depth == 0 {
				return ""
			}
		case c == '(' || c == ',':
			if c == '(' {
				depth++
			}
			if value, ok := strings.CutPrefix(strings.TrimLeft(node[i+1:], " "), name+":"); ok && depth == 1 {
				return leadingValue(strings.TrimLeft(value, " "))
			}
		}
	}
	return ""
}

// leadingValue returns the number or reference that starts a text, or the content of its string.
func leadingValue(text string) string {
	ends := ", )"
	if content, ok := strings.CutPrefix(text, `"`); ok {
		text, ends = content, `"`
	}
	if end := strings.IndexAny(text, ends); end >= 0 {
		return text[:end]
	}
	return text
}
