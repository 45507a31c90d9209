package decision

// Invariant: on every path from a value's definition to a reload, its slot is written first. A spill may therefore move to the
// definition, which dominates every reload, and may go only if no reload follows it.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// account sums up the Optional spills of a value.
type account struct {
	freq        float64
	reloaded    bool
	irregular   bool // some use does without a reload, or some reload has been dropped
	hasRegister bool // at its definition
	storedAtDef bool
	why         Cause
	fit         uint8
}

// settleSpills drops the spills that no reload follows, and stores a value once at its
// definition where that is less frequent than its spills. It reports whether there were any.
func (p *Plan) settleSpills() bool {
	if !slices.ContainsFunc(p.Code, func(steps []Step) bool { return slices.ContainsFunc(steps, func(s Step) bool { return s.Optional }) }) {
		return false
	}
	if p.Unstored == nil {
		p.Unstored = scratch.Make[bool](p.Memory, len(p.Values))
	}
	accounts := p.countReads()
	dead := p.findDeadSpills(accounts)
	for n, steps := range p.Code {
		for i := range steps {
			if step := &steps[i]; step.Optional && !dead.Has(step) {
				a := &accounts[step.Value]
				a.freq, a.why, a.fit = a.freq+p.Freq(Node(n), step), step.Why, step.Fit
			}
		}
	}
	for v := range accounts {
		a, info := &accounts[v], &p.Values[v]
		if a.freq == 0 {
			continue
		}
		if info.Kind == program.Merged {
			_, a.hasRegister = p.Entry[info.Block].Find(program.Value(v))
		}
		// The margin is for rounding: a spill that is as frequent as the definition stays where it is.
		a.storedAtDef = a.reloaded && a.hasRegister && a.freq > p.Blocks[info.Block].Freq*1.001
	}
	var settled []Step
	for n := range Node(len(p.Code)) {
		settled = p.settleNode(scratch.Room(p.Memory, settled[:0], len(p.Code[n])), n, accounts, dead)
		p.Code[n] = scratch.AppendAll(p.Memory, p.Code[n][:0], settled)
	}
	return true
}

func (p *Plan) countReads() []account {
	accounts := scratch.Make[account](p.Memory, len(p.Values))
	for _, steps := range p.Code {
		for i := range steps {
			switch step := &steps[i]; {
			case p.defines(step):
				accounts[step.Value].hasRegister = true
			case step.Kind == Repeat:
				accounts[step.Value].irregular = true
			case step.Kind == Reload && step.Slot >= 0:
				accounts[step.Value].reloaded = true
			}
		}
	}
	for v, lost := range p.lostReload {
		accounts[v].irregular = accounts[v].irregular || lost
	}
	for _, handover := range p.Handovers {
		accounts[handover.Value].reloaded = true
	}
	return accounts
}

func (p *Plan) defines(step *Step) bool {
	return (step.Kind == Run || step.Kind == Reload && step.Slot <= firstTransfer) && step.Value != none
}

func (p *Plan) settleNode(settled []Step, n Node, accounts []account, dead stepSet) []Step {
	storeAtDef := func(v program.Value, r Reg, at, op int32) {
		if a := &accounts[v]; a.storedAtDef {
			spill := p.SpillStep(v, r, a.why)
			spill.At, spill.Op, spill.Fit = at, op, a.fit
			settled = scratch.Append(p.Memory, settled, spill)
		}
	}
	if p.EdgeOf(n) == nil {
		for _, phi := range p.Blocks[n].Phis {
			r, _ := p.Entry[n].Find(phi.Def)
			storeAtDef(phi.Def, r, p.Input(n).FirstOrdinary(), none)
		}
	}
	for i := range p.Code[n] {
		switch step := &p.Code[n][i]; {
		case !step.Optional:
			if settled = scratch.Append(p.Memory, settled, *step); p.defines(step) {
				storeAtDef(step.Value, step.Reg, step.At, step.Op)
			}
		case accounts[step.Value].storedAtDef:
		case !accounts[step.Value].reloaded || dead.Has(step):
			p.Unstored[step.Value] = true
		default:
			settled = scratch.Append(p.Memory, settled, *step)
		}
	}
	return settled
}
