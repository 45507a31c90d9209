package tilecfg

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/mirformat"
	"github.com/tilecfg/tilecfg/tileir"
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
	files := map[string]locate.File{}
	r.Report.locate(locator{
		inSource: func(at tileir.Position) (locate.Location, bool) {
			return index.Near(input.Blocks[at.Block].Instrs, int(at.Index), files)
		},
		inInput: func(at tileir.Position) locate.Location {
			return index.MIR(input.OffsetOf(machine.Position{Block: machine.BlockID(at.Block), Index: at.Index}))
		},
		files: files,
	})
}
