package tilecfg

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// locator finds the instructions of a function in its format.
type locator struct {
	// inSource reads debug information, and adds to files. It is nil if the format has none.
	inSource func(tileir.Position) (locate.Location, bool)
	inInput  func(tileir.Position) locate.Location
	files    map[string]locate.File
}

// locate fills in the locations of the steps and the loops.
func (r *Report) locate(in locator) {
	find := func(fallback tileir.Position, candidates ...tileir.Position) Location {
		for _, at := range candidates {
			if in.inSource == nil || at == tileir.Unknown {
				continue
			}
			if found, ok := in.inSource(r.clamp(at)); ok {
				return Location(found)
			}
		}
		return Location(in.inInput(r.clamp(fallback)))
	}
	for i := range r.Steps {
		step, target := &r.Steps[i], tileir.Unknown
		if step.Edge != none {
			target = tileir.Position{Block: step.Edge}
		}
		step.Location = find(step.Before, step.blamed, step.Before, target)
	}
	for i := range r.Loops {
		// The branch that closes a loop has the line of its "for" or "while".
		loop := &r.Loops[i]
		header := tileir.Position{Block: loop.Header}
		loop.Location = find(header, tileir.Position{Block: loop.latch, Index: r.Input.Blocks[loop.latch].FirstTerminator()}, header)
	}
	if len(r.Steps) > 0 {
		r.Location = r.Steps[0].Location
	}
	r.Sources = make(map[string]SourceFile, len(in.files))
	for name, file := range in.files {
		r.Sources[name] = SourceFile(file)
	}
}

// clamp turns the end of a block into its last instruction.
func (r *Report) clamp(at tileir.Position) tileir.Position {
	at.Index = min(at.Index, int32(len(r.Input.Blocks[at.Block].Instrs)-1))
	return at
}

// blameLaterSteps gives each remark that has no culprit yet the instruction that it prepares for: a config the next
// instruction of the program, a load the next that reads its tile, and a spill that makes room the one that needs it.
// What a config displaces goes with that config.
func (r *Report) blameLaterSteps() {
	var readers [palette.Tiles]tileir.Position
	var next, nextInBlock tileir.Position
	for i := range slices.Backward(r.Steps) {
		step := &r.Steps[i]
		if i == len(r.Steps)-1 {
			next = tileir.Unknown
		}
		if i == len(r.Steps)-1 || r.Steps[i+1].Block != step.Block || r.Steps[i+1].Edge != step.Edge {
			nextInBlock = tileir.Unknown
			for reg := range readers {
				readers[reg] = tileir.Unknown
			}
		}
		switch {
		case step.blamed != tileir.Unknown:
		case step.Kind == StepConfig:
			step.blamed = next
		case step.Kind == StepSpill || step.Cause == CauseReconfigure:
			step.blamed = nextInBlock
		case step.Moved() != nil:
			step.blamed = readers[step.Moved().Register]
		}
		if step.Kind != StepOwn && step.Cause != CauseInMemory {
			continue
		}
		next, nextInBlock = step.Before, step.Before
		for _, tile := range step.Reads {
			readers[tile.Register] = step.Before
		}
	}
}
