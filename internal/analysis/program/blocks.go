package program

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/mir"
)

func (p *Program) orderBlocks() error {
	nest, err := p.Graph.Nest()
	if err != nil {
		return p.Func.BlockErrorf(0, "%v; split the function", err)
	}
	p.Index, p.Loops, p.Blocks = nest.Index, nest.Loops, scratch.Make[Block](p.Func.Scratch, len(nest.Order))
	edges := 0
	for _, id := range nest.Order {
		edges += len(p.Graph.Succs(id)) + len(p.Graph.Preds(id))
	}
	lists := scratch.Make[int32](p.Func.Scratch, edges)
	p.Edges = scratch.Reserve[Edge](p.Func.Scratch, edges/2)
	for b, id := range nest.Order {
		succs, preds := len(p.Graph.Succs(id)), len(p.Graph.Preds(id))
		p.Blocks[b] = Block{ID: id, Loop: nest.LoopOf[id], Succs: lists[:0:succs], Preds: lists[succs : succs : succs+preds]}
		lists = lists[succs+preds:]
	}
	for b, id := range nest.Order {
		for _, succ := range p.Graph.Succs(id) {
			from, to := &p.Blocks[b], &p.Blocks[p.Index[succ]]
			edge := int32(len(p.Edges))
			p.Edges = append(p.Edges, Edge{From: int32(b), To: p.Index[succ], Slot: int32(len(to.Preds))})
			from.Succs, to.Preds = append(from.Succs, edge), append(to.Preds, edge)
		}
	}
	p.findRigidBlocks()
	return nil
}

func (p *Program) findRigidBlocks() {
	f := p.Func
	p.JumpTables = f.OwnJumpTables()
	for b := range p.Blocks {
		block := &p.Blocks[b]
		block.Rigid = slices.ContainsFunc(block.Preds, func(e int32) bool {
			from := p.Blocks[p.Edges[e].From].ID
			if f.Blocks[from].JumpsIndirectly() {
				_, redirectable := p.JumpTables[from]
				return b == 0 || !redirectable && len(block.Preds) > 1 && len(f.Blocks[from].Succs) > 1
			}
			_, early := f.EarlyExit(from, block.ID)
			return b == 0 || early || !f.LeavesAtEnd(from, block.ID)
		})
	}
}

// ExitIndex returns the index in an edge's source before which the inputs of its phis must be computed.
func (p *Program) ExitIndex(e int32) int32 {
	edge := &p.Edges[e]
	from, to := p.Blocks[edge.From].ID, p.Blocks[edge.To].ID
	if at, early := p.Func.EarlyExit(from, to); early {
		return int32(sequenceStart(p.Instrs(edge.From), at))
	}
	return int32(p.Func.Blocks[from].FirstTerminator())
}

// sequenceStart returns where the call sequence around an instruction starts, short of any tile instruction in it.
func sequenceStart(instrs []mir.Instr, call int) int {
	for i := call - 1; i >= 0 && instrs[call].Kind == mir.Call; i-- {
		switch in := &instrs[i]; {
		case in.Kind == mir.FrameSetup:
			return i
		case in.Kind.IsTile(), in.Kind == mir.FrameDestroy, in.Kind == mir.Call:
			return call
		}
	}
	return call
}
