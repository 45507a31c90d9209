package tileir

import (
	"fmt"
	"strconv"
	"strings"
)

// Origin tells what a client calls the parts of a function. Only messages and reports ask.
type Origin interface {
	ValueName(v Value) string
	BlockName(b BlockID) string
	// Describe names an instruction in a few words, such as "PTILEZEROV" or "call to f".
	Describe(at Position) string
	// Locate finds an instruction in the client's input. An Index of BeforeBlock stands for the block.
	Locate(at Position) Place
}

// Place is where something stands in a file.
type Place struct {
	File         string
	Line, Column int    // from 1; 0 if unknown
	Source       string // the line itself; may be empty
}

// ValueName returns what messages call a value.
func (f *Func) ValueName(v Value) string {
	switch {
	case v == NoValue:
		return "undefined"
	case v > 0 && int(v) < len(f.Values) && f.Values[v].Kind == Constant:
		return strconv.Itoa(int(f.Values[v].Number))
	case f.Origin != nil && v > 0 && int(v) < len(f.Values):
		return f.Origin.ValueName(v)
	}
	return "v" + strconv.Itoa(int(v))
}

// BlockName returns what messages call a block.
func (f *Func) BlockName(b BlockID) string {
	if f.Origin != nil && b >= 0 && int(b) < len(f.Blocks) {
		return f.Origin.BlockName(b)
	}
	return "b" + strconv.Itoa(int(b))
}

// Describe returns what messages call an instruction.
func (f *Func) Describe(at Position) string {
	switch in := f.At(at); {
	case f.Origin != nil:
		return f.Origin.Describe(at)
	case in.Mnemonic != 0:
		return in.Mnemonic.String()
	case in.Op.IsFixed():
		return "code on fixed tile registers"
	case in.LosesTiles():
		return "a call"
	default:
		return in.Op.String()
	}
}

// Locate returns the place of an instruction. Without an Origin, the file is a text such as "b2[5]": a block and an index.
func (f *Func) Locate(at Position) Place {
	switch {
	case f.Origin != nil:
		return f.Origin.Locate(at)
	case at.Index == BeforeBlock:
		return Place{File: f.BlockName(at.Block)}
	}
	return Place{File: fmt.Sprintf("%s[%d]", f.BlockName(at.Block), at.Index)}
}

// Errorf returns an error at an instruction. What follows the last "; " is the advice.
func (f *Func) Errorf(at Position, format string, args ...any) *Error {
	err := f.Locate(at).Errorf(format, args...)
	err.Function = f.Name
	return err
}

// Errorf returns an error at the place. What follows the last "; " is the advice.
func (p Place) Errorf(format string, args ...any) *Error {
	e := &Error{File: p.File, Line: p.Line, Column: p.Column, Source: p.Source, Cause: fmt.Sprintf(format, args...)}
	if i := strings.LastIndex(e.Cause, "; "); i >= 0 && strings.Contains(format, "; ") {
		e.Cause, e.Advice = e.Cause[:i], e.Cause[i+2:]
	}
	return e
}

// String returns "line N" for a place that has a line, and else its file.
func (p Place) String() string {
	if p.Line > 0 {
		return "line " + strconv.Itoa(p.Line)
	}
	return p.File
}
