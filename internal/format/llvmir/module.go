// Package llvmir reads the outline of textual LLVM IR: functions, blocks, instructions and their
// operands as tokens. It knows no types, and changes a module only through edits to its text.
//
// [Index] finds the parts of a module without reading inside them. [Module.Read] then reads the functions that matter.
package llvmir

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/tileir"
)

// TileType is the name of the type of tiles.
const TileType = "x86_amx"

// Module says where the parts of a file are. Any number of goroutines may use it.
type Module struct {
	File *source.File
	// Functions has the definitions and the declarations, and Globals the variables, aliases and ifuncs, in the order of the file.
	Functions, Globals []Symbol
	// Triple is the target, or "".
	Triple string
	// Assembly has the string of each "module asm", with its quotes.
	Assembly []Span
	// UseListOrders are the directives outside functions. They become wrong when a function changes.
	UseListOrders []Span

	functions, globals map[string]int
	groups             map[int64]Span
	types              map[string]Span
	aliases            map[string]string // the types that are not structs, spelled without other aliases
	hasTileAlias       bool
	numbered           []Span          // metadata
	named              map[string]Span // the rest of it, with numbers far beyond the others
	lineStarts         func() []int32
}

// Symbol is a function or a global.
type Symbol struct {
	Name string // without the @
	Span        // all of it
	Body Span   // of a function definition, with its braces
}

// IsDefinition reports whether s is a function with a body.
func (s Symbol) IsDefinition() bool { return s.Body.End > 0 }

// Text returns a part of the file.
func (m *Module) Text(s Span) string { return m.File.Text[s.Start:s.End] }

// FindFunction returns an index in Functions. The name has no @.
func (m *Module) FindFunction(name string) (index int, ok bool) {
	index, ok = m.functions[name]
	return index, ok
}

// FindGlobal returns an index in Globals. The name has no @.
func (m *Module) FindGlobal(name string) (index int, ok bool) {
	index, ok = m.globals[name]
	return index, ok
}

// AttributeGroup returns what is between the braces of a group such as "#0".
func (m *Module) AttributeGroup(name string) (Span, bool) {
	number, isNumber := ParseInt(strings.TrimPrefix(name, "#"))
	span, ok := m.groups[number]
	return span, ok && isNumber
}

// Type returns the definition of a type such as "%struct.S", without the word "type".
func (m *Module) Type(name string) (Span, bool) {
	span, ok := m.types[Unquote(strings.TrimPrefix(name, "%"))]
	return span, ok
}

// Metadata returns what follows the = in the definition of a node such as "!7".
func (m *Module) Metadata(name string) (Span, bool) {
	number, ok := metadataNumber(name)
	switch {
	case ok && number < len(m.numbered) && m.numbered[number].End > 0:
		return m.numbered[number], true
	case ok:
		name = "!" + strconv.Itoa(number)
	}
	return m.NamedMetadata(name)
}

// NamedMetadata returns what follows the = in the definition of a list such as "!llvm.module.flags".
func (m *Module) NamedMetadata(name string) (Span, bool) {
	span, ok := m.named[name]
	return span, ok
}

func metadataNumber(name string) (number int, ok bool) {
	return numberOf(strings.TrimPrefix(name, "!"))
}

// MayHaveTiles is a quick test that is true of every definition that has a tile, and of few others.
func (m *Module) MayHaveTiles(s Symbol) bool {
	return s.IsDefinition() && (m.hasTileAlias || strings.Contains(m.Text(s.Span), TileType))
}

// Place returns where a byte offset of the file is. Only the first call reads the whole file.
func (m *Module) Place(offset int32) tileir.Place {
	starts := m.lineStarts()
	line, _ := slices.BinarySearch(starts, offset+1)
	start, end := starts[line-1], int32(len(m.File.Text))
	if line < len(starts) {
		end = starts[line] - 1
	}
	return tileir.Place{File: m.File.Name, Line: line, Column: int(offset-start) + 1, Source: strings.TrimSuffix(m.Text(Span{start, end}), "\r")}
}

func newModule(file *source.File) *Module {
	return &Module{
		File: file, functions: map[string]int{}, globals: map[string]int{}, groups: map[int64]Span{},
		types: map[string]Span{}, aliases: map[string]string{}, named: map[string]Span{},
		lineStarts: sync.OnceValue(func() []int32 {
			starts, at := make([]int32, 1, strings.Count(file.Text, "\n")+1), int32(0)
			for line := range strings.Lines(file.Text) {
				if at += int32(len(line)); strings.HasSuffix(line, "\n") {
					starts = append(starts, at)
				}
			}
			return starts
		}),
	}
}
