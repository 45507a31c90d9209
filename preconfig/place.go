package preconfig

// Place finds the points where a config may be needed (points.go), adds guesses at later shapes to each (foresight.go),
// decides which of them load, guard or do nothing (knowledge.go), and then writes them as steps.
//
// Invariant: each tile that is live across a config is restored behind it, in the same register and under the same guard.

import (
	"slices"

	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/tileir"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// Place adds the configs to a plan that regalloc.Global has allocated, and completes it.
func Place(handle *plan.Plan) error {
	p, err := decision.Advance(handle, decision.Allocated, decision.Complete)
	if err != nil {
		return err
	}
	pl := &placer{Plan: p, liveIn: p.Tidy(), firstPoint: scratch.Make[int32](p.Memory, len(p.Code)+1)}
	pl.points = scratch.Reserve[point](p.Memory, len(p.Blocks)+len(p.Loops))
	pl.prepareLoops()
	for n := range decision.Node(len(p.Code)) {
		pl.findPoints(n)
	}
	pl.firstPoint[len(p.Code)] = int32(len(pl.points))
	pl.foresee()
	pl.decide()
	pl.estimateMisses()
	for n := range decision.Node(len(p.Code)) {
		pl.insert(n)
	}
	pl.findForeseen()
	if pl.carries {
		p.Tidy()
	}
	return nil
}

type placer struct {
	*decision.Plan
	liveIn     []decision.RegSet // by block
	points     []point
	firstPoint []int32           // by node
	live       []decision.RegSet // before each step of the node at hand
	forecasts  [][2]program.Dim  // at the point at hand: a Dim and its forecast
	carries    bool              // some config has tiles live across it
}

func (p *placer) pointsOf(n decision.Node) []point {
	return p.points[p.firstPoint[n]:p.firstPoint[n+1]]
}

// contents follows what the registers hold through a node.
type contents struct {
	decision.Registers
	shapes [palette.Tiles]program.ShapeID
	// slotsMoved is set once an edge has begun to overwrite slots, so that values may have lost their own.
	slotsMoved bool
}

// insert turns the points of a node into steps.
func (p *placer) insert(n decision.Node) {
	steps, points := p.Code[n], p.pointsOf(n)
	if !slices.ContainsFunc(points, func(at point) bool { return at.action != skip }) {
		p.Code[n] = slices.DeleteFunc(steps, func(step decision.Step) bool { return step.Kind == decision.Prepare })
		return
	}
	held := contents{Registers: *p.registersBefore(n)}
	for r := range held.Used.All() {
		if held.shapes[r] = p.Values[held.Values[r]].Shape; p.Unstored != nil && p.Unstored[held.Values[r]] {
			held.Stored &^= decision.Only(r)
		}
	}
	result := scratch.Reserve[decision.Step](p.Memory, len(steps)+2*len(points))
	for i := range steps {
		step := &steps[i]
		if len(points) > 0 && int(points[0].step) == i {
			if points[0].action != skip {
				result = p.configure(result, n, &points[0], &held)
			}
			points = points[1:]
		}
		if step.Kind == decision.Prepare || step.Optional && held.Stored.Has(step.Reg) {
			continue
		}
		switch _, writes := p.Effect(step); {
		case step.Optional:
			held.Stored |= decision.Only(step.Reg)
		case step.Kind == decision.Spill:
			held.slotsMoved = p.EdgeOf(n) != nil
		case writes != 0 && step.Kind != decision.Wipe:
			held.Set(step.Reg, step.Value, step.Kind == decision.Reload && step.Slot >= 0)
			held.shapes[step.Reg] = step.Shape
		}
		result = scratch.Append(p.Memory, result, *step)
	}
	p.Code[n] = result
}

// configure appends a point's config, with the steps that carry the live tiles across it.
func (p *placer) configure(result []decision.Step, n decision.Node, at *point, held *contents) []decision.Step {
	index, guarded := p.position(n, at)
	op, config := p.Code[n][at.step].Op, int32(len(p.Configs))
	if !guarded {
		at.config.Compared, at.config.MayBeUnloaded = [2]decision.RegSet{}, false
	}
	p.Configs = scratch.Append(p.Memory, p.Configs, at.config)
	add := func(step decision.Step) {
		step.At, step.Cold, step.Config = index, guarded, config
		result = scratch.Append(p.Memory, result, step)
	}
	if guarded {
		result = scratch.Append(p.Memory, result, decision.Step{Kind: decision.Guard, At: index, Op: none, Config: config})
	}
	var restores [palette.Tiles]decision.Step
	for r := range at.live.All() {
		v := held.Values[r]
		canRepeat := p.NeedsNoSlot(v) || op != none && p.CanRepeatBefore(v, op)
		if edge := p.EdgeOf(n); edge != nil {
			canRepeat = p.CanRepeatAfter(v, edge.From)
		}
		restore, save := p.FetchStep(v, r, canRepeat, decision.Reconfigure), p.SpillStep(v, r, decision.Reconfigure)
		restore.Shape, restore.Op, save.Op = held.shapes[r], op, op
		if held.slotsMoved {
			save.Optional, save.Slot, restore.Slot = false, decision.CarriedSlot(r), decision.CarriedSlot(r)
		}
		if restore.Kind == decision.Reload && (held.slotsMoved || !held.Stored.Has(r)) {
			if add(save); !guarded && save.Optional {
				held.Stored |= decision.Only(r)
			}
		}
		restores[r], p.carries = restore, true
	}
	add(decision.Step{Kind: decision.Configure, Op: none})
	for r := range at.live.All() {
		add(restores[r])
	}
	return result
}

// position returns the instruction before which a point's code goes, and whether it can have a guard there.
// Code that computes moves up a little if that spares saving the flags.
func (p *placer) position(n decision.Node, at *point) (index int32, guarded bool) {
	steps, block := p.Code[n], p.BlockOf(n)
	index, instrs := steps[at.step].At, p.Instrs(block)
	if at.action == load && at.config.Clamped == 0 {
		return index, false
	}
	canSplit := func(busy tileir.Busy) bool { return at.action == guard && busy&tileir.NoGuard == 0 }
	if edge := p.EdgeOf(n); edge != nil {
		if len(p.Blocks[block].Succs) > 1 {
			return index, canSplit(edge.Input.Busy)
		}
		return index, canSplit(instrs[p.Input(block).FirstTerminator()].Busy)
	}
	earliest := p.Input(block).FirstOrdinary()
	if at.step > 0 {
		if previous := &steps[at.step-1]; previous.Kind == decision.Wipe || previous.Kind == decision.Stop {
			earliest = p.Ops[previous.Op].After
		} else {
			earliest = previous.At + 1
		}
	}
	for r := range at.config.Writes.All() {
		for _, d := range at.config.Shapes[r] {
			if !d.IsConstant() && p.Dim(d).Block == block {
				earliest = max(earliest, p.Dim(d).At+1)
			}
		}
	}
	for i := index; i >= earliest; i-- {
		if instrs[i].Busy == 0 {
			index = i
			break
		}
	}
	return index, canSplit(instrs[index].Busy)
}

// findForeseen finds the entries that guards compare with run-time shapes.
func (p *placer) findForeseen() {
	for i := range p.Configs {
		config := &p.Configs[i]
		for r := range (config.Compared[0] | config.Compared[1]).All() {
			if !config.Shapes[r].IsConstant() {
				p.Foreseen |= decision.Only(r)
			}
		}
	}
}
