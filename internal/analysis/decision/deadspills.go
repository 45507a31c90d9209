package decision

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// access is a step that reads or writes the slot of a value.
type access struct {
	value program.Value
	node  Node
	spill *Step // nil for a read
}

type stepSet = scratch.Map[*Step, struct{}]

// findDeadSpills looks at the values that are reloaded on some paths only. As a rule,
// a value that leaves the registers while it is live is sure to be reloaded.
func (p *Plan) findDeadSpills(accounts []account) stepSet {
	var accesses []access
	for n, steps := range p.Code {
		for i := range steps {
			step := &steps[i]
			if !step.Optional && (step.Kind != Reload || step.Slot < 0) || !accounts[step.Value].mayHaveDeadSpills() {
				continue
			}
			last := len(accesses) - 1
			switch {
			case step.Optional:
				accesses = scratch.Append(p.Memory, accesses, access{step.Value, Node(n), step})
			case step.Cold && isSavedJustBefore(steps, i):
				// The cold path serves itself, and is no concern of the others.
				for accesses[last].value != step.Value {
					last--
				}
				accesses = slices.Delete(accesses, last, last+1)
			default:
				accesses = scratch.Append(p.Memory, accesses, access{step.Value, Node(n), nil})
			}
		}
	}
	for _, handover := range p.Handovers {
		if accounts[handover.Value].mayHaveDeadSpills() {
			accesses = scratch.Append(p.Memory, accesses, access{handover.Value, handover.Node, nil})
		}
	}
	if accesses == nil {
		return stepSet{}
	}
	slices.SortStableFunc(accesses, func(a, b access) int { return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.node, b.node)) })
	l := slotLiveness{Plan: p}
	l.awaited, l.overwrites = scratch.Repeat[program.Value](p.Memory, none, len(p.Code)), scratch.Repeat[program.Value](p.Memory, none, len(p.Code))
	for len(accesses) > 0 {
		count := 1
		for count < len(accesses) && accesses[count].value == accesses[0].value {
			count++
		}
		l.follow(accesses[:count])
		accesses = accesses[count:]
	}
	return l.dead
}

func (a *account) mayHaveDeadSpills() bool { return a.reloaded && a.irregular }

// isSavedJustBefore reports whether a cold reload is of a value that the same guard spills.
func isSavedJustBefore(steps []Step, reload int) bool {
	for i := reload - 1; steps[i].Cold; i-- {
		if steps[i].Optional && steps[i].Value == steps[reload].Value {
			return true
		}
	}
	return false
}

type slotLiveness struct {
	*Plan
	// By node: the last value whose slot was found to be read after it, and to be written in it.
	awaited, overwrites []program.Value
	dead                stepSet
}

// follow walks back from the reads of one value's slot to its spills.
func (l *slotLiveness) follow(accesses []access) {
	v := accesses[0].value
	var work []Node // those before which the slot is awaited
	for _, a := range accesses {
		if a.spill != nil && !a.spill.Cold {
			l.overwrites[a.node] = v
		} else if a.spill == nil && l.overwrites[a.node] != v {
			work = scratch.Append(l.Memory, work, a.node)
		}
	}
	mark := func(n Node) {
		if l.awaited[n] != v {
			if l.awaited[n] = v; l.overwrites[n] != v {
				work = scratch.Append(l.Memory, work, n)
			}
		}
	}
	for len(work) > 0 {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		if edge := l.EdgeOf(n); edge != nil {
			mark(edge.From)
		} else if n != l.Values[v].Block {
			for _, e := range l.Blocks[n].Preds {
				mark(l.EdgeNode(e))
			}
		}
	}
	for _, a := range slices.Backward(accesses) {
		switch {
		case a.spill == nil:
			l.awaited[a.node] = v
		case l.awaited[a.node] != v:
			l.dead.Put(l.Memory, a.spill, struct{}{})
		case !a.spill.Cold:
			l.awaited[a.node] = none
		}
	}
}
