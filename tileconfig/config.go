package tileconfig

// Every config is written here, for Write and for Run: the arithmetic of its sizes, its clamps, its stores and its load.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// editor builds an allocation, a block or an edge at a time.
type editor struct {
	memory *scratch.Arena
	dims   dimSource
	result *tileir.Allocation

	edits []tileir.Edit // of all nodes so far; the one at hand starts at first
	first int
	count tileir.Handle
	at    int32 // where new edits go
	cold  bool
	known knownSizes
}

// dimSource says which integer a run-time Dim is made from, and how. It may add edits to compute that.
type dimSource interface {
	integerOf(d program.Dim) (tileir.Value, program.DimKind)
}

// knownSizes are the Dims that the config at hand has computed already.
type knownSizes struct {
	dims  [2 * palette.Tiles]program.Dim
	sizes [2 * palette.Tiles]tileir.Size
	count int
}

// newEditor starts an allocation with the blocks and edges of a function, and room for some edits.
func newEditor(memory *scratch.Arena, f *tileir.Func, dims dimSource, room int) editor {
	edges := 0
	for b := range f.Blocks {
		edges += len(f.Blocks[b].Succs)
	}
	succs, blocks := scratch.Make[tileir.EdgeEdits](memory, edges), scratch.Make[tileir.BlockEdits](memory, len(f.Blocks))
	for b := range f.Blocks {
		count := len(f.Blocks[b].Succs)
		blocks[b].Succs, succs = succs[:count:count], succs[count:]
	}
	result := scratch.New(memory, tileir.Allocation{Blocks: blocks, Values: max(len(f.Values), 1)})
	return editor{memory: memory, dims: dims, result: result, edits: scratch.Reserve[tileir.Edit](memory, room)}
}

// add appends an edit at the place at hand. Handles count from 1.
func (w *editor) add(edit tileir.Edit) {
	if len(w.edits) == cap(w.edits) {
		// Earlier nodes keep their part of the old array.
		w.edits, w.first = append(scratch.Reserve[tileir.Edit](w.memory, 2*len(w.edits)), w.edits[w.first:]...), 0
	}
	w.count++
	edit.At, edit.Cold, edit.Handle = w.at, w.cold, w.count
	w.edits = append(w.edits, edit)
}

// take returns the edits of the node at hand.
func (w *editor) take() []tileir.Edit {
	edits := w.edits[w.first:len(w.edits):len(w.edits)]
	w.first = len(w.edits)
	return edits
}

func (w *editor) newValue() tileir.Value {
	w.result.Values++
	return tileir.Value(w.result.Values - 1)
}

func (w *editor) setByte(offset tileir.ConfigOffset, value uint16) {
	w.add(tileir.Edit{Kind: tileir.SetByte, Offset: offset, Sizes: [2]tileir.Size{tileir.ConstantSize(value)}})
}

func (w *editor) compute(kind tileir.EditKind, from tileir.Size) tileir.Size {
	result := w.newValue()
	w.add(tileir.Edit{Kind: kind, Results: [2]tileir.Value{result}, Sizes: [2]tileir.Size{from}})
	return tileir.SizeOf(result)
}

func (w *editor) sizeOf(d program.Dim) tileir.Size {
	if d.IsConstant() {
		return tileir.ConstantSize(uint16(d))
	}
	known := &w.known
	if i := slices.Index(known.dims[:known.count], d); i >= 0 {
		return known.sizes[i]
	}
	integer, kind := w.dims.integerOf(d)
	if kind == program.MergedDim {
		return tileir.SizeOf(integer)
	}
	size := w.compute(tileir.LowByte, tileir.SizeOf(integer))
	if kind == program.Quarter {
		size = w.compute(tileir.Quarter, size)
	}
	known.dims[known.count], known.sizes[known.count] = d, size
	known.count++
	return size
}

func (w *editor) sizesOf(shape program.Shape) [2]tileir.Size {
	return [2]tileir.Size{w.sizeOf(shape[0]), w.sizeOf(shape[1])}
}

// entries computes some entries of a config. Equal ones share their code.
func (w *editor) entries(config *decision.Config, regs decision.RegSet) (entries [palette.Tiles][2]tileir.Size) {
	w.known.count = 0
	var clamped decision.RegSet
	withShape := func(shape program.Shape, among decision.RegSet) (decision.Reg, bool) {
		for r := range among.All() {
			if config.Shapes[r] == shape {
				return r, true
			}
		}
		return 0, false
	}
	for r := range regs.All() {
		entries[r] = w.sizesOf(config.Shapes[r])
		if !config.Clamped.Has(r) {
			continue
		}
		// A shape that another entry is certain to use needs no clamp.
		switch twin, found := withShape(config.Shapes[r], regs&^config.Clamped|clamped); {
		case !found:
			results := [2]tileir.Value{w.newValue(), w.newValue()}
			w.add(tileir.Edit{Kind: tileir.Clamp, Results: results, Sizes: entries[r]})
			entries[r], clamped = [2]tileir.Size{tileir.SizeOf(results[0]), tileir.SizeOf(results[1])}, clamped|decision.Only(r)
		case clamped.Has(twin):
			entries[r] = entries[twin]
		}
	}
	return entries
}

func (w *editor) fillAndLoad(config *decision.Config) {
	entries := w.entries(config, config.Writes)
	w.setByte(tileir.PaletteOffset, uint16(palette.AMX))
	for r := range config.Writes.All() {
		w.add(tileir.Edit{Kind: tileir.SetEntry, Dst: r, Sizes: entries[r]})
	}
	w.add(tileir.Edit{Kind: tileir.LoadConfig})
}
