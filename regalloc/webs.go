package regalloc

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// webs divides the use of the registers in a complete plan into parts that can change registers on their own.
// A web is the loads and zeros that reach common reads, with the dot products that accumulate onto them.
//
// Each node has an event for its start and one for each step. An edge without steps has none.
type webs struct {
	*decision.Plan
	events     []event
	firstEvent []int32 // by node, and one more

	segments                 []segment
	firstSegment, endSegment []int32 // by node

	liveIn []liveRegs // by block
	// An epoch is a part of the function through which some entry of the config is live. Its members are
	// the starts of blocks, and then the configs.
	epochs    graph.UnionFind
	liveAfter []decision.RegSet // by config: the entries
}

type event struct {
	kind eventKind
	// busy are the registers that are live or written. A web starts with a write, and ends with its last read.
	busy, starts, ends decision.RegSet
	mark               int32 // 1 + the web that was last asked about, if it is busy here
}

type eventKind uint8

const (
	otherEvent eventKind = iota
	dotEvent
	storeEvent
	drainEvent
)

// segment is the events of one node in which a web is live.
type segment struct {
	node        decision.Node
	first, last int32
	web, next   int32 // the web's first segment, and its next or none
	epoch       int32
	reg, oldReg decision.Reg
}

// liveRegs are the registers whose tiles are live, and those whose entries in the config are.
type liveRegs struct{ tiles, entries decision.RegSet }

func findWebs(p *decision.Plan) webs {
	w := webs{Plan: p, firstEvent: scratch.Make[int32](p.Memory, len(p.Code)+1)}
	for n, steps := range p.Code {
		if w.firstEvent[n+1] = w.firstEvent[n]; n < len(p.Blocks) || len(steps) > 0 {
			w.firstEvent[n+1] += 1 + int32(len(steps))
		}
	}
	w.events = scratch.Make[event](p.Memory, int(w.firstEvent[len(p.Code)]))
	w.findLiveness()
	w.findSegments()
	return w
}

// findLiveness leaves in each event what it found on its last visit.
func (w *webs) findLiveness() {
	w.liveIn, w.liveAfter = scratch.Make[liveRegs](w.Memory, len(w.Blocks)), scratch.Make[decision.RegSet](w.Memory, len(w.Configs))
	stale := scratch.Repeat(w.Memory, true, len(w.Blocks))
	for again := true; again; {
		again = false
		for b := int32(len(w.Blocks)) - 1; b >= 0; b-- {
			if !stale[b] {
				continue
			}
			stale[b] = false
			var live liveRegs
			for _, e := range w.Blocks[b].Succs {
				onEdge := w.stepBack(w.EdgeNode(e), w.liveIn[w.Edges[e].To])
				live = liveRegs{live.tiles | onEdge.tiles, live.entries | onEdge.entries}
			}
			if live = w.stepBack(b, live); live == w.liveIn[b] {
				continue
			}
			w.liveIn[b] = live
			for _, e := range w.Blocks[b].Preds {
				stale[w.Edges[e].From], again = true, again || w.Edges[e].IsBack()
			}
		}
	}
}

// stepBack turns what is live after a node into what is live before it. A cold step may be skipped, so it kills nothing.
func (w *webs) stepBack(n decision.Node, live liveRegs) liveRegs {
	steps, events := w.Code[n], w.events[w.firstEvent[n]:w.firstEvent[n+1]]
	for i := len(steps) - 1; i >= 0; i-- {
		step := &steps[i]
		var e event
		reads, writes := w.Effect(step)
		switch step.Kind {
		case decision.Guard:
			live.entries |= w.Configs[step.Config].Compared[0] | w.Configs[step.Config].Compared[1]
		case decision.Configure, decision.Wipe:
			writes = 0
			if step.Kind == decision.Configure {
				w.liveAfter[step.Config] = live.entries
			}
			if !step.Cold {
				e.kind = drainEvent
			}
			if !step.Cold && step.Kind == decision.Configure {
				live.entries &^= w.Configs[step.Config].Writes
			}
		}
		switch {
		case step.Cold:
			reads, writes = reads|writes&live.tiles, writes&^live.tiles
		case step.Kind == decision.Run && w.Ops[step.Op].Kind == program.Dot:
			e.kind = dotEvent
		case reads != 0:
			e.kind = storeEvent
		}
		e.busy, e.starts, e.ends = live.tiles|reads|writes, writes&^reads, reads&^live.tiles
		events[i+1], live = e, liveRegs{live.tiles&^writes | reads, live.entries | reads | writes}
	}
	if len(events) > 0 {
		events[0].busy = live.tiles
	}
	return live
}

// open is the state of a walk through a node.
type open struct {
	segments [palette.Tiles]int32
	epoch    int32
}

