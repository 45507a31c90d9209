package program

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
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
	starts := scratch.Make[int32](p.Memory, len(p.Values)+1)
	p.eachRead(func(v Value, _ Use) { starts[v+1]++ })
	for v := range p.Values {
		starts[v+1] += starts[v]
	}
	reads := scratch.Make[Use](p.Memory, int(starts[len(p.Values)]))
	p.eachRead(func(v Value, read Use) {
		next := starts[v] + int32(len(p.Values[v].Reads))
		reads[next], p.Values[v].Reads = read, reads[starts[v]:next+1]
	})
	w := newLiveWalker(p)
	for b := range p.Blocks {
		w.enter(int32(b), len(p.Blocks[b].Phis))
	}
	for v := Value(0); int(v) < len(p.Values) && w.crowded == None; v++ {
		info := &p.Values[v]
		switch n := len(info.Reads); {
		case n == 0 && info.Op != None:
			w.setRanges(v, Range{p.DefPos(v), p.DefPos(v) + 1})
		case n == 0:
		case info.Reads[n-1].Block == info.Block:
			w.setRanges(v, Range{p.DefPos(v), info.Reads[n-1].At + 1})
		default:
			if w.batch = append(w.batch, v); len(w.batch) == batchSize {
				w.walk()
			}
		}
	}
	if w.walk(); w.crowded != None {
		return p.Func.Errorf(p.Position(w.crowded, tileir.BeforeBlock), "more than %d tiles are live into this block; keep them in an array, and load each where it is used", MaxLiveTiles)
	}
	return nil
}
