// Package reason puts into words why a complete plan has each of its configs, spills and reloads.
package reason

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
)

const none = program.None

// Finder gives the reasons of one plan.
type Finder struct {
	p        *plan.Plan
	calls    *calls
	pressure *pressure // made on demand
}

// New returns the Finder of a plan.
func New(p *plan.Plan) *Finder { return &Finder{p: p, calls: findCalls(p)} }

// Of returns why a step of a node exists, or NoCause if it is the program's own.
func (f *Finder) Of(n plan.Node, step *plan.Step) (plan.Cause, string) {
	switch {
	case step.Kind == plan.Configure:
		return f.p.Configs[step.Op].Why, f.ofConfig(n, step)
	case step.Kind == plan.Run || step.Kind == plan.Zero || step.Kind == plan.Repeat && step.Why == plan.NoCause:
		return plan.NoCause, ""
	case step.Why == plan.Join || step.Why == plan.NoCause: // the latter entered its block without a register
		return f.ofJoin(n, step)
	}
	return step.Why, f.ofMove(n, step)
}

func (f *Finder) ofConfig(n plan.Node, step *plan.Step) string {
	config := &f.p.Configs[step.Op]
	switch config.Why {
	case plan.FirstUse:
		if step.Cold {
			return "no config may be loaded yet"
		}
		return "no config is loaded yet"
	case plan.Call:
		return f.calls.describe(f.calls.beforeConfig[step.Op])
	case plan.NewShape:
		return f.ofNewShape(f.p.BlockOf(n), config)
	case plan.BlockEnd:
		return "the fast strategy configures each block anew"
	case plan.KeyArea:
		return "the area strategy configures each key area anew"
	case plan.Join:
		return "tile phis move from slot to slot on this edge"
	}
	return "a register is needed for another shape"
}

func (f *Finder) ofNewShape(block int32, config *plan.Config) string {
	for r := range config.Writes.All() {
		for half, d := range config.Shapes[r] {
			if d != config.Dim || d.IsConstant() {
				continue
			}
			where := "here"
			if home := f.p.Dim(d).Block; home != block {
				where = fmt.Sprintf("in bb.%d", f.p.Func.Blocks[f.p.Blocks[home].ID].Number)
			}
			return fmt.Sprintf("%s, the %s of tmm%d, is defined %s", f.p.DimName(d), [...]string{"row count", "row size"}[half], r, where)
		}
	}
	return "a shape is defined here"
}

func (f *Finder) ofMove(n plan.Node, step *plan.Step) string {
	switch step.Why {
	case plan.Call:
		return f.calls.describe(f.calls.across(n, step))
	case plan.Pressure:
		return f.ofPressure(step.Value, int(step.Fit))
	case plan.BlockEnd:
		return "the fast strategy keeps no tile across blocks"
	case plan.StillLive:
		return "a dot product overwrites it, but it is needed later"
	case plan.SameOperand:
		return "a dot product needs it in two registers"
	case plan.Undefined:
		return "it may be undefined, and takes the shape of its use"
	}
	return "it is live across a config, which wipes the tiles"
}

func (f *Finder) peak(v program.Value) int {
	if f.pressure == nil {
		f.pressure = newPressure(f.p.Program)
	}
	return f.pressure.peak(v)
}

func (f *Finder) ofPressure(v program.Value, fit int) string {
	shape, live, verb := f.p.ShapeName(f.p.Shapes[f.p.Values[v].Shape]), f.peak(v), "fit"
	if fit == 1 {
		verb = "fits"
	}
	switch {
	case live <= fit || fit == 0: // zeros and copies take registers, but have no live range
		return fmt.Sprintf("the registers for %s are all taken", shape)
	case fit < palette.Tiles:
		verb += " beside the other shapes"
	}
	return fmt.Sprintf("%d tiles of %s are live, %d %s", live, shape, fit, verb)
}
