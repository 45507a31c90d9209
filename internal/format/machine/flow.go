package machine

import (
	"maps"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// link resolves the successors of every block. As in llc, a block that lists
// none has the targets of its jumps, and the next block if it can fall through.
func (f *Function) link() error {
	listedBy := scratch.Make[BlockID](f.Scratch, len(f.Blocks)) // 1 + the last block to list each block
	listedAt := scratch.Make[int](f.Scratch, len(f.Blocks))
	var targets []int32
	for b := range BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		if !block.listsSuccs {
			block.Succs = nil
			for i := range block.Instrs {
				for _, number := range f.appendTargets(targets[:0], &block.Instrs[i]) {
					if _, ok := f.blockIDs.find(number); !ok {
						return f.Errorf(&block.Instrs[i], "there is no block bb.%d; define it, or make the file again if it is truncated", number)
					}
					block.Succs = append(block.Succs, Successor{number, 1})
				}
			}
			if block.canFallThrough() && int(b)+1 < len(f.Blocks) {
				block.Succs = append(block.Succs, Successor{f.Blocks[b+1].Number, 1})
			}
		}
		succs := block.Succs[:0]
		for _, succ := range block.Succs {
			id, ok := f.blockIDs.find(succ.Block)
			switch {
			case !ok:
				return f.BlockErrorf(b, "there is no block bb.%d, which this block lists as a successor; define it, or make the file again if it is truncated", succ.Block)
			case listedBy[id] == b+1:
				succs[listedAt[id]].Weight += succ.Weight
			default:
				listedBy[id], listedAt[id] = b+1, len(succs)
				succs = append(succs, Successor{id, succ.Weight})
			}
		}
		block.Succs = succs
		for i := block.FirstTerminator(); i < len(block.Instrs); i++ {
			if in := &block.Instrs[i]; in.Kind == Branch || in.Kind == Jump {
				number := f.Operands(in)[0].Value
				if id, ok := f.blockIDs.find(number); !ok {
					return f.Errorf(in, "there is no block bb.%d; define it, or make the file again if it is truncated", number)
				} else if listedBy[id] != b+1 {
					return f.Errorf(in, "bb.%d is not among the block's successors; add it to the successors: line", number)
				}
			}
		}
	}
	return nil
}

// appendTargets appends the numbers of the blocks that an instruction can jump to.
func (f *Function) appendTargets(targets []int32, in *Instr) []int32 {
	switch in.Kind {
	case Branch, Jump, Escape:
		for _, operand := range f.ReadOperands(nil, in) {
			if operand.Kind == BlockRef {
				targets = append(targets, operand.Value)
			}
		}
	case IndirectJump:
		targets = append(targets, f.tables[namedTable(in)]...)
	}
	return targets
}

// Graph returns the analysed control flow. The function must have a block.
func (f *Function) Graph() *graph.Graph {
	f.graphOnce.Do(func() { f.graph = f.buildGraph() })
	return f.graph
}

func (f *Function) buildGraph() *graph.Graph {
	edges := scratch.Reserve[graph.Edge](f.Scratch, 2*len(f.Blocks))
	for b := range f.Blocks {
		for _, succ := range f.Blocks[b].Succs {
			edges = append(edges, graph.Edge{From: BlockID(b), To: succ.Block})
		}
	}
	return graph.New(len(f.Blocks), edges)
}

// FirstTerminator returns the index of the block's first terminator, or the number of its instructions.
func (b *Block) FirstTerminator() int {
	first := len(b.Instrs)
	for i := first - 1; i >= 0 && (b.Instrs[i].Kind.IsTerminator() || b.Instrs[i].Kind == Debug); i-- {
		if b.Instrs[i].Kind != Debug {
			first = i
		}
	}
	return first
}

// FirstOrdinary returns the index of the first instruction after the block's phis and its landing pad label.
func (b *Block) FirstOrdinary() int {
	first := 0
	for i := range b.Instrs {
		switch kind := b.Instrs[i].Kind; {
		case kind == Phi:
			first = i + 1
		case kind == Label && b.IsLandingPad():
			return i + 1
		case kind != Debug:
			return first
		}
	}
	return first
}

