package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/emirpasic/gods/maps/treemap"

	"github.com/tilecfg/tilecfg"
)

// amount rounds an estimate to what it is good for.
func amount(x float64) string {
	switch {
	case x >= 1e12:
		return strconv.FormatFloat(x, 'e', 1, 64)
	case x >= 100 || x == 0:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// shortLocation leaves out the directory and the column.
func shortLocation(at tilecfg.Location) string {
	if at.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", at.File[strings.LastIndexAny(at.File, `/\`)+1:], at.Line)
}

func summaryOf(result *tilecfg.Result) string {
	s := result.Stats
	return fmt.Sprintf("configs %d (guarded %d), spills %d, reloads %d, repeats %d; modelled cycles per call %s (overhead %s)",
		s.Configs, s.Guards, s.Spills, s.Reloads, s.Repeats, amount(result.Report.Cycles), amount(result.Report.Overhead))
}

// loopTable gives the cycles of the loops that have tile work.
func loopTable(report *tilecfg.Report) table {
	const deepestIndent = 10
	t := table{{"loop", "at", "trips per call", "modelled cycles per trip", "per call", "overhead"}}
	for _, loop := range report.Loops {
		if loop.Cycles > 0 {
			name := strings.Repeat("  ", min(loop.Depth-1, deepestIndent)) + blockName(report.Input, loop.Header)
			t = append(t, []string{
				name, shortLocation(loop.Location), amount(loop.Frequency), amount(loop.Cycles / loop.Frequency), amount(loop.Cycles), amount(loop.Overhead),
			})
		}
	}
	return t
}

// causeTable sums up the remarks by kind and cause.
func causeTable(report *tilecfg.Report) table {
	type group struct {
		kind  tilecfg.StepKind
		cause tilecfg.Cause
	}
	type sum struct {
		count, inLoops int
		cycles         float64
	}
	sums := treemap.NewWith(func(a, b any) int {
		return cmp.Or(cmp.Compare(a.(group).kind, b.(group).kind), cmp.Compare(a.(group).cause, b.(group).cause))
	})
	for step := range report.Remarks() {
		found, _ := sums.Get(group{step.Kind, step.Cause})
		s, _ := found.(sum)
		if s.count, s.cycles = s.count+1, s.cycles+step.Cycles; step.Loop != nil {
			s.inLoops++
		}
		sums.Put(group{step.Kind, step.Cause}, s)
	}
	t := table{{"overhead", "cause", "count", "in loops", "modelled cycles per call"}}
	for it := sums.Iterator(); it.Next(); {
		g, s := it.Key().(group), it.Value().(sum)
		t = append(t, []string{g.kind.String(), g.cause.String(), strconv.Itoa(s.count), strconv.Itoa(s.inLoops), amount(s.cycles)})
	}
	return t
}
