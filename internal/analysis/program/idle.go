package program

// A call in which the input executes no tile instruction must execute no AMX instruction: the CPU may have none.
// So AMX code may be added only where the input has run a tile instruction on every path (touched), or is certain to
// run one (certain). Every other place is idle, and so is the stretch between the program's own config and its uses.
//
// Invariants: an idle edge leads to an idle block, and no tile is in a register on it. The only tiles that are live at a
// place that is not touched are phis of undefined tiles, since any other definition is a tile instruction.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

func (p *Program) findIdlePlaces() {
	// firstTile is the index of a block's first tile instruction, and stops says that it may not get that far.
	type summary struct {
		firstTile      int32
		stops, certain bool
	}
	summaries := scratch.Make[summary](p.Memory, len(p.Blocks))
	for b := int32(len(p.Blocks)) - 1; b >= 0; b-- {
		s, instrs := &summaries[b], p.Instrs(b)
		for ; int(s.firstTile) < len(instrs) && !instrs[s.firstTile].Op.HasShape() && !instrs[s.firstTile].Op.IsFixed(); s.firstTile++ {
			s.stops = s.stops || instrs[s.firstTile].MayStop()
		}
		s.certain = !s.stops && (int(s.firstTile) < len(instrs) || len(p.Blocks[b].Succs) > 0)
		for _, e := range p.Blocks[b].Succs {
			// A loop without tile work on some trip might go on for ever.
			if edge := &p.Edges[e]; int(s.firstTile) == len(instrs) && (edge.IsBack() || !summaries[edge.To].certain) {
				s.certain = false
			}
		}
	}
	untouched := scratch.Make[bool](p.Memory, len(p.Blocks)) // at the start, on some path
	untouched[0] = true
	for work := append(scratch.Reserve[int32](p.Memory, len(p.Blocks)), 0); len(work) > 0; work = work[1:] {
		b := work[0]
		block, firstTile := &p.Blocks[b], summaries[b].firstTile
		block.Idle, block.Untouched = !summaries[b].certain, int(firstTile) == len(p.Instrs(b))
		for _, e := range block.Succs {
			edge := &p.Edges[e]
			if !block.Untouched && (edge.Input.Kind != tileir.Early || firstTile <= edge.Input.Exit) {
				continue
			}
			edge.Idle = !summaries[edge.To].certain
			if !untouched[edge.To] {
				untouched[edge.To], work = true, append(work, edge.To)
			}
		}
	}
}

// reserve keeps AMX code away from the start of a block, where the program's own config is loaded.
func (p *Program) reserve(b int32) {
	p.Blocks[b].Idle = true
	for _, e := range p.Blocks[b].Preds {
		p.Edges[e].Idle = true
	}
}