func (b *Block) lastKind() Kind {
	for i := len(b.Instrs) - 1; i >= 0; i-- {
		if kind := b.Instrs[i].Kind; kind != Debug {
			return kind
		}
	}
	return Other
}

func (b *Block) canFallThrough() bool { return !b.lastKind().IsTerminator() || b.lastKind() == Branch }

// JumpsIndirectly reports whether the block ends in a jump through a table or a block address.
func (b *Block) JumpsIndirectly() bool { return b.lastKind() == IndirectJump }

// FallsTo returns the block that b runs into when none of its jumps is taken.
func (f *Function) FallsTo(b BlockID) (BlockID, bool) {
	block := &f.Blocks[b]
	return b + 1, block.canFallThrough() && slices.ContainsFunc(block.Succs, func(s Successor) bool { return s.Block == b+1 })
}

// EarlyExit returns the index of the instruction at which an edge leaves its
// block, if that is not at the end: the call that may throw, or an Escape.
func (f *Function) EarlyExit(from, to BlockID) (int, bool) {
	block, target := &f.Blocks[from], &f.Blocks[to]
	if !target.IsReachedByAddress() && f.LeavesAtEnd(from, to) {
		return 0, false
	}
	throws := target.IsLandingPad()
	for i := len(block.Instrs) - 1; i >= 0 && !block.JumpsIndirectly(); i-- {
		if kind := block.Instrs[i].Kind; kind == Escape || kind == Call && throws {
			return i, true
		}
	}
	return 0, false
}

// LeavesAtEnd reports whether the edge between two blocks is taken by the terminators of from, or by falling through.
func (f *Function) LeavesAtEnd(from, to BlockID) bool {
	block := &f.Blocks[from]
	if block.JumpsIndirectly() {
		return true
	}
	for i := block.FirstTerminator(); i < len(block.Instrs); i++ {
		if operands := f.Operands(&block.Instrs[i]); len(operands) > 0 && operands[0].Is(BlockRef, f.Blocks[to].Number) {
			return true
		}
	}
	next, falls := f.FallsTo(from)
	return falls && next == to
}

// IsReachedByAddress reports whether control can come to the block other than through jumps and jump tables.
func (b *Block) IsReachedByAddress() bool {
	return b.traits&(addressTaken|landingPad) != 0
}

// JumpTables returns the block numbers in each jump table, by N in %jump-table.N.
func (f *Function) JumpTables() map[int32][]int32 { return f.tables }

func namedTable(in *Instr) int32 {
	_, ref, _ := strings.Cut(in.String(), "%jump-table.")
	table, _ := leadingNumber(ref)
	return table
}

// OwnJumpTables returns the table of each block that jumps through one that no other block can use.
func (f *Function) OwnJumpTables() map[BlockID]int32 {
	if len(f.tables) == 0 {
		return nil
	}
	owned, users := map[BlockID]int32{}, map[int32]int{}
	var untraced []BlockID
	for b := range BlockID(len(f.Blocks)) {
		if block := &f.Blocks[b]; block.JumpsIndirectly() {
			if table := f.traceTable(&block.Instrs[block.FirstTerminator()]); f.tables[table] != nil {
				owned[b] = table
				users[table]++
			} else {
				untraced = append(untraced, b)
			}
		}
	}
	// A computed goto leads only to blocks whose address is taken. Any other jump might use any table.
	for _, b := range untraced {
		if slices.ContainsFunc(f.Blocks[b].Succs, func(s Successor) bool { return !f.Blocks[s.Block].IsReachedByAddress() }) {
			return nil
		}
	}
	maps.DeleteFunc(owned, func(_ BlockID, table int32) bool { return users[table] > 1 })
	return owned
}

// traceTable finds the table of a jump. Position-independent code takes its address a few instructions before.
func (f *Function) traceTable(jump *Instr) int32 {
	const farthest = 12
	trail := append(make([]*Instr, 0, farthest), jump)
	for i := 0; i < len(trail); i++ {
		if table := namedTable(trail[i]); table >= 0 {
			return table
		}
		for r := range f.Mentions(trail[i]) {
			if def, ok := f.Def(r); ok && r != trail[i].Def && len(trail) < farthest && f.At(def).Kind != Phi {
				trail = append(trail, f.At(def))
			}
		}
	}
	return -1
}
