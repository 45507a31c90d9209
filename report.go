package tilecfg

import (
	"iter"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Report says what an allocation has done, and why.
//
// Frequencies are executions per call, estimated from the branch weights and from the trip counts that are known.
// Cycles are modelled: the sum of [Costs] over the tile instructions, weighted by their frequency.
type Report struct {
	// Function is the function's name in the source: demangled, if it is C++ or Rust.
	Function string
	// Location is where the source declares it, or else the place of the first step.
	Location Location
	// Sources has the files that debug information names, by the File of a Location.
	Sources map[string]SourceFile
	// Input is the function before allocation.
	Input *tileir.Func
	// InputLines and OutputLines list the function before and after, if it is text.
	InputLines, OutputLines []string
	// Steps are the tile instructions and calls of the result, block by block, with each loop in one piece.
	Steps []Step
	// Loops has each loop after the one around it.
	Loops []Loop
	// Lives are the tiles as their author thinks of them.
	Lives []*Life
	// Cycles are per call. Overhead is the part that goes to remarks.
	Cycles, Overhead float64
	Timed            Timing

	isCalledInLoop bool
}

// Timing is the modelled cycles per call where loads, stores and dot products overlap.
// It is not known whether the hardware renames tile registers, so there is a figure for each case.
type Timing struct {
	Renamed, Unrenamed float64
	// Bound is the time that the dot products alone take.
	Bound float64
}

// SourceFile says where a source file was when it was compiled.
type SourceFile struct {
	Path string
	MD5  string // of its content, in hex; may be empty
}

// Life is a tile from its zero or its load to its last use, through phis, sums, spills and copies.
type Life struct {
	Index int // in Report.Lives
	// Name is that of its variable if that is known, and else that of one of its values.
	Name string
	// Values are its tiles in the input.
	Values []tileir.Value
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
	// Guarded steps are skipped if their config is loaded already.
	Guarded bool
	// Cold steps are on a path that has less than one in 100 trips of its innermost loop or, outside loops, of the calls.
	Cold bool
	// Reason is the Cause in words, such as "9 tiles of 16x64 are live, 8 fit". For a call it names the callee.
	Reason string
	// Advice says what the author can change, in whole sentences. Every remark has some.
	Advice string

	// Writes has the result, or the entries that a config sets; its other entries stay as they were.
	Reads, Writes []Tile
	// Live is the value that each register keeps for later steps, or "".
	Live [palette.Tiles]string
	// Lives has the lives of those values.
	Lives [palette.Tiles]*Life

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
	// Location is the place in the source that the step is there for, such as the call that makes a tile spill.
	// In MIR without debug information it is that of Before.
	Location Location

	// Reached is how often the step is come to, if only to be skipped by its guard.
	Frequency, Reached, Cycles float64

	blamed      tileir.Position
	microkernel string // the symbol of a callee that shares the config
}

// Tile is a value in a register.
type Tile struct {
	Register int    // N in tmmN
	Value    string // a virtual register such as "%7", "zero" for any zeroed tile, or "" for a config's entry
	Shape    string // such as "16x64", or "[rows]x64" where the rows are known only at run time
	Name     string // what the author calls the value, such as "c[0][1]"
	Life     *Life  // nil for a config's entry
}

// Loop is a loop of the input.
type Loop struct {
	Header   tileir.BlockID
	Parent   *Loop
	Depth    int // 1 for an outermost loop
	Location Location
	// Frequency is that of the header. Cycles and Overhead are per call, and include the inner loops.
	Frequency, Cycles, Overhead float64
	Timed                       Timing
	// Entries is how often the loop starts in a call, and Trips how many trips of the loop in the source it then does.
	Entries, Trips float64
	Basis          TripBasis
	// Unrolled is how many trips of the loop in the source one trip does, as far as debug information and tilecfg itself can tell.
	Unrolled int

	latch tileir.BlockID
}

// TripBasis says how much is known of a trip count.
type TripBasis uint8

// The bases of a trip count.
const (
	TripsGuessed = TripBasis(reason.Guessed)
	TripsKnown   = TripBasis(reason.Known)
	TripsAtMost  = TripBasis(reason.AtMost) // the count is known, but the loop has another exit
)

func (b TripBasis) String() string { return nameOf(b, "guessed", "known", "at-most") }

// Location is a place in the source if there is debug information, and else in the input.
// For MIR, only [Run] has the file at hand and fills it in.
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
	StepSpill                   // stores a tile to a stack slot, or to a variable that stays in memory
	StepReload                  // loads a tile from such a place
	StepRepeat                  // does a load of the program again, in place of a spill and a reload
	StepRelease                 // tilerelease
	StepCall                    // loses the tiles and the config
	StepSave                    // sttilecfg, under Restore or Keep
	StepRestore                 // ldtilecfg of the config that Restore has saved
)

func (k StepKind) String() string {
	return nameOf(k, "own", "config", "spill", "reload", "repeat", "release", "call", "save", "restore")
}

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}

// String describes a remark, such as "spill of sum: call to f".
func (s *Step) String() string {
	text := s.Kind.String()
	if s.Guarded {
		text = "guarded " + text
	}
	if tile := s.Moved(); tile != nil {
		text += " of " + tile.Name
	}
	if s.Reason == "" {
		return text
	}
	return text + ": " + s.Reason
}

// Moved returns the tile of a spill, a reload or a repeat, and nil for any other step.
func (s *Step) Moved() *Tile {
	switch {
	case s.Kind == StepSpill && len(s.Reads) > 0:
		return &s.Reads[0]
	case (s.Kind == StepReload || s.Kind == StepRepeat) && len(s.Writes) > 0:
		return &s.Writes[0]
	}
	return nil
}
