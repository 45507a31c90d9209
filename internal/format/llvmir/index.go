package llvmir

// Line breaks mean nothing in LLVM IR, so an entity ends only where its brackets close or the next one starts.
// The indexer makes tokens only of what stands outside brackets, and jumps over the rest.

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// Index finds the parts of a module.
func Index(file *source.File) (*Module, error) {
	x := indexer{lexer: lexer{file: file, text: file.Text}, Module: newModule(file)}
	if x.advance(); x.token.Kind != endOfFile && !x.startsEntity() {
		return nil, file.Errorf(int(x.token.Start), "this is not LLVM IR; give a .ll file, as clang -S -emit-llvm writes it")
	}
	for x.token.Kind != endOfFile {
		x.readEntity()
	}
	if x.err != nil {
		return nil, x.err
	}
	return x.Module, nil
}

type indexer struct {
	lexer
	*Module
	skipper
	token   Token // for an opening bracket, its span goes to the partner
	lastEnd int32 // of the token before it
}

func (x *indexer) word() string { return x.Text(x.token.Span) }

func (x *indexer) advance() {
	x.lastEnd, x.token = x.token.End, x.next()
	switch kind := x.token.Kind; {
	case closerOf[kind] != 0:
		end, ok := x.skipGroup(x.text, int(x.token.Start))
		if !ok {
			x.token = x.fail(x.neverClosed(x.token))
			return
		}
		x.at, x.token.End = end, int32(end)
	case isCloser[kind]:
		x.token = x.fail(x.closesNothing(x.token))
	}
}

// peek returns a lexer that goes on from a byte offset.
func (x *indexer) peek(at int32) lexer { return lexer{file: x.file, text: x.text, at: int(at)} }

func (x *indexer) comesNext(kind Kind) bool {
	ahead := x.peek(x.token.End)
	return ahead.next().Kind == kind
}

func (x *indexer) startsEntity() bool {
	switch x.token.Kind {
	case Global, Local, Metadata:
		return x.comesNext('=')
	case '^':
		return true
	case Word:
		switch x.word() {
		case "define", "declare", "attributes", "source_filename", "module", "uselistorder", "uselistorder_bb", "$":
			return true
		case "target":
			return !x.comesNext('(') // which makes it a type
		}
		return x.word()[0] == '$' && x.comesNext('=')
	}
	return false
}

// rest moves to the next entity, and returns the span from the current token to there.
func (x *indexer) rest() Span {
	start := x.token.Start
	if x.token.Kind == endOfFile {
		return Span{x.lastEnd, x.lastEnd}
	}
	for x.advance(); x.token.Kind != endOfFile && !x.startsEntity(); {
		x.advance()
	}
	return Span{start, x.lastEnd}
}

func (x *indexer) readEntity() {
	first, word := x.token, x.word()
	switch {
	case first.Kind == Metadata:
		x.advance()
		x.advance()
		x.addMetadata(word, x.rest())
	case first.Kind == Global:
		name := Unquote(word[1:])
		x.globals[name] = len(x.Globals)
		x.Globals = append(x.Globals, Symbol{Name: name, Span: x.rest()})
	case first.Kind == Local:
		x.advance()
		x.advance()
		x.advance()
		x.addType(Unquote(word[1:]), x.rest())
	case word == "define" || word == "declare":
		x.readFunction()
	case word == "attributes":
		x.readAttributeGroup()
	case word == "uselistorder" || word == "uselistorder_bb":
		x.UseListOrders = append(x.UseListOrders, x.rest())
	case word == "module":
		if x.advance(); x.word() == "asm" {
			x.advance()
			x.Assembly = append(x.Assembly, x.rest())
			return
		}
		x.rest()
	case word == "target":
		if x.advance(); x.word() == "triple" {
			x.advance()
			x.advance()
			x.Triple = Unquote(x.word())
		}
		x.rest()
	default:
		x.rest()
	}
}

func (x *indexer) addMetadata(name string, span Span) {
	number, ok := metadataNumber(name)
	if !ok || number > len(x.text)/len("!0=!{}") {
		x.named[name] = span
		return
	}
	if number >= cap(x.numbered) {
		x.numbered = scratch.Grow(x.numbered, 2*number+1-len(x.numbered))
	}
	x.numbered = x.numbered[:max(len(x.numbered), number+1)]
	x.numbered[number] = span
}

func (x *indexer) readAttributeGroup() {
	x.advance()
	number, ok := ParseInt(strings.TrimPrefix(x.word(), "#"))
	x.advance()
	if x.advance(); ok && x.token.Kind == '{' {
		x.groups[number] = Span{x.token.Start + 1, x.token.End - 1}
	}
	x.rest()
}

func (x *indexer) readFunction() {
	keyword, isDefinition := x.token, x.word() == "define"
	for x.token.Kind != Global && x.token.Kind != endOfFile {
		x.advance()
	}
	name := x.word()
	if x.advance(); x.token.Kind != '(' {
		x.token = x.fail(x.file.Errorf(int(keyword.Start), "this function has no name and parameters; write them as @name(...)"))
		return
	}
	// Attachments, and prefix, prologue and personality data, may have braces too. Those of the body come last.
	symbol := Symbol{Name: Unquote(name[1:])}
	for ; x.token.Kind != endOfFile && !x.startsEntity(); x.advance() {
		if symbol.End = x.token.End; isDefinition && x.token.Kind == '{' {
			symbol.Body = x.token.Span
		}
	}
	if symbol.Start = keyword.Start; isDefinition && symbol.Body.End != symbol.End {
		x.token = x.fail(x.file.Errorf(int(keyword.Start), "this function has no body at its end; add one in braces, or make it a declaration"))
		return
	}
	x.functions[symbol.Name] = len(x.Functions)
	x.Functions = append(x.Functions, symbol)
}
