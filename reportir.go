package tilecfg

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/format/author"
	"github.com/tilecfg/tilecfg/internal/format/irformat"
	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/tileir"
)

// listIR fills in the lines of the report of a function of LLVM IR.
func (r *Report) listIR(f *irformat.Function) {
	before, after := f.InputListing(), f.OutputListing()
	r.InputLines, r.OutputLines = before.Lines, after.Lines
	for i := range r.Steps {
		step := &r.Steps[i]
		step.InputLine = before.LineAt(f.InputOffset(step.Before))
		if step.Edit != nil {
			step.OutputLine = after.LineAt(f.Output.Spans[step.Edit].Start)
		} else {
			step.OutputLine = after.LineAt(f.Output.Offsets[f.Instr(step.Before)])
		}
	}
}

func (r *Report) locateIR(f *irformat.Function, lines *locate.IR) {
	start, hasStart := lines.Start()
	inFile := func(at tileir.Position) locate.Location {
		return locationOf(f.IR.Place(f.IR.Instrs[f.Instr(at)].First))
	}
	in := locator{inSource: func(at tileir.Position) (locate.Location, bool) { return inFile(at), true }, inInput: inFile}
	if hasStart {
		in = locator{
			inSource: func(at tileir.Position) (locate.Location, bool) { return lines.Near(f.Instr(at)) },
			inInput:  func(tileir.Position) locate.Location { return start },
			files:    lines.Files,
		}
	}
	r.locate(in)
	if hasStart {
		r.Location = Location(start)
	}
}

func locationOf(place tileir.Place) locate.Location {
	return locate.Location{File: place.File, Line: place.Line, Column: place.Column}
}

// withMoves adds to the spills and reloads those that a function of LLVM IR had before its allocation.
func withMoves(stats Stats, p *decision.Plan) Stats {
	f := irformat.FunctionOf(p.Func)
	if f == nil {
		return stats
	}
	for _, steps := range p.Code {
		for i := range steps {
			at, isOwn := ownInstr(p, &steps[i])
			switch {
			case !isOwn || p.Func.At(at).Op == tileir.Dot || !author.IsMove(f.IR, f.Instr(at)):
			case p.Func.At(at).Op == tileir.Store:
				stats.Spills++
			default:
				stats.Reloads++
			}
		}
	}
	return stats
}
