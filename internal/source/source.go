// Package source holds input text and the errors that point into it.
package source

import (
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// MaxBytes is the size of the largest input.
const MaxBytes = 1 << 30

// File is an input with the name that messages give it.
type File struct {
	Name string
	Text string
}

// New returns the file with the given content, less any byte order mark.
func New(name, text string) *File {
	return &File{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
}

// Read reads r to its end.
func Read(name string, r io.Reader) (*File, error) {
	tooLarge := &Error{File: name, Cause: "the input is larger than 1 GiB", Advice: "split the module"}
	var text strings.Builder
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			if info.Size() > MaxBytes {
				return nil, tooLarge
			}
			text.Grow(int(info.Size()))
		}
	}
	if _, err := io.Copy(&text, io.LimitReader(r, MaxBytes+1)); err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if text.Len() > MaxBytes {
		return nil, tooLarge
	}
	return New(name, text.String()), nil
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
	if i := strings.LastIndex(e.Cause, "; "); i >= 0 && strings.Contains(format, "; ") {
		e.Cause, e.Advice = e.Cause[:i], e.Cause[i+2:]
	}
	return e
}
