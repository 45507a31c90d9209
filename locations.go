package tilecfg

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/mirformat"
)

// listMIR fills in the lines of the report.
func (r *Report) listMIR(lifted *mirformat.Function, emitted mirformat.Emitted) {
	before, after := listingOf(lifted.Source), listingOf(emitted.Func)
	r.InputLines, r.OutputLines = before.lines, after.lines
	for i := range r.Steps {
		step := &r.Steps[i]
		step.InputLine = before.lineAt[step.Before.Block][min(int(step.Before.Index), len(lifted.Source.Blocks[step.Before.Block].Instrs))]
		var at machine.Position
		if step.Edit != nil {
			at = emitted.Edits[step.Edit.Handle]
		} else {
			at = emitted.Kept[step.Before.Block][step.Before.Index]
		}
		step.OutputLine = after.lineAt[at.Block][at.Index]
	}
}

// listing is the body of a function without its debug instructions and locations.
type listing struct {
	lines  []string
	lineAt [][]int // by block: the line of each instruction, and then the last line of the block
}

func listingOf(f *machine.Function) listing {
	l := listing{lineAt: make([][]int, len(f.Blocks))}
	for b := range f.Blocks {
		l.lines = append(l.lines, fmt.Sprint("bb.", f.Blocks[b].Number, ":"))
		for _, in := range f.Blocks[b].Instrs {
			if in.Kind != machine.Debug {
				code, _, _ := strings.Cut(in.String(), " debug-location ")
				l.lines = append(l.lines, "  "+strings.TrimSuffix(code, ","))
			}
			l.lineAt[b] = append(l.lineAt[b], len(l.lines)-1)
		}
		l.lineAt[b] = append(l.lineAt[b], len(l.lines)-1)
	}
	return l
}

// locate fills in the locations of the report of a MIR function.
func (r *Result) locate(input *machine.Function, index *locate.Index) {
	for i := range r.Report.Steps {
		step := &r.Report.Steps[i]
		found, ok := sourceNear(index, input.Blocks[step.Before.Block].Instrs, int(step.Before.Index))
		if !ok && step.Edge != none {
			found, ok = sourceNear(index, input.Blocks[step.Edge].Instrs, 0)
		}
		if !ok {
			found = index.MIR(input.OffsetOf(machine.Position{Block: machine.BlockID(step.Before.Block), Index: step.Before.Index}))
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
			loop.Location = Location(index.MIR(header[0].Offset()))
		}
	}
}

// sourceNear returns the debug location of an instruction, or of the nearest that has one.
func sourceNear(index *locate.Index, instrs []machine.Instr, at int) (locate.Location, bool) {
	const reach = 16
	for distance := range reach {
		for _, i := range [...]int{at + distance, at - distance - 1} {
			if 0 <= i && i < len(instrs) && instrs[i].Kind != machine.Debug {
				if found, ok := index.Source(&instrs[i]); ok {
					return found, true
				}
			}
		}
	}
	return locate.Location{}, false
}
