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
			step.Kind, step.Reason = StepCall, d.terms.Describe(step.Before)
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

func (d *describer) newStep(n decision.Node, planned *decision.Step, edit *tileir.Edit) Step {
	const coldShare, borderMissRate = 0.01, 1.0 / 16
	block, scale, usual := d.Blocks[d.BlockOf(n)].ID, 1.0, 1.0
	if l := d.LoopOf(n); l != none {
		scale, usual = d.counts[l].Scale, d.Blocks[d.Loops[l].First].Freq
	}
	step := Step{
		Guarded: planned.Cold, Cold: d.NodeFreq(n) < coldShare*usual, Block: block, Edge: none, Loop: d.loop(d.LoopOf(n)),
		Before: tileir.Position{Block: block, Index: planned.At}, blamed: tileir.Unknown, Edit: edit,
		Frequency: d.Freq(n, planned) * scale, Reached: d.NodeFreq(n) * scale,
	}
	// The border may guard a config that the plan does not. The first then finds that of the last call, as a rule.
	if edit != nil && edit.Cold && planned.Kind == decision.Configure && !planned.Cold {
		step.Guarded = true
		if d.Configs[planned.Config].Why == decision.FirstUse {
			step.Frequency *= borderMissRate
		}
	}
	if edge := d.EdgeOf(n); edge != nil {
		step.Edge = d.Blocks[edge.To].ID
	}
	return step
}

// addZero adds a step that zeroes a register, in the name of the tile that it starts, at the place of the program's own zero.
func (d *describer) addZero(n decision.Node, planned *decision.Step, edit *tileir.Edit, live decision.RegSet, zeroing reason.Zeroing) {
	step, tile := d.newStep(n, planned, edit), d.tile(planned.Reg, planned.Value, planned.Shape)
	if zeroing.Starts != tileir.NoValue {
		tile.Name, tile.Life = d.reasons.Lives.Name(zeroing.Starts), d.life(zeroing.Starts)
	}
	if zeroing.Zero != tileir.NoValue {
		step.Before = d.Func.Values[zeroing.Zero].Def
		tile.Name = d.reasons.Lives.NameOfZero(zeroing)
	}
	step.Mnemonic, step.Writes = tileir.TILEZERO, []Tile{tile}
	d.keep(&step, live)
	d.add(n, &step, timing.Op{Kind: timing.Zero, Reg: planned.Reg})
}

func (d *describer) addStep(n decision.Node, planned *decision.Step, edit *tileir.Edit, live decision.RegSet) {
	step, why := d.newStep(n, planned, edit), d.reasons.Of(n, planned)
	step.Cause, step.Reason = Cause(why.Cause), why.Words
	op := timing.Op{Kind: timing.Load, Reg: planned.Reg}
	switch planned.Kind {
	case decision.Run:
		run := &d.Ops[planned.Op]
		step.Mnemonic = d.Func.At(step.Before).Mnemonic
		for i, r := range planned.Srcs[:run.UseCount] {
			step.Reads = append(step.Reads, d.read(r, run.Uses[i], run.Shapes[i]))
		}
		switch run.Kind {
		case program.Dot:
			op.Kind, op.Factors = timing.Dot, [2]tileir.Reg(planned.Srcs[1:])
		case program.Read:
			op.Kind, op.Reg = timing.Store, planned.Srcs[0]
		}
	case decision.Spill:
		step.Kind, step.Mnemonic, step.Reads = StepSpill, tileir.TILESTORED, []Tile{d.read(planned.Reg, planned.Value, planned.Shape)}
		op.Kind, op.Address = timing.Store, timing.Address(1+edit.To)
		step.blamed = d.culpritOfSpill(&step, planned)
	case decision.Reload:
		step.Kind, step.Mnemonic, op.Address = StepReload, tileir.TILELOADD, timing.Address(1+edit.From)
	case decision.Repeat:
		step.Kind, step.Mnemonic = StepRepeat, d.Func.At(edit.Of).Mnemonic
	case decision.Configure:
		step.Kind, step.Mnemonic, d.held, op.Kind = StepConfig, tileir.LDTILECFG, [palette.Tiles]Tile{}, timing.LoadConfig
		config := &d.Configs[planned.Config]
		for r := range config.Writes.All() {
			step.Writes = append(step.Writes, Tile{Register: int(r), Shape: d.reasons.ShapeName(config.Shapes[r])})
		}
	default:
		return // it is no AMX instruction
	}
	if why.Call != nil {
		step.blamed = *why.Call
	}
	if _, writes := d.Effect(planned); writes == decision.Only(planned.Reg) {
		step.Writes = []Tile{d.tile(planned.Reg, planned.Value, planned.Shape)}
	}
	if at, isOwn := ownInstr(d.Plan, planned); isOwn {
		step.Kind, step.Before = StepOwn, at
		d.findMove(&step, &op)
	}
	d.keep(&step, live)
	d.add(n, &step, op)
}

