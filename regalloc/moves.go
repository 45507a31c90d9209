package regalloc

// Invariants: no slot or register is overwritten while a move has yet to read it. A cycle of slots is broken through one
// spare slot, and a register that is borrowed for a move is restored. An idle edge uses no tile register.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

const none = program.None

// edgePolicy is what the two allocators do differently on edges.
type edgePolicy interface {
	emit(step decision.Step)
	// scratch returns a register, outside busy if it can, through which a tile of some shape may pass.
	scratch(shape program.ShapeID, busy decision.RegSet) decision.Reg
	mayRepeat(v program.Value, after int32) bool
}

// mover brings the tiles from where one block leaves them to where the next expects them.
// The moves of an edge happen at once, so no slot is overwritten while it is still to be read.
type mover struct {
	*decision.Plan
	policy edgePolicy

	edge     *program.Edge
	node     decision.Node
	from     decision.Registers
	loads    []decision.Step // into the registers of the next block
	stores   []slotMove
	slots    []slotUse // by the slot of a group; all zero between edges
	busy     decision.RegSet
	borrowed decision.RegSet
	holds    [palette.Tiles]program.Value // by busy register
}

// slotMove gives a phi that lives in memory its input.
type slotMove struct {
	fetch decision.Step
	to    decision.Slot
	done  bool
}

type slotUse struct {
	writer    int // 1 + the index in stores of the move that writes the slot
	readers   int // the moves that have yet to read it
	mayBeRead bool
}

func (m *mover) resolve(e int32, from, to *decision.Registers) {
	edge := &m.Edges[e]
	m.edge, m.from, m.loads, m.stores, m.busy, m.borrowed = edge, *from, m.loads[:0], m.stores[:0], 0, 0
	m.node = m.EdgeNode(e)
	sources, inRegister := to.Values, decision.RegSet(0)
	for _, phi := range m.Blocks[edge.To].Phis {
		input := phi.Inputs[edge.Slot]
		if r, ok := to.Find(phi.Def); ok {
			sources[r], inRegister = input, inRegister|decision.Only(r)
		} else if m.Home(input) == m.Home(phi.Def) && !m.needsNoSlot(input) {
			m.Handovers = scratch.Append(m.Memory, m.Handovers, decision.Handover{Node: m.node, Value: input})
			m.store(input)
		} else {
			m.stores = scratch.Append(m.Memory, m.stores, slotMove{fetch: m.fetch(input, 0), to: m.Home(phi.Def)})
		}
	}
	for r := range from.Used.All() {
		v := from.Values[r]
		if kept, ok := to.Find(v); (!ok || to.Stored.Has(kept)) && m.IsLiveIn(v, edge.To) && !m.needsNoSlot(v) {
			m.store(v)
		}
	}
	for r := range to.Used.All() {
		if from.Used.Has(r) && from.Values[r] == sources[r] {
			m.busy, m.holds[r] = m.busy|decision.Only(r), sources[r]
			continue
		}
		load := m.fetch(sources[r], r)
		if m.loads = scratch.Append(m.Memory, m.loads, load); load.Kind == decision.Reload || to.Stored.Has(r) && !inRegister.Has(r) {
			m.store(sources[r])
		}
	}
	if len(m.stores) > 0 {
		m.fillSlots()
	}
	for _, load := range m.loads {
		m.policy.emit(load)
	}
}

func (m *mover) needsNoSlot(v program.Value) bool {
	return m.Values[v].Kind == program.Zero || m.policy.mayRepeat(v, m.edge.From) && m.NeedsNoSlot(v)
}

func (m *mover) fetch(v program.Value, r decision.Reg) decision.Step {
	return m.FetchStep(v, r, m.policy.mayRepeat(v, m.edge.From), decision.Join)
}

// store makes sure that a value is in its own slot, which nothing else needs while it is live.
func (m *mover) store(v program.Value) {
	if r, ok := m.from.Find(v); ok && !m.from.Stored.Has(r) {
		m.from.Stored |= decision.Only(r)
		m.policy.emit(m.SpillStep(v, r, decision.Join))
	}
}

