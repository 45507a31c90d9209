package tilecfg

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/reason"
)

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

	CauseInMemory     = Cause(reason.InMemory)     // the compiler has left a variable in memory
	CauseVectorUse    = Cause(reason.VectorUse)    // a tile is also used as a vector
	CauseReshape      = Cause(reason.Reshape)      // a tile is used in another shape than it was made in
	CauseUnknownShape = Cause(reason.UnknownShape) // a value cannot be a tile yet where it is made
)

// causes has the name of each cause, and what helps against it.
var causes = map[Cause]struct{ name, advice string }{
	NoCause:       {name: "none"},
	CauseFirstUse: {"first-use", "One config per call is needed. If it weighs much, do more work in each call."},
	CauseCall: {"call", `Inline the call, move it before or after the tile work, or mark its path unlikely. ` +
		`If the callee never uses AMX, declare it with __attribute__((annotate("tilecfg_tile_free"))).`},
	CauseNewShape:     {"new-shape", "Compute the size before the first tile instruction, or give the tail a loop of its own."},
	CauseOtherShape:   {"other-shape", "Use fewer shapes at a time, for example by padding a tail to the full shape."},
	CauseBlockEnd:     {"block-end", "Use the global strategy."},
	CauseKeyArea:      {"key-area", "Use the global strategy."},
	CauseReconfigure:  {"reconfigure", "Remove the cause of that config, or finish with the tile before it."},
	CausePressure:     {"pressure", "Use a smaller blocking, so that sums and factors fit in 8 registers together, as 2x2 sums do."},
	CauseJoin:         {"join", "Unroll the loop until each tile ends a trip in the variable that it began in."},
	CauseStillLive:    {"still-live", "Load or zero each sum on its own, or use the old value before the dot product."},
	CauseSameOperand:  {"same-operand", "Load the tile twice, into a variable for each operand."},
	CauseUndefined:    {"undefined", "Zero or load the tile on every path."},
	CauseInMemory:     {"in-memory", "Keep the tile in a local variable whose address is not taken."},
	CauseVectorUse:    {"vector-use", "Store the tile to a buffer once, after its last dot product, and do the vector work on that."},
	CauseReshape:      {"reshape", "Give the tile the same rows and bytes where it is made and where it is used."},
	CauseUnknownShape: {"unknown-shape", "Compute the shape first, and zero or load the tile with an intrinsic just before its use."},
}

func (c Cause) String() string { return cmp.Or(causes[c].name, strconv.Itoa(int(c))) }

// IsCopy reports whether the cause is that a tile is needed twice. There is no move between tiles, so a copy goes through memory.
func (c Cause) IsCopy() bool { return c == CauseStillLive || c == CauseSameOperand }

// advice returns what helps against a remark.
func (s *Step) advice() string {
	switch {
	case s.Cause == NoCause || s.Advice != "":
		return s.Advice
	case s.Cold && s.Cause != CauseFirstUse:
		return "Nothing, if the path is as rare as it is taken to be."
	case s.Cause == CauseFirstUse && s.Guarded && s.Frequency < s.Reached/2:
		return "Nothing: the guard loads it only once."
	case s.Cause == CauseFirstUse && s.Loop != nil:
		return "Start the tile work before the loop, or test before it whether there is any."
	case s.Cause == CauseCall && !strings.HasPrefix(s.Reason, "call to "):
		return "Move it before or after the tile work, or mark its path unlikely."
	case s.Cause == CauseJoin && (s.Loop == nil || s.Edge != none && s.Edge != s.Loop.Header):
		return "If the tile starts several sums, load each on its own. Else keep it in one variable on all paths."
	}
	return causes[s.Cause].advice
}
