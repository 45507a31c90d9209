// Package llvmir reads the outline of textual LLVM IR: functions, blocks, instructions and their
// operands as tokens. It knows no types, and changes a module only through edits to its text.
package llvmir

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/source"
)

// TileType is the name of the type of tiles.
const TileType = "x86_amx"

// Module is what a file holds apart from its function definitions.
type Module struct {
	Declarations []Declaration
	// Attributes are the keywords in the attribute groups.
	Attributes []Span
}

// Declaration is a function without a body.
type Declaration struct {
	Span
	Name string // without the @
}

// Scan reads a module, and calls visit for each function definition. The function is valid only during that call.
func Scan(file *source.File, visit func(*Function) error) (*Module, error) {
	s := scanner{lexer: lexer{file: file}, function: Function{File: file}}
	t := s.next()
	if t.Kind != endOfFile && !s.startsEntity(t) {
		return nil, file.Errorf(int(t.Start), "this is not LLVM IR; give a .ll file, as clang -S -emit-llvm writes it")
	}
	for t.Kind != endOfFile {
		switch s.text(t) {
		case "define":
			if s.readDefinition(t); s.err == nil {
				if err := visit(&s.function); err != nil {
					return nil, err
				}
			}
		case "declare":
			t = s.readDeclaration(t)
			continue
		case "attributes":
			s.readAttributeGroup()
		}
		t = s.next()
	}
	if s.err != nil {
		return nil, s.err
	}
	return &s.module, nil
}

type scanner struct {
	lexer
	module   Module
	function Function
}

func (s *scanner) text(t Token) string { return s.file.Text[t.Start:t.End] }

func (s *scanner) startsEntity(t Token) bool {
	switch s.text(t) {
	case "define", "declare", "attributes", "target", "source_filename", "module", "uselistorder", "uselistorder_bb", "^":
		return true
	}
	return t.Kind == Global || t.Kind == Local || t.Kind == Metadata || strings.HasPrefix(s.text(t), "$")
}

// readSignature reads up to the end of a function's parameters.
func (s *scanner) readSignature(keyword Token) {
	f := &s.function
	f.Tokens = f.Tokens[:0]
	t := keyword
	for ; t.Kind != Global && t.Kind != endOfFile; t = s.next() {
		f.Tokens = s.appendGroup(f.Tokens, t)
	}
	params := s.next()
	if params.Kind != '(' {
		s.fail(s.file.Errorf(int(keyword.Start), "this function has no name and parameters; write them as @name(...)"))
		return
	}
	f.Name, f.params = Unquote(s.text(t)[1:]), int32(len(f.Tokens))
	f.Tokens = s.appendGroup(f.Tokens, params)
}

// readDeclaration returns the token that follows the declaration.
func (s *scanner) readDeclaration(keyword Token) Token {
	s.readSignature(keyword)
	f := &s.function
	t := s.next()
	for ; t.Kind != endOfFile && !s.startsEntity(t); t = s.next() {
		f.Tokens = s.appendGroup(f.Tokens, t)
	}
	s.module.Declarations = append(s.module.Declarations, Declaration{Span{keyword.Start, f.Tokens[len(f.Tokens)-1].End}, f.Name})
	return t
}

func (s *scanner) readDefinition(keyword Token) {
	s.readSignature(keyword)
	f := &s.function
	hasData := false // prefix and prologue data may have braces of their own
	for s.err == nil {
		t := s.next()
		if t.Kind == endOfFile || s.text(t) == "define" {
			s.fail(s.file.Errorf(int(keyword.Start), "this function has no body; add one in braces, or make it a declaration"))
			return
		}
		hasData = hasData || s.text(t) == "prefix" || s.text(t) == "prologue"
		f.body = int32(len(f.Tokens))
		f.Tokens = s.appendGroup(f.Tokens, t)
		if t.Kind == '{' && (!hasData || f.findWord(func(word string) bool { return opcodeOf(word).IsTerminator() }) != None) {
			return
		}
	}
}

func (s *scanner) readAttributeGroup() {
	for t := s.next(); t.Kind != '}' && t.Kind != endOfFile; t = s.next() {
		if t.Kind == Word {
			s.module.Attributes = append(s.module.Attributes, t.Span)
		}
	}
}
