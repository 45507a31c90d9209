package regalloc

// Invariants: each round is a whole, right allocation, and the last one costs no more than the first. A loop has at most nine choices,
// and all loops try theirs in the same rounds, so the number of rounds does not grow with the function.

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
)

// natural is the choice of a loop that starts with whatever fits, and pins nothing.
const natural = -1

// loopState is the search for what a loop should keep in registers. A choice n
// keeps the first n ranked values, and pins them: others are evicted first.
// Every loop tries its next choice in the same round, so rounds stay few.
type loopState struct {
	cost   float64
	choice int

	ranked    [palette.Tiles]program.Value
	count     int // of ranked
	survivors int // how many of them the natural choice never evicted
	isRanked  bool

	best     int
	bestCost float64
	done     bool
}

func (a *global) search() {
	for l := range a.loops {
		a.loops[l].choice = natural
	}
	a.round()
	first, tried := a.total, false
	for l := range a.loops {
		a.loops[l].best, a.loops[l].bestCost = natural, a.loops[l].cost
	}
	a.storeAhead(true)
	for a.nextChoices() {
		a.round()
		tried = true
	}
	if tried {
		a.round()
	}
	// Loops influence each other, so the best of each need not be the best of all.
	if a.total > first {
		for l := range a.loops {
			a.loops[l].choice = natural
		}
		a.storeAhead(false)
		a.round()
	}
}

func (a *global) storeAhead(enable bool) {
	for v := range a.values {
		a.values[v].storeAhead = enable && a.values[v].storeAheadNext
	}
}

// nextChoices scores the last round and sets up the next. It returns false once every loop has settled on its best.
func (a *global) nextChoices() (searching bool) {
	const margin = 1e-9
	for l := range a.loops {
		loop := &a.loops[l]
		if loop.done {
			continue
		}
		worse := loop.cost > loop.bestCost*(1+margin)
		if loop.cost < loop.bestCost*(1-margin) {
			loop.best, loop.bestCost = loop.choice, loop.cost
		}
		switch {
		case loop.bestCost <= 0, loop.choice == 0, loop.count == 0, worse && loop.choice != natural && loop.choice <= loop.survivors:
			loop.done, loop.choice = true, loop.best
			continue
		case loop.choice == natural:
			loop.choice = loop.count
		default:
			loop.choice--
		}
		searching = true
	}
	return searching
}

// rank orders the values with which a loop started, once the natural choice has shown which of them last.
func (a *global) rank(l int32) {
	loop, header := &a.loops[l], a.Loops[l].First
	if loop.isRanked {
		return
	}
	loop.isRanked = true
	start := a.Blocks[header].Start
	for r := range a.Entry[header].Used.All() {
		loop.ranked[loop.count] = a.Entry[header].Values[r]
		if loop.count++; a.group(a.Entry[header].Values[r]).lastEvicted < start {
			loop.survivors++
		}
	}
	if loop.survivors == loop.count && loop.cost == 0 {
		return
	}
	grade := func(v program.Value) (grade int) {
		if a.group(v).lastEvicted >= start {
			grade += 4
		}
		if distance, _ := a.NextUse(v, header, start); distance >= program.Far {
			grade += 2
		}
		if a.Values[v].Block != header {
			grade++ // it is cheaper to evict than a phi, as it need not be stored again
		}
		return grade
	}
	slices.SortStableFunc(loop.ranked[:loop.count], func(x, y program.Value) int { return cmp.Compare(grade(x), grade(y)) })
}

// selectForLoop adds the values that a loop reads to the candidates for its header, and applies the loop's choice.
func (a *global) selectForLoop(l int32) {
	block, loop := &a.Blocks[a.block], &a.loops[l]
	for _, v := range block.Active {
		a.candidateFor(v, len(block.Phis))
	}
	if loop.choice != natural {
		a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool {
			if slices.Contains(loop.ranked[:loop.choice], c.value) {
				return false
			}
			a.values[c.value].why = decision.Join
			return true
		})
	}
}

// isPinned reports whether a register holds what the innermost loop has chosen to keep there.
func (a *global) isPinned(r decision.Reg) bool {
	l := a.Blocks[a.block].Loop
	if l == none || a.loops[l].choice == natural {
		return false
	}
	entry := &a.Entry[a.Loops[l].First]
	return entry.Used.Has(r) && a.Home(entry.Values[r]) == a.Home(a.regs.Values[r])
}
