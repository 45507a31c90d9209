package check

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

func (p *prover) layOut() {
	nest, err := p.input.Nest()
	if err != nil {
		p.err = p.f.Errorf(tileir.Position{Index: tileir.BeforeBlock}, "%v; split the function", err)
		return
	}
	if !p.reserveTrace() {
		p.failAt(nil, tileir.Position{Index: tileir.BeforeBlock}, "starts a function whose allocation has other blocks, edges or sizes")
		return
	}
	for _, b := range nest.Order {
		if p.layOutBlock(tileir.BlockID(b)); p.err != nil {
			return
		}
	}
	edges := scratch.Make[graph.Edge](p.memory, len(p.links))
	for i := range p.links {
		l := &p.links[i]
		if l.edge != nil {
			l.to = p.heads[l.edge.To]
		}
		edges[i] = graph.Edge{From: l.from.node, To: l.to}
		p.nodes[l.to].endIn++
	}
	total := int32(0)
	for i := range p.nodes {
		n := &p.nodes[i]
		n.firstIn, n.endIn, total = total, total, total+n.endIn
	}
	p.incoming = scratch.Make[*link](p.memory, len(p.links))
	for i := range p.links {
		n := &p.nodes[p.links[i].to]
		p.incoming[n.endIn] = &p.links[i]
		n.endIn++
	}
	p.flow = graph.NewIn(p.memory, len(p.nodes), edges)
}

// reserveTrace reports whether the allocation has the outline of the function.
func (p *prover) reserveTrace() bool {
	if len(p.code.Blocks) != len(p.f.Blocks) {
		return false
	}
	p.heads, p.firstInstr = scratch.Repeat[nodeID](p.memory, none, len(p.f.Blocks)), scratch.Make[int32](p.memory, len(p.f.Blocks))
	instrs, edits, edges, guards, params := 0, 0, 0, 0, 0
	count := func(list []tileir.Edit) {
		edits += len(list)
		for i := range list {
			if list[i].Kind == tileir.Guard {
				guards++
			}
		}
	}
	for b := range p.f.Blocks {
		code := &p.code.Blocks[b]
		if len(code.Succs) != len(p.f.Blocks[b].Succs) {
			return false
		}
		p.firstInstr[b], instrs, edges, params = int32(instrs), instrs+len(p.f.Blocks[b].Instrs), edges+len(code.Succs), params+len(code.Params)
		count(code.Edits)
		for i := range code.Succs {
			if count(code.Succs[i].Edits); len(code.Succs[i].Edits) > 0 {
				guards++ // it takes less room than one
			}
		}
	}
	// Numbers may be skipped, but not so many that they take more room than the rest.
	newValues := max(p.code.Values-len(p.f.Values), 0)
	if newValues > 16*(instrs+edits+params) || p.code.Slots < 0 || p.code.Slots > instrs+edits+len(p.f.Values) {
		return false
	}
	p.points, p.integers = scratch.Make[point](p.memory, instrs), scratch.Make[integer](p.memory, newValues)
	p.events = scratch.Reserve[event](p.memory, edits+2*len(p.f.Blocks))
	p.nodes, p.links = scratch.Reserve[node](p.memory, len(p.f.Blocks)+2*guards), scratch.Reserve[link](p.memory, edges+3*guards)
	return true
}

// begin starts a node of the block at hand.
func (p *prover) begin() {
	first := int32(len(p.events))
	p.here.node, p.last = nodeID(len(p.nodes)), noEvents
	p.nodes = append(p.nodes, node{block: p.next.Block, start: p.here.index, firstEvent: first, endEvent: first})
}

// leave returns a link from the point at hand.
func (p *prover) leave() link {
	return link{from: p.here, endEvent: int32(len(p.events)), last: p.last}
}

// enter starts a node that a link leads to.
func (p *prover) enter(l link) {
	l.to = nodeID(len(p.nodes))
	p.links = append(p.links, l)
	p.begin()
}

func (p *prover) record(kind eventKind, edit *tileir.Edit) {
	index := int32(len(p.events))
	e := event{kind: kind, at: p.here, source: p.next.Index, gap: p.gap, lastConfig: p.last.config, edit: edit}
	for i := 0; edit != nil && i < len(edit.Srcs); i++ {
		e.writers[i] = p.last.writers[edit.Srcs[i]]
	}
	switch {
	case kind <= dot:
		p.last.writers[edit.Dst] = index
	case kind >= loadConfig:
		for r := range p.last.writers {
			p.last.writers[r] = index
		}
	}
	if kind >= clearConfig {
		p.last.config = index
	}
	p.events = scratch.Append(p.memory, p.events, e)
	p.nodes[p.here.node].endEvent = index + 1
}

