package pipelining

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/timing"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/preconfig"
	"github.com/tilecfg/tilecfg/regalloc"
	"github.com/tilecfg/tilecfg/tileir"
)

type tuner struct {
	Options
	best     *version
	original timing.Measures
	started  bool
}

// version is a function with its times. The path is nil until it has been timed.
type version struct {
	ir    *llvmir.Function
	model *tileir.Func
	plan  *plan.Plan
	path  timing.Path
	hops  []timing.Hop
	total timing.Measures
}

// start times the original, and reports whether other versions can be compared with it.
func (t *tuner) start() bool {
	if !t.started && !t.best.ir.ShadowsType() {
		if p := t.allocate(t.best.model); p != nil {
			t.best.time(p, timing.ChoosePath(opaque.Get[decision.Plan](p)))
			t.original = t.best.total
		}
	}
	t.started = true
	return t.best.path != nil
}

// allocate returns nil if the global strategy refuses the function.
func (t *tuner) allocate(model *tileir.Func) *plan.Plan {
	p, err := plan.New(model, t.Costs)
	if err != nil || len(p.Warnings()) > 0 {
		return nil
	}
	for _, pass := range [...]func(*plan.Plan) error{preconfig.Divide, regalloc.Global, preconfig.Place, regalloc.Rotate} {
		if pass(p) != nil {
			return nil
		}
	}
	return p
}

// try times a version. It returns nil if that cannot be allocated.
func (t *tuner) try(f *llvmir.Function, path timing.Path) *version {
	model, err := t.Lift(f)
	if err != nil {
		return nil
	}
	p := t.allocate(model)
	if p == nil {
		return nil
	}
	v := &version{ir: f, model: model}
	v.time(p, path)
	return v
}

// keepIfBetter takes a version, which may be nil, for the best if it is.
func (t *tuner) keepIfBetter(v *version) bool {
	isBetter := v != nil && beats(v.total, t.best.total, noise) && !hurts(v.total, t.original, noise)
	if isBetter {
		t.best = v
	}
	return isBetter
}

func (v *version) time(p *plan.Plan, path timing.Path) {
	decided := opaque.Get[decision.Plan](p)
	v.plan, v.path, v.hops = p, path, scratch.Make[timing.Hop](decided.Memory, len(path))
	v.total = path.Follow(decided, v.hops)
}

// byBlock books the time of a version to the blocks of another that has the same path.
func (v *version) byBlock(base *version) []timing.Measures {
	measures := make([]timing.Measures, len(base.model.Blocks))
	for i, hop := range v.hops {
		measures[base.hops[i].Block].Add(hop.Measures)
	}
	return measures
}

// The least differences that count, as shares.
const (
	noise        = 0.01 // the order of the last few stores of a call makes this much
	worthTheCode = 0.03 // within a loop, where a stall may be booked to it or to its neighbour
)

// beats reports whether a is better than b on one measure, and worse on none.
func beats(a, b timing.Measures, margin float64) bool {
	return gains(a, b, margin) && !hurts(a, b, margin)
}

func gains(a, b timing.Measures, margin float64) bool {
	least := 1 - margin
	return a.Renamed < b.Renamed*least || a.Unrenamed < b.Unrenamed*least || a.Sum < b.Sum*least
}

func hurts(a, b timing.Measures, margin float64) bool {
	most := 1 + margin
	return a.Renamed > b.Renamed*most || a.Unrenamed > b.Unrenamed*most || a.Sum > b.Sum*most || a.Doubts > b.Doubts
}
