package decision

import (
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// StepKind says what a step does.
type StepKind uint8

// The kinds of step.
const (
	Run       StepKind = iota // an op of the program, in place of its pseudo
	Zero                      // makes a zero value
	Repeat                    // does a value's load again
	Reload                    // loads a value from a slot
	Spill                     // stores a value to a slot
	ClearSlot                 // zeroes a slot without the tile unit
	CopySlot                  // copies a slot without the tile unit
	Wipe                      // marks where calls take the tile unit
	Stop                      // marks an instruction that may not return
	Guard                     // skips the Cold steps that follow if their config is loaded already
	Configure                 // loads a config
	Prepare                   // asks for a shape ahead of a loop; only while configs are placed
)

// Cause says why a step or a config exists.
type Cause uint8

// The causes.
const (
	NoCause     Cause = iota
	FirstUse          // no config is loaded yet
	Call              // a call wipes the unit
	NewShape          // a shape is computed here
	OtherShape        // a register is needed for another shape
	BlockEnd          // the fast strategy keeps nothing across blocks
	KeyArea           // the area strategy keeps nothing across key areas
	Reconfigure       // ldtilecfg wipes the tiles
	Pressure          // more tiles are live than fit
	Join              // paths that meet have the tile in different places
	StillLive         // a dot product overwrites an accumulator that is needed later
	SameOperand       // the operands of a dot product need different registers
	Undefined         // a tile that may be undefined takes the shape of its use
)

// Slot is a place for a tile in memory: the group of a value, or one of the negative ones below.
type Slot int32

// Slots that belong to no value.
const (
	CycleSlot     Slot = -1                            // breaks a cycle of phis
	firstBorrowed Slot = -2                            // by register: while an edge borrows it
	firstCarried       = firstBorrowed - palette.Tiles // by register: across a config on an edge
	firstTransfer      = firstCarried - palette.Tiles  // for the Put and Get ops
)

// BorrowedSlot keeps a register while the moves of an edge use it.
func BorrowedSlot(r Reg) Slot { return firstBorrowed - Slot(r) }

// CarriedSlot keeps a register across a config, where the slot of its value may be taken.
func CarriedSlot(r Reg) Slot { return firstCarried - Slot(r) }

// TransferSlot is the slot of a Put or Get op.
func TransferSlot(op *program.Op) Slot { return firstTransfer - Slot(op.Transfer) }

// Home returns the slot of a value.
func (p *Plan) Home(v program.Value) Slot { return Slot(p.Values[v].Group) }

// Step is one tile instruction of the result, or a mark.
type Step struct {
	Kind StepKind
	Why  Cause
	Reg  Reg    // written, or read by a Spill
	Srcs [3]Reg // of a Run
	Fit  uint8  // for Pressure: the registers that the shape has
	// Cold puts the step in the block of the last Guard.
	Cold bool
	// Optional marks a Spill to the value's own slot, which can be moved to the definition.
	Optional bool

	At     int32 // the index of the instruction that the step replaces or precedes
	Op     int32 // the op that it serves, or None
	Config int32 // of a Guard, a Configure or a Cold step: an index into Configs
	Value  program.Value
	Shape  program.ShapeID
	Slot   Slot // that a Reload reads, or that another step writes
	From   Slot // that a CopySlot reads
	// Edit is what the step has become, once the plan is written.
	Edit tileir.Handle
}

// Effect returns the registers that a step reads and writes. A Wipe or Configure counts as writing them all.
func (p *Plan) Effect(step *Step) (reads, writes RegSet) {
	switch step.Kind {
	case Run:
		op := &p.Ops[step.Op]
		for _, r := range step.Srcs[:op.UseCount] {
			reads |= Only(r)
		}
		if op.Def != none {
			writes = Only(step.Reg)
		}
	case Zero, Repeat, Reload:
		writes = Only(step.Reg)
	case Spill:
		reads = Only(step.Reg)
	case Wipe, Configure:
		writes = AllRegs
	}
	return reads, writes
}

// RunStep returns the step that carries out an op.
func (p *Plan) RunStep(index int32, result Reg, srcs [3]Reg) Step {
	op := &p.Ops[index]
	step := Step{Kind: Run, Reg: result, Srcs: srcs, At: op.At, Op: index, Value: op.Def, Shape: none}
	switch op.Kind {
	case program.Wipe:
		step.Kind = Wipe
	case program.Stop:
		step.Kind = Stop
	case program.Put:
		step.Kind, step.Why, step.Reg, step.Slot = Spill, Join, srcs[0], TransferSlot(op)
		step.Value, step.Shape = op.Uses[0], op.Shapes[0]
	case program.Get:
		step.Kind, step.Why, step.Slot = Reload, Join, TransferSlot(op)
	}
	if op.Def != none {
		step.Shape = p.Values[op.Def].Shape
	}
	return step
}

// IdleMove returns the step that puts a value in a slot without the tile unit. The value is zero, or is in a slot.
func (p *Plan) IdleMove(n Node, v program.Value, from, to Slot) Step {
	step := Step{Kind: ClearSlot, Why: Undefined, Op: none, Value: v, Shape: p.Values[v].Shape, Slot: to}
	if p.Values[v].Kind != program.Zero {
		step.Kind, step.From = CopySlot, from
		if from >= 0 {
			p.Handovers = scratch.Append(p.Memory, p.Handovers, Handover{n, v})
		}
	}
	return step
}

// IdleStep returns the step that carries out an Idle op.
func (p *Plan) IdleStep(index int32) Step {
	op := &p.Ops[index]
	var step Step
	if op.Kind == program.Get {
		step = p.IdleMove(op.Block, op.Def, TransferSlot(op), p.Home(op.Def))
	} else {
		step = p.IdleMove(op.Block, op.Uses[0], p.Home(op.Uses[0]), TransferSlot(op))
	}
	step.At, step.Op = op.At, index
	return step
}

// SpillStep returns the Optional spill of a value.
func (p *Plan) SpillStep(v program.Value, r Reg, why Cause) Step {
	return Step{Kind: Spill, Why: why, Reg: r, Optional: true, Op: none, Value: v, Shape: p.Values[v].Shape, Slot: p.Home(v)}
}

// FetchStep returns the cheapest step that brings a value into a register.
func (p *Plan) FetchStep(v program.Value, r Reg, canRepeat bool, why Cause) Step {
	step := Step{Kind: Reload, Why: why, Reg: r, Op: none, Value: v, Shape: p.Values[v].Shape, Slot: p.Home(v)}
	if p.Values[v].Kind == program.Zero {
		step.Kind, step.Why = Zero, NoCause
	} else if canRepeat {
		step.Kind = Repeat
	}
	return step
}

// Cost returns the modelled cycles of a step.
func (p *Plan) Cost(step *Step) float64 {
	switch step.Kind {
	case Zero:
		return p.Costs.Zero
	case Repeat, Reload:
		return p.Costs.Load
	case Spill:
		return p.Costs.Store
	case Configure:
		return p.Costs.Config
	}
	return 0
}

// Config says what is written to the config in memory before it is loaded. The other entries stay as they are.
type Config struct {
	Shapes [palette.Tiles]program.Shape
	Writes RegSet
	// Kept are the other entries that later steps may rely on. Shapes has them too.
	Kept RegSet
	// Clamped entries may be invalid here, and are left empty if they are.
	Clamped RegSet
	// A Guard compares the rows and the colsb of these entries, and looks whether the config is loaded at all if MayBeUnloaded.
	Compared      [2]RegSet
	MayBeUnloaded bool
	// MissRate is the estimated share of a Guard's runs that load the config.
	MissRate float64

	Why Cause
	Dim program.Dim // for NewShape
}
