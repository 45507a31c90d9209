package regalloc

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/timing"
	"github.com/tilecfg/tilecfg/plan"
)

// Rotate lets idle registers take turns in a plan that preconfig.Place has completed, so that a load or a zero
// does not wait for the last instruction that reads its register. It changes the numbers of registers, the entries
// of configs, and the places of a few loads and spills: every step stays, and none is added. The plan is complete with or without it.
func Rotate(handle *plan.Plan) error {
	p, err := decision.Advance(handle, decision.Complete, decision.Complete)
	if err != nil || p.Entry == nil || len(p.Configs) == 0 {
		return err
	}
	hoistSpills(p)
	if p.Costs.ReuseGap == 0 {
		return nil
	}
	r := scratch.New(p.Memory, rotator{webs: findWebs(p)})
	r.entries = findEntries(&r.webs)
	r.sortNodes()
	r.search()
	r.entries.write()
	r.updateBorders()
	for b := range decision.Node(len(p.Blocks)) {
		r.orderLoads(b)
	}
	return nil
}

// rotator moves one web at a time to the register where it is farthest from the reads before it and the writes
// after it. Invariant: after every move, no two webs that are live together share a register.
type rotator struct {
	webs
	entries entries
	busiest []decision.Node // those with steps, the most frequent first
	moves   []move
	trails  [mostTrails]trail
}

// move is a change of a web's register.
type move struct {
	web      int32
	from, to decision.Reg
}

func (r *rotator) sortNodes() {
	r.busiest = scratch.Reserve[decision.Node](r.Memory, len(r.Code))
	for n, steps := range r.Code {
		if len(steps) > 0 {
			r.busiest = append(r.busiest, decision.Node(n))
		}
	}
	slices.SortStableFunc(r.busiest, func(a, b decision.Node) int { return cmp.Compare(r.NodeFreq(b), r.NodeFreq(a)) })
}

// mostEventsToSearch is the size above which a function gets a single pass, over its loops alone if it has any.
const mostEventsToSearch = 4096

// search decides who has the first pick of the idle registers. A sum needs one that is idle for long, and finds
// none once the factors have spread out, but the factors may need it more. So a small function is timed both ways.
func (r *rotator) search() {
	if len(r.events) > mostEventsToSearch {
		r.pass(func(seg *segment) bool { return len(r.Loops) == 0 || r.LoopOf(seg.node) != none })
		return
	}
	unmerged := append(scratch.Reserve[epoch](r.Memory, len(r.entries.epochs)), r.entries.epochs...)
	r.pass(func(seg *segment) bool { return r.isSum(seg.web) })
	isContested := len(r.moves) > 0
	r.settle()
	if !isContested {
		return
	}
	path := timing.ChoosePath(r.Plan)
	sumsFirst, time := r.moves, r.timeOf(path)
	r.undo(unmerged)
	r.settle()
	if time < r.timeOf(path) {
		r.undo(unmerged)
		for _, m := range sumsFirst {
			r.apply(m)
		}
	}
}

// settle moves all webs, those of the busiest code first. The start of a loop is placed before its end, and gets a second look.
func (r *rotator) settle() {
	r.pass(func(*segment) bool { return true })
	r.pass(func(seg *segment) bool { return r.LoopOf(seg.node) != none })
}

func (r *rotator) pass(selects func(*segment) bool) {
	for _, n := range r.busiest {
		for s := r.firstSegment[n]; s < r.endSegment[n]; s++ {
			if seg := &r.segments[s]; seg.web == s && selects(seg) {
				r.improve(s)
			}
		}
	}
}

// isSum reports whether a web ends in a store.
func (r *rotator) isSum(web int32) bool {
	for s := web; s != none; s = r.segments[s].next {
		if last := &r.events[r.segments[s].last]; last.kind == storeEvent && last.ends.Has(r.segments[s].reg) {
			return true
		}
	}
	return false
}

// timeOf returns the time that the plan will have once its loads are in order.
func (r *rotator) timeOf(path timing.Path) float64 {
	code := r.Code
	r.Code = append(scratch.Reserve[[]decision.Step](r.Memory, len(code)), code...)
	for b := range decision.Node(len(r.Blocks)) {
		r.Code[b] = append(scratch.Reserve[decision.Step](r.Memory, len(code[b])), code[b]...)
		r.orderLoads(b)
	}
	time := path.Follow(r.Plan, nil).Unrenamed
	r.Code = code
	return time
}

func (r *rotator) apply(m move) {
	if len(r.events) <= mostEventsToSearch {
		r.moves = scratch.Append(r.Memory, r.moves, m)
	}
	r.entries.epochOf(r.segments[m.web].epoch).merge(m.from, m.to)
	r.move(m.web, m.to)
}

func (r *rotator) undo(unmerged []epoch) {
	for _, m := range slices.Backward(r.moves) {
		r.move(m.web, m.from)
	}
	r.moves = r.moves[len(r.moves):]
	copy(r.entries.epochs, unmerged)
}

func (r *rotator) improve(web int32) {
	// A register that is idle so far is taken only for a clear gain, as later webs may need it more.
	const reluctance = 1.05
	epoch, current := r.entries.epochOf(r.segments[web].epoch), r.segments[web].reg
	choices := epoch.alike(current) &^ r.busyDuring(web)
	if choices == 0 {
		return
	}
	var wait waits
	for s := web; s != none; s = r.segments[s].next {
		if seg := &r.segments[s]; seg.first > r.firstEvent[seg.node] {
			r.walk(&wait, web, seg.node, seg.first, backward)
		}
	}
	if wait[current] == 0 {
		return
	}
	for s := web; s != none; s = r.segments[s].next {
		if seg := &r.segments[s]; r.events[seg.last].ends.Has(current) {
			r.walk(&wait, web, seg.node, seg.last, forward)
		}
	}
	best, least := current, wait[current]
	for reg := range choices.All() {
		cost := wait[reg]
		if !epoch.class[current].Has(reg) {
			cost += (reluctance - 1) * wait[current]
		}
		if cost < least {
			best, least = reg, cost
		}
	}
	if best != current {
		r.apply(move{web, current, best})
	}
}
