package llvmir

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/tileir"
)

// Kind classifies a token. The kind of a punctuation mark is its character.
type Kind byte

// The kinds of token other than punctuation.
const (
	endOfFile Kind = iota
	Word           // keyword, primitive type or number
	Local          // %name
	Global         // @name
	Label          // name:
	Metadata       // !name
	Hash           // #0, #dbg_value
	String
)

// Span is a range of bytes in the file.
type Span struct{ Start, End int32 }

// Token is one lexical unit.
type Token struct {
	Span
	Match int32 // for a bracket, the index of its partner
	Kind  Kind
}

var isNameByte = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+$._\\" {
		table[c] = true
	}
	return table
}()

var (
	sigilKind = [256]Kind{'%': Local, '@': Global, '!': Metadata, '#': Hash}
	closerOf  = [256]Kind{'(': ')', '[': ']', '{': '}', '<': '>'}
	isCloser  = [256]bool{')': true, ']': true, '}': true, '>': true}
)

// lexer yields tokens. After its first error it yields only endOfFile.
type lexer struct {
	file *source.File
	text string // the file up to where the tokens end
	at   int
	err  *tileir.Error
}

func (l *lexer) fail(err *tileir.Error) Token {
	if l.err == nil {
		l.err = err
	}
	l.at = len(l.text)
	return Token{}
}

func (l *lexer) next() Token {
	text := l.text
	for at := l.at; at < len(text); {
		switch c := text[at]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			at++
		case isNameByte[c] || c == '"' || sigilKind[c] != 0:
			return l.name(at)
		case c == ';':
			length := strings.IndexAny(text[at:], "\r\n") // either ends a comment for LLVM
			if length < 0 {
				length = len(text) - at
			}
			at += length
		case strings.HasPrefix(text[at:], "/*"):
			length := strings.Index(text[at+2:], "*/")
			if length < 0 {
				return l.fail(l.file.Errorf(at, "this comment never ends; close it with */"))
			}
			at += length + len("/**/")
		case c < ' ' || c > '~':
			return l.fail(l.file.Errorf(at, "byte %#02x cannot be part of textual LLVM IR; give a .ll file, as llvm-dis or clang -S -emit-llvm writes it", c))
		default:
			l.at = at + 1
			return Token{Span: Span{int32(at), int32(at + 1)}, Kind: Kind(c)}
		}
	}
	l.at = len(text)
	return Token{}
}

// name reads a word or a string, with the sigil before it or the colon after it.
func (l *lexer) name(start int) Token {
	text, at := l.text, start
	kind, bare := sigilKind[text[at]], Word
	if kind != 0 {
		at++
	}
	if at < len(text) && text[at] == '"' {
		length := strings.IndexByte(text[at+1:], '"')
		if length < 0 {
			return l.fail(l.file.Errorf(at, "this string never ends; add the closing quote"))
		}
		at, bare = at+length+2, String
	} else {
		for at < len(text) && isNameByte[text[at]] {
			at++
		}
	}
	if kind == 0 {
		if kind = bare; at < len(text) && text[at] == ':' {
			at, kind = at+1, Label
		}
	}
	l.at = at
	return Token{Span: Span{int32(start), int32(at)}, Kind: kind}
}
