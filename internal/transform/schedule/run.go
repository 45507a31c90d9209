package schedule

import (
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// These limits keep the work linear in the size of a block.
const (
	maxPassed = 32
	maxSums   = 64
	maxDots   = 1024
)

// run is instructions of one block that may be reordered among themselves. Node n is instruction first + n.
type run struct {
	f     *llvmir.Function
	facts Facts
	costs *tileir.Costs
	uses  []int32 // by instruction

	registers    int
	first        int32
	nodes        []node
	dots, pinned []int32 // nodes
	tiles        []tile
	tileOf       map[int32]int32 // by the instruction that defines it
	sums         int32
}

type kind uint8

const (
	debugInfo kind = iota
	arithmetic
	zero
	load
	dot
	store // pinned, like all kinds from here on
	effect
	barrier
)

type node struct {
	kind   kind
	after  []int32 // the nodes that must come first
	reads  []int32 // tiles; for a dot product, the accumulator and the factors
	result int32   // a tile, or none
	sum    int32   // for a dot product: shared by those that accumulate onto each other
}

type tile struct {
	def       int32 // a node, or none if it is from before the run
	usesAfter int32 // outside the run
	// repeatable means that a load could be done again at any of its uses.
	repeatable, isZero bool
}

// read takes the longest run from first on, and returns its end.
func (r *run) read(first, limit int32) (end int32) {
	r.first, r.nodes, r.dots, r.pinned, r.tiles, r.sums = first, r.nodes[:0], r.dots[:0], r.pinned[:0], r.tiles[:0], 0
	r.tileOf = nil
	for end = first; end < limit && len(r.dots) < maxDots && r.sums <= maxSums; end++ {
		kind := r.classify(end)
		if kind == barrier {
			break
		}
		r.add(end, kind)
	}
	if len(r.dots) > 0 {
		r.orderLoads()
	}
	return end
}

func (r *run) classify(instr int32) kind {
	f := r.f
	in := &f.Instrs[instr]
	switch {
	case in.Op == llvmir.Phi, in.Op == llvmir.Pad:
		return barrier
	case f.IsDebugInfo(in):
		return debugInfo
	}
	name, _, _ := f.Callee(in)
	if name == llvmir.ScopeDeclaration {
		return barrier // what alias analysis knows of an access depends on its side of this
	}
	if intrinsic, ok := llvmir.FindIntrinsic(name); ok {
		if intrinsic.Form != llvmir.Virtual {
			return barrier
		}
		return [...]kind{tileir.Zero: zero, tileir.Load: load, tileir.Dot: dot, tileir.Store: store, tileir.Row: store}[intrinsic.Mnemonic.Op()]
	}
	effects := r.facts.Effects(instr)
	switch {
	case effects&(tileir.MayNotReturn|tileir.WipesTiles|tileir.SharesConfig) != 0:
		return barrier
	case effects == 0 && f.IsArithmetic(in):
		return arithmetic
	}
	return effect
}

func (r *run) add(instr int32, kind kind) {
	f, index := r.f, int32(len(r.nodes))
	n := node{kind: kind, result: none}
	if kind != debugInfo {
		r.readOperands(&f.Instrs[instr], &n)
	}
	if kind >= store {
		if len(r.pinned) > 0 {
			n.after = append(n.after, r.pinned[len(r.pinned)-1])
		}
		r.pinned = append(r.pinned, index)
	}
	if kind == zero || kind == load || kind == dot {
		n.result = r.tile(instr)
		r.tiles[n.result].def = index
	}
	if kind == dot {
		r.dots, n.sum = append(r.dots, index), r.sums
		if before := r.definer(n.reads[0]); before != nil && before.kind == dot {
			n.sum = before.sum
		} else {
			r.sums++
		}
	}
	r.nodes = append(r.nodes, n)
}

func (r *run) readOperands(in *llvmir.Instr, n *node) {
	f := r.f
	for _, definition := range f.Mentions(in.Operands) {
		if before := definition.Instr - r.first; definition.Instr != none && before >= 0 && int(before) < len(r.nodes) {
			n.after = append(n.after, before)
		}
	}
	if n.kind != dot && n.kind != store {
		return
	}
	for instr := range f.TileArguments(in) {
		read := r.tile(instr)
		n.reads = append(n.reads, read)
		r.tiles[read].usesAfter--
	}
}

// tile returns the tile that an instruction defines. Each undefined one is another zero.
func (r *run) tile(instr int32) int32 {
	if known, ok := r.tileOf[instr]; ok {
		return known
	}
	t := tile{def: none, isZero: true}
	if instr != none {
		if r.tileOf == nil {
			r.tileOf = map[int32]int32{}
		}
		r.tileOf[instr] = int32(len(r.tiles))
		t.usesAfter, t.isZero = r.uses[instr], r.classify(instr) == zero
	}
	r.tiles = append(r.tiles, t)
	return int32(len(r.tiles) - 1)
}

func (r *run) definer(tile int32) *node {
	if def := r.tiles[tile].def; def != none {
		return &r.nodes[def]
	}
	return nil
}

// orderLoads ties each load to the nearest pinned nodes on either side that it must not pass.
func (r *run) orderLoads() {
	lastRead := make([]int32, len(r.tiles))
	for n := range r.nodes {
		for _, t := range r.nodes[n].reads {
			lastRead[t] = int32(n)
		}
	}
	rank := 0 // the pinned nodes before n
	for n := range int32(len(r.nodes)) {
		if r.nodes[n].kind >= store {
			rank++
		}
		if r.nodes[n].kind != load {
			continue
		}
		stops := func(i, passed int) bool {
			return passed == maxPassed || r.facts.MustOrder(r.first+n, r.first+r.pinned[i])
		}
		above, below := rank-1, rank
		for above >= 0 && !stops(above, rank-1-above) {
			above--
		}
		for below < len(r.pinned) && !stops(below, below-rank) {
			below++
		}
		if above >= 0 {
			r.nodes[n].after = append(r.nodes[n].after, r.pinned[above])
		}
		result := r.nodes[n].result
		if below < len(r.pinned) {
			r.nodes[r.pinned[below]].after = append(r.nodes[r.pinned[below]].after, n)
		}
		r.tiles[result].repeatable = below == len(r.pinned) || r.pinned[below] >= lastRead[result]
	}
}
