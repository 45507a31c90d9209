package tilecfg

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

const none = program.None

// describer makes the Report of a plan that has been carried out.
type describer struct {
	*plan.Plan
	report  *Report
	reasons *reason.Finder
	placed  map[*plan.Step]mir.Position
	// unplanned has the calls and releases of the result, by the offset of their call or return in the input.
	unplanned  map[int]mir.Position
	liveIn     []plan.RegSet
	shapeNames map[program.Shape]string

	held [palette.Tiles]string // in the node at hand
	call int32                 // the next instruction of the block at hand that may be a call
}

func describe(p *plan.Plan, result *mir.Function, placed map[*plan.Step]mir.Position) *Report {
	d := &describer{
		Plan: p, report: &Report{Input: p.Func, Steps: make([]Step, 0, len(placed)+1)}, reasons: reason.New(p),
		placed: placed, unplanned: map[int]mir.Position{}, shapeNames: map[program.Shape]string{},
	}
	for b := range mir.BlockID(len(result.Blocks)) {
		for i, in := range result.Blocks[b].Instrs {
			if in.Kind == mir.Call || in.Kind == mir.Escape || in.Kind == mir.Release {
				d.unplanned[in.Offset()] = mir.Position{Block: b, Index: int32(i)}
			}
		}
	}
	d.liveIn = d.LiveIn()
	d.addLoops()
	for b := range int32(len(p.Blocks)) {
		d.addNode(b)
		for _, e := range p.Blocks[b].Succs {
			d.addNode(p.EdgeNode(e))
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
func (d *describer) liveAround(n plan.Node) []plan.RegSet {
	steps := d.Code[n]
	live := make([]plan.RegSet, len(steps)+1)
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

func (d *describer) addNode(n plan.Node) {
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
			d.held[r] = d.valueName(regs.Values[r])
		}
	}
	live := d.liveAround(n)
	for i := range steps {
		if edge == nil {
			d.addUnplanned(n, steps[i].At)
		}
		if after, ok := d.placed[&steps[i]]; ok {
			d.addStep(n, &steps[i], after, live[i+1])
		}
	}
	if edge == nil {
		d.addUnplanned(n, int32(len(d.Instrs(n))))
	}
}

// addUnplanned adds the calls and releases of a block that come before an instruction.
func (d *describer) addUnplanned(b, end int32) {
	for ; d.call < end; d.call++ {
		in := &d.Instrs(b)[d.call]
		if in.Kind != mir.Return && in.Kind != mir.Call && in.Kind != mir.Escape {
			continue
		}
		after, ok := d.unplanned[in.Offset()]
		if !ok {
			continue
		}
		step := d.newStep(b, &plan.Step{At: d.call}, after)
		if in.Kind == mir.Return {
			step.Kind, step.Cycles = StepRelease, d.Costs.Release*step.Frequency
		} else {
			step.Kind, step.Reason = StepCall, reason.Call(d.Func, in)
		}
		d.add(&step)
	}
}

func (d *describer) newStep(n plan.Node, planned *plan.Step, after mir.Position) Step {
	block := d.Blocks[d.BlockOf(n)].ID
	step := Step{
		Guarded: planned.Cold, Block: block, Edge: none, Loop: d.loop(d.LoopOf(n)),
		Before: mir.Position{Block: block, Index: planned.At}, After: after, Frequency: d.Freq(n, planned),
	}
	if edge := d.EdgeOf(n); edge != nil {
		step.Edge = d.Blocks[edge.To].ID
	}
	return step
}

func (d *describer) addStep(n plan.Node, planned *plan.Step, after mir.Position, live plan.RegSet) {
	step, cost := d.newStep(n, planned, after), d.Cost(planned)
	cause, words := d.reasons.Of(n, planned)
	step.Cause, step.Reason = Cause(cause), words
	switch planned.Kind {
	case plan.Run:
		op := &d.Ops[planned.Op]
		for i, r := range planned.Srcs[:op.UseCount] {
			step.Reads = append(step.Reads, d.tile(r, op.Uses[i], op.Shapes[i]))
		}
		cost = [...]float64{program.Load: d.Costs.Load, program.Dot: d.Costs.Dot, program.Read: d.Costs.Store}[op.Kind]
	case plan.Spill:
		step.Kind, step.Reads = StepSpill, []Tile{d.tile(planned.Reg, planned.Value, planned.Shape)}
	case plan.Reload:
		step.Kind = StepReload
	case plan.Repeat:
		if step.Kind = StepRepeat; cause == plan.NoCause {
			load := &d.Ops[d.Values[planned.Value].Op]
			step.Kind, step.Before = StepOwn, mir.Position{Block: d.Blocks[load.Block].ID, Index: load.At}
		}
	case plan.Configure:
		step.Kind, d.held = StepConfig, [palette.Tiles]string{}
		config := &d.Configs[planned.Op]
		for r := range config.Writes.All() {
			step.Writes = append(step.Writes, Tile{Register: int(r), Shape: d.shapeName(config.Shapes[r])})
		}
	}
	if _, writes := d.Effect(planned); writes == plan.Only(planned.Reg) {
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

func (d *describer) tile(r plan.Reg, v program.Value, shape program.ShapeID) Tile {
	return Tile{Register: int(r), Value: d.valueName(v), Shape: d.shapeName(d.Shapes[shape])}
}

func (d *describer) valueName(v program.Value) string {
	if d.Values[v].Reg == mir.NoReg {
		return "zero"
	}
	return d.Func.RegName(d.Values[v].Reg)
}

func (d *describer) shapeName(shape program.Shape) string {
	if d.shapeNames[shape] == "" {
		d.shapeNames[shape] = d.ShapeName(shape)
	}
	return d.shapeNames[shape]
}
