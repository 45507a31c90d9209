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

// approach describes the start of a block, up to its first tile instruction.
type approach struct {
	firstTile int32 // the index of that instruction, or the length of the block
	stops     bool  // control may not get that far
	untouched bool  // on some path no tile instruction has run before the block
	certain   bool
}

func (p *Program) findIdlePlaces() {
	approaches := scratch.Make[approach](p.Memory, len(p.Blocks))
	for b := range int32(len(p.Blocks)) {
		a, instrs := &approaches[b], p.Instrs(b)
		for ; int(a.firstTile) < len(instrs) && !instrs[a.firstTile].Op.HasShape() && !instrs[a.firstTile].Op.IsFixed(); a.firstTile++ {
			a.stops = a.stops || instrs[a.firstTile].MayStop()
		}
	}
	p.markUntouched(approaches)
	for b := int32(len(p.Blocks)) - 1; b >= 0; b-- {
		a, block := &approaches[b], &p.Blocks[b]
		hasTiles := int(a.firstTile) < len(p.Instrs(b))
		a.certain = !a.stops && (hasTiles || len(block.Succs) > 0)
		for _, e := range block.Succs {
			edge := &p.Edges[e]
			// A loop without tile work on some trip might go on for ever.
			leadsToTiles := !edge.IsBack() && approaches[edge.To].certain
			edge.Idle, a.certain = edge.Idle && !leadsToTiles, a.certain && (hasTiles || leadsToTiles)
		}
		block.Idle = a.untouched && !a.certain
	}
}

// markUntouched follows the paths without a tile instruction, and marks all their edges Idle.
func (p *Program) markUntouched(approaches []approach) {
	approaches[0].untouched = true
	for work := append(scratch.Reserve[int32](p.Memory, len(p.Blocks)), 0); len(work) > 0; work = work[1:] {
		block, firstTile := &p.Blocks[work[0]], approaches[work[0]].firstTile
		block.Untouched = int(firstTile) == len(p.Instrs(work[0]))
		for _, e := range block.Succs {
			edge := &p.Edges[e]
			if !block.Untouched && (edge.Input.Kind != tileir.Early || firstTile <= edge.Input.Exit) {
				continue
			}
			to := &approaches[edge.To]
			if !to.untouched {
				work = append(work, edge.To)
			}
			// An idle edge must lead to an idle block, also where a loop has been entered from the side.
			edge.Idle, to.untouched, to.stops = true, true, to.stops || edge.IsBack()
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
