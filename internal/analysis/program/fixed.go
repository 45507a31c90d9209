package program

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// checkFixedTiles refuses a function in which our configs would wipe the state that
// instructions on fixed registers rely on. Otherwise those count as calls.
func (p *Program) checkFixedTiles() error {
	if !p.HasFixedTiles {
		return nil
	}
	// Walk back from each such instruction to the ldtilecfg that serves it.
	type walk struct {
		block, from int32
		user        tileir.Position
	}
	var work []walk
	for b := range int32(len(p.Blocks)) {
		instrs := p.Instrs(b)
		for i := range instrs {
			if instrs[i].Op == tileir.FixedTile {
				work = scratch.Append(p.Memory, work, walk{b, int32(i), p.Position(b, int32(i))})
			}
		}
	}
	seen := scratch.Make[bool](p.Memory, len(p.Blocks))
	for ; len(work) > 0; work = work[1:] {
		w := work[0]
		instrs, i := p.Instrs(w.block), w.from-1
		for ; i >= 0 && !instrs[i].Op.IsFixed(); i-- {
			if instrs[i].Op.HasShape() {
				return p.mixedTilesError(w.user, p.Position(w.block, i))
			}
		}
		if i < 0 && slices.ContainsFunc(p.Input(w.block).Params, p.Func.IsTile) {
			return p.mixedTilesError(w.user, p.Position(w.block, tileir.BeforeBlock))
		}
		if i < 0 {
			p.reserve(w.block)
		}
		for _, e := range p.Blocks[w.block].Preds {
			if from := p.Edges[e].From; i < 0 && !seen[from] {
				seen[from], work = true, scratch.Append(p.Memory, work, walk{from, int32(len(p.Instrs(from))), w.user})
			}
		}
	}
	return nil
}

func (p *Program) mixedTilesError(fixed, virtual tileir.Position) error {
	return p.Func.Errorf(fixed, "%s uses a fixed tile register, but the virtual tile on %v needs a config of its own, which wipes all registers; "+
		"load a config with LDTILECFG in between, or use one kind of tile throughout", cmp.Or(p.Func.At(fixed).Mnemonic.String(), "this instruction"), p.Func.Locate(virtual))
}
