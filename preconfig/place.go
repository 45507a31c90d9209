package preconfig

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

// Place adds the configs to a plan that regalloc.Global has allocated, and completes it.
func Place(p *plan.Plan) error {
	if err := p.Advance(plan.Allocated, plan.Complete); err != nil {
		return err
	}
	pl := &placer{Plan: p, liveIn: p.Tidy(), firstPoint: scratch.Make[int32](p.Func.Scratch, len(p.Code)+1)}
	pl.points = scratch.Reserve[point](p.Func.Scratch, len(p.Blocks)+len(p.Loops))
	pl.prepareLoops()
	for n := range plan.Node(len(p.Code)) {
		pl.findPoints(n)
	}
	pl.firstPoint[len(p.Code)] = int32(len(pl.points))
	pl.foresee()
	pl.decide()
	for n := range plan.Node(len(p.Code)) {
		pl.insert(n)
	}
	pl.markSlot()
	if pl.carries {
		p.Tidy()
	}
	return nil
}

type placer struct {
	*plan.Plan
	liveIn     []plan.RegSet // by block
	points     []point
	firstPoint []int32          // by node
	live       []plan.RegSet    // before each step of the node at hand
	forecasts  [][2]program.Dim // at the point at hand: a Dim and its forecast
	carries    bool             // some config has tiles live across it
}

func (p *placer) pointsOf(n plan.Node) []point { return p.points[p.firstPoint[n]:p.firstPoint[n+1]] }

// contents follows what the registers hold through a node.
type contents struct {
	plan.Registers
	shapes [palette.Tiles]program.ShapeID
	// slotsMoved is set once an edge has begun to overwrite slots, so that values may have lost their own.
	slotsMoved bool
}

// insert turns the points of a node into steps.
func (p *placer) insert(n plan.Node) {
	steps, points := p.Code[n], p.pointsOf(n)
	if !slices.ContainsFunc(points, func(at point) bool { return at.action != skip }) {
		p.Code[n] = slices.DeleteFunc(steps, func(step plan.Step) bool { return step.Kind == plan.Prepare })
		return
	}
	held := contents{Registers: *p.registersBefore(n)}
	for r := range held.Used.All() {
		if held.shapes[r] = p.Values[held.Values[r]].Shape; p.Unstored != nil && p.Unstored[held.Values[r]] {
			held.Stored &^= plan.Only(r)
		}
	}
	result := scratch.Reserve[plan.Step](p.Func.Scratch, len(steps)+2*len(points))
	for i := range steps {
		step := &steps[i]
		if len(points) > 0 && int(points[0].step) == i {
			if points[0].action != skip {
				result = p.configure(result, n, &points[0], &held)
			}
			points = points[1:]
		}
		if step.Kind == plan.Prepare || step.Optional && held.Stored.Has(step.Reg) {
			continue
		}
		switch _, writes := p.Effect(step); {
		case step.Optional:
			held.Stored |= plan.Only(step.Reg)
		case step.Kind == plan.Spill:
			held.slotsMoved = p.EdgeOf(n) != nil
		case writes != 0 && step.Kind != plan.Wipe:
			held.Set(step.Reg, step.Value, step.Kind == plan.Reload && step.Slot >= 0)
			held.shapes[step.Reg] = step.Shape
		}
		result = append(result, *step)
	}
	p.Code[n] = result
}

// configure appends a point's config, with the steps that carry the live tiles across it.
func (p *placer) configure(result []plan.Step, n plan.Node, at *point, held *contents) []plan.Step {
	index, guarded := p.position(n, at)
	op, config := p.Code[n][at.step].Op, int32(len(p.Configs))
	if !guarded {
		at.config.Compared, at.config.MayBeUnloaded = [2]plan.RegSet{}, false
	}
	p.Configs = append(p.Configs, at.config)
	add := func(step plan.Step) {
		step.At, step.Cold = index, guarded
		result = append(result, step)
	}
	if guarded {
		result = append(result, plan.Step{Kind: plan.Guard, At: index, Op: config})
	}
	var restores [palette.Tiles]plan.Step
	for r := range at.live.All() {
		v := held.Values[r]
		canRepeat := p.NeedsNoSlot(v) || op != none && p.CanRepeatBefore(v, op)
		if edge := p.EdgeOf(n); edge != nil {
			canRepeat = p.CanRepeatAfter(v, edge.From)
		}
		restore, save := p.FetchStep(v, r, canRepeat, plan.Reconfigure), p.SpillStep(v, r, plan.Reconfigure)
		restore.Shape, restore.Op, save.Op = held.shapes[r], op, op
		if held.slotsMoved {
			save.Optional, save.Slot, restore.Slot = false, plan.CarriedSlot(r), plan.CarriedSlot(r)
		}
		if restore.Kind == plan.Reload && (held.slotsMoved || !held.Stored.Has(r)) {
			if add(save); !guarded && save.Optional {
				held.Stored |= plan.Only(r)
			}
		}
		restores[r], p.carries = restore, true
	}
	add(plan.Step{Kind: plan.Configure, Op: config})
	for r := range at.live.All() {
		add(restores[r])
	}
	return result
}

// position returns the instruction before which a point's code goes, and whether it can have a guard there.
// Code that computes moves up a little if that spares saving the flags.
func (p *placer) position(n plan.Node, at *point) (index int32, guarded bool) {
	steps, block := p.Code[n], p.BlockOf(n)
	index, id := steps[at.step].At, p.Blocks[block].ID
	if at.action == load && at.config.Clamped == 0 {
		return index, false
	}
	canSplit := func(busy x86.Busy) bool { return at.action == guard && busy&(x86.Pinned|x86.FlagsLeave) == 0 }
	if edge := p.EdgeOf(n); edge != nil {
		if len(p.Blocks[block].Succs) > 1 {
			return index, canSplit(p.Phys.Entering(p.Blocks[edge.To].ID))
		}
		return index, canSplit(p.Phys.Before(mir.Position{Block: id, Index: int32(p.Func.Blocks[id].FirstTerminator())}))
	}
	earliest := int32(p.Func.Blocks[id].FirstOrdinary())
	if at.step > 0 {
		if previous := &steps[at.step-1]; previous.Kind == plan.Wipe {
			earliest = p.Ops[previous.Op].Aux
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
		if p.Phys.Before(mir.Position{Block: id, Index: i}) == 0 {
			index = i
			break
		}
	}
	// An edge that leaves early must stay with the last part of a block that is split.
	leftEarly := slices.ContainsFunc(p.Blocks[block].Succs, func(e int32) bool {
		return p.Blocks[p.Edges[e].To].Rigid && p.ExitIndex(e) < index
	})
	return index, !leftEarly && canSplit(p.Phys.Before(mir.Position{Block: id, Index: index}))
}

// markSlot decides what the guards expect of the config in memory.
func (p *placer) markSlot() {
	looksIfLoaded := false
	for i := range p.Configs {
		config := &p.Configs[i]
		compared := config.Compared[0] | config.Compared[1]
		looksIfLoaded = looksIfLoaded || config.MayBeUnloaded
		for r := range compared.All() {
			if !config.Shapes[r].IsConstant() {
				p.Foreseen |= plan.Only(r)
			}
		}
	}
	if looksIfLoaded {
		return
	}
	for _, steps := range p.Code {
		for i := range steps {
			steps[i].Unload = false
		}
	}
}
