// Package source holds input text and the errors that point into it.
package source

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// File is an input with the name that messages give it.
type File struct {
	Name string
	Text string
}

// New returns the file with the given content, less any byte order mark.
func New(name, text string) *File {
	return &File{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
}

// Place returns where a byte offset of the text is. It takes time in proportion to the offset.
func (f *File) Place(offset int) tileir.Place {
	offset = min(offset, len(f.Text))
	start := strings.LastIndexByte(f.Text[:offset], '\n') + 1
	line, _, _ := strings.Cut(f.Text[start:], "\n")
	return tileir.Place{File: f.Name, Line: strings.Count(f.Text[:start], "\n") + 1, Column: offset - start + 1, Source: strings.TrimSuffix(line, "\r")}
}

// Errorf returns an error at a byte offset of the text. What follows the last "; " of format is the advice.
func (f *File) Errorf(offset int, format string, args ...any) *tileir.Error {
	return f.Place(offset).Errorf(format, args...)
}

// Unescape undoes LLVM's escapes, \\ and \XX.
func Unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	if plain, err := strconv.Unquote(`"` + strings.NewReplacer(`\\`, `\\`, `\`, `\x`).Replace(text) + `"`); err == nil {
		return plain
	}
	return text
}
