package tilecfg

import (
	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/mir"
)

// locate fills in the locations of the report.
func (r *Result) locate(index *locate.Index) {
	input := r.Report.Input
	for i := range r.Report.Steps {
		step := &r.Report.Steps[i]
		found, ok := sourceNear(index, input.Blocks[step.Before.Block].Instrs, int(step.Before.Index))
		if !ok && step.Edge != none {
			found, ok = sourceNear(index, input.Blocks[step.Edge].Instrs, 0)
		}
		if !ok && step.Kind == StepOwn && int(step.Before.Index) < len(input.Blocks[step.Before.Block].Instrs) {
			found = index.MIR(input.At(step.Before))
		} else if !ok {
			found = index.MIR(r.Func.At(step.After))
		}
		step.Location = Location(found)
	}
	for i := range r.Report.Loops {
		// The branch that closes a loop has the line of its "for" or "while".
		loop := &r.Report.Loops[i]
		latch := input.Blocks[loop.latch].Instrs
		if found, ok := sourceNear(index, latch, len(latch)); ok {
			loop.Location = Location(found)
		} else if header := input.Blocks[loop.Header].Instrs; len(header) > 0 {
			loop.Location = Location(index.MIR(&header[0]))
		}
	}
}

// sourceNear returns the debug location of an instruction, or of the nearest that has one.
func sourceNear(index *locate.Index, instrs []mir.Instr, at int) (locate.Location, bool) {
	const reach = 16
	for distance := range reach {
		for _, i := range [...]int{at + distance, at - distance - 1} {
			if 0 <= i && i < len(instrs) && instrs[i].Kind != mir.Debug {
				if found, ok := index.Source(&instrs[i]); ok {
					return found, true
				}
			}
		}
	}
	return locate.Location{}, false
}
