package llvmir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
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

// versions keeps the revised versions of one function, so that those of the next can have their memory.
type versions struct {
	all  []*Function
	used int
}

func (f *Function) newVersion() *Function {
	if f.versions == nil {
		f.versions = new(versions)
	}
	v := f.versions
	if v.used == len(v.all) {
		v.all = append(v.all, &Function{versions: v})
	}
	v.used++
	return v.all[v.used-1]
}

// DropVersions ends the life of all that Revised has made from f, directly or not.
func (f *Function) DropVersions() {
	if f.versions != nil {
		f.versions.used = 0
	}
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
	revised := f.newVersion()
	revised.Module, revised.Name, revised.File = f.Module, f.Name, &source.File{Name: f.File.Name, Text: text.String()}
	revised.origins = append(append(revised.origins[:0], f.origins...), origins)
	l := lexer{file: revised.File, text: revised.File.Text}
	revised.Tokens = l.appendEdited(scratch.Grow(revised.Tokens[:0], len(f.Tokens)*text.Len()/int(f.Extent().End-f.Extent().Start)), f.Tokens, origins)
	if l.err != nil {
		return nil, l.err
	}
	revised.findParts()
	return revised, revised.Parse()
}