func (p *prover) layOutBlock(b tileir.BlockID) {
	block, code := &p.f.Blocks[b], &p.code.Blocks[b]
	p.next, p.gap, p.heads[b] = tileir.Position{Block: b}, 0, nodeID(len(p.nodes))
	p.begin()
	for i, param := range code.Params {
		p.definePhi(param, i)
	}
	edits, first, terminator, touched := code.Edits, block.FirstOrdinary(), block.FirstTerminator(), false
	var early []int
	for i := range block.Succs {
		if block.Succs[i].Kind == tileir.Early {
			early = scratch.Append(p.memory, early, i)
		}
	}
	for i := range int32(len(block.Instrs)) {
		in := &block.Instrs[i]
		p.next.Index = i
		count, run := 0, none
		for ; count < len(edits) && edits[count].At == i && first <= i && i <= terminator; count++ {
			if edits[count].Kind == tileir.Run && run == none {
				run = count
			}
		}
		here := edits[:count]
		if edits = edits[count:]; run != none {
			p.layOutEdits(here[:run], in.Busy)
		} else if count > 0 {
			p.layOutEdits(here, in.Busy)
		}
		if !touched && (in.Op.HasShape() || in.Op.IsFixed()) {
			touched = true
			p.record(touch, nil)
		}
		if run == none {
			p.layOutInstr(in, nil)
		} else {
			p.layOutInstr(in, &here[run])
			p.layOutEdits(here[run+1:], in.Busy)
		}
		for j := 0; j < len(early) && (in.LosesTiles() || in.Op == tileir.Branch); j++ {
			if edge := &block.Succs[early[j]]; edge.Exit == i {
				l := p.leave()
				l.edge, l.newArgs = edge, code.Succs[early[j]].Args
				p.links = append(p.links, l)
			}
		}
	}
	if len(edits) > 0 {
		p.failAt(&edits[0], tileir.Position{Block: b, Index: tileir.BeforeBlock}, "is out of order, or stands where no code can")
	}
	p.layOutEdges(block, code)
}

func (p *prover) layOutEdges(block *tileir.Block, code *tileir.BlockEdits) {
	end := p.leave()
	p.next.Index, p.gap = int32(len(block.Instrs)), int32(len(block.Instrs))
	for i := range block.Succs {
		edge, edits, l := &block.Succs[i], code.Succs[i].Edits, end
		if len(edits) > 0 {
			busy := edge.Busy
			if len(block.Succs) == 1 {
				busy = block.Instrs[block.FirstTerminator()].Busy
			}
			if edge.Kind == tileir.Early || edge.Kind == tileir.Fixed && len(block.Succs) > 1 {
				p.failAt(&edits[0], p.next, "stands on an edge that can hold no code")
			}
			p.enter(end)
			p.layOutEdits(edits, busy)
			l = p.leave()
		}
		if edge.Kind != tileir.Early {
			l.edge, l.newArgs = edge, code.Succs[i].Args
			p.links = append(p.links, l)
		}
	}
}

// layOutInstr takes an instruction of the input, and its Run if it has one.
func (p *prover) layOutInstr(in *tileir.Instr, run *tileir.Edit) {
	p.points[p.firstInstr[p.next.Block]+p.next.Index] = p.here
	if changes := in.Changes(); changes != 0 {
		p.writes = scratch.Append(p.memory, p.writes, write{p.here, p.next.Index, changes})
	}
	switch {
	case run != nil:
		p.layOutRun(in, run)
	case in.Op >= tileir.Dot && in.Op <= tileir.Row:
		p.failAt(nil, p.next, "should be run here, and is not")
	case in.Op == tileir.FixedConfig:
		p.record(ownConfig, nil)
	case in.Op == tileir.FixedTile:
		p.record(ownTileOp, nil)
	case in.Op == tileir.Return:
		p.record(exit, nil)
	case in.Effects&tileir.WipesTiles != 0:
		p.record(call, nil)
	case in.Effects&tileir.SharesConfig != 0:
		p.record(sharedCall, nil)
	case in.MayStop():
		p.record(stop, nil)
	}
	p.here.index++
	if in.Op != tileir.Nop && in.Op != tileir.Marker && (in.Op < tileir.Copy || in.Op > tileir.Load) {
		p.gap = p.next.Index + 1
	}
}

func (p *prover) layOutRun(in *tileir.Instr, run *tileir.Edit) {
	if !p.hasRegisters(run) {
		return
	}
	switch srcs := run.Srcs; {
	case run.Cold || !in.Op.HasShape():
		p.failAt(run, p.next, "is behind a guard, or stands for no tile instruction")
	case in.Op == tileir.Dot && (run.Dst != srcs[0] || srcs[0] == srcs[1] || srcs[0] == srcs[2] || srcs[1] == srcs[2]):
		p.failAt(run, p.next, "needs three different registers, with the result in the first")
	default:
		p.record([...]eventKind{tileir.Zero: zero, tileir.Load: load, tileir.Dot: dot, tileir.Store: read, tileir.Row: read}[in.Op], run)
	}
}

// layOutEdits takes edits that stand at one place, without a Run among them.
func (p *prover) layOutEdits(edits []tileir.Edit, busy tileir.Busy) {
	for i := 0; i < len(edits) && p.err == nil; {
		if edits[i].Kind != tileir.Expect {
			p.layOutEdit(&edits[i], false)
			i++
			continue
		}
		first := i
		for ; i < len(edits) && edits[i].Kind == tileir.Expect && !edits[i].Cold; i++ {
			p.checkExpectation(&edits[i])
		}
		switch {
		case i == first || i == len(edits) || edits[i].Kind != tileir.Guard || edits[i].Cold:
			p.failAt(&edits[first], p.next, "is not a comparison just before a guard")
			return
		case busy&tileir.NoGuard != 0:
			p.failAt(&edits[i], p.next, "splits its block while physical registers are live")
		}
		p.here.index++
		met := p.leave()
		met.expected = edits[first:i]
		missed := met
		missed.cold = true
		p.enter(missed)
		for i++; i < len(edits) && edits[i].Cold && p.err == nil; i++ {
			p.layOutEdit(&edits[i], true)
		}
		p.enter(p.leave())
		met.to = p.here.node
		p.links = append(p.links, met)
	}
}
