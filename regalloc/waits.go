package regalloc

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/palette"
)

// waits estimates, for each register, the cycles that a web would lose there by waiting and by making others wait.
type waits [palette.Tiles]float64

type direction int32

const (
	backward direction = -1
	forward  direction = 1
)

// trail is one way from the first write of a web, or from its last read. Time along it is that of the matrix pipe.
type trail struct {
	node  decision.Node
	event int32
	// slack is how much too soon a register would be written again, if the other end were here.
	slack float64
	freq  float64
	seen  decision.RegSet
}

// mostTrails bounds a walk. It counts each node on each way.
const mostTrails = 16

// walk looks for the nearest read of each register before an event, or for the nearest write after it.
// The events of the web, unless that is none, are left out: they move with it.
func (r *rotator) walk(wait *waits, web int32, n decision.Node, from int32, towards direction) {
	const mostEvents, chanceOfQueue = 48, 1.0 / 8
	costs := &r.Costs
	// A load may also wait for others. A store reads a sum only once its last dot product has ended.
	queueing, storeDelay := 2*costs.Load, costs.DotLatency
	slack, lookPast := costs.ReuseGap+queueing-costs.Dot, storeDelay
	if towards == forward {
		lookPast = 0
		if r.events[from].kind == storeEvent {
			slack += storeDelay
		}
	}
	trails := append(r.trails[:0], trail{node: n, event: from + int32(towards), slack: slack, freq: r.NodeFreq(n)})
	for next, budget := 0, mostEvents; next < len(trails) && budget > 0; next++ {
		t := &trails[next]
		first, end := r.firstEvent[t.node], r.firstEvent[t.node+1]
		for ; first <= t.event && t.event < end && t.slack+lookPast > 0 && budget > 0; t.event += int32(towards) {
			e, early := &r.events[t.event], t.slack
			regs := e.starts
			if towards == backward {
				regs = e.ends
				if e.kind == storeEvent {
					early += storeDelay
				}
			}
			regs, t.seen, budget = regs&^t.seen, t.seen|regs, budget-1
			if web != none && r.isOwn(web, t.event) {
				regs &^= decision.Only(r.segments[web].reg)
			}
			for ; regs != 0 && early > 0; regs &= regs - 1 {
				wait[regs.First()] += t.freq * (max(early-queueing, 0) + early*chanceOfQueue)
			}
			switch e.kind {
			case dotEvent:
				t.slack -= costs.Dot
			case drainEvent:
				t.slack = -lookPast
			}
		}
		if t.slack+lookPast > 0 {
			trails = r.branch(trails, t, towards)
		}
	}
}

// branch goes on from the end of a node to its neighbours, other than those that are seldom on the way.
func (r *rotator) branch(trails []trail, t *trail, towards direction) []trail {
	const mostEdges, seldom = 4, 1.0 / 32
	enter := func(n decision.Node, freq float64) {
		if edge := r.EdgeOf(n); edge != nil && (n == t.node || len(r.Code[n]) == 0) {
			n = edge.To
			if towards == backward {
				n = edge.From
			}
		}
		next := trail{node: n, event: r.firstEvent[n], slack: t.slack, freq: min(t.freq, freq), seen: t.seen}
		if towards == backward {
			next.event = r.firstEvent[n+1] - 1
		}
		if len(trails) < mostTrails && next.freq > seldom*trails[0].freq {
			trails = append(trails, next)
		}
	}
	if r.EdgeOf(t.node) != nil {
		enter(t.node, t.freq)
		return trails
	}
	edges := r.Blocks[t.node].Succs
	if towards == backward {
		edges = r.Blocks[t.node].Preds
	}
	for _, e := range edges[:min(len(edges), mostEdges)] {
		enter(r.EdgeNode(e), r.Edges[e].Freq)
	}
	return trails
}
