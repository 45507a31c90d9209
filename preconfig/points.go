package preconfig

// Invariants: every step that starts a value in a register has a point before it in its own node, with no call, no
// definition of its shape and no use of that register in another shape between them. No point precedes a Stop that its steps follow.

import (
	"sort"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// point is a place where a config may be needed. Every write of a register
// follows a point of its own node that provides for it, so any set of
// configs that satisfies the points is right.
type point struct {
	step int32 // the index of the step that it precedes
	live decision.RegSet
	// needed are the entries that must be right after the point. Those in
	// certain are sure to be used, so their shapes are valid.
	needed, certain decision.RegSet
	config          decision.Config // with Writes for the needed entries and for guesses at later ones
	action          action
}

type action uint8

const (
	skip action = iota
	guard
	load
)

// demands returns the shape that a step needs its register to be configured with, if it starts a new value there.
func (p *placer) demands(step *decision.Step) (program.ShapeID, bool) {
	switch step.Kind {
	case decision.Zero, decision.Repeat, decision.Reload, decision.Prepare:
		return step.Shape, true
	case decision.Run:
		return step.Shape, p.Ops[step.Op].Kind == program.Load
	}
	return none, false
}

// registersBefore returns what the registers hold at the start of a node.
func (p *placer) registersBefore(n decision.Node) *decision.Registers {
	if edge := p.EdgeOf(n); edge != nil {
		return &p.Exit[edge.From]
	}
	return &p.Entry[n]
}

// findPoints covers the steps of a node with as few points as it can, each where few tiles are live.
func (p *placer) findPoints(n decision.Node) {
	steps := p.Code[n]
	p.firstPoint[n] = int32(len(p.points))
	if len(steps) == 0 {
		return
	}
	p.live = scratch.Room(p.Memory, p.live[:0], len(steps))[:len(steps)]
	live := p.LiveOut(n, p.liveIn)
	for i := len(steps) - 1; i >= 0; i-- {
		live = p.StepBack(&steps[i], live)
		p.live[i] = live
	}
	var shapes [palette.Tiles]program.ShapeID
	var touched [palette.Tiles]int // 1 + the last step to use each register
	for r := range live.All() {
		shapes[r] = p.Values[p.registersBefore(n).Values[r]].Shape
	}
	block, current, wiped := p.BlockOf(n), none, 0
	for i := range steps {
		step := &steps[i]
		if shape, ok := p.demands(step); ok {
			earliest := wiped
			if shapes[step.Reg] != shape {
				earliest = max(earliest, touched[step.Reg])
			}
			if def := p.LastDefIn(block, shape); def != none {
				earliest = max(earliest, sort.Search(i, func(j int) bool { return steps[j].At > def }))
			}
			if shapes[step.Reg] = shape; earliest > current {
				current = p.quietest(earliest, i)
				p.points = scratch.Append(p.Memory, p.points, point{step: int32(current), live: p.live[current]})
			}
			touched[step.Reg] = i + 1
		}
		if step.Kind == decision.Wipe || step.Kind == decision.Stop {
			wiped = i + 1
		}
		reads, _ := p.Effect(step)
		for r := range reads.All() {
			touched[r] = i + 1
		}
	}
	p.collectNeeds(steps, p.points[p.firstPoint[n]:])
}

// quietest returns the last of the steps from first to last before which fewest tiles are live.
func (p *placer) quietest(first, last int) int {
	const window = 64
	best := last
	for i := last - 1; i >= max(first, last-window) && p.live[best] != 0; i-- {
		if p.live[i].Len() < p.live[best].Len() {
			best = i
		}
	}
	return best
}

func (p *placer) collectNeeds(steps []decision.Step, points []point) {
	for i := len(steps) - 1; len(points) > 0; i-- {
		at := &points[len(points)-1]
		if shape, ok := p.demands(&steps[i]); ok {
			r := steps[i].Reg
			if at.config.Shapes[r], at.needed = p.Shapes[shape], at.needed|decision.Only(r); steps[i].Kind != decision.Prepare {
				at.certain |= decision.Only(r)
			}
		}
		if int(at.step) == i {
			points = points[:len(points)-1]
		}
	}
}

// loopUse sums up how a loop configures the registers.
type loopUse struct {
	shapes            [palette.Tiles]program.ShapeID
	written           decision.RegSet
	varies            bool
	busiest, callFreq float64
}

func (u *loopUse) write(r decision.Reg, shape program.ShapeID) {
	u.varies = u.varies || u.written.Has(r) && u.shapes[r] != shape
	u.shapes[r], u.written = shape, u.written|decision.Only(r)
}

// prepareLoops asks for the whole config of a loop on the edges into it, if one config serves the loop.
// The points inside the loop then find nothing to do.
func (p *placer) prepareLoops() {
	uses := scratch.Make[loopUse](p.Memory, len(p.Loops))
	for n, steps := range p.Code {
		if len(steps) == 0 || p.LoopOf(decision.Node(n)) == none {
			continue
		}
		use, freq := &uses[p.LoopOf(decision.Node(n))], p.NodeFreq(decision.Node(n))
		for i := range steps {
			if shape, ok := p.demands(&steps[i]); ok {
				use.write(steps[i].Reg, shape)
				use.busiest = max(use.busiest, freq)
			} else if steps[i].Kind == decision.Wipe {
				use.callFreq += freq
			}
		}
	}
	for l := len(p.Loops) - 1; l >= 0; l-- {
		use := &uses[l]
		if parent := p.Loops[l].Parent; parent != none {
			outer := &uses[parent]
			outer.varies, outer.busiest, outer.callFreq = outer.varies || use.varies, max(outer.busiest, use.busiest), outer.callFreq+use.callFreq
			for r := range use.written.All() {
				outer.write(r, use.shapes[r])
			}
		}
		header := &p.Blocks[p.Loops[l].First]
		// A config ahead of the loop is wasted if a call is likely to come before its first use.
		const rarely = 1.0 / 8
		if use.varies || use.written == 0 || header.Rigid || use.callFreq > rarely*min(header.Freq, use.busiest) {
			continue
		}
		for _, e := range header.Preds {
			if edge := &p.Edges[e]; !edge.IsBack() && !edge.Idle && use.busiest >= edge.Freq {
				p.prepare(e, use)
			}
		}
	}
}

func (p *placer) prepare(e int32, use *loopUse) {
	edge := &p.Edges[e]
	end := int32(len(p.Instrs(edge.From)))
	for r := range use.written.All() {
		shape := p.Shapes[use.shapes[r]]
		if !shape.MayBeValid() || !p.DefinedBefore(shape[0], edge.From, end) || !p.DefinedBefore(shape[1], edge.From, end) {
			return
		}
	}
	steps := &p.Code[p.EdgeNode(e)]
	*steps = scratch.Room(p.Memory, *steps, use.written.Len())
	for r := range (use.written &^ p.liveIn[edge.To]).All() {
		*steps = scratch.Append(p.Memory, *steps, decision.Step{Kind: decision.Prepare, Reg: r, At: end, Op: none, Shape: use.shapes[r]})
	}
}
