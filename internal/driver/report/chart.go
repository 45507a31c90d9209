package report

import (
	"fmt"
	"iter"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// role is what a step does with a register.
type role uint8

const (
	idle role = iota
	kept
	read
	written
	shaped     // a config sets its entry
	sameShaped // a config leaves its entry alone
)

// cell is one register in one row of the chart.
type cell struct {
	Role  role   `json:"role,omitempty"`
	Value string `json:"value,omitempty"`
	Shape string `json:"shape,omitempty"`
}

func (c cell) String() string {
	return [...]string{kept: "|", read: "*", written: c.Value, shaped: c.Shape, sameShaped: "="}[c.Role]
}

// row is a step in the chart of a function.
type row struct {
	*tilecfg.Step
	heading   string // of the block or edge that the step starts, or ""
	operation string
	cells     [palette.Tiles]cell
}

func chartOf(result *tilecfg.Result) iter.Seq[row] {
	return func(yield func(row) bool) {
		steps := result.Report.Steps
		for i := range steps {
			step := &steps[i]
			r := row{Step: step, operation: operationOf(step), cells: cellsOf(step)}
			if i == 0 || steps[i-1].Block != step.Block || steps[i-1].Edge != step.Edge {
				r.heading = headingOf(result.Report.Input, step)
			}
			if !yield(r) {
				return
			}
		}
	}
}

func operationOf(step *tilecfg.Step) string {
	name := step.Kind.String()
	switch step.Kind {
	case tilecfg.StepOwn:
		name = strings.ToLower(step.Mnemonic.String())
	case tilecfg.StepSpill:
		name += " " + step.Reads[0].Value
	}
	if step.Guarded {
		return "? " + name
	}
	return name
}

func cellsOf(step *tilecfg.Step) (cells [palette.Tiles]cell) {
	for r, value := range step.Live {
		if step.Kind == tilecfg.StepConfig {
			cells[r].Role = sameShaped
		} else if value != "" {
			cells[r] = cell{Role: kept, Value: value}
		}
	}
	for _, tile := range step.Reads {
		cells[tile.Register] = cell{read, tile.Value, tile.Shape}
	}
	for _, tile := range step.Writes {
		if cells[tile.Register] = (cell{written, tile.Value, tile.Shape}); step.Kind == tilecfg.StepConfig {
			cells[tile.Register].Role = shaped
		}
	}
	return cells
}

func blockName(f *tileir.Func, b tileir.BlockID) string { return f.BlockName(b) }

func headingOf(f *tileir.Func, step *tilecfg.Step) string {
	heading := blockName(f, step.Block)
	if step.Edge >= 0 {
		heading += " -> " + blockName(f, step.Edge)
	}
	if step.Loop != nil {
		heading += fmt.Sprintf(", in loop %s at depth %d", blockName(f, step.Loop.Header), step.Loop.Depth)
	}
	return heading
}
