package decision

// Invariant: a step is dropped only if nothing reads what it writes. A cold step may not run, so it ends no register's life.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Tidy settles where each value is stored, and removes the loads that nothing reads.
// It returns the registers that are live into each block.
func (p *Plan) Tidy() []RegSet {
	live, _ := p.dropDeadSteps()
	for again := true; again && p.settleSpills(); {
		live, again = p.dropDeadSteps()
	}
	return live
}

// LiveOut returns the registers that are live after a node.
func (p *Plan) LiveOut(n Node, liveIn []RegSet) (live RegSet) {
	if edge := p.EdgeOf(n); edge != nil {
		return liveIn[edge.To]
	}
	for _, e := range p.Blocks[n].Succs {
		live |= p.liveBefore(p.Code[p.EdgeNode(e)], liveIn[p.Edges[e].To])
	}
	return live
}

// liveness follows the registers, and the temporary slots of an edge, backwards through a node.
type liveness struct {
	regs        RegSet
	temporaries uint32
}

// passes moves past a step and reports whether anything needs it. A step that is not needed reads nothing.
func (l *liveness) passes(p *Plan, step *Step) bool {
	temporary := uint32(0)
	if firstTransfer < step.Slot && step.Slot < 0 {
		temporary = 1 << -step.Slot
	}
	switch {
	case step.Kind == Spill && l.temporaries&temporary != temporary, !l.regs.Has(step.Reg) && p.isDispensable(step):
		return false
	case step.Kind == Spill:
		l.temporaries &^= temporary
	default:
		l.temporaries |= temporary
	}
	l.regs = p.StepBack(step, l.regs)
	return true
}

func (p *Plan) liveBefore(steps []Step, regs RegSet) RegSet {
	live := liveness{regs: regs}
	for i := len(steps) - 1; i >= 0; i-- {
		live.passes(p, &steps[i])
	}
	return live.regs
}

// StepBack turns the registers that are live after a step into those live before it.
func (p *Plan) StepBack(step *Step, live RegSet) RegSet {
	reads, writes := p.Effect(step)
	if step.Cold {
		writes = 0
	}
	return live&^writes | reads
}

// LiveIn returns the registers that are live into each block.
func (p *Plan) LiveIn() []RegSet {
	liveIn := scratch.Make[RegSet](p.Memory, len(p.Blocks))
	stale := scratch.Repeat[bool](p.Memory, true, len(p.Blocks))
	for again := true; again; {
		again = false
		for b := int32(len(p.Blocks)) - 1; b >= 0; b-- {
			if !stale[b] {
				continue
			}
			stale[b] = false
			if live := p.liveBefore(p.Code[b], p.LiveOut(b, liveIn)); live != liveIn[b] {
				liveIn[b] = live
				for _, e := range p.Blocks[b].Preds {
					stale[p.Edges[e].From], again = true, again || p.Edges[e].IsBack()
				}
			}
		}
	}
	return liveIn
}

// dropDeadSteps returns LiveIn, and whether it has dropped a reload, which may leave a spill dead.
func (p *Plan) dropDeadSteps() (liveIn []RegSet, again bool) {
	liveIn = p.LiveIn()
	for n, steps := range p.Code {
		if len(steps) == 0 {
			continue
		}
		live, kept := liveness{regs: p.LiveOut(Node(n), liveIn)}, len(steps)
		for i := len(steps) - 1; i >= 0; i-- {
			if step := &steps[i]; live.passes(p, step) {
				if kept--; kept != i {
					steps[kept] = *step
				}
			} else if step.Kind == Reload {
				p.loseReload(step.Value)
				again = true
			}
		}
		p.Code[n] = steps[kept:]
	}
	return liveIn, again
}

func (p *Plan) loseReload(v program.Value) {
	if p.lostReload == nil {
		p.lostReload = scratch.Make[bool](p.Memory, len(p.Values))
	}
	p.lostReload[v] = true
}

// isDispensable spares a load that the program itself never reads: it may be meant as a prefetch.
func (p *Plan) isDispensable(step *Step) bool {
	switch step.Kind {
	case Zero, Repeat, Reload:
		return true
	case Run:
		return p.Ops[step.Op].Kind == program.Load && len(p.Values[step.Value].Reads) > 0 && p.CanRepeatBefore(step.Value, step.Op)
	}
	return false
}
