// Package mir reads and prints LLVM machine IR for x86-64, as llc writes it or as people write it in tests.
//
// A function never changes once it is read. tilecfg.Allocate makes a new one, in which all
// that has no reason to change is printed byte for byte as it was read.
package mir

import (
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/tileir"
)

// Error is a located fault in the input.
type Error = tileir.Error

// Function is one machine function.
type Function struct {
	Name string
	parsed
}

type parsed = opaque.Box[machine.Function]

// Parse returns the functions of a MIR file. The name is for messages.
func Parse(name, text string) ([]*Function, error) {
	docs, err := Read(name, strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	var functions []*Function
	for i := range docs {
		if docs[i].IsFunction() {
			f, err := docs[i].Parse()
			if err != nil {
				return nil, err
			}
			functions = append(functions, f)
		}
	}
	return functions, nil
}

// content is never nil.
func (f *Function) content() *machine.Function {
	if content := opaque.Open[machine.Function](f); content != nil {
		return content
	}
	return &machine.Function{}
}

// String returns the function as a MIR document.
func (f *Function) String() string { return f.content().String() }

// WriteTo writes the function as a MIR document, in many small pieces.
func (f *Function) WriteTo(w io.Writer) (int64, error) { return f.content().WriteTo(w) }

// Verify checks the SSA form, and that virtual tiles appear only where they can be allocated.
func (f *Function) Verify() error { return f.content().Verify() }

// Instr is one instruction, or one bundle.
type Instr struct {
	Block    int // N in bb.N
	Opcode   string
	Mnemonic tileir.Mnemonic // of a tile instruction or its pseudo; else 0
	Text     string          // without indentation or comment
}

// Instrs yields the instructions in the order of the text.
func (f *Function) Instrs() iter.Seq[Instr] {
	return func(yield func(Instr) bool) {
		for _, block := range f.content().Blocks {
			for i := range block.Instrs {
				if in := &block.Instrs[i]; !yield(Instr{int(block.Number), in.Opcode(), in.Mnemonic(), in.String()}) {
					return
				}
			}
		}
	}
}

// Document is one YAML document of a MIR file, not yet parsed: a function, the IR module, or only comments.
// The documents of a file, in order, make up all its text. Different documents can be parsed concurrently.
type Document struct{ outline }

type outline = opaque.Box[machine.Document]

// Read reads a MIR file and finds its documents. The name is for messages.
func Read(name string, r io.Reader) ([]Document, error) {
	if r == nil {
		return nil, errors.New("mir: the reader is nil")
	}
	found, err := machine.Read(name, r)
	if err != nil {
		return nil, err
	}
	docs := make([]Document, len(found))
	for i := range docs {
		opaque.Set(&docs[i], &found[i])
	}
	return docs, nil
}

// content is never nil.
func (d *Document) content() *machine.Document {
	if content := opaque.Open[machine.Document](d); content != nil {
		return content
	}
	return &machine.Document{}
}

// Text returns the document as it stands in the file.
func (d *Document) Text() string { return d.content().Text() }

// IsFunction reports whether the document describes a machine function.
func (d *Document) IsFunction() bool { return d.content().IsFunction() }

// Name returns the name of the document's function.
func (d *Document) Name() string { return d.content().Name() }

// MayUseTiles is false only for documents without tile instructions or tile registers. It is much cheaper than Parse.
func (d *Document) MayUseTiles() bool { return d.content().MayUseTiles() }

// Parse reads the document's function. It checks the syntax; [Function.Verify] checks the SSA form.
func (d *Document) Parse() (*Function, error) {
	content, err := d.content().Parse()
	if err != nil {
		return nil, err
	}
	f := &Function{Name: content.Name}
	opaque.Set(f, content)
	return f, nil
}
