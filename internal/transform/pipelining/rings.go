package pipelining

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/transform/unroll"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// ring is registers through which the phis of a loop pass tiles on, one step in each trip.
// Without copies, a tile stays in its register, and the roles of the registers come round after length trips.
type ring struct {
	length int32
	// isOpen means that a new tile enters in each trip and an old one drops out, so that a longer ring would do too.
	isOpen bool
}

// mostCopies is as long as a ring can be.
const mostCopies = palette.Tiles

// rotations proposes the loops that have rings.
func (p *proposer) rotations(kept []unroll.Request) []unroll.Request {
	return p.fit(kept, largestWithoutCopies, func(body *loopBody, most int32) unroll.Request {
		rings := p.findRings(body.loop)
		request := unroll.Request{Factor: 1}
		for factor := int32(2); factor <= min(most, mostCopies); factor++ {
			// More code has to remove a good part of the copies that are left.
			if copiesPerTrip(rings, factor) < 0.75*copiesPerTrip(rings, request.Factor) {
				request.Factor = factor
			}
		}
		if request.Factor > 1 {
			// Each exit has the tiles in other registers. With its own copy of the next block, it need not move them.
			tail := p.Tail(body.loop)
			request.WithTail = tail != none && p.Size(tail) <= largestTail &&
				slices.ContainsFunc(p.f.Blocks[tail].Instrs, func(in tileir.Instr) bool { return len(in.Tiles()) > 0 })
		}
		return request
	})
}

// longerRings proposes a larger factor for the short loops that have lost their copies, so that idle registers can join in.
func (p *proposer) longerRings(kept []unroll.Request) (proposed []unroll.Request) {
	for _, request := range kept {
		rings, factor := p.findRings(request.Loop), request.Factor
		addsCopies := func(r ring) bool { return !r.isOpen && factor%r.length == 0 && request.Factor%r.length != 0 }
		for request.Factor++; slices.ContainsFunc(rings, addsCopies); {
			request.Factor++
		}
		with := append(proposed, request)
		if request.Factor <= mostCopies && p.Size(p.Blocks(request.Loop)...)*int(request.Factor) <= largestInTurn && p.Growth(merge(kept, with), none) <= mostGrowth {
			proposed = with
		}
	}
	return proposed
}

func copiesPerTrip(rings []ring, factor int32) (copies float64) {
	for _, r := range rings {
		switch {
		case factor%r.length == 0:
		case r.isOpen && factor > r.length:
			copies += 1 / float64(factor) // if there is no further register
		default:
			copies += float64(r.length) / float64(factor)
		}
	}
	return copies
}

// findRings follows each tile phi of a loop's header back through a trip, along accumulators.
func (p *proposer) findRings(loop int32) (rings []ring) {
	header := tileir.BlockID(p.Blocks(loop)[0])
	source, lastRead := p.sources(loop)
	isPhi := func(v tileir.Value) bool {
		return v != tileir.NoValue && p.f.Values[v].Def == tileir.Position{Block: header, Index: tileir.BeforeBlock}
	}
	previous, isPassedOn := map[tileir.Value]tileir.Value{}, map[tileir.Value]bool{}
	for _, phi := range p.f.Blocks[header].Params {
		if !p.f.IsTile(phi) {
			continue
		}
		v := source[phi]
		for range len(source) { // an irreducible loop inside may lead in a circle
			earlier, ok := source[v]
			if !ok || isPhi(v) {
				break
			}
			v = earlier
		}
		previous[phi], isPassedOn[v] = v, true
	}
	seen := map[tileir.Value]bool{}
	for _, ends := range [...]bool{true, false} {
		for _, phi := range p.f.Blocks[header].Params {
			if !p.f.IsTile(phi) || seen[phi] || isPassedOn[phi] == ends {
				continue
			}
			r, v := ring{isOpen: ends}, phi
			for ; isPhi(v) && !seen[v]; v = previous[v] {
				seen[v], r.length = true, r.length+1
			}
			if last, isRead := lastRead[phi]; ends && isRead && !isPhi(v) && p.definedIn(loop, v) && p.isBefore(p.f.Values[v].Def, last) {
				r.length++ // the new tile comes while the oldest is still needed
			}
			if r.length > 1 {
				rings = append(rings, r)
			}
		}
	}
	return rings
}

// sources gives each result of a dot product its accumulator, and each phi one input: that of a back edge
// for the loop's header, and that of a forward edge for any other block. It also finds the last read of each tile.
func (p *proposer) sources(loop int32) (source map[tileir.Value]tileir.Value, lastRead map[tileir.Value]tileir.Position) {
	source, lastRead = map[tileir.Value]tileir.Value{}, map[tileir.Value]tileir.Position{}
	blocks := p.Blocks(loop)
	for _, b := range blocks {
		block := &p.f.Blocks[b]
		for i := range block.Instrs {
			in := &block.Instrs[i]
			for _, v := range in.Tiles() {
				lastRead[v] = tileir.Position{Block: tileir.BlockID(b), Index: int32(i)}
			}
			if in.Op == tileir.Dot {
				source[in.Result] = in.Tiles()[0]
			}
		}
		for _, edge := range block.Succs {
			to := graph.Node(edge.To)
			if to != blocks[0] && (!p.Contains(loop, to) || p.Nest.Index[to] <= p.Nest.Index[b]) {
				continue
			}
			for i, param := range p.f.Blocks[to].Params {
				source[param] = edge.Args[i]
			}
		}
	}
	return source, lastRead
}

func (p *proposer) isBefore(a, b tileir.Position) bool {
	return cmp.Or(cmp.Compare(p.Nest.Index[a.Block], p.Nest.Index[b.Block]), cmp.Compare(a.Index, b.Index)) < 0
}
