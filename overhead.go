package tilecfg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// Overhead is a set of things that an allocation may have to add, and that [Options.FailOn] can refuse.
//
// A step counts as in a loop unless it is on a cold path, or behind a guard that skips it on most trips. See [Step].
// A microkernel that a loop calls is in that loop.
type Overhead uint8

// The kinds of overhead.
const (
	AnySpill     Overhead = 1 << iota // a spill or reload anywhere, guarded or not
	SpillInLoop                       // a spill or reload in a loop
	RepeatInLoop                      // a load that is done again in a loop
	ConfigInLoop                      // a config in a loop
	GuardInLoop                       // a guarded config in a loop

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

// markCallsInLoops finds the microkernels that run within a loop of some caller.
func markCallsInLoops(results []*Result) {
	microkernels := map[string]*Report{}
	var work []*Report
	for _, result := range results {
		if report := result.Report; report != nil {
			work = append(work, report)
			if report.Input.Border == tileir.SharedConfig {
				microkernels[result.Name] = report
			}
		}
	}
	for ; len(work) > 0 && len(microkernels) > 0; work = work[1:] {
		for i := range work[0].Steps {
			step := &work[0].Steps[i]
			if callee := microkernels[step.microkernel]; callee != nil && !callee.isCalledInLoop && work[0].isInLoop(step) {
				callee.isCalledInLoop, work = true, append(work, callee)
			}
		}
	}
}

func (r *Report) isInLoop(s *Step) bool { return !s.Cold && (s.Loop != nil || r.isCalledInLoop) }

func (r *Report) overheadOf(s *Step) (o Overhead) {
	isSpill := s.Kind == StepSpill || s.Kind == StepReload
	if isSpill {
		o = AnySpill
	}
	if !r.isInLoop(s) {
		return o
	}
	if s.Guarded && s.Kind == StepConfig {
		o |= GuardInLoop
	}
	switch {
	case s.Frequency < s.Reached/2:
	case isSpill:
		o |= SpillInLoop
	case s.Kind == StepRepeat:
		o |= RepeatInLoop
	case s.Kind == StepConfig:
		o |= ConfigInLoop
	}
	return o
}

// refusals returns an error for each kind of overhead in failOn that the result has.
func (r *Result) refusals(failOn Overhead) (errs []error) {
	for kind := AnySpill; kind <= failOn; kind <<= 1 {
		var worst *Step
		count := 0
		for step := range r.Report.Remarks() {
			if r.Report.overheadOf(step)&failOn&kind != 0 {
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
			at = r.Model.Errorf(r.Report.clamp(worst.Before), "")
		}
		at.Cause = fmt.Sprintf("%v: %v", kind, worst)
		if count > 1 {
			at.Cause += fmt.Sprintf(" (the most frequent of %d)", count)
		}
		at.Advice = strings.ToLower(worst.Advice[:1]) + strings.TrimSuffix(worst.Advice[1:], ".")
		errs = append(errs, &OverheadError{Found: kind, At: at})
	}
	return errs
}
