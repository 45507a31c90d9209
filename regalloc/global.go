package regalloc

import (
	"github.com/tilecfg/tilecfg/internal/plan"
	"github.com/tilecfg/tilecfg/internal/program"
	"github.com/tilecfg/tilecfg/internal/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// Global allocates a plan whose registers preconfig.Divide has shared among shapes. preconfig.Place comes next.
//
// It runs through the blocks in order with the contents of the eight registers,
// and then reconciles the ends of each edge. If loops have spill code, it does
// so again with other choices of what each loop keeps, and takes the cheapest.
func Global(p *plan.Plan) error {
	if err := p.Advance(plan.Divided, plan.Allocated); err != nil {
		return err
	}
	a := newGlobal(p)
	a.search()
	return nil
}

type global struct {
	*plan.Plan
	code
	layouts
	groups []groupState // by group
	values []valueState
	loops  []loopState
	total  float64 // the modelled cost of this round's spill code

	block   int32
	op      int32
	pos     program.Pos
	regs    plan.Registers
	unread  plan.RegSet                  // loaded in this block and not read since
	claimed [palette.Tiles]program.Value // the group with phis that each register last held

	// Where new steps are charged, and their At.
	freq    float64
	account int32
	at      int32

	mover      mover
	candidates []candidate
}

type groupState struct {
	hasPhi      bool
	end         program.Pos // of its last range
	place       place
	reg         plan.Reg
	lastEvicted program.Pos
}

// place says where the values of a group would best be, given the phis that have been placed.
type place uint8

const (
	anywhere place = iota
	inRegister
	inMemory
)

type valueState struct {
	why plan.Cause // it last left the registers
	fit uint8
	// storeAhead is set once the value is seen to be spilled in a loop that it is defined outside of.
	storeAhead, storeAheadNext bool
}

func newGlobal(p *plan.Plan) *global {
	a := &global{
		Plan: p, layouts: newLayouts(p),
		groups: scratch.Make[groupState](p.Func.Scratch, len(p.Values)), values: scratch.Make[valueState](p.Func.Scratch, len(p.Values)), loops: scratch.Make[loopState](p.Func.Scratch, len(p.Loops)),
	}
	a.steps = scratch.Reserve[plan.Step](p.Func.Scratch, len(p.Ops)+len(p.Ops)/2)
	a.mover = mover{Plan: p, policy: a}
	p.Entry, p.Exit = scratch.Make[plan.Registers](p.Func.Scratch, len(p.Blocks)), scratch.Make[plan.Registers](p.Func.Scratch, len(p.Blocks))
	for v := range p.Values {
		if info := &p.Values[v]; len(info.Ranges) > 0 {
			group := &a.groups[info.Group]
			group.hasPhi, group.end = group.hasPhi || info.Kind == program.Merged, max(group.end, info.Ranges[len(info.Ranges)-1].To)
		}
	}
	return a
}

func (a *global) group(v program.Value) *groupState { return &a.groups[a.Values[v].Group] }

// round allocates the whole function once.
func (a *global) round() {
	a.code, a.total, a.claimed = code{steps: a.steps[:0]}, 0, [palette.Tiles]program.Value{}
	a.unbindAll()
	a.Handovers = a.Handovers[:0]
	for g := range a.groups {
		a.groups[g].place, a.groups[g].lastEvicted = anywhere, none
	}
	for l := range a.loops {
		a.loops[l].cost = 0
	}
	for a.block = 0; int(a.block) < len(a.Blocks); a.block++ {
		block := &a.Blocks[a.block]
		a.freq, a.account, a.pos, a.unread = block.Freq, block.Loop, block.Start, 0
		a.enter()
		a.Entry[a.block] = a.regs
		for a.op = block.FirstOp; a.op < block.EndOp; a.op++ {
			a.pos, a.at = a.pos+2, a.Ops[a.op].At
			a.visit(&a.Ops[a.op])
		}
		a.Exit[a.block], a.Code[a.block] = a.regs, a.take()
		for loop := block.Loop; loop != none && a.Loops[loop].End == a.block+1; loop = a.Loops[loop].Parent {
			a.rank(loop)
		}
	}
	a.op = none
	for e := range int32(len(a.Edges)) {
		edge := &a.Edges[e]
		if to := &a.Blocks[edge.To]; len(to.Preds) > 1 && !to.Rigid && (len(to.Phis) > 0 || a.Exit[edge.From] != a.Entry[edge.To]) {
			a.freq, a.account, a.at, a.block = edge.Freq, to.Loop, int32(len(a.Instrs(edge.From))), edge.From
			a.mover.resolve(e, &a.Exit[edge.From], &a.Entry[edge.To])
		}
		a.Code[a.EdgeNode(e)] = a.take()
	}
}

func (a *global) charge(cycles float64) {
	if a.total += cycles; a.account != none {
		a.loops[a.account].cost += cycles
	}
}

func (a *global) emit(step plan.Step) {
	step.At, step.Op = a.at, a.op
	a.steps = append(a.steps, step)
	switch {
	case step.Optional:
		home := a.Values[step.Value].Block
		if !a.InLoop(home, a.Blocks[a.block].Loop) {
			a.values[step.Value].storeAheadNext = true
		}
		a.charge(a.Costs.Store * min(a.freq, a.Blocks[home].Freq))
	case step.Kind != plan.Zero: // the program pays for its zeros anyway
		a.charge(a.Cost(&step) * a.freq)
	}
}

func (a *global) mayRepeat(v program.Value, after int32) bool { return a.CanRepeatAfter(v, after) }

func (a *global) visit(op *program.Op) {
	if op.Kind == program.Wipe {
		a.wipe(op)
		return
	}
	if a.switchTo(a.op) || a.op == a.Blocks[a.block].FirstOp {
		for r := range a.regs.Used.All() {
			if !a.mayStay(a.regs.Values[r], r) {
				a.evict(r, plan.Reconfigure)
			}
		}
	}
	srcs := a.placeOperands(op)
	result := srcs[0]
	if op.Kind == program.Load || op.Kind == program.Get {
		shape := a.Values[op.Def].Shape
		if a.regsFor(shape)&^a.regs.Used == 0 && len(a.Values[op.Def].Reads) > 0 && a.NeedsNoSlot(op.Def) {
			// Evict nothing for a load that can just as well wait for its first use.
			a.values[op.Def].why = plan.NoCause
			a.charge(-a.Costs.Load * a.freq)
			return
		}
		result = a.vacate(op.Def, shape, 0)
		a.unread |= plan.Only(result)
	}
	a.emit(a.RunStep(a.op, result, srcs))
	for _, r := range srcs[:op.UseCount] {
		if a.unread &^= plan.Only(r); a.regs.Used.Has(r) && !a.IsLive(a.regs.Values[r], a.pos+1) {
			a.regs.Free(r)
		}
	}
	if op.Def != none && len(a.Values[op.Def].Reads) > 0 {
		a.hold(result, op.Def, false)
	}
}

func (a *global) wipe(op *program.Op) {
	why := plan.Call
	if op.KeepsConfig {
		why = plan.Join
	}
	for r := range a.regs.Used.All() {
		a.evict(r, why)
	}
	if !op.KeepsConfig {
		a.emit(a.RunStep(a.op, 0, [3]plan.Reg{}))
	}
}

// hold puts a value in a register, and steers the rest of its group there.
func (a *global) hold(r plan.Reg, v program.Value, stored bool) {
	a.regs.Set(r, v, stored)
	if group := a.group(v); group.hasPhi && group.place == anywhere {
		group.place, group.reg, a.claimed[r] = inRegister, r, a.Values[v].Group
	}
}

// placeOperands brings an op's operands into different registers. One that the
// op will overwrite or that only the op wants is not recorded in regs.
func (a *global) placeOperands(op *program.Op) (srcs [3]plan.Reg) {
	var locked plan.RegSet
	var placed [3]bool
	isDot := op.Kind == program.Dot
	for i, v := range op.Uses[:op.UseCount] {
		r, ok := a.regs.Find(v)
		if ok && !locked.Has(r) && op.Shapes[i] == a.Values[v].Shape && !(isDot && i == 0 && a.shouldCopyAccumulator(op)) {
			srcs[i], placed[i], locked = r, true, locked|plan.Only(r)
		}
	}
	for i, v := range op.Uses[:op.UseCount] {
		if placed[i] {
			continue
		}
		heir := v
		if isDot && i == 0 {
			heir = op.Def
		}
		srcs[i] = a.vacate(heir, op.Shapes[i], locked)
		locked |= plan.Only(srcs[i])
		reshaped := op.Shapes[i] != a.Values[v].Shape
		fetch := a.FetchStep(v, srcs[i], a.CanRepeatBefore(v, a.op), a.values[v].why)
		fetch.Shape, fetch.Fit = op.Shapes[i], a.values[v].fit
		original, isCopy := a.regs.Find(v)
		switch {
		case reshaped:
			fetch.Why = plan.Undefined
		case isCopy && heir == v:
			fetch.Why = plan.SameOperand
		case isCopy:
			fetch.Why = plan.StillLive
		}
		if isCopy && fetch.Kind == plan.Reload {
			a.store(original, fetch.Why)
		}
		a.emit(fetch)
		if !isCopy && !reshaped && heir == v && fetch.Kind != plan.Zero {
			a.regs.Set(srcs[i], v, true) // if it needs a slot, it is there
		}
	}
	if acc := op.Uses[0]; isDot && placed[0] {
		if a.unread &^= plan.Only(srcs[0]); a.IsLive(acc, a.pos+1) {
			a.evict(srcs[0], plan.StillLive)
		}
		a.regs.Free(srcs[0])
	}
	return srcs
}

// shouldCopyAccumulator reports whether a dot product had better work on a copy of an accumulator that is needed later.
func (a *global) shouldCopyAccumulator(op *program.Op) bool {
	acc := op.Uses[0]
	if !a.IsLive(acc, a.pos+1) {
		return false
	}
	free := a.regsFor(op.Shapes[0]) &^ a.regs.Used
	r, _ := a.regs.Find(acc)
	result := a.group(op.Def)
	return acc == op.Uses[1] || acc == op.Uses[2] ||
		result.place == inRegister && free.Has(result.reg) ||
		result.place != inRegister && free != 0 && a.isPinned(r)
}

func (a *global) store(r plan.Reg, why plan.Cause) {
	if v := a.regs.Values[r]; !a.regs.Stored.Has(r) && !a.NeedsNoSlot(v) {
		spill := a.SpillStep(v, r, why)
		spill.Fit = uint8(a.regsFor(spill.Shape).Len())
		a.emit(spill)
		a.regs.Stored |= plan.Only(r)
	}
}

func (a *global) evict(r plan.Reg, why plan.Cause) {
	v := a.regs.Values[r]
	a.store(r, why)
	if a.unread.Has(r) && a.NeedsNoSlot(v) {
		why = plan.NoCause
		a.charge(-a.Costs.Load * a.freq) // Tidy will drop the load
	}
	a.values[v].why, a.values[v].fit = why, uint8(a.regsFor(a.Values[v].Shape).Len())
	a.group(v).lastEvicted = a.pos
	a.regs.Free(r)
	a.unread &^= plan.Only(r)
}

// vacate returns an empty register for a value, and evicts another value if it must.
func (a *global) vacate(v program.Value, shape program.ShapeID, locked plan.RegSet) plan.Reg {
	allowed := a.regsFor(shape) &^ locked
	if allowed == 0 {
		allowed = ^locked // a phi has stayed in a register of another shape
	}
	if free := allowed &^ a.regs.Used; free != 0 {
		return a.choose(v, free)
	}
	victim, best := plan.Reg(0), -1.0
	for r := range allowed.All() {
		if gain := a.evictionGain(r); gain > best {
			victim, best = r, gain
		}
	}
	a.evict(victim, plan.Pressure)
	return victim
}

// choose takes the register of the value's group, or else one that no other group will come back to.
func (a *global) choose(v program.Value, free plan.RegSet) plan.Reg {
	if group := a.group(v); group.place == inRegister && free.Has(group.reg) {
		return group.reg
	}
	for r := range free.All() {
		if other := &a.groups[a.claimed[r]]; other.place != inRegister || other.reg != r || other.end <= a.pos {
			return r
		}
	}
	return free.First()
}

// evictionGain is the time for which evicting a value frees its register, per cycle that it costs.
func (a *global) evictionGain(r plan.Reg) float64 {
	const almostFree, pinnedDiscount = 1.0 / 64, 1e-12
	v := a.regs.Values[r]
	distance, read := a.NextUse(v, a.block, a.pos)
	cost := a.Costs.Load
	switch {
	case a.NeedsNoSlot(v):
		if a.unread.Has(r) && read.Block == a.block && read.At >= a.pos {
			cost = almostFree
		}
	case a.group(v).place == inMemory && read.Phi != none:
		cost = almostFree // it is on its way to a phi in memory
	case !a.regs.Stored.Has(r) && a.InLoop(a.Values[v].Block, a.Blocks[a.block].Loop):
		cost += a.Costs.Store
	}
	gain := float64(distance+1) / (cost + almostFree)
	if a.isPinned(r) {
		return gain * pinnedDiscount
	}
	return gain
}
