package tilecfg

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/analysis/timing"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

func (d *describer) newStep(n decision.Node, planned *decision.Step, edit *tileir.Edit) Step {
	const coldShare, borderMissRate = 0.01, 1.0 / 16
	block, scale, usual := d.Blocks[d.BlockOf(n)].ID, 1.0, 1.0
	if l := d.LoopOf(n); l != none {
		scale, usual = d.counts[l].Scale, d.Blocks[d.Loops[l].First].Freq
		// The weights know nothing of the trip count, so they may close a loop more often than it goes round.
		if edge := d.EdgeOf(n); edge != nil && edge.To == d.Loops[l].First && edge.Freq > 0 && usual*scale > d.counts[l].Entries {
			scale = min(scale, (usual*scale-d.counts[l].Entries)/edge.Freq)
		}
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
	op, isAMX := timing.OfStep(d.Plan, planned)
	if !isAMX {
		return
	}
	step, why := d.newStep(n, planned, edit), d.reasons.Of(n, planned)
	step.Cause, step.Reason = Cause(why.Cause), why.Words
	switch planned.Kind {
	case decision.Run:
		run := &d.Ops[planned.Op]
		step.Mnemonic = d.Func.At(step.Before).Mnemonic
		for i, r := range planned.Srcs[:run.UseCount] {
			step.Reads = append(step.Reads, d.read(r, run.Uses[i], run.Shapes[i]))
		}
	case decision.Spill:
		step.Kind, step.Mnemonic, step.Reads = StepSpill, tileir.TILESTORED, []Tile{d.read(planned.Reg, planned.Value, planned.Shape)}
		step.blamed = d.culpritOfSpill(&step, planned)
	case decision.Reload:
		step.Kind, step.Mnemonic = StepReload, tileir.TILELOADD
	case decision.Repeat:
		step.Kind, step.Mnemonic = StepRepeat, d.Func.At(edit.Of).Mnemonic
	case decision.Configure:
		step.Kind, step.Mnemonic, d.held = StepConfig, tileir.LDTILECFG, [palette.Tiles]Tile{}
		config := &d.Configs[planned.Config]
		for r := range config.Writes.All() {
			step.Writes = append(step.Writes, Tile{Register: int(r), Shape: d.reasons.ShapeName(config.Shapes[r])})
		}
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
		op.Address = timing.Address(len(d.Values) + 1 + tile.Life.Index) // beyond those of the slots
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
