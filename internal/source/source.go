// Package source holds input text and the errors that point into it.
package source

import (
	"fmt"
	"strings"
)

// File is an input with the name that messages give it.
type File struct {
	Name string
	Text string
	// Origin, if it is not nil, gives the place that errors name instead: that of the code that generated the text at an offset.
	Origin func(offset int) (file string, line int)
}

// New returns the file with the given content, less any byte order mark.
func New(name, text string) *File {
	return &File{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
}

// Errorf returns an error at a byte offset of the text. What follows the last "; " of format is the advice.
func (f *File) Errorf(offset int, format string, args ...any) *Error {
	offset = min(offset, len(f.Text))
	start := strings.LastIndexByte(f.Text[:offset], '\n') + 1
	line, _, _ := strings.Cut(f.Text[start:], "\n")
	e := &Error{
		File:   f.Name,
		Line:   strings.Count(f.Text[:start], "\n") + 1,
		Column: offset - start + 1,
		Source: strings.TrimSuffix(line, "\r"),
		Cause:  fmt.Sprintf(format, args...),
	}
	if f.Origin != nil {
		e.File, e.Line = f.Origin(offset)
		e.Column, e.Source = 0, ""
	}
	if i := strings.LastIndex(e.Cause, "; "); i >= 0 && strings.Contains(format, "; ") {
		e.Cause, e.Advice = e.Cause[:i], e.Cause[i+2:]
	}
	return e
}
