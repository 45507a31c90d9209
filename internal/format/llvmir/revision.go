package llvmir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/source"
)

// Revision is a list of edits that move or copy code. They must not overlap.
type Revision []revisionEdit

type revisionEdit struct {
	Edit
	from int32
}

// Put replaces a span, which may be empty, with text that stands for what is at the offset from.
// Insertions at one place keep their order, and come before a replacement that starts there.
func (r *Revision) Put(span Span, text string, from int32) {
	*r = append(*r, revisionEdit{Edit{span, text}, from})
}

// Revised returns another version of a definition, and leaves f as it is. Its messages name the places that its code came from.
func (f *Function) Revised(r Revision) (*Function, error) {
	slices.SortStableFunc(r, func(a, b revisionEdit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	rest := f.Extent()
	size := int(rest.End - rest.Start)
	for _, edit := range r {
		size += len(edit.Text)
	}
	var text strings.Builder
	text.Grow(size)
	origins := make([]origin, 0, 2*len(r)+1)
	keep := func(end int32) {
		if end > rest.Start {
			origins = append(origins, origin{start: int32(text.Len()), old: rest.Start, kept: end - rest.Start})
			text.WriteString(f.File.Text[rest.Start:end])
		}
	}
	for _, edit := range r {
		keep(edit.Start)
		origins, rest.Start = append(origins, origin{start: int32(text.Len()), old: edit.from}), edit.End
		text.WriteString(edit.Text)
	}
	keep(rest.End)
	revised := &Function{
		Module: f.Module, Name: f.Name, File: &source.File{Name: f.File.Name, Text: text.String()},
		Tokens: make([]Token, 0, len(f.Tokens)*text.Len()/int(f.Extent().End-f.Extent().Start)), origins: append(slices.Clip(f.origins), origins),
	}
	if err := revised.lex(Whole(revised.File.Text)); err != nil {
		return nil, err
	}
	revised.findParts()
	return revised, revised.Parse()
}
