package regalloc

// Invariants, before each op: a live value is in at most one register. If it is in none, or that register is marked Stored, it is in its
// slot, or can be had without one, as a zero or by repeating its load. Entry and Exit record the registers at the ends of each block.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/plan"
)

// Global allocates a plan whose registers preconfig.Divide has shared among shapes. preconfig.Place comes next.
//
// It runs through the blocks in order with the contents of the eight registers,
// and then reconciles the ends of each edge. If loops have spill code, it does
// so again with other choices of what each loop keeps, and with other rules of thumb, and takes the cheapest.
func Global(handle *plan.Plan) error {
	p, err := decision.Advance(handle, decision.Divided, decision.Allocated)
	if err != nil {
		return err
	}
	a := newGlobal(p)
	a.searchPolicies()
	return nil
}

type global struct {
	*decision.Plan
	code
	layouts
	policy policy
	// disagrees marks the join rules that would have decided otherwise somewhere in this search.
	disagrees [joinRules]bool
	groups    []groupState // by group
	values    []valueState
	loops     []loopState
	total     float64 // the modelled cost of this round's spill code

	block   int32
	op      int32
	pos     program.Pos
	regs    decision.Registers
	unread  decision.RegSet              // loaded in this block and not read since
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
	reg         decision.Reg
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
	why decision.Cause // it last left the registers
	fit uint8
	// storeAhead is set once the value is seen to be spilled in a loop that it is defined outside of.
	storeAhead, storeAheadNext bool
}

func newGlobal(p *decision.Plan) *global {
	a := scratch.New(p.Memory, global{
		Plan: p, layouts: newLayouts(p),
		groups: scratch.Make[groupState](p.Memory, len(p.Values)), values: scratch.Make[valueState](p.Memory, len(p.Values)), loops: scratch.Make[loopState](p.Memory, len(p.Loops)),
	})
	a.steps = scratch.Reserve[decision.Step](p.Memory, len(p.Ops)+len(p.Ops)/2)
	a.mover = mover{Plan: p, policy: a}
	p.Entry, p.Exit = scratch.Make[decision.Registers](p.Memory, len(p.Blocks)), scratch.Make[decision.Registers](p.Memory, len(p.Blocks))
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

func (a *global) emit(step decision.Step) {
	step.At, step.Op = a.at, a.op
	a.steps = scratch.Append(a.Memory, a.steps, step)
	switch {
	case step.Optional:
		home := a.Values[step.Value].Block
		if !a.InLoop(home, a.Blocks[a.block].Loop) {
			a.values[step.Value].storeAheadNext = true
		}
		a.charge(a.Costs.Store * min(a.freq, a.Blocks[home].Freq))
	case step.Kind != decision.Zero: // the program pays for its zeros anyway
		a.charge(a.Cost(&step) * a.freq)
	}
}

func (a *global) mayRepeat(v program.Value, after int32) bool { return a.CanRepeatAfter(v, after) }
