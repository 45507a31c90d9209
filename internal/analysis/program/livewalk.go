package program

// Invariants: each value's ranges are sorted and disjoint. Between batches, all sets are empty, so a batch costs only the blocks that it is live in.

import (
	"iter"
	"math/bits"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// MaxLiveTiles bounds the tiles that are live into one block, and with them the work for each block.
// So many would take twice the 8 MiB of a usual stack.
const MaxLiveTiles = 16384

const (
	batchSize = 64
	// Register pressure beyond these samples changes no decision.
	maxActive, maxThrough = 24, 8
)

// valueSet has a bit for each value of a batch.
type valueSet uint64

func (s valueSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
		}
	}
}

type liveSets struct{ in, out, defined valueSet }

// blockSet is a set of blocks.
type blockSet []uint64

func (s blockSet) add(b int32) { s[b/64] |= 1 << (b % 64) }

// liveWalker follows values from their reads back to their definitions, a batch
// at a time, so that many long-lived tiles cost little more than a few.
type liveWalker struct {
	*Program
	batch []Value

	sets             []liveSets // by block
	mentioned        []valueSet // by loop + 1: read in the loop's own blocks
	touched, pending blockSet
	first, last      int32 // of the touched blocks

	found   [][]Range // by member of the batch
	ranges  []Range
	samples []Value

	entering []int32 // by block: how many values are live into it
	crowded  int32   // a block with more than MaxLiveTiles of them, or None
}

func newLiveWalker(p *Program) *liveWalker {
	words := len(p.Blocks)/64 + 1
	return scratch.New(p.Memory, liveWalker{
		entering: scratch.Make[int32](p.Memory, len(p.Blocks)), crowded: None,
		Program: p, found: scratch.Make[[]Range](p.Memory, batchSize), batch: scratch.Reserve[Value](p.Memory, batchSize),
		sets: scratch.Make[liveSets](p.Memory, len(p.Blocks)), mentioned: scratch.Make[valueSet](p.Memory, len(p.Loops)+1),
		touched: scratch.Make[uint64](p.Memory, words), pending: scratch.Make[uint64](p.Memory, words), ranges: scratch.Reserve[Range](p.Memory, len(p.Values)+len(p.Values)/4),
	})
}

func (w *liveWalker) setRanges(v Value, ranges ...Range) {
	w.ranges = scratch.AppendAll(w.Memory, w.ranges, ranges)
	w.Values[v].Ranges = w.ranges[len(w.ranges)-len(ranges) : len(w.ranges) : len(w.ranges)]
}

func (w *liveWalker) enter(b int32, values int) {
	if w.entering[b] += int32(values); w.entering[b] > MaxLiveTiles && w.crowded == None {
		w.crowded = b
	}
}

func (w *liveWalker) touch(b int32) {
	w.touched.add(b)
	w.first, w.last = min(w.first, b), max(w.last, b)
}

func (w *liveWalker) walk() {
	w.first, w.last = int32(len(w.Blocks)), 0
	for i, v := range w.batch {
		info := &w.Values[v]
		if w.found[i] == nil {
			w.found[i] = scratch.Reserve[Range](w.Memory, 4)
		}
		w.sets[info.Block].defined |= 1 << i
		w.touch(info.Block)
		for _, read := range info.Reads {
			if w.mentioned[w.Blocks[read.Block].Loop+1] |= 1 << i; read.Block != info.Block {
				w.sets[read.Block].in |= 1 << i
				w.pending.add(read.Block)
				w.touch(read.Block)
			}
		}
	}
	w.spread()
	w.collectRanges()
	for i, v := range w.batch {
		w.setRanges(v, w.found[i]...)
		w.found[i] = w.found[i][:0]
		for _, read := range w.Values[v].Reads {
			w.mentioned[w.Blocks[read.Block].Loop+1] = 0
		}
	}
	w.batch = w.batch[:0]
}

// spread takes the last pending block first, so that it meets each block once, or a few times in loops.
func (w *liveWalker) spread() {
	for word := w.last / 64; word >= w.first/64; {
		if w.pending[word] == 0 {
			word--
			continue
		}
		b := word*64 + int32(bits.Len64(w.pending[word])-1)
		w.pending[word] &^= 1 << (b % 64)
		for _, e := range w.Blocks[b].Preds {
			from := w.Edges[e].From
			sets := &w.sets[from]
			sets.out |= w.sets[b].in
			w.touch(from)
			if news := w.sets[b].in &^ sets.defined &^ sets.in; news != 0 {
				sets.in |= news
				w.pending.add(from)
				word = max(word, from/64)
			}
		}
	}
}

// collectRanges reads the ranges off the sets, and clears those.
func (w *liveWalker) collectRanges() {
	var from [batchSize]Pos
	var passed [batchSize]int // reads
	open, openUntil := valueSet(0), Pos(0)
	end := func(values valueSet) {
		for i := range values.all() {
			w.found[i] = scratch.Append(w.Memory, w.found[i], Range{from[i], openUntil})
		}
		open &^= values
	}
	for word := w.first / 64; word <= w.last/64; word++ {
		for ; w.touched[word] != 0; w.touched[word] &= w.touched[word] - 1 {
			b := word*64 + int32(bits.TrailingZeros64(w.touched[word]))
			block, sets := &w.Blocks[b], w.sets[b]
			if end(open &^ sets.in); openUntil != block.Start {
				end(open)
			}
			for i := range (sets.in &^ open).all() {
				from[i] = block.Start
			}
			for i := range sets.defined.all() {
				from[i] = w.DefPos(w.batch[i])
			}
			for i := range ((sets.in | sets.defined) &^ sets.out).all() {
				reads := w.Values[w.batch[i]].Reads
				for passed[i] < len(reads) && reads[passed[i]].Block <= b {
					passed[i]++
				}
				w.found[i] = scratch.Append(w.Memory, w.found[i], Range{from[i], reads[passed[i]-1].At + 1})
			}
			open, openUntil = sets.out, block.End+2
			w.enter(b, bits.OnesCount64(uint64(sets.in)))
			w.sample(&block.Active, sets.in&w.mentioned[block.Loop+1], maxActive)
			w.sample(&block.Through, sets.in&^w.mentioned[block.Loop+1], maxThrough)
			w.sets[b].in, w.sets[b].out, w.sets[b].defined = 0, 0, 0
		}
	}
	end(open)
}

func (w *liveWalker) sample(list *[]Value, values valueSet, limit int) {
	count := min(bits.OnesCount64(uint64(values)), limit-len(*list))
	if count == 0 {
		return
	}
	if size := len(*list) + count; cap(w.samples)-len(w.samples) < size {
		w.samples = scratch.Reserve[Value](w.Memory, max(size, min(4*len(w.Blocks), 4096)))
	}
	start := len(w.samples)
	w.samples = append(w.samples, *list...)
	for ; count > 0; count, values = count-1, values&(values-1) {
		w.samples = append(w.samples, w.batch[bits.TrailingZeros64(uint64(values))])
	}
	*list = w.samples[start:]
}
