package regalloc

// Invariant: a region's registers are bound once in a round, and keep their shapes until the region ends.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// layout gives each register a shape within a region. The registers that no budget claims have none.
type layout [palette.Tiles]program.ShapeID

var emptyLayout = layout{none, none, none, none, none, none, none, none}

// layouts binds the budgets of each region to registers when the allocator first
// comes to it. A shape gets the registers that it had before wherever it can, so
// that the regions need as few different configs as possible.
type layouts struct {
	regionOf []int32       // by op: its region or, for a wipe, the next one
	lastUse  []program.Pos // by shape
	bound    []layout      // by region, up to the last one reached
	current  int32

	// The shape that each register was last given, and how busy that shape was.
	previous layout
	weight   [palette.Tiles]float64
}

func newLayouts(p *decision.Plan) layouts {
	l := layouts{regionOf: scratch.Make[int32](p.Memory, len(p.Ops)+1), lastUse: scratch.Make[program.Pos](p.Memory, len(p.Shapes)), bound: scratch.Reserve[layout](p.Memory, len(p.Regions))}
	op := int32(0)
	for i := range p.Regions {
		region := &p.Regions[i]
		for ; op < region.EndOp; op++ {
			l.regionOf[op] = int32(i)
		}
		// A shape in a loop is in use until the outermost loop ends.
		last := p.Ops[region.EndOp-1].Block
		for loop := p.Blocks[last].Loop; loop != none; loop = p.Loops[loop].Parent {
			last = p.Loops[loop].End - 1
		}
		for _, budget := range region.Budgets[:region.BudgetCount] {
			if l.lastUse[budget.Shape] = p.OpPos(region.EndOp - 1); p.Blocks[last].Loop != none {
				l.lastUse[budget.Shape] = p.Blocks[last].End
			}
		}
	}
	for ; int(op) < len(l.regionOf); op++ {
		l.regionOf[op] = none
	}
	return l
}

func (l *layouts) unbindAll() {
	l.bound, l.current, l.previous, l.weight = l.bound[:0], none, emptyLayout, [palette.Tiles]float64{}
}

func (l *layouts) layout() *layout {
	if l.current == none {
		return &emptyLayout
	}
	return &l.bound[l.current]
}

func (l *layout) regsFor(shape program.ShapeID) (regs decision.RegSet) {
	for r, has := range l {
		if has == shape {
			regs |= decision.Only(decision.Reg(r))
		}
	}
	return regs
}

func (l *layouts) regsFor(shape program.ShapeID) decision.RegSet { return l.layout().regsFor(shape) }

// switchTo makes the region of an op the current one, and reports whether that is a change.
func (a *global) switchTo(op int32) bool {
	region := a.regionOf[op]
	if region == a.current {
		return false
	}
	for int(region) >= len(a.bound) {
		a.bound = append(a.bound, a.bind(&a.Regions[len(a.bound)]))
	}
	a.current = region
	return true
}

// mayStay reports whether a value can remain in a register under the current layout.
// One whose shape is a phi has the shape of its input, so moving it would gain nothing.
func (a *global) mayStay(v program.Value, r decision.Reg) bool {
	shape, wanted := a.Values[v].Shape, a.layout()[r]
	return wanted == shape || wanted == none || a.Values[v].Kind == program.Merged && a.Values[v].Block == a.block && a.isInputShape(v, wanted)
}

func (a *global) isInputShape(v program.Value, shape program.ShapeID) bool {
	for _, phi := range a.Blocks[a.block].Phis {
		if phi.Def == v {
			return slices.ContainsFunc(phi.Inputs, func(input program.Value) bool { return a.Values[input].Shape == shape })
		}
	}
	return false
}

// bind gives out the registers one by one, always taking the cheapest pair of a budget and a register that is left.
func (a *global) bind(region *decision.Region) layout {
	var costs [palette.Tiles][palette.Tiles]float64
	result, budgets := emptyLayout, region.Budgets
	for i := range region.BudgetCount {
		for r := range decision.Reg(palette.Tiles) {
			costs[i][r] = a.bindingCost(budgets[i].Shape, r)
		}
	}
	for free := decision.AllRegs; free != 0; {
		best, reg, least := none, decision.Reg(0), 0.0
		for i := range int(region.BudgetCount) {
			for rest := free; rest != 0 && budgets[i].Regs > 0; rest &= rest - 1 {
				if r := rest.First(); best == none || costs[i][r] < least {
					best, reg, least = i, r, costs[i][r]
				}
			}
		}
		if best == none {
			break
		}
		budget := &budgets[best]
		budget.Regs, result[reg], free = budget.Regs-1, budget.Shape, free&^decision.Only(reg)
		if a.previous[reg] != budget.Shape {
			a.previous[reg], a.weight[reg] = budget.Shape, 0
		}
		a.weight[reg] = max(a.weight[reg], budget.Freq)
	}
	return result
}

// bindingCost ranks the registers for a shape: first those that hold or had the
// shape, then unused ones, then those of a shape that is done with or least busy.
func (a *global) bindingCost(shape program.ShapeID, r decision.Reg) float64 {
	const holdsIt, hadIt, hadTwin, unused, finished, inUse, evicts = 0, 1, 2, 3, 4, 5, 6
	busyness := a.weight[r] / (1 + a.weight[r]) // below 1, so that it only breaks ties
	switch previous := a.previous[r]; {
	case a.regs.Used.Has(r) && a.Values[a.regs.Values[r]].Shape == shape:
		return holdsIt
	case a.regs.Used.Has(r):
		return evicts + busyness
	case previous == shape:
		return hadIt
	case previous == none:
		return unused
	case a.AreTwins(previous, shape), a.AreCopiedShapes(previous, shape):
		return hadTwin
	case a.lastUse[previous] < a.pos:
		return finished
	}
	return inUse + busyness
}

// scratch prefers a register that has the shape on either side of the edge, since any other needs a config.
func (a *global) scratch(shape program.ShapeID, busy decision.RegSet) decision.Reg {
	edge, shaped := a.mover.edge, decision.RegSet(0)
	for _, op := range [...]int32{a.Blocks[edge.To].FirstOp, max(a.Blocks[edge.From].EndOp-1, 0)} {
		if region := a.regionOf[op]; shaped == 0 && region != none {
			shaped = a.bound[region].regsFor(shape)
		}
	}
	for _, regs := range [...]decision.RegSet{shaped &^ busy, shaped, ^busy} {
		if regs != 0 {
			return regs.First()
		}
	}
	return 0
}
