// Package decision records what the passes decide about a function: configs, a
// register for each tile operand, spills, and moves on edges. Nothing is
// rewritten until the plan is complete.
package decision

import (
	"errors"
	"iter"
	"math/bits"

	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = program.None

// Stage says which passes have worked on a plan.
type Stage uint8

// The stages. Analysed leads through Segmented, or through Divided and Allocated, to Complete.
const (
	Analysed Stage = iota
	Segmented
	Divided
	Allocated
	Complete
)

// ErrOrder reports a pass that was run out of turn.
var ErrOrder = errors.New("the plan is not ready for this pass; after tilecfg.Analyze run fastpreconfig.Run and regalloc.Fast, " +
	"or preconfig.Divide, regalloc.Global and preconfig.Place, once each, and then tilecfg.Apply")

// Plan is the decisions about one function.
type Plan struct {
	*program.Program
	Costs tileir.Costs
	Stage Stage

	// Regions are sorted, and cover every op that needs a config.
	Regions []Region
	// Code holds the steps of each block, and then those of each edge.
	Code [][]Step
	// Entry and Exit are the registers at the ends of each block, under the global strategy.
	Entry, Exit []Registers
	// Handovers are where a phi that lives in memory takes over the slot of its input.
	Handovers []Handover
	// Unstored marks the values that Tidy has left without some of their spills, so that Registers.Stored is void for them.
	Unstored   []bool
	lostReload []bool // by value
	Configs    []Config
	// Foreseen are the entries that start out as large as can be, the usual value of a run-time shape.
	Foreseen RegSet
}

// Handover is a read of a value's slot that takes no Reload.
type Handover struct {
	Node  Node
	Value program.Value
}

// New returns an empty plan.
func New(p *program.Program, costs tileir.Costs) *Plan {
	return scratch.New(p.Memory, Plan{Program: p, Costs: costs, Code: scratch.Make[[]Step](p.Memory, len(p.Blocks)+len(p.Edges))})
}

// Handle is a pointer to the public plan.Plan, which carries a Plan.
type Handle interface {
	comparable
	opaque.Carrier[Plan]
}

// Advance moves a public plan from one stage to the next, and returns what it carries.
func Advance[H Handle](handle H, from, to Stage) (*Plan, error) {
	p := opaque.Open[Plan](handle)
	if p == nil || p.Stage != from {
		return nil, ErrOrder
	}
	p.Stage = to
	return p, nil
}

// Node indexes [Plan.Code].
type Node = int32

// EdgeNode returns the node of an edge. A block's node is its index.
func (p *Plan) EdgeNode(e int32) Node { return int32(len(p.Blocks)) + e }

// EdgeOf returns the edge of a node, or nil for a block.
func (p *Plan) EdgeOf(n Node) *program.Edge {
	if int(n) < len(p.Blocks) {
		return nil
	}
	return &p.Edges[int(n)-len(p.Blocks)]
}

// BlockOf returns a block node itself, or the source of an edge.
func (p *Plan) BlockOf(n Node) int32 {
	if edge := p.EdgeOf(n); edge != nil {
		return edge.From
	}
	return n
}

// LoopOf returns the innermost loop that holds a node.
func (p *Plan) LoopOf(n Node) int32 {
	if edge := p.EdgeOf(n); edge != nil {
		return p.EdgeLoop(edge)
	}
	return p.Blocks[n].Loop
}

// NodeFreq estimates how often a node runs per call.
func (p *Plan) NodeFreq(n Node) float64 {
	if edge := p.EdgeOf(n); edge != nil {
		return edge.Freq
	}
	return p.Blocks[n].Freq
}

// Freq estimates how often a step of a node runs per call.
func (p *Plan) Freq(n Node, step *Step) float64 {
	if step.Cold {
		return p.NodeFreq(n) * p.Configs[step.Config].MissRate
	}
	return p.NodeFreq(n)
}

// Reg is N in tmmN.
type Reg = tileir.Reg

// RegSet is a set of tile registers.
type RegSet uint8

// AllRegs holds every register.
const AllRegs RegSet = 1<<palette.Tiles - 1

// Only returns the set of one register.
func Only(r Reg) RegSet { return 1 << r }

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s>>r&1 != 0 }

// Len returns the number of registers in the set.
func (s RegSet) Len() int { return bits.OnesCount8(uint8(s)) }

// First returns the lowest register of a set that is not empty.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros8(uint8(s))) }

// All yields the registers in order.
func (s RegSet) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for ; s != 0 && yield(s.First()); s &= s - 1 {
		}
	}
}

// Registers says which value each register holds.
type Registers struct {
	Values [palette.Tiles]program.Value
	Used   RegSet // the registers whose Values count
	Stored RegSet // those whose value is in its slot too
}

// Find returns the register that holds v.
func (f *Registers) Find(v program.Value) (Reg, bool) {
	for r := range Reg(palette.Tiles) {
		if f.Values[r] == v && f.Used.Has(r) {
			return r, true
		}
	}
	return 0, false
}

// Set puts a value in a register.
func (f *Registers) Set(r Reg, v program.Value, stored bool) {
	f.Values[r], f.Used, f.Stored = v, f.Used|Only(r), f.Stored&^Only(r)
	if stored {
		f.Stored |= Only(r)
	}
}

// Free empties a register.
func (f *Registers) Free(r Reg) { f.Used, f.Stored = f.Used&^Only(r), f.Stored&^Only(r) }

// Region is a run of ops that share one division of the registers among shapes.
type Region struct {
	FirstOp, EndOp int32
	Budgets        [palette.Tiles]Budget
	BudgetCount    uint8
	Why            Cause // of the region's start, under the fast strategy
}

// RegsFor returns how many registers the region gives a shape.
func (r *Region) RegsFor(shape program.ShapeID) uint8 {
	for _, budget := range r.Budgets[:r.BudgetCount] {
		if budget.Shape == shape {
			return budget.Regs
		}
	}
	return 0
}

// Budget gives a shape its registers.
type Budget struct {
	Shape program.ShapeID
	Regs  uint8
	Freq  float64 // of the shape's busiest op
}

// Needs yields each shape of an op with the number of registers that the op takes of it.
func (p *Plan) Needs(op *program.Op) iter.Seq2[program.ShapeID, uint8] {
	return func(yield func(program.ShapeID, uint8) bool) {
		if op.Idle {
			return
		}
		if op.UseCount == 0 && op.Def != none {
			yield(p.Values[op.Def].Shape, 1)
		}
		for i, shape := range op.Shapes[:op.UseCount] {
			count, first := uint8(0), i
			for j, other := range op.Shapes[:op.UseCount] {
				if other == shape {
					count, first = count+1, min(first, j)
				}
			}
			if first == i && !yield(shape, count) {
				return
			}
		}
	}
}
