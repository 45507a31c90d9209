package timing

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Measures says what a part of a path costs.
type Measures struct {
	Cycles
	// Sum is the cycles if nothing overlaps.
	Sum float64
	// Doubts counts the guards that pass only if two different run-time sizes happen to be equal. The cycles take them to pass.
	Doubts int
}

// Add adds the measures of another part.
func (m *Measures) Add(other Measures) {
	*m = Measures{Cycles{m.Renamed + other.Renamed, m.Unrenamed + other.Unrenamed}, m.Sum + other.Sum, m.Doubts + other.Doubts}
}

// Hop is a block on a path, with the cost of it and of the edge that leaves it.
type Hop struct {
	Block tileir.BlockID
	Measures
}

// Follow executes a complete plan along the path. It fills in hops, which is empty or as long as the path.
func (path Path) Follow(p *decision.Plan, hops []Hop) (total Measures) {
	m := machine{Plan: p, clock: NewClock(&p.Costs)}
	b := int32(0)
	for i, edge := range path {
		before, block := m.clock.Now(), &p.Blocks[b]
		m.spent = Measures{}
		m.run(b)
		if edge == endOfCall {
			b, m.isLoaded = 0, false
		} else {
			m.run(p.EdgeNode(block.Succs[edge]))
			b = p.Edges[block.Succs[edge]].To
		}
		after := m.clock.Now()
		m.spent.Cycles = Cycles{after.Renamed - before.Renamed, after.Unrenamed - before.Unrenamed}
		total.Add(m.spent)
		if len(hops) > 0 {
			hops[i] = Hop{block.ID, m.spent}
		}
	}
	return total
}

type machine struct {
	*decision.Plan
	clock    Clock
	spent    Measures
	isLoaded bool
	entries  [palette.Tiles]program.Shape
}

func (m *machine) run(n decision.Node) {
	skipCold := false
	for i := range m.Code[n] {
		step := &m.Code[n][i]
		switch {
		case step.Cold && skipCold:
			continue
		case step.Kind == decision.Guard:
			skipCold = m.passes(&m.Configs[step.Config])
		case step.Kind == decision.Wipe:
			m.isLoaded = false
		case step.Kind == decision.Configure:
			m.load(&m.Configs[step.Config])
		}
		if op, ok := OfStep(m.Plan, step); ok {
			m.clock.Run(op)
			m.spent.Sum += op.Cost(&m.Costs)
		}
	}
}

func (m *machine) load(config *decision.Config) {
	m.isLoaded = true
	for r := range config.Writes.All() {
		m.entries[r] = config.Shapes[r]
	}
}

func (m *machine) passes(config *decision.Config) bool {
	if !m.isLoaded {
		return false
	}
	inDoubt := false
	for half, compared := range config.Compared {
		for r := range compared.All() {
			has, wants := m.entries[r][half], config.Shapes[r][half]
			if has != wants && has.IsConstant() && wants.IsConstant() {
				return false
			}
			inDoubt = inDoubt || !m.AreCopies(has, wants)
		}
	}
	if inDoubt {
		m.spent.Doubts++
		m.load(config)
	}
	return true
}
