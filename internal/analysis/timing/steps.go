package timing

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/tileir"
)

// OfStep returns the operation of a step, or false if the step is no tile instruction.
// Slots have addresses. The program's own loads and stores are taken not to meet.
func OfStep(p *decision.Plan, step *decision.Step) (op Op, ok bool) {
	op.Reg = step.Reg
	switch step.Kind {
	case decision.Zero:
		op.Kind = Zero
	case decision.Repeat:
		op.Kind = Load
	case decision.Reload:
		op.Kind, op.Address = Load, addressOf(step.Slot)
	case decision.Spill:
		op.Kind, op.Address = Store, addressOf(step.Slot)
	case decision.Configure:
		op.Kind = LoadConfig
	case decision.Run:
		switch p.Ops[step.Op].Kind {
		case program.Dot:
			op.Kind, op.Factors = Dot, [2]tileir.Reg{step.Srcs[1], step.Srcs[2]}
		case program.Read:
			op.Kind, op.Reg = Store, step.Srcs[0]
		default:
			op.Kind = Load
		}
	default:
		return op, false
	}
	return op, true
}

func addressOf(slot decision.Slot) Address {
	if slot >= 0 {
		return Address(slot + 1)
	}
	return Address(slot)
}

// Cost returns what an operation adds to the sum of cycles, in which nothing overlaps.
func (op Op) Cost(costs *tileir.Costs) float64 {
	return [...]float64{
		Zero: costs.Zero, Load: costs.Load, Store: costs.Store, Dot: costs.Dot,
		LoadConfig: costs.Config, StoreConfig: costs.StoreConfig, Release: costs.Release,
	}[op.Kind]
}
