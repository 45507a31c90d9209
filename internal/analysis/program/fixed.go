package program

import "github.com/tilecfg/tilecfg/mir"

// checkFixedTiles refuses a function in which our configs would wipe the state that
// instructions on fixed registers rely on. Otherwise those count as calls.
func (p *Program) checkFixedTiles() error {
	if !p.HasFixedTiles {
		return nil
	}
	// Walk back from each such instruction to the ldtilecfg that serves it.
	type walk struct {
		block, from int32
		user        *mir.Instr
	}
	var work []walk
	for b := range int32(len(p.Blocks)) {
		instrs := p.Instrs(b)
		for i := range instrs {
			if reliesOnFixedState(&instrs[i]) {
				work = append(work, walk{b, int32(i), &instrs[i]})
			}
		}
	}
	seen := make([]bool, len(p.Blocks))
	for ; len(work) > 0; work = work[1:] {
		w := work[0]
		instrs, i := p.Instrs(w.block), w.from-1
		for ; i >= 0 && !isFixed(&instrs[i]); i-- {
			if in := &instrs[i]; in.IsPseudo() || in.Kind == mir.Phi && p.Func.Class(in.Def) == mir.Tile {
				return p.Func.Errorf(w.user, "%s uses a fixed tile register, but the virtual tile on line %d needs a config of its own, which wipes all registers; "+
					"load a config with LDTILECFG in between, or use one kind of tile throughout", w.user.Opcode(), p.Func.Line(in))
			}
		}
		for _, e := range p.Blocks[w.block].Preds {
			if from := p.Edges[e].From; i < 0 && !seen[from] {
				seen[from], work = true, append(work, walk{from, int32(len(p.Instrs(from))), w.user})
			}
		}
	}
	return nil
}

func isFixed(in *mir.Instr) bool { return in.Kind.IsTile() && !in.IsPseudo() }

func reliesOnFixedState(in *mir.Instr) bool {
	return isFixed(in) && in.Kind != mir.LoadConfig && in.Kind != mir.Release
}
