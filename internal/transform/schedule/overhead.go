package schedule

import (
	"slices"
)

// sketch imitates the allocator, well enough to rank the orders of one run. It knows no shapes.
type sketch struct {
	*run
	held     []int32
	nextRead []int32 // by tile: a place in the order, or none if it is dead
	inMemory []bool  // by tile: it can be fetched without a store
	cycles   float64
}

// overhead estimates the cycles of the spills, reloads and copies that an order needs.
func (r *run) overhead(order []int32) float64 {
	s := sketch{run: r, nextRead: slices.Repeat([]int32{none}, len(r.tiles)), inMemory: make([]bool, len(r.tiles))}
	order = slices.DeleteFunc(slices.Clone(order), func(n int32) bool { return r.nodes[n].result == none && len(r.nodes[n].reads) == 0 })
	for t, info := range r.tiles {
		s.inMemory[t] = info.repeatable || info.isZero
		if info.usesAfter > 0 {
			s.nextRead[t] = int32(len(order))
		}
	}
	readAgain := make([][3]int32, len(order)) // the nextRead of each operand afterwards
	for place, n := range slices.Backward(order) {
		for i, t := range r.nodes[n].reads {
			readAgain[place][i] = s.nextRead[t]
		}
		for _, t := range r.nodes[n].reads {
			s.nextRead[t] = int32(place)
		}
	}
	for t, info := range r.tiles {
		if info.def == none && !info.isZero {
			s.admit(int32(t), 0, nil)
		}
	}
	for place, n := range order {
		s.step(int32(place), &r.nodes[n], readAgain[place])
	}
	return s.cycles
}

func (s *sketch) step(place int32, n *node, readAgain [3]int32) {
	for _, t := range n.reads {
		if !slices.Contains(s.held, t) {
			s.admit(t, place, n.reads)
		}
	}
	for i, t := range n.reads {
		s.nextRead[t] = readAgain[i]
	}
	if n.kind == dot {
		s.evict(n.reads[0])
	}
	if n.kind == load || n.kind == dot {
		s.admit(n.result, place, nil)
	}
	s.held = slices.DeleteFunc(s.held, func(t int32) bool { return s.nextRead[t] == none || s.tiles[t].isZero })
}

// admit evicts the tile that stays away longest for each cycle that this costs.
func (s *sketch) admit(t, place int32, keep []int32) {
	if len(s.held) == s.registers {
		victim, best := int32(none), -1.0
		for _, other := range s.held {
			gain := float64(s.nextRead[other]-place) / (1 + s.evictionCost(other))
			if gain > best && !slices.Contains(keep, other) {
				victim, best = other, gain
			}
		}
		s.evict(victim)
	}
	s.held = append(s.held, t)
}

// evictionCost includes the load that brings the tile back.
func (s *sketch) evictionCost(t int32) float64 {
	switch {
	case s.nextRead[t] == none, s.tiles[t].isZero:
		return 0
	case s.inMemory[t]:
		return s.costs.Load
	}
	return s.costs.Store + s.costs.Load
}

func (s *sketch) evict(t int32) {
	s.cycles += s.evictionCost(t)
	s.inMemory[t], s.held = true, slices.DeleteFunc(s.held, func(other int32) bool { return other == t })
}
