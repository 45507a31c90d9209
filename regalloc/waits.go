package regalloc

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

type direction int32

const (
	backward direction = -1
	forward  direction = 1
)

// path is a walk from the first write of a web, or from its last read.
type path struct {
	node  decision.Node
	event int32
	// slack is how much too soon a register would be written again, if the other end were here.
	slack float64
	freq  float64
	seen  decision.RegSet
}

// walk looks for the nearest read of each register before an event, or for the nearest write after it.
// Time is that of the matrix pipe. The events of the web, unless that is none, are left out: they move with it.
func (r *rotator) walk(wait *waits, web int32, n decision.Node, from int32, towards direction) {
	const mostEvents, chanceOfQueue = 48, 1.0 / 8
	costs := &r.Costs
	// A load may also wait for others. A store reads a sum only once its last dot product has ended.
	queueing, storeDelay := 2*costs.Load, costs.DotLatency
	slack := costs.ReuseGap + queueing - costs.Dot
	lookPast := storeDelay
	if towards == forward {
		if lookPast = 0; r.events[from].kind == storeEvent {
			slack += storeDelay
		}
	}
	r.paths = scratch.Append(r.Memory, r.paths[:0], path{node: n, event: from + int32(towards), slack: slack, freq: r.NodeFreq(n)})
	for next, budget := 0, mostEvents; next < len(r.paths) && budget > 0; next++ {
		p := r.paths[next]
		for ; r.firstEvent[p.node] <= p.event && p.event < r.firstEvent[p.node+1] && p.slack+lookPast > 0 && budget > 0; p.event += int32(towards) {
			e, early := &r.events[p.event], p.slack
			regs := e.starts
			if towards == backward {
				if regs = e.ends; e.kind == storeEvent {
					early += storeDelay
				}
			}
			if regs &^= p.seen; regs != 0 && early > 0 {
				for reg := range regs.All() {
					if web == none || reg != r.segments[web].reg || !r.isOwn(web, p.event) {
						wait[reg] += p.freq * (max(early-queueing, 0) + early*chanceOfQueue)
					}
				}
			}
			switch p.seen, budget = p.seen|regs, budget-1; e.kind {
			case dotEvent:
				p.slack -= costs.Dot
			case drainEvent:
				p.slack = -lookPast
			}
		}
		if p.slack+lookPast > 0 {
			r.branch(p, towards)
			budget--
		}
	}
}

// branch goes on from the end of a node to its likelier neighbours.
func (r *rotator) branch(p path, towards direction) {
	const mostEdges = 4
	enter := func(n decision.Node, freq float64) {
		p := p
		if p.node, p.freq, p.event = n, min(p.freq, freq), r.firstEvent[n]; towards == backward {
			p.event = r.firstEvent[n+1] - 1
		}
		r.paths = scratch.Append(r.Memory, r.paths, p)
	}
	edge := r.EdgeOf(p.node)
	switch {
	case edge != nil && towards == backward:
		enter(edge.From, p.freq)
	case edge != nil:
		enter(edge.To, p.freq)
	default:
		edges := r.Blocks[p.node].Succs
		if towards == backward {
			edges = r.Blocks[p.node].Preds
		}
		for _, e := range edges[:min(len(edges), mostEdges)] {
			enter(r.EdgeNode(e), r.Edges[e].Freq)
		}
	}
}
