package plan

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/program"
)

// Tidy settles where each value is stored, and removes the loads that nothing reads.
// It returns the registers that are live into each block.
func (p *Plan) Tidy() []RegSet {
	live := p.dropDeadLoads()
	if p.settleSpills() {
		live = p.dropDeadLoads()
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

func (p *Plan) liveBefore(steps []Step, live RegSet) RegSet {
	for i := len(steps) - 1; i >= 0; i-- {
		live = p.StepBack(&steps[i], live)
	}
	return live
}

// StepBack turns the registers that are live after a step into those live before it.
func (p *Plan) StepBack(step *Step, live RegSet) RegSet {
	reads, writes := p.Effect(step)
	if step.Cold {
		writes = 0
	}
	return live&^writes | reads
}

func (p *Plan) dropDeadLoads() []RegSet {
	liveIn := make([]RegSet, len(p.Blocks))
	stale := slices.Repeat([]bool{true}, len(p.Blocks))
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
	for n, steps := range p.Code {
		if len(steps) == 0 {
			continue
		}
		live, kept := p.LiveOut(Node(n), liveIn), len(steps)
		for i := len(steps) - 1; i >= 0; i-- {
			if step := &steps[i]; live.Has(step.Reg) || !p.isDispensable(step) {
				live = p.StepBack(step, live)
				if kept--; kept != i {
					steps[kept] = *step
				}
			}
		}
		p.Code[n] = steps[kept:]
	}
	return liveIn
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

// settleSpills drops the spills of values that are never reloaded, and stores
// a value once at its definition where that is no more frequent than its spills.
func (p *Plan) settleSpills() (changed bool) {
	type account struct {
		spills             float64
		reloaded, atDef    bool
		definedInRegisters bool
		why                Cause
		fit                uint8
	}
	if !slices.ContainsFunc(p.Code, func(steps []Step) bool { return slices.ContainsFunc(steps, func(s Step) bool { return s.Optional }) }) {
		return false
	}
	accounts := make([]account, len(p.Values))
	for n, steps := range p.Code {
		for i := range steps {
			switch step := &steps[i]; {
			case step.Optional:
				a := &accounts[step.Value]
				a.spills, a.why, a.fit = a.spills+p.Freq(Node(n), step), step.Why, step.Fit
			case p.defines(step):
				accounts[step.Value].definedInRegisters = true
			case step.Kind == Reload && step.Slot >= 0:
				accounts[step.Value].reloaded = true
			}
		}
	}
	for v := range accounts {
		a, info := &accounts[v], &p.Values[v]
		if a.spills > 0 {
			if info.Kind == program.Merged {
				_, a.definedInRegisters = p.Entry[info.Block].Find(program.Value(v))
			}
			a.reloaded = a.reloaded || p.Handed[v]
			// The margin is for rounding: a spill that is as frequent as the definition stays where it is.
			a.atDef = a.reloaded && a.definedInRegisters && a.spills > p.Blocks[info.Block].Freq*1.001
		}
	}
	var settled []Step
	for n, steps := range p.Code {
		settled = settled[:0]
		storeAtDef := func(v program.Value, r Reg, at, op int32) {
			if a := &accounts[v]; a.atDef {
				spill := p.SpillStep(v, r, a.why)
				spill.At, spill.Op, spill.Fit = at, op, a.fit
				settled = append(settled, spill)
			}
		}
		if n < len(p.Blocks) {
			for _, phi := range p.Blocks[n].Phis {
				r, _ := p.Entry[n].Find(phi.Def)
				storeAtDef(phi.Def, r, int32(p.Func.Blocks[p.Blocks[n].ID].FirstOrdinary()), none)
			}
		}
		for _, step := range steps {
			if !step.Optional || accounts[step.Value].reloaded && !accounts[step.Value].atDef {
				settled = append(settled, step)
			}
			if p.defines(&step) {
				storeAtDef(step.Value, step.Reg, step.At, step.Op)
			}
		}
		p.Code[n] = append(steps[:0], settled...)
	}
	return true
}

func (p *Plan) defines(step *Step) bool {
	return (step.Kind == Run || step.Kind == Reload && step.Slot <= firstTransfer) && step.Value != none
}
