package report

import (
	"fmt"
	"iter"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/palette"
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
	role role
	text string
	life *tilecfg.Life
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
				r.heading = headingOf(result.Report, step)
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
		name += " " + step.Reads[0].Name
	}
	if step.Guarded {
		return "? " + name
	}
	return name
}

func cellsOf(step *tilecfg.Step) (cells [palette.Tiles]cell) {
	for r, value := range step.Live {
		if step.Kind == tilecfg.StepConfig {
			cells[r] = cell{role: sameShaped, text: "="}
		} else if value != "" {
			cells[r] = cell{kept, "|", step.Lives[r]}
		}
	}
	for _, tile := range step.Reads {
		cells[tile.Register] = cell{read, "*", tile.Life}
	}
	for _, tile := range step.Writes {
		cells[tile.Register] = cell{written, tile.Name, tile.Life}
		if step.Kind == tilecfg.StepConfig {
			cells[tile.Register] = cell{role: shaped, text: tile.Shape}
		}
	}
	return cells
}

// headingOf says where the block or the edge of a step is, and how often it runs. With a source, the block's name comes last.
func headingOf(report *tilecfg.Report, step *tilecfg.Step) string {
	block, where := report.Input.BlockName(step.Block), "outside loops"
	if step.Edge >= 0 {
		block += " -> " + report.Input.BlockName(step.Edge)
	}
	if step.Loop != nil {
		where = fmt.Sprintf("in loop %s at depth %d", report.Input.BlockName(step.Loop.Header), step.Loop.Depth)
	}
	runs := ": " + amount(step.Reached) + " per call"
	if step.Cold {
		runs += ", cold"
	}
	switch {
	case hasSource(report) && step.Loop != nil:
		return "in the loop at " + shortLocation(step.Loop.Location) + runs + " (" + block + ")"
	case hasSource(report):
		return where + runs + " (" + block + ")"
	case step.Loop != nil:
		return block + ", " + where + runs
	case amount(step.Reached) == "1":
		return block
	}
	return block + runs
}
