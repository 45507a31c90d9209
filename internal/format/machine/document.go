package machine

import (
	"io"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/source"
)

// HowToCut is the advice for input that does not come from the point of llc's pipeline where tiles are allocated.
const HowToCut = "make MIR with `llc -O2 -stop-before=x86-cf-opt FILE.ll -o -` or `llc -O0 -stop-after=finalize-isel FILE.ll -o -`"

// key is a top-level key of a function's document that matters to us.
type key uint8

const (
	keyName key = iota
	keyReturnsTwice
	keyFrameInfo
	keyRegisters
	keyStack
	keyCallSites
	keyFunctionInfo
	keyJumpTable
	keyBody
	keyCount
)

var keyNames = [keyCount]string{"name", "exposesReturnsTwice", "frameInfo", "registers", "stack", "callSites", "machineFunctionInfo", "jumpTable", "body"}

// span is a range of the file.
type span struct{ start, end int }

// Document is one YAML document of a MIR file, not yet parsed: a function, the IR module, or only comments.
// The documents of a file, in order, make up all its text. Different documents can be parsed concurrently.
type Document struct {
	file *source.File
	span
	sections [keyCount]span // from the key to the next one
	hasKeys  bool
	isIR     bool
	module   *module
	closed   bool // by "..." or by the next document
}

// Read reads a MIR file and finds its documents. The name is for messages.
func Read(name string, r io.Reader) ([]Document, error) {
	file, err := source.Read(name, r)
	if err != nil {
		return nil, err
	}
	return split(file)
}

// Text returns the document as it stands in the file.
func (d *Document) Text() string { return d.text(d.span) }

// text is empty for a zero Document.
func (d *Document) text(s span) string {
	if d.file == nil {
		return ""
	}
	return d.file.Text[s.start:s.end]
}

// IsFunction reports whether the document describes a machine function.
func (d *Document) IsFunction() bool { return d.hasKeys }

// Name returns the name of the document's function.
func (d *Document) Name() string {
	_, name, _ := strings.Cut(d.section(keyName), ":")
	name, _, _ = strings.Cut(name, "\n")
	name, _, _ = strings.Cut(name, " #")
	return strings.Trim(strings.TrimSpace(name), `'"`)
}

// MayUseTiles is false only for documents without tile instructions or tile registers. It is much cheaper than Parse.
func (d *Document) MayUseTiles() bool {
	body := d.section(keyBody)
	return strings.Contains(body, "PT") || strings.Contains(body, "TILE") || strings.Contains(body, ":tile") ||
		strings.Contains(d.section(keyRegisters), "tile")
}

// predatesLLVM22 goes by the save point, which llc has printed as a list since then.
func (d *Document) predatesLLVM22() bool {
	_, value, _ := strings.Cut(d.section(keyFrameInfo), "savePoint:")
	return strings.HasPrefix(value[skipBlanks(value, 0):], "'")
}

func (d *Document) section(k key) string {
	if d == nil {
		return ""
	}
	return d.text(d.sections[k])
}

func split(file *source.File) ([]Document, error) {
	text, shared := file.Text, newModule(file.Text)
	docs := []Document{{file: file}}
	doc, open := &docs[0], keyCount
	closeSection := func(at int) {
		if open != keyCount {
			doc.sections[open].end, open = at, keyCount
		}
	}
	for at := 0; at < len(text); at = lineEnd(text, at) {
		line := text[at:]
		switch c := line[0]; {
		case c == ' ' || c == '\n' || c == '\r' || c == '#' || c == '\t':
		case strings.HasPrefix(line, "---"):
			closeSection(at)
			doc.end, doc.closed = at, true
			docs = append(docs, Document{file: file, span: span{start: at}})
			doc = &docs[len(docs)-1]
			doc.isIR = strings.HasPrefix(line[skipBlanks(line, 3):], "|")
		case strings.HasPrefix(line, "..."):
			closeSection(at)
			doc.closed = true
		case doc.hasKeys && (c == '-' || c == ']' || c == '}'):
		default:
			name := word(line)
			if name == "" || doc.isIR || !strings.HasPrefix(line[skipBlanks(line, len(name)):], ":") {
				return nil, notMIR(file, at)
			}
			closeSection(at)
			doc.hasKeys, doc.closed = true, false
			for k := range keyCount {
				if name == keyNames[k] {
					open, doc.sections[k].start = k, at
				}
			}
		}
	}
	closeSection(len(text))
	doc.end = len(text)
	shared.docs = docs
	for i := range docs {
		docs[i].module = shared
	}
	return docs, checkDocuments(docs)
}

func checkDocuments(docs []Document) error {
	file, hasContent := docs[0].file, false
	for i := range docs {
		doc := &docs[i]
		hasContent = hasContent || doc.hasKeys || doc.isIR
		if doc.hasKeys && doc.section(keyName) == "" {
			return file.Errorf(doc.start, "this function has no name: key; %s", HowToCut)
		}
		if !doc.closed && (doc.isIR || doc.hasKeys && doc.section(keyBody) == "") {
			return file.Errorf(doc.end-1, "the file ends before a function body; it is truncated, so make it again")
		}
	}
	if !hasContent {
		return file.Errorf(0, "the input holds no MIR; %s", HowToCut)
	}
	return nil
}

func notMIR(file *source.File, at int) error {
	if strings.HasPrefix(file.Text, "BC\xc0\xde") || strings.HasPrefix(file.Text, "\xde\xc0\x17\x0b") {
		return &Error{File: file.Name, Line: 1, Column: 1, Cause: "this is LLVM bitcode, not MIR", Advice: HowToCut}
	}
	if strings.HasPrefix(file.Text, "define ") || strings.Contains(file.Text, "\ndefine ") || strings.Contains(file.Text, "\ntarget triple") {
		return file.Errorf(at, "this is LLVM IR, not MIR; use `tilecfg compile`, or %s", HowToCut)
	}
	return file.Errorf(at, "expected a key of a MIR function in UTF-8 text; %s", HowToCut)
}
