package tilecfg

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/analysis/timing"
	"github.com/tilecfg/tilecfg/internal/format/author"
	"github.com/tilecfg/tilecfg/internal/format/irformat"
	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/internal/format/mirformat"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = program.None

// describe makes the Report of a plan that has been carried out.
func describe(p *decision.Plan, code *tileir.Allocation) *Report {
	if f := irformat.FunctionOf(p.Func); f != nil {
		terms := author.OfIR(f)
		report := describeIn(terms, p, code)
		report.locateIR(f, terms.Lines)
		return report
	}
	if f, isMIR := p.Func.Origin.(*mirformat.Function); isMIR {
		return describeIn(author.OfMIR(f), p, code)
	}
	report := describeIn(reason.PlainTerms{Func: p.Func}, p, code)
	report.locate(locator{inInput: func(at tileir.Position) locate.Location { return locationOf(p.Func.Locate(at)) }})
	return report
}

type describer struct {
	*decision.Plan
	report  *Report
	terms   reason.Terms
	reasons *reason.Finder
	liveIn  []decision.RegSet
	counts  []reason.LoopCount
	lives   map[tileir.Value]*Life
	ops     []timing.Counted

	held [palette.Tiles]Tile // in the node at hand
	call int32               // the next instruction of the block at hand that may be a call
}

func describeIn(terms reason.Terms, p *decision.Plan, code *tileir.Allocation) *Report {
	d := &describer{
		Plan: p, report: &Report{Function: terms.Function(), Input: p.Func}, terms: terms,
		reasons: reason.New(p, terms), liveIn: p.LiveIn(), lives: map[tileir.Value]*Life{},
	}
	d.addLoops()
	for b := range int32(len(p.Blocks)) {
		block := &code.Blocks[p.Blocks[b].ID]
		d.addNode(b, block.Edits)
		for i, e := range p.Blocks[b].Succs {
			d.addNode(p.EdgeNode(e), block.Succs[i].Edits)
		}
	}
	for v := range tileir.Value(len(p.Func.Values)) {
		if life := d.lives[d.reasons.Lives.Of(v)]; life != nil && p.Func.IsTile(v) {
			life.Values = append(life.Values, v)
		}
	}
	d.sumUp()
	d.report.blameLaterSteps()
	return d.report
}

// liveAround returns the registers that are live before each step of a node, and after the last.
func (d *describer) liveAround(n decision.Node) []decision.RegSet {
	steps := d.Code[n]
	live := make([]decision.RegSet, len(steps)+1)
	live[len(steps)] = d.LiveOut(n, d.liveIn)
	for i := len(steps) - 1; i >= 0; i-- {
		live[i] = d.StepBack(&steps[i], live[i+1])
	}
	return live
}

func (d *describer) addNode(n decision.Node, edits []tileir.Edit) {
	steps, edge := d.Code[n], d.EdgeOf(n)
	if edge != nil && len(edits) == 0 {
		return
	}
	d.held, d.call = [palette.Tiles]Tile{}, 0
	if d.Entry != nil {
		regs := &d.Entry[d.BlockOf(n)]
		if edge != nil {
			regs = &d.Exit[edge.From]
		}
		for r := range regs.Used.All() {
			d.held[r] = d.tile(r, regs.Values[r], d.Values[regs.Values[r]].Shape)
		}
	}
	live, zeroings, next := d.liveAround(n), d.reasons.Zeroings(n), 0
	for i := range edits {
		edit := &edits[i]
		if edge == nil {
			d.addCalls(n, edit.At)
		}
		for next < len(steps) && steps[next].Edit < edit.Handle {
			next++
		}
		switch {
		case next == len(steps) || steps[next].Edit != edit.Handle:
			d.addBorderStep(n, edit)
		case steps[next].Kind == decision.Zero:
			d.addZero(n, &steps[next], edit, live[next+1], zeroings[next])
		default:
			d.addStep(n, &steps[next], edit, live[next+1])
		}
	}
	if edge == nil {
		d.addCalls(n, int32(len(d.Instrs(n))))
	}
}

// addCalls adds the calls of a block that come before an instruction.
func (d *describer) addCalls(b, end int32) {
	for ; d.call < end; d.call++ {
		if in := &d.Instrs(b)[d.call]; in.LosesTiles() && !in.Op.IsFixed() {
			step := d.newStep(b, &decision.Step{At: d.call}, nil)
			step.Kind, step.Reason, step.microkernel = StepCall, d.terms.Describe(step.Before), d.terms.Microkernel(step.Before)
			d.report.Steps = append(d.report.Steps, step)
		}
	}
}

// addBorderStep adds an edit that the function's border calls for, if it is an AMX instruction.
func (d *describer) addBorderStep(n decision.Node, edit *tileir.Edit) {
	step := d.newStep(n, &decision.Step{At: edit.At}, edit)
	var op timing.Op
	switch edit.Kind {
	case tileir.Release:
		step.Kind, step.Mnemonic, op.Kind = StepRelease, tileir.TILERELEASE, timing.Release
	case tileir.LoadConfig:
		step.Kind, step.Mnemonic, step.Reason, op.Kind = StepRestore, tileir.LDTILECFG, "puts the caller's config back", timing.LoadConfig
	case tileir.StoreConfig:
		step.Kind, step.Mnemonic, step.Reason, op.Kind = StepSave, tileir.STTILECFG, "reads the caller's config", timing.StoreConfig
	default:
		return
	}
	d.add(n, &step, op)
}
