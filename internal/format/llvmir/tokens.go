package llvmir

// This is the loop that reads every byte of a function. It does the common tokens itself, and leaves the rest to next.
// After an edit it copies the old tokens wherever it finds itself in step with them: from the start of a token
// on, equal text gives equal tokens.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// startKind gives the kind of token that a byte starts, or endOfFile if it takes more to tell.
var startKind = func() (table [256]Kind) {
	for c := range table {
		if table[c] = sigilKind[c]; isNameByte[c] {
			table[c] = Word
		}
	}
	for _, c := range "()[]{}<>,=*" {
		table[c] = Kind(c)
	}
	return table
}()

// appendAll appends the rest of the tokens, and pairs their brackets.
func (l *lexer) appendAll(tokens []Token) []Token {
	const bytesPerToken = 4
	return l.pairBrackets(l.appendUpTo(scratch.Grow(tokens, (len(l.text)-l.at)/bytesPerToken), len(l.text)))
}

// appendUpTo appends the tokens that start before an offset.
func (l *lexer) appendUpTo(tokens []Token, limit int) []Token {
	text, at := l.text, l.at
	for at < limit {
		c := text[at]
		if c == ' ' || c == '\n' {
			at++
			continue
		}
		kind, end := startKind[c], at+1
		if kind < ' ' {
			for end < len(text) && isNameByte[text[end]] {
				end++
			}
			if kind == endOfFile || end < len(text) && (text[end] == ':' || text[end] == '"') {
				l.at = at
				t := l.next()
				if at = l.at; t.Kind != endOfFile {
					tokens = append(tokens, t)
				}
				continue
			}
		}
		tokens, at = append(tokens, Token{Span: Span{int32(at), int32(end)}, Kind: kind}), end
	}
	l.at = at
	return tokens
}

// appendEdited is appendAll for a text that was made from one with the tokens old.
func (l *lexer) appendEdited(tokens, old []Token, origins []origin) []Token {
	tokens = scratch.Grow(tokens, len(old))
	for _, run := range origins {
		if run.kept == 0 {
			continue
		}
		shift, end := run.start-run.old, run.old+run.kept
		for len(old) > 0 && old[0].Start < run.old {
			old = old[1:]
		}
		// A token at the very end of the run may be joined to what now follows it.
		for len(old) > 0 && old[0].End < end {
			if tokens = l.appendUpTo(tokens, int(old[0].Start+shift)); l.at != int(old[0].Start+shift) {
				old = old[1:]
				continue
			}
			for ; len(old) > 0 && old[0].End < end; old = old[1:] {
				t := old[0]
				t.Start, t.End = t.Start+shift, t.End+shift
				tokens = append(tokens, t)
			}
			l.at = int(tokens[len(tokens)-1].End)
		}
	}
	return l.pairBrackets(l.appendUpTo(tokens, len(l.text)))
}

// pairBrackets sets the Match of each bracket.
func (l *lexer) pairBrackets(tokens []Token) []Token {
	const outside = -1
	open := int32(outside) // while a bracket is open, its Match links to the one around it
	for i := range tokens {
		switch t := &tokens[i]; {
		case closerOf[t.Kind] != 0:
			t.Match, open = open, int32(i)
		case !isCloser[t.Kind]:
		case open == outside:
			l.fail(l.closesNothing(*t))
			return tokens
		case closerOf[tokens[open].Kind] != t.Kind:
			l.fail(l.neverClosed(tokens[open]))
			return tokens
		default:
			t.Match, open = open, tokens[open].Match
			tokens[t.Match].Match = int32(i)
		}
	}
	if open != outside {
		l.fail(l.neverClosed(tokens[open]))
	}
	return tokens
}

func (l *lexer) closesNothing(t Token) *tileir.Error {
	return l.file.Errorf(int(t.Start), "this %c closes nothing; remove it", t.Kind)
}

func (l *lexer) neverClosed(t Token) *tileir.Error {
	return l.file.Errorf(int(t.Start), "this %c is never closed; add the missing %c", t.Kind, closerOf[t.Kind])
}
