package regalloc

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
)

// orderLoads looks at the loads just before each dot product. The load pipe works in order, so one whose
// register is still being read would hold up the other. It goes last instead.
func (r *rotator) orderLoads(b decision.Node) {
	steps := r.Code[b]
	for dot := 2; dot < len(steps); dot++ {
		if r.events[r.firstEvent[b]+1+int32(dot)].kind != dotEvent {
			continue
		}
		var loads [3]int
		count := 0
		// A load that nothing reads may come before another write of its register, and must stay there.
		operands, _ := r.Effect(&steps[dot])
		for i := dot - 1; i >= 0 && r.fills(&steps[i], operands); i-- {
			operands &^= decision.Only(steps[i].Reg)
			if steps[i].Kind != decision.Zero {
				loads[count], count = i, count+1
			}
		}
		if count < 2 {
			continue
		}
		var wait waits
		r.walk(&wait, none, b, r.firstEvent[b]+1+int32(dot), backward)
		latest := slices.MaxFunc(loads[:count], func(x, y int) int { return cmp.Compare(wait[steps[x].Reg], wait[steps[y].Reg]) })
		// A reload may have to wait for its spill, and had better not come earlier.
		if latest != loads[0] && !slices.ContainsFunc(steps[latest+1:dot], func(s decision.Step) bool { return s.Kind == decision.Reload }) {
			r.sink(steps[latest : dot+1])
		}
	}
}

// fills reports whether a step loads or zeroes one of some registers.
func (r *rotator) fills(step *decision.Step, regs decision.RegSet) bool {
	reads, writes := r.Effect(step)
	return !step.Cold && reads == 0 && writes == decision.Only(step.Reg) && regs.Has(step.Reg)
}

// sink moves the first of some steps to just before the last, if it would load the same there.
func (r *rotator) sink(steps []decision.Step) {
	load, dot := steps[0], &steps[len(steps)-1]
	if load.Kind != decision.Reload {
		if r.Values[load.Value].Kind != program.Loaded || !r.CanRepeatBefore(load.Value, dot.Op) {
			return
		}
		load.Kind, load.Op = decision.Repeat, dot.Op
	}
	load.At = dot.At
	steps[copy(steps, steps[1:len(steps)-1])] = load
}
