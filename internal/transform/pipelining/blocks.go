package pipelining

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/transform/schedule"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// blocksToSchedule returns the blocks whose loads are out of order, or that look short of registers or in need of a copy.
// It reads only the model, so that code that is well written costs next to nothing.
func blocksToSchedule(f *tileir.Func) (blocks []schedule.Block) {
	s := blockSurvey{f: f, lastRead: make([]tileir.Position, len(f.Values)), reads: make([]int32, len(f.Values))}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			for _, v := range f.Blocks[b].Instrs[i].Tiles() {
				s.reads[v]++
			}
		}
		for _, edge := range f.Blocks[b].Succs {
			for _, v := range edge.Args {
				s.reads[v]++
			}
		}
	}
	for b := range tileir.BlockID(len(f.Blocks)) {
		if slices.ContainsFunc(f.Blocks[b].Instrs, func(in tileir.Instr) bool { return in.Op == tileir.Dot }) && s.mayGain(b) {
			blocks = append(blocks, schedule.Block{Node: graph.Node(b), Registers: palette.Tiles})
		}
	}
	return blocks
}

type blockSurvey struct {
	f *tileir.Func
	// By value: where the block at hand last reads it, with the Index counted from 1, and how many reads are to come.
	lastRead []tileir.Position
	reads    []int32
}

func (s *blockSurvey) mayGain(b tileir.BlockID) bool {
	instrs, live := s.f.Blocks[b].Instrs, 0
	for i := range instrs {
		for _, v := range instrs[i].Tiles() {
			if s.isStored(v) && s.f.Values[v].Def.Block != b || s.f.Values[v].Def.Index == tileir.BeforeBlock {
				if last := s.lastRead[v]; last.Block != b || last.Index == 0 {
					live++
				}
			}
			s.lastRead[v] = tileir.Position{Block: b, Index: int32(i + 1)}
		}
	}
	var unread []tileir.Value // loads, in order
	for i := range instrs {
		in := &instrs[i]
		if in.Op == tileir.Load && s.lastRead[in.Result].Block == b && s.lastRead[in.Result].Index > 0 {
			unread = append(unread, in.Result)
		}
		tiles := in.Tiles()
		if in.Op == tileir.Dot && s.isStored(tiles[0]) && s.lastRead[tiles[0]].Index > int32(i+1) {
			return true
		}
		if len(tiles) > 0 && !takeInOrder(&unread, tiles) {
			return true
		}
		for _, v := range tiles {
			if s.reads[v]--; s.reads[v] == 0 && s.isStored(v) {
				live--
			}
		}
		if in.Op == tileir.Load || in.Op == tileir.Dot {
			live++
		}
		if live > palette.Tiles {
			return true
		}
	}
	return false
}

// isStored reports whether a tile needs a place between its uses. Zeros do not.
func (s *blockSurvey) isStored(v tileir.Value) bool {
	def := s.f.Values[v].Def
	return v != tileir.NoValue && (def.Index == tileir.BeforeBlock || s.f.At(def).Op != tileir.Zero)
}

// takeInOrder removes the tiles that an instruction reads from the unread loads, and reports whether they were the first of those.
func takeInOrder(unread *[]tileir.Value, tiles []tileir.Value) bool {
	isRead := func(v tileir.Value) bool { return slices.Contains(tiles, v) }
	for len(*unread) > 0 && isRead((*unread)[0]) {
		*unread = (*unread)[1:]
	}
	return len(*unread) <= palette.Tiles && !slices.ContainsFunc(*unread, isRead)
}