func (w *webs) findSegments() {
	count := 0
	for n := range w.Code {
		for i := w.firstEvent[n]; i < w.firstEvent[n+1]; i++ {
			count += w.opened(decision.Node(n), i).Len()
		}
	}
	w.segments = scratch.Reserve[segment](w.Memory, count)
	w.firstSegment, w.endSegment = scratch.Make[int32](w.Memory, len(w.Code)), scratch.Make[int32](w.Memory, len(w.Code))
	w.epochs = newSets(w.Memory, len(w.Blocks)+len(w.Configs))
	exits := scratch.Make[open](w.Memory, len(w.Blocks))
	for b := range int32(len(w.Blocks)) {
		exits[b] = w.stepThrough(b, b)
	}
	sets := newSets(w.Memory, count)
	join := func(from *open, to decision.Node) {
		s := w.firstSegment[to]
		for reg := range w.events[w.firstEvent[to]].busy.All() {
			sets.Attach(s, from.segments[reg])
			s++
		}
	}
	for e := range int32(len(w.Edges)) {
		edge, n := &w.Edges[e], w.EdgeNode(e)
		at := exits[edge.From]
		if len(w.Code[n]) > 0 {
			after := w.stepThrough(n, at.epoch)
			join(&at, n)
			at = after
		}
		if join(&at, edge.To); w.liveIn[edge.To].entries != 0 {
			w.epochs.Attach(edge.To, at.epoch)
		}
	}
	w.linkSegments(sets)
}

func newSets(memory *scratch.Arena, count int) graph.UnionFind {
	sets := scratch.Make[int32](memory, count)
	for i := range sets {
		sets[i] = int32(i)
	}
	return sets
}

// opened returns the registers in which a segment starts at an event.
func (w *webs) opened(n decision.Node, event int32) decision.RegSet {
	if event == w.firstEvent[n] {
		return w.events[event].busy
	}
	return w.events[event].starts
}

func (w *webs) stepThrough(n decision.Node, epoch int32) open {
	at := open{epoch: epoch}
	w.firstSegment[n] = int32(len(w.segments))
	var active decision.RegSet
	for i := w.firstEvent[n]; i < w.firstEvent[n+1]; i++ {
		opened := w.opened(n, i)
		for reg := range (active & (opened | ^w.events[i].busy)).All() {
			w.segments[at.segments[reg]].last = i - 1
		}
		for reg := range opened.All() {
			at.segments[reg] = int32(len(w.segments))
			w.segments = append(w.segments, segment{node: n, first: i, last: w.firstEvent[n+1] - 1, epoch: at.epoch, reg: reg, oldReg: reg})
		}
		active = w.events[i].busy
		if step := w.stepAt(n, i); step != nil && step.Kind == decision.Configure {
			config := int32(len(w.Blocks)) + step.Config
			if step.Cold || w.liveAfter[step.Config]&^w.Configs[step.Config].Writes != 0 {
				w.epochs.Attach(config, at.epoch)
			}
			at.epoch = config
		}
	}
	w.endSegment[n] = int32(len(w.segments))
	return at
}

// stepAt returns nil for the start of a node.
func (w *webs) stepAt(n decision.Node, event int32) *decision.Step {
	if event == w.firstEvent[n] {
		return nil
	}
	return &w.Code[n][event-w.firstEvent[n]-1]
}

func (w *webs) linkSegments(sets graph.UnionFind) {
	last := scratch.Repeat[int32](w.Memory, none, len(w.segments)) // by set
	for s := range int32(len(w.segments)) {
		set, seg := sets.Find(s), &w.segments[s]
		if seg.web, seg.next = s, none; last[set] != none {
			seg.web, w.segments[last[set]].next = w.segments[last[set]].web, s
		}
		last[set] = s
	}
}

// busyDuring returns the registers that are busy somewhere in a web, its own among them.
func (w *webs) busyDuring(web int32) (busy decision.RegSet) {
	for s := web; s != none; s = w.segments[s].next {
		for i := w.segments[s].first; i <= w.segments[s].last; i++ {
			busy, w.events[i].mark = busy|w.events[i].busy, web+1
		}
	}
	return busy
}

// isOwn reports whether an event is in the web for which busyDuring was last called.
func (w *webs) isOwn(web, event int32) bool { return w.events[event].mark == web+1 }

func (w *webs) move(web int32, to decision.Reg) {
	from := w.segments[web].reg
	swap := func(regs *decision.RegSet) {
		if regs.Has(from) {
			*regs ^= decision.Only(from) | decision.Only(to)
		}
	}
	for s := web; s != none; s = w.segments[s].next {
		seg := &w.segments[s]
		seg.reg = to
		for i := seg.first; i <= seg.last; i++ {
			swap(&w.events[i].busy)
			swap(&w.events[i].starts)
			swap(&w.events[i].ends)
			if step := w.stepAt(seg.node, i); step != nil {
				w.rename(step, from, to)
			}
		}
	}
}

func (w *webs) rename(step *decision.Step, from, to decision.Reg) {
	reads, writes := w.Effect(step)
	if writes == decision.AllRegs || !(reads | writes).Has(from) {
		return
	}
	if step.Reg == from {
		step.Reg = to
	}
	for i := range step.Srcs {
		if step.Srcs[i] == from {
			step.Srcs[i] = to
		}
	}
}

// updateBorders tells the reports where the tiles now are at the ends of each block.
func (w *webs) updateBorders() {
	for b := range int32(len(w.Blocks)) {
		var entry, exit decision.Registers
		for _, seg := range w.segments[w.firstSegment[b]:w.endSegment[b]] {
			carry := func(to, from *decision.Registers) {
				if from.Used.Has(seg.oldReg) {
					to.Set(seg.reg, from.Values[seg.oldReg], from.Stored.Has(seg.oldReg))
				}
			}
			if seg.first == w.firstEvent[b] {
				carry(&entry, &w.Entry[b])
			}
			if seg.last == w.firstEvent[b+1]-1 {
				carry(&exit, &w.Exit[b])
			}
		}
		w.Entry[b], w.Exit[b] = entry, exit
	}
}
