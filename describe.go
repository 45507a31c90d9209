package tilecfg

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = program.None

// describer makes the Report of a plan that has been carried out.
type describer struct {
	*decision.Plan
	report     *Report
	reasons    *reason.Finder
	code       *tileir.Allocation
	liveIn     []decision.RegSet
	shapeNames map[program.Shape]string

	held [palette.Tiles]string // in the node at hand
	call int32                 // the next instruction of the block at hand that may be a call
}

func describe(p *decision.Plan, code *tileir.Allocation) *Report {
	d := &describer{Plan: p, report: &Report{Input: p.Func}, reasons: reason.New(p), code: code, shapeNames: map[program.Shape]string{}}
	d.liveIn = d.LiveIn()
	d.addLoops()
	for b := range int32(len(p.Blocks)) {
		block := &code.Blocks[p.Blocks[b].ID]
		d.addNode(b, block.Edits)
		for i, e := range p.Blocks[b].Succs {
			d.addNode(p.EdgeNode(e), block.Succs[i].Edits)
		}
	}
	for _, loop := range slices.Backward(d.report.Loops) {
		if loop.Parent != nil {
			loop.Parent.Cycles, loop.Parent.Overhead = loop.Parent.Cycles+loop.Cycles, loop.Parent.Overhead+loop.Overhead
		}
	}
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

func (d *describer) addLoops() {
	d.report.Loops = make([]Loop, len(d.Loops))
	for i, loop := range d.Loops {
		header := &d.Blocks[loop.First]
		d.report.Loops[i] = Loop{Header: header.ID, Parent: d.loop(loop.Parent), Depth: int(loop.Depth), Frequency: header.Freq}
		for _, e := range header.Preds {
			if d.Edges[e].IsBack() {
				d.report.Loops[i].latch = d.Blocks[d.Edges[e].From].ID
			}
		}
	}
}

func (d *describer) loop(index int32) *Loop {
	if index == none {
		return nil
	}
	return &d.report.Loops[index]
}

func (d *describer) addNode(n decision.Node, edits []tileir.Edit) {
	steps, edge := d.Code[n], d.EdgeOf(n)
	if edge != nil && len(steps) == 0 {
		return
	}
	d.held, d.call = [palette.Tiles]string{}, 0
	if d.Entry != nil {
		regs := &d.Entry[d.BlockOf(n)]
		if edge != nil {
			regs = &d.Exit[edge.From]
		}
		for r := range regs.Used.All() {
			d.held[r] = d.ValueName(regs.Values[r])
		}
	}
	live, next := d.liveAround(n), 0
	for i := range edits {
		edit := &edits[i]
		if edge == nil {
			d.addCalls(n, edit.At)
		}
		for next < len(steps) && steps[next].Edit < edit.Handle {
			next++
		}
		if next < len(steps) && steps[next].Edit == edit.Handle {
			d.addStep(n, &steps[next], edit, live[next+1])
		} else {
			d.addBorderStep(n, edit)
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
			step.Kind, step.Reason = StepCall, d.Func.Describe(step.Before)
			d.add(&step)
		}
	}
}

// addBorderStep adds an edit that the function's border calls for, if it is an AMX instruction.
func (d *describer) addBorderStep(n decision.Node, edit *tileir.Edit) {
	step, cost := d.newStep(n, &decision.Step{At: edit.At}, edit), 0.0
	switch edit.Kind {
	case tileir.Release:
		step.Kind, step.Mnemonic, cost = StepRelease, tileir.TILERELEASE, d.Costs.Release
	case tileir.LoadConfig:
		step.Kind, step.Mnemonic, step.Reason, cost = StepRestore, tileir.LDTILECFG, "puts the caller's config back", d.Costs.Config
	case tileir.StoreConfig:
		step.Kind, step.Mnemonic, step.Reason, cost = StepSave, tileir.STTILECFG, "reads the caller's config", d.Costs.StoreConfig
	default:
		return
	}
	step.Cycles = cost * step.Frequency
	d.add(&step)
}

func (d *describer) newStep(n decision.Node, planned *decision.Step, edit *tileir.Edit) Step {
	block := d.Blocks[d.BlockOf(n)].ID
	step := Step{
		Guarded: planned.Cold, Block: block, Edge: none, Loop: d.loop(d.LoopOf(n)),
		Before: tileir.Position{Block: block, Index: planned.At}, Edit: edit, Frequency: d.Freq(n, planned),
	}
	if edge := d.EdgeOf(n); edge != nil {
		step.Edge = d.Blocks[edge.To].ID
	}
	return step
}

func (d *describer) addStep(n decision.Node, planned *decision.Step, edit *tileir.Edit, live decision.RegSet) {
	step, cost := d.newStep(n, planned, edit), d.Cost(planned)
	cause, words := d.reasons.Of(n, planned)
	step.Cause, step.Reason = Cause(cause), words
	switch planned.Kind {
	case decision.ClearSlot, decision.CopySlot:
		return // it is no AMX instruction
	case decision.Zero:
		step.Mnemonic = tileir.TILEZERO
	case decision.Run:
		op := &d.Ops[planned.Op]
		step.Mnemonic = d.Func.At(step.Before).Mnemonic
		for i, r := range planned.Srcs[:op.UseCount] {
			step.Reads = append(step.Reads, d.tile(r, op.Uses[i], op.Shapes[i]))
		}
		cost = [...]float64{program.Load: d.Costs.Load, program.Dot: d.Costs.Dot, program.Read: d.Costs.Store}[op.Kind]
	case decision.Spill:
		step.Kind, step.Mnemonic, step.Reads = StepSpill, tileir.TILESTORED, []Tile{d.tile(planned.Reg, planned.Value, planned.Shape)}
	case decision.Reload:
		step.Kind, step.Mnemonic = StepReload, tileir.TILELOADD
	case decision.Repeat:
		step.Kind, step.Mnemonic = StepRepeat, d.Func.At(edit.Of).Mnemonic
		if cause == decision.NoCause {
			step.Kind, step.Before = StepOwn, edit.Of
		}
	case decision.Configure:
		step.Kind, step.Mnemonic, d.held = StepConfig, tileir.LDTILECFG, [palette.Tiles]string{}
		config := &d.Configs[planned.Config]
		for r := range config.Writes.All() {
			step.Writes = append(step.Writes, Tile{Register: int(r), Shape: d.shapeName(config.Shapes[r])})
		}
	}
	if _, writes := d.Effect(planned); writes == decision.Only(planned.Reg) {
		step.Writes = []Tile{d.tile(planned.Reg, planned.Value, planned.Shape)}
		d.held[planned.Reg] = step.Writes[0].Value
	}
	for r := range live.All() {
		step.Live[r] = d.held[r]
	}
	step.Cycles = cost * step.Frequency
	d.add(&step)
}

func (d *describer) add(step *Step) {
	overhead := 0.0
	if step.Cause != NoCause {
		overhead = step.Cycles
	}
	d.report.Cycles, d.report.Overhead = d.report.Cycles+step.Cycles, d.report.Overhead+overhead
	if loop := step.Loop; loop != nil {
		loop.Cycles, loop.Overhead = loop.Cycles+step.Cycles, loop.Overhead+overhead
	}
	d.report.Steps = append(d.report.Steps, *step)
}

func (d *describer) tile(r decision.Reg, v program.Value, shape program.ShapeID) Tile {
	return Tile{Register: int(r), Value: d.ValueName(v), Shape: d.shapeName(d.Shapes[shape])}
}

func (d *describer) shapeName(shape program.Shape) string {
	if d.shapeNames[shape] == "" {
		d.shapeNames[shape] = d.ShapeName(shape)
	}
	return d.shapeNames[shape]
}
