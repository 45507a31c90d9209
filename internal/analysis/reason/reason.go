// Package reason puts a complete plan in its author's terms: why it has each of its configs, spills and reloads,
// which tile each register holds, and how often each loop runs.
package reason

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = program.None

// Finder gives the reasons of one plan.
type Finder struct {
	Lives *Lives

	p          *decision.Plan
	terms      Terms
	calls      *calls
	pressure   *pressure // made on demand
	shapeNames map[program.Shape]string
	// zeroedLives has what zeroedEdge, the last that was asked about, starts with zeros.
	zeroedEdge  *program.Edge
	zeroedLives map[tileir.Value]Zeroing
}

// New returns the Finder of a plan.
func New(p *decision.Plan, terms Terms) *Finder {
	return &Finder{Lives: findLives(p.Program, terms), p: p, terms: terms, calls: findCalls(p, terms), shapeNames: map[program.Shape]string{}}
}

// Why is the reason for a step.
type Why struct {
	Cause decision.Cause
	Words string
	// Call is the instruction that takes the tile unit, if that is the cause and it is known.
	Call *tileir.Position
}

// Of returns why a step of a node exists. The cause is NoCause if it is the program's own.
func (f *Finder) Of(n decision.Node, step *decision.Step) Why {
	switch {
	case step.Kind == decision.Configure && f.p.Configs[step.Config].Why == decision.Call:
		return f.calls.blame(f.calls.beforeConfig[step.Config])
	case step.Kind == decision.Configure:
		return Why{Cause: f.p.Configs[step.Config].Why, Words: f.ofConfig(n, step)}
	case step.Kind == decision.Run || step.Kind == decision.Zero || step.Kind == decision.Repeat && step.Why == decision.NoCause:
		return Why{}
	case step.Why == decision.Join || step.Why == decision.NoCause: // the latter entered its block without a register
		return f.ofJoin(n, step)
	case step.Why == decision.Call:
		return f.calls.blame(f.calls.across(n, step))
	}
	return Why{Cause: step.Why, Words: f.ofMove(step)}
}

func (f *Finder) ofConfig(n decision.Node, step *decision.Step) string {
	config := &f.p.Configs[step.Config]
	switch config.Why {
	case decision.FirstUse:
		if step.Cold {
			return "no config may be loaded yet"
		}
		return "no config is loaded yet"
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
			name, where := f.size(d)
			switch home := f.p.Dim(d).Block; {
			case where != "":
			case home == block:
				where = "here"
			default:
				where = "in " + f.p.Func.BlockName(f.p.Blocks[home].ID)
			}
			size := fmt.Sprintf("the %s of tmm%d", [...]string{"row count", "row size"}[half], r)
			if where == "at "+name { // it has no name but its place
				return size + " is defined " + where
			}
			return fmt.Sprintf("%s, %s, is defined %s", name, size, where)
		}
	}
	return "a shape is defined here"
}

func (f *Finder) ofMove(step *decision.Step) string {
	switch step.Why {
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
	shape, live, verb := f.ShapeName(f.p.Shapes[f.p.Values[v].Shape]), f.peak(v), "fit"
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
