package tilecfg

import (
	"github.com/tilecfg/tilecfg/internal/format/irformat"
	"github.com/tilecfg/tilecfg/tileir"
)

// listIR fills in the lines and the locations of the report of a function of LLVM IR.
func (r *Report) listIR(f *irformat.Function) {
	before, after := f.InputListing(), f.OutputListing()
	r.InputLines, r.OutputLines = before.Lines, after.Lines
	locate := func(at tileir.Position) Location {
		place := f.Model.Locate(at)
		return Location{File: place.File, Line: place.Line, Column: place.Column}
	}
	for i := range r.Steps {
		step := &r.Steps[i]
		step.Location, step.InputLine = locate(step.Before), before.LineAt(f.InputOffset(step.Before))
		if step.Edit != nil {
			step.OutputLine = after.LineAt(f.Output.Spans[step.Edit].Start)
		} else {
			step.OutputLine = after.LineAt(f.Output.Offsets[f.Instr(step.Before)])
		}
	}
	for i := range r.Loops {
		// The branch that closes a loop has the line of its "for" or "while".
		loop := &r.Loops[i]
		loop.Location = locate(tileir.Position{Block: loop.latch, Index: f.Model.Blocks[loop.latch].FirstTerminator()})
	}
}
