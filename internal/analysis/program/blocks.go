package program

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

func (p *Program) orderBlocks() error {
	nest, err := p.Graph.Nest()
	if err != nil {
		return p.Func.Errorf(tileir.Position{Index: tileir.BeforeBlock}, "%v; split the function", err)
	}
	p.Index, p.Loops, p.Blocks = nest.Index, nest.Loops, scratch.Make[Block](p.Memory, len(nest.Order))
	edges := 0
	for _, id := range nest.Order {
		edges += len(p.Graph.Succs(id)) + len(p.Graph.Preds(id))
	}
	lists := scratch.Make[int32](p.Memory, edges)
	p.Edges = scratch.Reserve[Edge](p.Memory, edges/2)
	for b, id := range nest.Order {
		succs, preds := len(p.Graph.Succs(id)), len(p.Graph.Preds(id))
		p.Blocks[b] = Block{ID: tileir.BlockID(id), Loop: nest.LoopOf[id], Succs: lists[:0:succs], Preds: lists[succs : succs : succs+preds]}
		lists = lists[succs+preds:]
	}
	for b, id := range nest.Order {
		for i, succ := range p.Graph.Succs(id) {
			from, to := &p.Blocks[b], &p.Blocks[p.Index[succ]]
			edge := int32(len(p.Edges))
			p.Edges = append(p.Edges, Edge{From: int32(b), To: p.Index[succ], Slot: int32(len(to.Preds)), Input: &p.Func.Blocks[id].Succs[i]})
			from.Succs, to.Preds = append(from.Succs, edge), append(to.Preds, edge)
		}
	}
	p.findRigidBlocks()
	return nil
}

// findRigidBlocks passes over an edge whose code can go at the end of its source, or that needs none as it is its target's only one.
func (p *Program) findRigidBlocks() {
	for e := range p.Edges {
		edge := &p.Edges[e]
		isCritical := len(p.Blocks[edge.To].Preds) > 1 && len(p.Blocks[edge.From].Succs) > 1
		if kind := edge.Input.Kind; edge.To == 0 || kind == tileir.Early || kind == tileir.Fixed && isCritical {
			p.Blocks[edge.To].Rigid = true
		}
	}
}

// ExitIndex returns the index in an edge's source before which the inputs of its phis must be computed.
func (p *Program) ExitIndex(e int32) int32 {
	return p.Input(p.Edges[e].From).ExitIndex(p.Edges[e].Input)
}
