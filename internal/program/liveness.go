package program

import (
	"math/bits"
)

const (
	// MaxLivePairs bounds the sum, over all tiles, of the blocks that each is live in.
	MaxLivePairs = 1 << 28
	// Register pressure beyond these samples changes no decision.
	maxActive, maxThrough = 24, 8
)

// IsLive reports whether a value is live at a position.
func (p *Program) IsLive(v Value, at Pos) bool {
	ranges := p.Values[v].Ranges
	for len(ranges) > 1 {
		if half := len(ranges) / 2; at < ranges[half].From {
			ranges = ranges[:half]
		} else {
			ranges = ranges[half:]
		}
	}
	return len(ranges) == 1 && ranges[0].From <= at && at < ranges[0].To
}

// IsLiveIn reports whether a value passes into a block, other than through a phi.
func (p *Program) IsLiveIn(v Value, b int32) bool {
	return p.Values[v].Block != b && p.IsLive(v, p.Blocks[b].Start)
}

// eachRead visits the reads of all values but zeros, in order.
func (p *Program) eachRead(visit func(v Value, read Use)) {
	for b := range int32(len(p.Blocks)) {
		block := &p.Blocks[b]
		for op := block.FirstOp; op < block.EndOp; op++ {
			for _, v := range p.Ops[op].Uses[:p.Ops[op].UseCount] {
				if p.Values[v].Kind != Zero {
					visit(v, Use{block.Start + 2 + 2*Pos(op-block.FirstOp), b, None})
				}
			}
		}
		for _, e := range block.Succs {
			for _, phi := range p.Blocks[p.Edges[e].To].Phis {
				if v := phi.Inputs[p.Edges[e].Slot]; p.Values[v].Kind != Zero {
					visit(v, Use{block.End, b, phi.Def})
				}
			}
		}
	}
}

// DefPos returns the position at which a value becomes live.
func (p *Program) DefPos(v Value) Pos {
	if op := p.Values[v].Op; op != None {
		return p.OpPos(op) + 1
	}
	return p.Blocks[p.Values[v].Block].Start
}

func (p *Program) findLiveRanges() error {
	starts := make([]int32, len(p.Values)+1)
	p.eachRead(func(v Value, _ Use) { starts[v+1]++ })
	for v := range p.Values {
		starts[v+1] += starts[v]
	}
	reads := make([]Use, starts[len(p.Values)])
	p.eachRead(func(v Value, read Use) {
		next := starts[v] + int32(len(p.Values[v].Reads))
		reads[next], p.Values[v].Reads = read, reads[starts[v]:next+1]
	})
	w := liveWalker{
		Program: p, touched: make([]uint64, len(p.Blocks)/64+1), until: make([]Pos, len(p.Blocks)),
		mentioned: make([]Value, len(p.Loops)+1), ranges: make([]Range, 0, len(p.Values)+len(p.Values)/4),
	}
	for v := range Value(len(p.Values)) {
		if info := &p.Values[v]; info.Kind != Zero && (info.Op != None || len(info.Reads) > 0) {
			if w.walk(v); w.pairs > MaxLivePairs {
				return p.Func.BlockErrorf(0, "tiles are live in more than %d pairs of tile and block; split the function", MaxLivePairs)
			}
		}
	}
	return nil
}

// liveWalker follows one value at a time from its reads back to its definition.
type liveWalker struct {
	*Program
	touched   []uint64 // the blocks in which the value is live
	until     []Pos    // by touched block: where it stops being so
	mentioned []Value  // by loop + 1: the last value + 1 that the loop's own blocks mention
	work      []int32
	ranges    []Range
	samples   []Value
	pairs     int
}

func (w *liveWalker) walk(v Value) {
	info := &w.Values[v]
	home, last := info.Block, info.Block
	extend := func(b int32, until Pos) {
		if bit := uint64(1) << (b % 64); w.touched[b/64]&bit == 0 {
			w.touched[b/64] |= bit
			w.until[b], last = until, max(last, b)
			if b != home {
				w.work = append(w.work, b)
			}
		}
		w.until[b] = max(w.until[b], until)
	}
	extend(home, w.DefPos(v)+1)
	for _, read := range info.Reads {
		w.mentioned[w.Blocks[read.Block].Loop+1] = v + 1
		extend(read.Block, read.At+1)
	}
	for len(w.work) > 0 {
		block := &w.Blocks[w.work[len(w.work)-1]]
		w.work = w.work[:len(w.work)-1]
		w.pairs += len(block.Preds)
		w.sample(block, v)
		for _, e := range block.Preds {
			from := w.Edges[e].From
			extend(from, w.Blocks[from].End+2)
		}
	}
	// A definition comes before all the blocks that it dominates.
	first := len(w.ranges)
	for word := home / 64; word <= last/64; word++ {
		for ; w.touched[word] != 0; w.touched[word] &= w.touched[word] - 1 {
			b := word*64 + int32(bits.TrailingZeros64(w.touched[word]))
			switch n := len(w.ranges); {
			case b == home:
				w.ranges = append(w.ranges, Range{w.DefPos(v), w.until[b]})
			case w.ranges[n-1].To == w.Blocks[b].Start:
				w.ranges[n-1].To = w.until[b]
			default:
				w.ranges = append(w.ranges, Range{w.Blocks[b].Start, w.until[b]})
			}
		}
	}
	info.Ranges = w.ranges[first:len(w.ranges):len(w.ranges)]
}

func (w *liveWalker) sample(block *Block, v Value) {
	list, limit := &block.Through, maxThrough
	if w.mentioned[block.Loop+1] == v+1 {
		list, limit = &block.Active, maxActive
	}
	if *list == nil {
		if len(w.samples) < maxThrough {
			w.samples = make([]Value, min(len(w.Blocks), 256)*2*maxThrough)
		}
		*list, w.samples = w.samples[:0:maxThrough], w.samples[maxThrough:]
	}
	if len(*list) < limit {
		*list = append(*list, v)
	}
}