func (m *mover) fillSlots() {
	if m.slots == nil {
		m.slots = scratch.Make[slotUse](m.Memory, len(m.Values))
	}
	for i := range m.stores {
		m.slots[m.stores[i].to].writer = i + 1
	}
	m.storeFromRegisters()
	// A register whose source is about to be overwritten is loaded first.
	m.loads = slices.DeleteFunc(m.loads, func(load decision.Step) bool {
		overwritten := load.Kind == decision.Reload && m.slots[load.Slot].writer != 0
		if overwritten {
			m.policy.emit(load)
			m.busy, m.holds[load.Reg] = m.busy|decision.Only(load.Reg), load.Value
		}
		return overwritten
	})
	for i := range m.stores {
		m.drain(i)
	}
	// Only cycles are left. Parking one slot of each lets the rest of it follow.
	for i := range m.stores {
		if move := &m.stores[i]; !move.done {
			source := move.fetch.Slot
			m.copyToSlot(move.fetch, decision.CycleSlot)
			move.fetch.Slot = decision.CycleSlot
			m.slots[source].readers--
			m.drain(m.slots[source].writer - 1)
		}
	}
	for _, move := range m.stores {
		m.slots[move.to] = slotUse{}
	}
	for r := range m.borrowed.All() {
		reload := m.FetchStep(m.holds[r], r, false, decision.Join)
		reload.Slot = decision.BorrowedSlot(r)
		m.policy.emit(reload)
	}
}

// storeFromRegisters stores straight from a register wherever nothing reads the slot, and counts the readers that remain.
func (m *mover) storeFromRegisters() {
	// A source that is in a register may yet have to go through its slot.
	note := func(fetch *decision.Step) {
		if slot := &m.slots[fetch.Slot]; fetch.Kind == decision.Reload && slot.writer != 0 {
			slot.mayBeRead = true
		}
	}
	for i := range m.loads {
		note(&m.loads[i])
	}
	for i := range m.stores {
		note(&m.stores[i].fetch)
	}
	for i := range m.stores {
		move := &m.stores[i]
		if r, ok := m.from.Find(move.fetch.Value); ok && !m.slots[move.to].mayBeRead {
			move.done = true
			m.spillTo(move.fetch.Value, r, move.to)
		} else if move.fetch.Kind == decision.Reload {
			m.store(move.fetch.Value)
			if slot := &m.slots[move.fetch.Slot]; slot.writer != 0 {
				slot.readers++
			}
		}
	}
}

// drain makes a move if nothing waits to read its slot, and then the moves that waited for it.
func (m *mover) drain(i int) {
	for !m.stores[i].done && m.slots[m.stores[i].to].readers == 0 {
		move := &m.stores[i]
		move.done = true
		m.copyToSlot(move.fetch, move.to)
		source := move.fetch.Slot
		if move.fetch.Kind != decision.Reload || source == decision.CycleSlot || m.slots[source].writer == 0 {
			return
		}
		m.slots[source].readers--
		i = m.slots[source].writer - 1
	}
}

func (m *mover) copyToSlot(fetch decision.Step, to decision.Slot) {
	if m.edge.Idle {
		m.policy.emit(m.IdleMove(m.node, fetch.Value, fetch.Slot, to))
		return
	}
	r := m.policy.scratch(fetch.Shape, m.busy&^m.borrowed)
	if (m.busy &^ m.borrowed).Has(r) {
		m.borrowed |= decision.Only(r)
		m.spillTo(m.holds[r], r, decision.BorrowedSlot(r))
	}
	fetch.Reg = r
	m.policy.emit(fetch)
	m.spillTo(fetch.Value, r, to)
}

func (m *mover) spillTo(v program.Value, r decision.Reg, slot decision.Slot) {
	spill := m.SpillStep(v, r, decision.Join)
	spill.Optional, spill.Slot = false, slot
	m.policy.emit(spill)
}

// code collects the steps of one node after another in a single array.
type code struct {
	steps []decision.Step
	first int
}

// take returns the steps added since the last call.
func (c *code) take() []decision.Step {
	steps := c.steps[c.first:len(c.steps):len(c.steps)]
	c.first = len(c.steps)
	return steps
}
