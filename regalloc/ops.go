package regalloc

// Invariants: the operands of an op are in different registers, and a register that holds one is never evicted for another.
// A dot product overwrites its accumulator, so one that is still live is stored or copied first.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
)

func (a *global) visit(op *program.Op) {
	switch {
	case op.Kind == program.Wipe:
		a.wipe(op)
		return
	case op.Kind == program.Stop:
		a.emit(a.RunStep(a.op, 0, [3]decision.Reg{}))
		return
	case op.Idle:
		a.emit(a.IdleStep(a.op))
		return
	}
	if a.switchTo(a.op) || a.op == a.Blocks[a.block].FirstOp || a.Ops[a.op-1].Kind == program.Stop {
		for r := range a.regs.Used.All() {
			if !a.mayStay(a.regs.Values[r], r) {
				a.evict(r, decision.Reconfigure)
			}
		}
	}
	srcs := a.placeOperands(op)
	result := srcs[0]
	if op.Kind == program.Load || op.Kind == program.Get {
		shape := a.Values[op.Def].Shape
		if a.regsFor(shape)&^a.regs.Used == 0 && len(a.Values[op.Def].Reads) > 0 && a.NeedsNoSlot(op.Def) {
			// Evict nothing for a load that can just as well wait for its first use.
			a.values[op.Def].why = decision.NoCause
			a.charge(-a.Costs.Load * a.freq)
			return
		}
		result = a.vacate(op.Def, shape, 0)
		a.unread |= decision.Only(result)
	}
	a.emit(a.RunStep(a.op, result, srcs))
	for _, r := range srcs[:op.UseCount] {
		if a.unread &^= decision.Only(r); a.regs.Used.Has(r) && !a.IsLive(a.regs.Values[r], a.pos+1) {
			a.regs.Free(r)
		}
	}
	if op.Def != none && len(a.Values[op.Def].Reads) > 0 {
		a.hold(result, op.Def, false)
	}
}

func (a *global) wipe(op *program.Op) {
	why := decision.Call
	if op.KeepsConfig {
		why = decision.Join
	}
	for r := range a.regs.Used.All() {
		a.evict(r, why)
	}
	if !op.KeepsConfig {
		a.emit(a.RunStep(a.op, 0, [3]decision.Reg{}))
	}
}

// hold puts a value in a register, and steers the rest of its group there.
func (a *global) hold(r decision.Reg, v program.Value, stored bool) {
	a.regs.Set(r, v, stored)
	if group := a.group(v); group.hasPhi && group.place == anywhere {
		group.place, group.reg, a.claimed[r] = inRegister, r, a.Values[v].Group
	}
}

// placeOperands brings an op's operands into different registers. One that the
// op will overwrite or that only the op wants is not recorded in regs.
func (a *global) placeOperands(op *program.Op) (srcs [3]decision.Reg) {
	var locked decision.RegSet
	var placed [3]bool
	isDot := op.Kind == program.Dot
	for i, v := range op.Uses[:op.UseCount] {
		r, ok := a.regs.Find(v)
		wantsCopy := ok && isDot && i == 0 && a.shouldCopyAccumulator(op)
		if ok && !wantsCopy && !locked.Has(r) && op.Shapes[i] == a.Values[v].Shape {
			srcs[i], placed[i], locked = r, true, locked|decision.Only(r)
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
		locked |= decision.Only(srcs[i])
		reshaped := op.Shapes[i] != a.Values[v].Shape
		fetch := a.FetchStep(v, srcs[i], a.CanRepeatBefore(v, a.op), a.values[v].why)
		fetch.Shape, fetch.Fit = op.Shapes[i], a.values[v].fit
		original, isCopy := a.regs.Find(v)
		switch {
		case reshaped:
			fetch.Why = decision.Undefined
		case isCopy && heir == v:
			fetch.Why = decision.SameOperand
		case isCopy:
			fetch.Why = decision.StillLive
		}
		if isCopy && fetch.Kind == decision.Reload {
			a.store(original, fetch.Why)
		}
		a.emit(fetch)
		if !isCopy && !reshaped && heir == v && fetch.Kind != decision.Zero {
			a.regs.Set(srcs[i], v, true) // if it needs a slot, it is there
		}
	}
	if acc := op.Uses[0]; isDot && placed[0] {
		if a.unread &^= decision.Only(srcs[0]); a.IsLive(acc, a.pos+1) {
			a.evict(srcs[0], decision.StillLive)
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

func (a *global) store(r decision.Reg, why decision.Cause) {
	if v := a.regs.Values[r]; !a.regs.Stored.Has(r) && !a.NeedsNoSlot(v) {
		spill := a.SpillStep(v, r, why)
		spill.Fit = uint8(a.regsFor(spill.Shape).Len())
		a.emit(spill)
		a.regs.Stored |= decision.Only(r)
	}
}

func (a *global) evict(r decision.Reg, why decision.Cause) {
	v := a.regs.Values[r]
	a.store(r, why)
	if a.unread.Has(r) && a.NeedsNoSlot(v) {
		why = decision.NoCause
		a.charge(-a.Costs.Load * a.freq) // Tidy will drop the load
	}
	a.values[v].why, a.values[v].fit = why, uint8(a.regsFor(a.Values[v].Shape).Len())
	a.group(v).lastEvicted = a.pos
	a.regs.Free(r)
	a.unread &^= decision.Only(r)
}

// vacate returns an empty register for a value, and evicts another value if it must.
func (a *global) vacate(v program.Value, shape program.ShapeID, locked decision.RegSet) decision.Reg {
	allowed := a.regsFor(shape) &^ locked
	if allowed == 0 {
		allowed = ^locked // a phi has stayed in a register of another shape
	}
	if free := allowed &^ a.regs.Used; free != 0 {
		return a.choose(v, free)
	}
	victim, best := decision.Reg(0), -1.0
	for r := range allowed.All() {
		if gain := a.evictionGain(r); gain > best {
			victim, best = r, gain
		}
	}
	a.evict(victim, decision.Pressure)
	return victim
}

// choose takes the register of the value's group, or else one that no other group will come back to.
func (a *global) choose(v program.Value, free decision.RegSet) decision.Reg {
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
func (a *global) evictionGain(r decision.Reg) float64 {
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
	if a.policy.ignoresCost && cost > almostFree {
		gain = float64(distance + 1)
	}
	if a.policy.evictsColdReads {
		gain *= max(a.freq/a.Blocks[read.Block].Freq, 1)
	}
	if a.isPinned(r) {
		return gain * pinnedDiscount
	}
	return gain
}
