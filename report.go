package tilecfg

import (
	"iter"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Report says what an allocation has done, and why.
//
// Frequencies are estimated executions per call, from the branch weights. Cycles are
// modelled: the sum of [Costs] over the tile instructions, weighted by their frequency.
type Report struct {
	// Input is the function before allocation.
	Input *tileir.Func
	// InputLines and OutputLines list the function before and after, if it is text.
	InputLines, OutputLines []string
	// Steps are the tile instructions and calls of the result, block by block, with each loop in one piece.
	Steps []Step
	// Loops has each loop after the one around it.
	Loops []Loop
	// Cycles are per call. Overhead is the part that goes to remarks.
	Cycles, Overhead float64
}

// Remarks yields the configs, spills, reloads and repeats.
func (r *Report) Remarks() iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for i := range r.Steps {
			if r.Steps[i].Cause != NoCause && !yield(&r.Steps[i]) {
				return
			}
		}
	}
}

// Step is a tile instruction or a call of the result.
type Step struct {
	Kind  StepKind
	Cause Cause
	// Mnemonic is the AMX instruction, or 0 for a call.
	Mnemonic tileir.Mnemonic
	// Guarded steps are skipped if their config is loaded already, which is assumed 15 times in 16.
	Guarded bool
	// Reason is the Cause in words, such as "9 tiles of 16x64 are live, 8 fit". For a call it names the callee.
	Reason string

	// Writes has the result, or the entries that a config sets; its other entries stay as they were.
	Reads, Writes []Tile
	// Live is the value that each register keeps for later steps, or "".
	Live [palette.Tiles]string

	// Block is the block of Input in which the step runs.
	Block tileir.BlockID
	// Edge is the successor of Block on the way to which the step runs, or -1 for a step of the block itself.
	Edge tileir.BlockID
	// Loop is the innermost loop around the step, or nil.
	Loop *Loop
	// Before is the instruction of Input that the step stands for or was added at; its Index may be the end of the block.
	Before tileir.Position
	// Edit is the step's edit in Result.Allocation, or nil for a call.
	Edit *tileir.Edit
	// InputLine and OutputLine index the lines of the Report.
	InputLine, OutputLine int
	Location              Location

	Frequency, Cycles float64
}

// Tile is a value in a register.
type Tile struct {
	Register int    // N in tmmN
	Value    string // a virtual register such as "%7", "zero" for any zeroed tile, or "" for a config's entry
	Shape    string // such as "16x64", or "%3x64" where the rows are known only at run time
}

// Loop is a loop of the input.
type Loop struct {
	Header   tileir.BlockID
	Parent   *Loop
	Depth    int // 1 for an outermost loop
	Location Location
	// Frequency is that of the header. Cycles and Overhead are per call, and include the inner loops.
	Frequency, Cycles, Overhead float64

	latch tileir.BlockID
}

// Location is a place in the source if there is debug information, and else in the MIR file.
// Only [Run] has the file at hand, and fills it in.
type Location struct {
	File         string
	Line, Column int
}

// StepKind says what a step does.
type StepKind uint8

// The kinds of step.
const (
	StepOwn     StepKind = iota // an instruction of the program; a load or zero may have moved to its first use
	StepConfig                  // ldtilecfg
	StepSpill                   // stores a tile to a stack slot
	StepReload                  // loads a tile from a stack slot
	StepRepeat                  // does a load of the program again, in place of a spill and a reload
	StepRelease                 // tilerelease
	StepCall                    // loses the tiles and the config
	StepSave                    // sttilecfg, under Restore or Keep
	StepRestore                 // ldtilecfg of the config that Restore has saved
)

func (k StepKind) String() string {
	return nameOf(k, "own", "config", "spill", "reload", "repeat", "release", "call", "save", "restore")
}

// Cause says why a config, spill, reload or repeat exists.
type Cause uint8

// The causes.
const (
	NoCause          = Cause(decision.NoCause)     // the step is not a remark
	CauseFirstUse    = Cause(decision.FirstUse)    // no config is loaded yet
	CauseCall        = Cause(decision.Call)        // a call takes the tile unit
	CauseNewShape    = Cause(decision.NewShape)    // a shape is computed after the last config
	CauseOtherShape  = Cause(decision.OtherShape)  // a register is needed for another shape
	CauseBlockEnd    = Cause(decision.BlockEnd)    // the fast strategy keeps nothing across blocks
	CauseKeyArea     = Cause(decision.KeyArea)     // the area strategy keeps nothing across key areas
	CauseReconfigure = Cause(decision.Reconfigure) // a config wipes a live tile
	CausePressure    = Cause(decision.Pressure)    // more tiles are live than fit
	CauseJoin        = Cause(decision.Join)        // paths that meet have a tile in different places
	CauseStillLive   = Cause(decision.StillLive)   // a copy: a dot product overwrites an accumulator that is needed later
	CauseSameOperand = Cause(decision.SameOperand) // a copy: one value is two operands of a dot product
	CauseUndefined   = Cause(decision.Undefined)   // a tile that may be undefined takes the shape of its use
)

func (c Cause) String() string {
	return nameOf(c, []string{
		NoCause: "none", CauseFirstUse: "first-use", CauseCall: "call", CauseNewShape: "new-shape", CauseOtherShape: "other-shape",
		CauseBlockEnd: "block-end", CauseKeyArea: "key-area", CauseReconfigure: "reconfigure", CausePressure: "pressure",
		CauseJoin: "join", CauseStillLive: "still-live", CauseSameOperand: "same-operand", CauseUndefined: "undefined",
	}...)
}

// IsCopy reports whether the cause is that a tile is needed twice. There is no move between tiles, so a copy goes through memory.
func (c Cause) IsCopy() bool { return c == CauseStillLive || c == CauseSameOperand }

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}

// String describes a remark, such as "spill of %7: call to f".
func (s *Step) String() string {
	text := s.Kind.String()
	if s.Guarded {
		text = "guarded " + text
	}
	switch {
	case s.Kind == StepSpill && len(s.Reads) > 0:
		text += " of " + s.Reads[0].Value
	case (s.Kind == StepReload || s.Kind == StepRepeat) && len(s.Writes) > 0:
		text += " of " + s.Writes[0].Value
	}
	if s.Reason == "" {
		return text
	}
	return text + ": " + s.Reason
}
