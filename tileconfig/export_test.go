package tileconfig

import (
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/mir"
)

// Prove puts an output through the check that Run puts its own through.
func Prove(input, output *mir.Function) error {
	p, err := fill(opaque.Get[machine.Function](input))
	if err != nil {
		return err
	}
	return p.prove(opaque.Get[machine.Function](output))
}
