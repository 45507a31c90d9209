package regalloc

// Invariants: a block with one predecessor starts as that one ends. A rigid block and an idle join start with nothing in registers.
// Any other choice is right, since the edges are reconciled afterwards (moves.go).

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// candidate is a value that could start a block in a register.
type candidate struct {
	value    program.Value
	distance int // to its next read
	reg      decision.Reg
	resident bool    // some predecessor has it in reg
	regFreq  float64 // of the busiest such predecessor
	freq     float64 // of all that have it in a register, or make it for nothing
	stored   bool    // on every edge
}

// enter decides what the registers hold at the start of the current block.
func (a *global) enter() {
	block := &a.Blocks[a.block]
	a.regs = decision.Registers{}
	if len(block.Preds) == 0 || block.Rigid {
		return
	}
	if len(block.Preds) == 1 {
		a.regs = a.Exit[a.Edges[block.Preds[0]].From]
		for r := range a.regs.Used.All() {
			if !a.IsLiveIn(a.regs.Values[r], a.block) {
				a.regs.Free(r)
			}
		}
		return
	}
	arriving := a.listCandidates(block)
	switch {
	case block.Idle:
		a.candidates = a.candidates[:0]
	case a.IsHeader(a.block):
		a.selectForLoop(block.Loop)
	default:
		a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool { return !a.keepsAtJoin(c, arriving) })
	}
	a.seatCandidates(block)
	for _, phi := range block.Phis {
		group := a.group(phi.Def)
		if r, ok := a.regs.Find(phi.Def); ok && (group.place != inRegister || a.IsHeader(a.block)) {
			group.place, group.reg, a.claimed[r] = inRegister, r, a.Values[phi.Def].Group
		} else if !ok {
			a.values[phi.Def].why = decision.Join
			if a.IsHeader(a.block) {
				group.place = inMemory
			}
		}
	}
}

// listCandidates lists the phis and what the predecessors so far have in registers. It returns their frequency.
func (a *global) listCandidates(block *program.Block) (arriving float64) {
	a.candidates = a.candidates[:0]
	for _, phi := range block.Phis {
		a.addCandidate(phi.Def)
	}
	for _, e := range block.Preds {
		edge := &a.Edges[e]
		if edge.IsBack() {
			continue
		}
		exit := &a.Exit[edge.From]
		arriving += edge.Freq
		for i, phi := range block.Phis {
			input := phi.Inputs[edge.Slot]
			if r, ok := exit.Find(input); ok {
				a.candidates[i].arrive(r, edge.Freq, false)
			} else if a.NeedsNoSlot(input) || a.Home(input) != a.Home(phi.Def) {
				a.candidates[i].freq += edge.Freq // it would pass through a register anyway
			}
		}
		for r := range exit.Used.All() {
			if v := exit.Values[r]; a.IsLiveIn(v, a.block) {
				a.candidateFor(v, len(block.Phis)).arrive(r, edge.Freq, exit.Stored.Has(r))
			}
		}
	}
	return arriving
}

func (c *candidate) arrive(r decision.Reg, freq float64, stored bool) {
	if c.freq, c.stored = c.freq+freq, c.stored && stored; freq > c.regFreq {
		c.reg, c.resident, c.regFreq = r, true, freq
	}
}

func (a *global) addCandidate(v program.Value) {
	distance, _ := a.NextUse(v, a.block, a.pos)
	a.candidates = scratch.Append(a.Memory, a.candidates, candidate{value: v, distance: distance, stored: a.Values[v].Block != a.block})
}

func (a *global) candidateFor(v program.Value, phis int) *candidate {
	// Past this many, the values that differ from edge to edge cannot all be seated anyway.
	const most = 32
	for i := phis; i < len(a.candidates); i++ {
		if a.candidates[i].value == v {
			return &a.candidates[i]
		}
	}
	if len(a.candidates) >= phis+most {
		return &candidate{}
	}
	a.addCandidate(v)
	return &a.candidates[len(a.candidates)-1]
}

// isNeededSoon reports whether a value will be read before any call, on most paths.
// Then it costs no more to reload it on the edges that lack it than to reload it at the use.
func (a *global) isNeededSoon(c candidate) bool {
	const lookahead = 32
	_, read := a.NextUse(c.value, a.block, a.pos)
	for b := a.block; read.At >= a.pos && b < min(a.block+lookahead, int32(len(a.Blocks))); b++ {
		block := &a.Blocks[b]
		likely := 2*block.Freq >= a.freq
		for op := block.FirstOp; likely && op < block.EndOp && a.OpPos(op) < read.At; op++ {
			if a.Ops[op].Kind == program.Wipe || op > block.FirstOp+4*lookahead {
				return false
			}
		}
		if read.Block == b {
			return likely && read.Phi == none
		}
	}
	return false
}

// seatCandidates gives registers to as many candidates as fit, most urgent first.
func (a *global) seatCandidates(block *program.Block) {
	slices.SortStableFunc(a.candidates, func(x, y candidate) int { return cmp.Compare(x.distance, y.distance) })
	seat := func(c *candidate, r decision.Reg) {
		a.regs.Set(r, c.value, c.stored || a.values[c.value].storeAhead && a.Values[c.value].Block != a.block && a.IsHeader(a.block))
		c.value = none
	}
	for i := range a.candidates {
		if c := &a.candidates[i]; c.resident && !a.regs.Used.Has(c.reg) {
			a.regs.Set(c.reg, c.value, false)
		}
	}
	// The layout ahead is bound with the residents in view. A loop without tile work leaves it for later.
	ahead := block.FirstOp < block.EndOp || a.IsHeader(a.block) && block.FirstOp < a.Blocks[a.Loops[block.Loop].End-1].EndOp
	if ahead || slices.ContainsFunc(a.candidates, func(c candidate) bool { return !c.resident }) {
		a.switchTo(block.FirstOp)
	}
	a.regs = decision.Registers{}
	for _, far := range [...]bool{false, true} {
		for i := range a.candidates {
			c := &a.candidates[i]
			if c.value != none && (c.distance >= program.Far) == far && c.resident && !a.regs.Used.Has(c.reg) && (!ahead || a.mayStay(c.value, c.reg)) {
				seat(c, c.reg)
			}
		}
		for i := range a.candidates {
			c := &a.candidates[i]
			if c.value == none || (c.distance >= program.Far) != far || far && a.Values[c.value].Block != a.block {
				continue
			}
			free := a.regsFor(a.Values[c.value].Shape) &^ a.regs.Used
			if !ahead && free == 0 {
				free = a.regsFor(none) &^ a.regs.Used
			}
			if spare := free &^ a.farResidents(); spare != 0 {
				free = spare
			}
			if free != 0 {
				seat(c, a.choose(c.value, free))
			}
		}
	}
	for _, c := range a.candidates {
		if c.value != none {
			a.values[c.value].why, a.values[c.value].fit = decision.Pressure, uint8(a.regsFor(a.Values[c.value].Shape).Len())
		}
	}
}

// farResidents returns the registers that candidates would like to stay in.
func (a *global) farResidents() (regs decision.RegSet) {
	for i := len(a.candidates) - 1; i >= 0 && a.candidates[i].distance >= program.Far; i-- {
		if c := &a.candidates[i]; c.value != none && c.resident {
			regs |= decision.Only(c.reg)
		}
	}
	return regs
}
