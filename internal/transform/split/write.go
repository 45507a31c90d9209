package split

import (
	"math/bits"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

type writer struct {
	f        *llvmir.Function
	prefix   string
	loopOf   map[graph.Node]*Loop
	revision llvmir.Revision
	text     []byte
}

// writePart inserts a part before the block of its loop. It edits the last part in place, as it does a block of no such loop.
func (w *writer) writePart(block graph.Node, loop *Loop, part int) {
	f, first := w.f, w.f.Blocks[block].First
	isNew := loop != nil && part < loop.Parts-1
	var before llvmir.Span
	if isNew {
		start := f.Tokens[f.LabelToken(block)].Start
		before = llvmir.Span{Start: start, End: start}
		w.revision.Put(before, w.name(f.Label(block), loop, part)[1:]+":", start)
	}
	for i := first; i < f.Blocks[block].End; i++ {
		in := &f.Instrs[i]
		w.text = w.text[:0]
		if loop == nil || loop.partsOf[i-first]>>part&1 != 0 {
			w.text = f.Respell(w.text, in.Range, func(token int32, d llvmir.Definition) string { return w.spell(in, token, d, part) })
		}
		switch span := f.Span(in.Range); {
		case isNew && len(w.text) > 0:
			w.revision.Put(before, "\n  "+string(w.text), span.Start)
		case !isNew && string(w.text) != f.Source(in.Range):
			w.revision.Put(span, string(w.text), span.Start)
		}
	}
	if isNew {
		w.revision.Put(before, "\n\n", before.Start)
	}
}

// spell returns what an instruction of some part, or of another block, calls a value or a block.
func (w *writer) spell(in *llvmir.Instr, token int32, d llvmir.Definition, part int) string {
	text, own, named := w.f.Text(token), w.loopOf[in.Block], w.loopOf[d.Block]
	switch {
	case d.Instr != none && named != nil:
		parts := named.partsOf[d.Instr-w.f.Blocks[d.Block].First]
		if own != named || parts>>part&1 == 0 {
			part = bits.Len8(parts) - 1
		}
		return w.name(text, named, part)
	case d.Instr != none:
	case own != nil && own == named:
		return w.name(text, own, part)
	case own != nil && in.Op == llvmir.Phi && part > 0:
		return w.name(w.f.Label(in.Block), own, part-1)
	case own != nil && in.Op != llvmir.Phi && part < own.Parts-1:
		return w.name(w.f.Label(in.Block), own, part+1)
	case named != nil && in.Op != llvmir.Phi:
		return w.name(text, named, 0)
	}
	return text
}

func (w *writer) name(old string, loop *Loop, part int) string {
	if part == loop.Parts-1 {
		return old
	}
	return llvmir.Prefixed(w.prefix+strconv.Itoa(part), old)
}
