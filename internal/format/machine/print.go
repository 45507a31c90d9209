package machine

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"strings"
)

// String returns the function as a MIR document.
func (f *Function) String() string {
	var text strings.Builder
	_, _ = f.WriteTo(&text) // a Builder takes everything
	return text.String()
}

// WriteTo writes the function as a MIR document, in many small pieces.
func (f *Function) WriteTo(w io.Writer) (int64, error) {
	var total int64
	for piece := range f.Pieces() {
		n, err := io.WriteString(w, piece)
		if total += int64(n); err != nil {
			return total, err
		}
	}
	return total, nil
}

// Pieces yields the text of the function's document without copying it.
func (f *Function) Pieces() iter.Seq[string] {
	return func(yield func(string) bool) {
		doc := f.doc
		if f.edits == nil {
			if doc != nil {
				yield(doc.Text())
			}
			return
		}
		stopped := false
		emit := func(piece string) { stopped = stopped || piece != "" && !yield(piece) }
		// A key that the document lacks goes before the body, or after the name if it lacks that too.
		gap := doc.sections[keyBody].start
		if doc.sections[keyBody].end == 0 {
			gap = doc.sections[keyName].end
		}
		place := func(k key) span {
			if doc.sections[k].end == 0 {
				return span{gap, gap}
			}
			return doc.sections[k]
		}
		keys := []key{keyRegisters, keyStack, keyCallSites, keyFunctionInfo, keyJumpTable, keyBody}
		slices.SortStableFunc(keys, func(a, b key) int {
			return cmp.Or(cmp.Compare(place(a).start, place(b).start), cmp.Compare(place(a).end, place(b).end))
		})
		done := doc.start
		for _, k := range keys {
			emit(doc.file.Text[done:place(k).start])
			done = place(k).end
			switch k {
			case keyBody:
				f.printBody(emit)
			case keyRegisters:
				f.printRegisterList(emit)
			default:
				emit(f.editedSection(k))
			}
		}
		emit(doc.file.Text[done:doc.end])
	}
}

// printRegisterList leaves out the tiles that have been allocated, where each has a line of its own.
func (f *Function) printRegisterList(emit func(string)) {
	list := f.doc.section(keyRegisters)
	for from := lineEnd(list, 0); f.edits.direct; {
		found := strings.Index(list[from:], "tile")
		if found < 0 {
			break
		}
		start, end := strings.LastIndexByte(list[:from+found], '\n')+1, lineEnd(list, from+found)
		if line := strings.TrimSpace(list[start:end]); strings.HasPrefix(line, "- {") && strings.HasSuffix(line, "}") && !strings.Contains(line, "#") {
			emit(list[:start])
			list, end = list[end:], 0
		}
		from = end
	}
	emit(list)
}

func (f *Function) printBody(emit func(string)) {
	body, last := f.doc.section(keyBody), "\n"
	emitLines := func(lines string) {
		// Only the file's last line can lack its end, and new code may follow it.
		if !strings.HasSuffix(last, "\n") {
			emit(f.doc.newline())
		}
		emit(lines)
		last = lines
	}
	if body == "" && len(f.Blocks) > 0 {
		body = "body: |" + f.doc.newline()
	}
	emitLines(body[:lineEnd(body, 0)])
	for b := range f.Blocks {
		emitLines(f.Blocks[b].header)
		for i := range f.Blocks[b].Instrs {
			emitLines(f.Blocks[b].Instrs[i].raw)
		}
	}
	emit(f.tail)
}
