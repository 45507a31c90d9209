// Package reason puts into words why a complete plan has each of its configs, spills and reloads.
package reason

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
)

const none = program.None

// Finder gives the reasons of one plan.
type Finder struct {
	p        *decision.Plan
	calls    *calls
	pressure *pressure // made on demand
}

// New returns the Finder of a plan.
func New(p *decision.Plan) *Finder { return &Finder{p: p, calls: findCalls(p)} }

// Of returns why a step of a node exists, or NoCause if it is the program's own.
func (f *Finder) Of(n decision.Node, step *decision.Step) (decision.Cause, string) {
	switch {
	case step.Kind == decision.Configure:
		return f.p.Configs[step.Config].Why, f.ofConfig(n, step)
	case step.Kind == decision.Run || step.Kind == decision.Zero || step.Kind == decision.Repeat && step.Why == decision.NoCause:
		return decision.NoCause, ""
	case step.Why == decision.Join || step.Why == decision.NoCause: // the latter entered its block without a register
		return f.ofJoin(n, step)
	}
	return step.Why, f.ofMove(n, step)
}

func (f *Finder) ofConfig(n decision.Node, step *decision.Step) string {
	config := &f.p.Configs[step.Config]
	switch config.Why {
	case decision.FirstUse:
		if step.Cold {
			return "no config may be loaded yet"
		}
		return "no config is loaded yet"
	case decision.Call:
		return f.calls.describe(f.calls.beforeConfig[step.Config])
	case decision.NewShape:
		return f.ofNewShape(f.p.BlockOf(n), config)
	case decision.BlockEnd:
		return "the fast strategy configures each block anew"
	case decision.KeyArea:
		return "the area strategy configures each key area anew"
	case decision.Join:
		return "tile phis move from slot to slot on this edge"
	}
	return "a register is needed for another shape"
}

func (f *Finder) ofNewShape(block int32, config *decision.Config) string {
	for r := range config.Writes.All() {
		for half, d := range config.Shapes[r] {
			if d != config.Dim || d.IsConstant() {
				continue
			}
			where := "here"
			if home := f.p.Dim(d).Block; home != block {
				where = "in " + f.p.Func.BlockName(f.p.Blocks[home].ID)
			}
			return fmt.Sprintf("%s, the %s of tmm%d, is defined %s", f.p.DimName(d), [...]string{"row count", "row size"}[half], r, where)
		}
	}
	return "a shape is defined here"
}

func (f *Finder) ofMove(n decision.Node, step *decision.Step) string {
	switch step.Why {
	case decision.Call:
		return f.calls.describe(f.calls.across(n, step))
	case decision.Pressure:
		return f.ofPressure(step.Value, int(step.Fit))
	case decision.BlockEnd:
		return "the fast strategy keeps no tile across blocks"
	case decision.StillLive:
		return "a dot product overwrites it, but it is needed later"
	case decision.SameOperand:
		return "a dot product needs it in two registers"
	case decision.Undefined:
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
