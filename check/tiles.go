package check

import (
	"slices"
	"sort"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// claimSources claims that a tile instruction of the input finds its operands.
func (p *prover) claimSources(index int32) {
	e := &p.events[index]
	in := p.f.At(p.sourceOf(e))
	for i, tile := range in.Tiles() {
		v, r := p.valueOf(tile), e.edit.Srcs[i]
		// For any other tile, the program promises that the use names the shape that it has.
		reshaped := p.tiles[v].mayBeUndef
		if reshaped {
			p.claimShape(index, r, p.named(in, i))
		}
		p.push(goal{claim{kind: inRegister, reg: r, value: v, reshaped: reshaped}, e.at, e.writers[i], index})
	}
}

// claimShape claims that a register is configured with a shape just before an event.
func (p *prover) claimShape(index int32, r tileir.Reg, shape [2]symbol) {
	e, last := &p.events[index], &p.lastShapes[r]
	g := goal{claim{kind: configByte, reg: r, shape: shape}, e.at, e.lastConfig, index}
	if last.claim == g.claim && last.last == g.last && last.at.node == g.at.node {
		return
	}
	*last = g
	p.push(g)
	g.half = 1
	p.push(g)
	p.push(goal{claim{kind: loaded}, e.at, e.lastConfig, index})
}

// passesDef reports whether a claim, on its way back to an event, passes the point where its value is made.
func (p *prover) passesDef(g *goal, writer int32) bool {
	if g.value <= 0 || p.isPhi(g.value) {
		return false
	}
	def := p.defOf(g.value)
	if def.node != g.at.node || def.index >= g.at.index || writer != none && p.events[writer].at.index >= def.index {
		return false
	}
	p.refute(g, "nothing puts it there after it is defined")
	return true
}

// The follow methods take a claim back through its node, and report whether it is still open at the start.

func (p *prover) followRegister(g *goal) bool {
	if p.passesDef(g, g.last) {
		return false
	}
	if g.last == none {
		return true
	}
	e, v := &p.events[g.last], g.value
	switch {
	case e.kind > dot:
		p.blame(g, e, "wipes it")
		return false
	case v == anything:
		return false
	case e.kind == dot && p.f.At(p.sourceOf(e)).Result == v:
		return false
	case e.kind == reload:
		p.push(goal{claim{kind: inSlot, slot: e.edit.From, value: v}, e.at, g.last, g.last})
	case e.kind == zero && p.tiles[v].isZero:
	case e.kind == load && p.isLoadOf(e, v):
		p.claimLoad(g.last, v)
	default:
		p.blame(g, e, "puts something else there")
		return false
	}
	e.justified = true
	if !g.reshaped {
		p.claimShape(g.last, e.edit.Dst, p.shapeOf(v))
	}
	return false
}

func (p *prover) isLoadOf(e *event, v tileir.Value) bool {
	if v == undefined || p.isPhi(v) || p.definition(v).Op != tileir.Load {
		return false
	}
	def, of := p.f.Values[v].Def, e.edit.Of
	if e.edit.Kind == tileir.Run {
		of = p.sourceOf(e)
	}
	return of == def || p.code.SameLoad != nil && p.code.SameLoad(of, def)
}

func (p *prover) claimLoad(index int32, v tileir.Value) {
	e, def := &p.events[index], p.f.Values[v].Def
	p.tiles[v].isLoaded = true
	if at := p.sourceOf(e); def.Block == at.Block && e.gap <= def.Index && (def.Index < at.Index || def.Index == at.Index && e.edit.Kind == tileir.Run) {
		return // it stands where the input has it
	}
	g := goal{claim{kind: inMemory, value: v}, e.at, index, index}
	if p.definition(v).Effects&tileir.Once != 0 {
		p.refute(&g, "that load is volatile, or its address may have changed")
	}
	p.push(g)
}

func (p *prover) findSlotWrites() {
	p.slotWrites = scratch.Make[[]int32](p.memory, p.code.Slots)
	for i := range int32(len(p.events)) {
		if e := &p.events[i]; e.kind == spill || e.kind == clearSlot || e.kind == copySlot {
			p.slotWrites[e.edit.To] = scratch.Append(p.memory, p.slotWrites[e.edit.To], i)
		}
	}
}

// lastSlotWrite returns the last event before another that writes a slot, or none.
func (p *prover) lastSlotWrite(slot tileir.Slot, before int32) int32 {
	writes := p.slotWrites[slot]
	if i, _ := slices.BinarySearch(writes, before); i > 0 {
		return writes[i-1]
	}
	return none
}

func (p *prover) followSlot(g *goal) bool {
	writer := p.lastSlotWrite(g.slot, g.last)
	if writer < p.nodes[g.at.node].firstEvent {
		writer = none
	}
	if p.passesDef(g, writer) {
		return false
	}
	if writer == none {
		return true
	}
	e := &p.events[writer]
	e.justified = true
	next := goal{claim{kind: inRegister, reg: e.edit.Srcs[0], value: g.value}, e.at, e.writers[0], writer}
	switch {
	case e.kind == copySlot:
		next.claim, next.last = claim{kind: inSlot, slot: e.edit.From, value: g.value}, writer
	case e.kind == clearSlot && !p.tiles[g.value].isZero:
		p.blame(g, e, "clears it")
		return false
	case e.kind == clearSlot:
		return false
	}
	// A reload and a spill may feed each other around a loop.
	if p.visit(&next.claim, writer) {
		p.push(next)
	}
	return false
}

// lastWrite returns the last instruction before a point that may change what a load reads, or nil.
func (p *prover) lastWrite(v tileir.Value, before int32) *write {
	class := p.definition(v).Reads
	if p.writesTo[class] == nil {
		p.writesTo[class] = scratch.Reserve[write](p.memory, len(p.writes)+1)
		for _, w := range p.writes {
			if w.changes>>class&1 != 0 {
				p.writesTo[class] = append(p.writesTo[class], w)
			}
		}
	}
	writes := p.writesTo[class]
	if i := sort.Search(len(writes), func(i int) bool { return writes[i].at.index >= before }); i > 0 {
		return &writes[i-1]
	}
	return nil
}

func (p *prover) followMemory(g *goal) bool {
	from, def := p.nodes[g.at.node].start, p.defOf(g.value)
	ends := def.node == g.at.node && def.index < g.at.index
	if ends {
		from = def.index
	}
	if w := p.lastWrite(g.value, g.at.index); w != nil && w.at.index >= from {
		p.blameAt(g, nil, tileir.Position{Block: p.nodes[w.at.node].block, Index: w.source}, "may write memory")
		return false
	}
	return !ends
}

// justifyTheRest deals with the tile instructions that no use needs, since those too could fault.
func (p *prover) justifyTheRest() {
	tried := tileir.Unknown // the loads of the input up to here are spoken for
	for i := int32(0); int(i) < len(p.events) && p.err == nil; i++ {
		e := &p.events[i]
		switch at := p.sourceOf(e); {
		case e.justified:
		case e.kind == spill:
			p.push(goal{claim{kind: inRegister, reg: e.edit.Srcs[0], value: anything}, e.at, e.writers[0], i})
		case e.kind <= zero && e.edit.Kind == tileir.Run:
			p.claimShape(i, e.edit.Dst, p.shapeOf(p.f.At(at).Result))
		case e.kind == load:
			if tried.Block != at.Block || tried.Index < e.gap {
				tried = tileir.Position{Block: at.Block, Index: e.gap}
			}
			for ; !e.justified && tried.Index < at.Index; tried.Index++ {
				if in := p.f.At(tried); in.Op == tileir.Load && !p.tiles[in.Result].isLoaded && p.isLoadOf(e, in.Result) {
					e.justified = true
					p.claimShape(i, e.edit.Dst, p.shapeOf(in.Result))
				}
			}
			fallthrough
		case e.kind == zero, e.kind == reload:
			if !e.justified {
				p.fail(e, "makes a tile that nothing reads and that the input does not make here")
			}
		}
		p.drain()
	}
}
