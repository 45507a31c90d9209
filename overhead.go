package tilecfg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/tileir"
)

// Overhead is a set of things that an allocation may have to add, and that [Options.FailOn] can refuse.
//
// A step counts as in a loop unless it is guarded, or on a cold path: one that
// the branch weights give less than one in 100 trips of its innermost loop.
type Overhead uint8

// The kinds of overhead.
const (
	AnySpill     Overhead = 1 << iota // a spill or reload anywhere, guarded or not
	SpillInLoop                       // a spill or reload in a loop
	RepeatInLoop                      // a load that is done again in a loop
	ConfigInLoop                      // a config in a loop
	GuardInLoop                       // a config that would be in a loop but for its guard

	allOverhead Overhead = 1<<iota - 1
)

var overheadNames = [...]string{"spill", "spill-in-loop", "repeat-in-loop", "config-in-loop", "guard-in-loop"}

// String returns the names in the set, with commas between them.
func (o Overhead) String() string {
	var names []string
	for i, name := range overheadNames {
		if o&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// ParseOverhead is the inverse of String.
func ParseOverhead(names string) (Overhead, error) {
	var o Overhead
	for name := range strings.SplitSeq(names, ",") {
		i := slices.Index(overheadNames[:], name)
		if i < 0 {
			return 0, fmt.Errorf("there is no overhead %q; choose from %s", name, strings.Join(overheadNames[:], ", "))
		}
		o |= 1 << i
	}
	return o, nil
}

// OverheadError reports an allocation that is right, but has what [Options.FailOn] refuses.
type OverheadError struct {
	Found Overhead // one kind
	At    *Error   // located at its most frequent step in the function
}

func (e *OverheadError) Error() string { return e.At.Error() }

// Unwrap returns At.
func (e *OverheadError) Unwrap() error { return e.At }

func (s *Step) overhead() (o Overhead) {
	const coldShare = 0.01
	isSpill := s.Kind == StepSpill || s.Kind == StepReload
	if isSpill {
		o = AnySpill
	}
	switch {
	case s.Loop == nil || s.pathFrequency() < coldShare*s.Loop.Frequency:
	case s.Guarded:
		if s.Kind == StepConfig {
			o |= GuardInLoop
		}
	case isSpill:
		o |= SpillInLoop
	case s.Kind == StepRepeat:
		o |= RepeatInLoop
	case s.Kind == StepConfig:
		o |= ConfigInLoop
	}
	return o
}

// pathFrequency is how often the step is reached, if only to be skipped.
func (s *Step) pathFrequency() float64 {
	if s.Guarded {
		return s.Frequency / decision.MissRate
	}
	return s.Frequency
}

// refusals returns an error for each kind of overhead in failOn that the result has.
func (r *Result) refusals(failOn Overhead) (errs []error) {
	for kind := AnySpill; kind <= failOn; kind <<= 1 {
		var worst *Step
		count := 0
		for step := range r.Report.Remarks() {
			if step.overhead()&failOn&kind != 0 {
				if count++; worst == nil || step.Frequency > worst.Frequency {
					worst = step
				}
			}
		}
		if worst == nil {
			continue
		}
		at := &Error{File: worst.Location.File, Line: worst.Location.Line, Column: worst.Location.Column, Function: r.Name}
		if at.Line == 0 {
			at = r.Model.Errorf(tileir.Position{Block: worst.Before.Block, Index: min(worst.Before.Index, int32(len(r.Model.Blocks[worst.Before.Block].Instrs)-1))}, "")
		}
		if at.Cause = fmt.Sprintf("%v: %v", kind, worst); count > 1 {
			at.Advice = fmt.Sprintf("`tilecfg explain` shows all %d", count)
		}
		errs = append(errs, &OverheadError{Found: kind, At: at})
	}
	return errs
}
