package rewrite

import (
	"cmp"
	"slices"

	"github.com/emirpasic/gods/queues/priorityqueue"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
)

// lease is the stretch of the function for which a slot is needed.
type lease struct {
	slot     plan.Slot
	from, to program.Pos
}

// assignSlots gives a stack object to each slot of the plan, one for all whose leases do not overlap.
// It returns the number of objects.
func (w *rewriter) assignSlots() (objects int) {
	leases := w.findLeases()
	slices.SortStableFunc(leases, func(a, b lease) int { return cmp.Compare(a.from, b.from) })
	w.slots = make(map[plan.Slot]int32, len(leases))
	running := priorityqueue.NewWith(func(a, b any) int { return cmp.Compare(a.(*lease).to, b.(*lease).to) })
	// After longjmp, a slot must still hold what it held at setjmp.
	share := !w.Func.ReturnsTwice()
	for i := range leases {
		if first, ok := running.Peek(); ok && share && first.(*lease).to <= leases[i].from {
			running.Dequeue()
			w.slots[leases[i].slot] = w.slots[first.(*lease).slot]
		} else {
			w.slots[leases[i].slot] = w.edit.NewStackObject(palette.TileBytes)
			objects++
		}
		running.Enqueue(&leases[i])
	}
	return objects
}

func (w *rewriter) findLeases() (leases []lease) {
	end := w.Blocks[len(w.Blocks)-1].End + 2
	var leaseOf []int32 // by group: 1 + its index
	for _, steps := range w.Code {
		for i := range steps {
			if slot := steps[i].Slot; steps[i].Kind == plan.Spill || steps[i].Kind == plan.Reload {
				if leaseOf == nil {
					leaseOf = make([]int32, len(w.Values)+int(-plan.TransferSlot(&program.Op{Aux: w.Transfers})))
				}
				index := int(slot)
				if slot < 0 {
					index = len(w.Values) - int(slot)
				}
				if leaseOf[index] == 0 {
					leases = append(leases, lease{slot, end, 0})
					if leaseOf[index] = int32(len(leases)); slot < 0 {
						leases[len(leases)-1] = lease{slot, 0, end}
					}
				}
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
