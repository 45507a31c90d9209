// Package plan has the handle that goes from pass to pass.
//
// The passes decide first and rewrite nothing: they fill in a plan, which [tileconfig.Write] turns into code.
//
//	fast:    fastpreconfig.Run, regalloc.Fast
//	global:  preconfig.Divide, regalloc.Global, preconfig.Place
//
// [tileconfig.Write]: https://pkg.go.dev/github.com/tilecfg/tilecfg/tileconfig#Write
package plan

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
	"github.com/tilecfg/tilecfg/tileir"
)

// Plan holds what the passes have decided about a function so far. It is opaque.
type Plan struct{ decisions }

type decisions = opaque.Box[decision.Plan]

// New verifies and analyses a function, and returns an empty plan. The function must not change while the plan is in use.
func New(f *tileir.Func, costs tileir.Costs) (*Plan, error) {
	if err := costs.Validate(); err != nil {
		return nil, err
	}
	if f != nil && workspace.Of(f) == nil {
		own := *f
		f = &own
		workspace.Attach(f, &workspace.Workspace{})
	}
	analysed, err := program.New(f)
	if err != nil {
		return nil, err
	}
	p := &scratch.Make[Plan](analysed.Memory, 1)[0]
	opaque.Set(p, decision.New(analysed, costs))
	return p, nil
}

// Warnings lists the constant shapes that the hardware would reject, or that differ between a tile's definition and its use.
func (p *Plan) Warnings() []*tileir.Error {
	if state := opaque.Open[decision.Plan](p); state != nil {
		return state.Warnings
	}
	return nil
}

// String lists the decisions so far, for people. Its form may change.
func (p *Plan) String() string {
	if state := opaque.Open[decision.Plan](p); state != nil {
		return state.String()
	}
	return "no plan"
}

// Verify checks the invariants that the passes so far should have established. An error is a bug in one of them.
func (p *Plan) Verify() error {
	if state := opaque.Open[decision.Plan](p); state != nil {
		return state.Verify()
	}
	return decision.ErrOrder
}
