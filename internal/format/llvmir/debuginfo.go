package llvmir

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// Node is the text of a metadata node with named fields, such as !DILocation(line: 3, scope: !7). The zero Node has no fields.
type Node struct {
	module *Module
	text   string
}

// Node returns the node with a name such as "!7", or the one that is spelled out.
func (m *Module) Node(nameOrText string) Node {
	if span, ok := m.Metadata(nameOrText); ok {
		return Node{m, m.Text(span)}
	}
	return Node{m, nameOrText}
}

// Field returns the text of a field, or "".
func (n Node) Field(name string) string {
	if n.text == "" {
		return ""
	}
	l := lexer{file: n.module.File, text: n.text}
	depth, start := 0, int32(None)
	for t := l.next(); t.Kind != endOfFile; t = l.next() {
		switch {
		case start != None && depth == 1 && (t.Kind == ',' || t.Kind == ')'):
			return strings.TrimSpace(n.text[start:t.Start])
		case closerOf[t.Kind] != 0:
			depth++
		case isCloser[t.Kind]:
			depth--
		case depth == 1 && t.Kind == Label && n.text[t.Start:t.End-1] == name:
			start = t.End
		}
	}
	return ""
}

// Child returns the node that a field names.
func (n Node) Child(name string) Node {
	if field := n.Field(name); field != "" {
		return n.module.Node(field)
	}
	return Node{}
}

// Number returns a field that counts something, or 0.
func (n Node) Number(name string) int {
	number, _ := strconv.Atoi(n.Field(name))
	return max(number, 0)
}

// String returns the content of a field that is a string.
func (n Node) String(name string) string { return Unquote(n.Field(name)) }

// Frame is a place in the source, within a function.
type Frame struct {
	tileir.Place
	Function string
}

// deepestNesting bounds the walks through scopes and inlined calls, which bad input can make endless.
const deepestNesting = 256

// Frames returns the debug location of an instruction, and then those of the calls that it was inlined at.
func (f *Function) Frames(in *Instr) (frames []Frame) {
	for at := f.Module.Node(f.Attachment(in, "!dbg")); at.text != "" && len(frames) < deepestNesting; at = at.Child("inlinedAt") {
		scope := at.Child("scope")
		frame := Frame{Place: tileir.Place{File: scope.Child("file").String("filename"), Line: at.Number("line"), Column: at.Number("column")}}
		for depth := 0; depth < deepestNesting && strings.Contains(scope.text, "!DILexicalBlock"); depth++ {
			scope = scope.Child("scope")
		}
		if frame.File == "" {
			break
		}
		frame.Function = scope.String("name")
		frames = append(frames, frame)
	}
	return frames
}
