package tileconfig

// Invariant: two slots of the plan share a stack slot only if their leases do not overlap.

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// lease is the stretch of the function for which a slot is needed.
type lease struct {
	slot     decision.Slot
	from, to program.Pos
}

// slotIndex numbers the slots of a plan densely: those of groups, and then the others.
func (w *writer) slotIndex(slot decision.Slot) int {
	if slot < 0 {
		return len(w.Values) - int(slot)
	}
	return int(slot)
}

func (w *writer) slot(slot decision.Slot) tileir.Slot { return w.slotOf[w.slotIndex(slot)] }

// assignSlots gives a stack slot to each slot of the plan, one for all whose leases do not overlap.
func (w *writer) assignSlots() {
	leases := w.findLeases()
	if len(leases) == 0 {
		return
	}
	slices.SortStableFunc(leases, func(a, b lease) int { return cmp.Compare(a.from, b.from) })
	w.slotOf = scratch.Make[tileir.Slot](w.Memory, w.slotCount())
	ending := scratch.AppendAll(w.Memory, nil, leases)
	for i := range ending {
		// A lease may be empty, but must not end before it has its slot.
		ending[i].to = max(ending[i].to, ending[i].from+1)
	}
	slices.SortStableFunc(ending, func(a, b lease) int { return cmp.Compare(a.to, b.to) })
	// After longjmp, a slot must still hold what it held at setjmp.
	share := !w.Func.ReturnsTwice
	for _, l := range leases {
		slot := &w.slotOf[w.slotIndex(l.slot)]
		if share && ending[0].to <= l.from {
			*slot, ending = w.slot(ending[0].slot), ending[1:]
		} else {
			*slot = tileir.Slot(w.result.Slots)
			w.result.Slots++
		}
	}
}

func (w *writer) slotCount() int {
	return w.slotIndex(decision.TransferSlot(&program.Op{Transfer: w.Transfers}))
}

func (w *writer) findLeases() (leases []lease) {
	end := w.Blocks[len(w.Blocks)-1].End + 2
	var leaseOf []int32 // by slotIndex: 1 + the index of its lease
	open := func(slot decision.Slot) {
		if leaseOf == nil {
			leaseOf = scratch.Make[int32](w.Memory, w.slotCount())
		}
		if leaseOf[w.slotIndex(slot)] != 0 {
			return
		}
		l := lease{slot, end, 0}
		if slot < 0 {
			l = lease{slot, 0, end}
		}
		leases = scratch.Append(w.Memory, leases, l)
		leaseOf[w.slotIndex(slot)] = int32(len(leases))
	}
	for _, steps := range w.Code {
		for i := range steps {
			switch step := &steps[i]; step.Kind {
			case decision.CopySlot:
				open(step.From)
				open(step.Slot)
			case decision.Spill, decision.Reload, decision.ClearSlot:
				open(step.Slot)
			}
		}
	}
	for v := 0; v < len(w.Values) && leaseOf != nil; v++ {
		info := &w.Values[v]
		if leaseOf[info.Group] == 0 || len(info.Ranges) == 0 {
			continue
		}
		l := &leases[leaseOf[info.Group]-1]
		l.from, l.to = min(l.from, info.Ranges[0].From), max(l.to, info.Ranges[len(info.Ranges)-1].To)
		if info.Kind == program.Merged {
			// A phi's slot is written on the edges, while the slots of all inputs are still in use.
			for _, e := range w.Blocks[info.Block].Preds {
				at := w.Blocks[w.Edges[e].From].End
				l.from, l.to = min(l.from, at), max(l.to, at+1)
			}
		}
	}
	return leases
}