// ownInstr returns the instruction of the program that a step does, unless it does it once more.
func ownInstr(p *decision.Plan, step *decision.Step) (at tileir.Position, ok bool) {
	op := step.Op
	if step.Kind == decision.Repeat && step.Why == decision.NoCause { // a load that has moved to its first use
		op = p.Values[step.Value].Op
	} else if step.Kind != decision.Run {
		return at, false
	}
	return p.Position(p.Ops[op].Block, p.Ops[op].At), true
}

// findMove makes a spill or a reload of a store or a load that only keeps a tile in memory.
func (d *describer) findMove(step *Step, op *timing.Op) {
	move, isMove := d.terms.Move(step.Before)
	if !isMove || op.Kind == timing.Dot {
		return
	}
	step.Kind, step.Cause, step.Reason, step.Advice, step.blamed = StepReload, Cause(move.Cause), move.Words, move.Advice, step.Before
	if op.Kind == timing.Store {
		step.Kind = StepSpill
	}
	tile := step.Moved()
	if move.Variable.Name != "" {
		tile.Name = move.Variable.Name
	}
	// The elements of an array share a life, but not an address.
	if tile.Life != nil && !move.Indexed {
		op.Address = timing.Address(-1 - tile.Life.Index)
	}
}

// culpritOfSpill returns the instruction that has made a tile, if its spill goes with that, or else tileir.Unknown.
func (d *describer) culpritOfSpill(step *Step, planned *decision.Step) tileir.Position {
	if last := len(d.report.Steps) - 1; last >= 0 && step.Cause != CauseReconfigure {
		before := &d.report.Steps[last]
		if before.Kind == StepOwn && before.Block == step.Block && len(before.Writes) > 0 && before.Writes[0].Register == int(planned.Reg) {
			return before.Before
		}
	}
	return tileir.Unknown
}

// keep notes what a step has written, and gives it the tiles that outlive it.
func (d *describer) keep(step *Step, live decision.RegSet) {
	if step.Kind != StepConfig && len(step.Writes) > 0 {
		d.held[step.Writes[0].Register] = step.Writes[0]
	}
	for r := range live.All() {
		step.Live[r], step.Lives[r] = d.held[r].Value, d.held[r].Life
	}
}

func (d *describer) add(n decision.Node, step *Step, op timing.Op) {
	step.Cycles, step.Advice = op.Cost(&d.Costs)*step.Frequency, step.advice()
	d.ops = append(d.ops, timing.Counted{Op: op, Frequency: step.Frequency, Loop: int(d.LoopOf(n))})
	d.report.Steps = append(d.report.Steps, *step)
}

// read returns a tile that a step reads. A zero keeps the name that it was made for.
func (d *describer) read(r decision.Reg, v program.Value, shape program.ShapeID) Tile {
	tile := d.tile(r, v, shape)
	if held := d.held[r]; tile.Life == nil && held.Life != nil {
		tile.Name, tile.Life = held.Name, held.Life
	}
	return tile
}

func (d *describer) tile(r decision.Reg, v program.Value, shape program.ShapeID) Tile {
	tile := Tile{Register: int(r), Value: d.ValueName(v), Shape: d.reasons.ShapeName(d.Shapes[shape])}
	tile.Name = tile.Value
	if input := d.Values[v].Input; input != tileir.NoValue {
		tile.Name, tile.Life = d.reasons.Lives.Name(input), d.life(input)
	}
	return tile
}

func (d *describer) life(v tileir.Value) *Life {
	key := d.reasons.Lives.Of(v)
	if d.lives[key] == nil {
		d.lives[key] = &Life{Index: len(d.report.Lives), Name: d.reasons.Lives.NameOfLife(v)}
		d.report.Lives = append(d.report.Lives, d.lives[key])
	}
	return d.lives[key]
}
