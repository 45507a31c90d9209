package report

import (
	"cmp"
	"fmt"
	"math"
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

// timingOf gives the timed figures, and what makes figures comparable although their trip counts are guessed.
func timingOf(report *tilecfg.Report) string {
	timed := report.Timed
	text := fmt.Sprintf("timed on a scoreboard %s, or %s if registers are not renamed", amount(timed.Renamed), amount(timed.Unrenamed))
	if timed.Bound > 0 {
		text += fmt.Sprintf(" (%.2fx and %.2fx the dot products alone)", timed.Renamed/timed.Bound, timed.Unrenamed/timed.Bound)
	}
	guessed := 0
	for _, loop := range report.Loops {
		if loop.Cycles > 0 && loop.Basis == tilecfg.TripsGuessed {
			guessed++
		}
	}
	if guessed > 0 {
		text += "; " + counted(guessed, "trip count") + " guessed"
	}
	return text
}

func shareOf(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return part / whole
}

// overviewTable compares the functions of a file. Their names, which may be long, come last.
func overviewTable(results []*tilecfg.Result) table {
	t := table{{"overhead", "modelled cycles", "worst line", "function"}}
	for _, result := range results {
		report, worst := result.Report, ""
		if lines := linesOf(report); len(lines) > 0 && lines[0].overhead > 0 {
			worst = shortLocation(lines[0].first.Location)
		}
		t = append(t, []string{amount(report.Overhead), amount(report.Cycles), worst, report.Function})
	}
	return t
}

// loopTable gives the cycles of the loops that have tile work. A trip is one of the loop in the source.
func loopTable(report *tilecfg.Report) table {
	const deepestIndent = 10
	t := table{{"loop", "trips", "cycles per trip", "timed", "not renamed", "per call", "overhead"}}
	for _, loop := range report.Loops {
		if loop.Cycles == 0 {
			continue
		}
		name, trips := shortLocation(loop.Location), loop.Entries*loop.Trips
		if !hasSource(report) {
			name = strings.TrimSpace(report.Input.BlockName(loop.Header) + " " + name)
		}
		t = append(t, []string{
			strings.Repeat("  ", min(loop.Depth-1, deepestIndent)) + name, tripsOf(&loop), amount(shareOf(loop.Cycles, trips)),
			amount(shareOf(loop.Timed.Renamed, trips)), amount(shareOf(loop.Timed.Unrenamed, trips)), amount(loop.Cycles), amount(loop.Overhead),
		})
	}
	return t
}

// tripsOf says how often a loop runs each time that it starts.
func tripsOf(loop *tilecfg.Loop) string {
	text := strconv.FormatFloat(math.Round(loop.Trips), 'f', 0, 64) + " " + strings.ReplaceAll(loop.Basis.String(), "-", " ")
	if loop.Unrolled > 1 {
		text += fmt.Sprint(", unrolled by ", loop.Unrolled)
	}
	return text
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
