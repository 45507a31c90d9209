package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
)

// lineKey is a line of a file.
type lineKey struct {
	file   string
	number int
}

func lineOf(at tilecfg.Location) lineKey { return lineKey{at.File, at.Line} }

// line is what one line of the source costs.
type line struct {
	lineKey
	cycles, overhead float64
	// isCold says that all its steps are.
	isCold   bool
	findings []*finding // costliest first
	first    *tilecfg.Step
}

// finding is the remarks of a line that have one reason.
type finding struct {
	steps  []*tilecfg.Step // costliest first
	cycles float64
}

// linesOf returns the lines that have steps, worst first: by overhead, and then by cycles.
func linesOf(report *tilecfg.Report) []*line {
	type findingKey struct {
		lineKey
		reason, advice string
		isGuarded      bool
	}
	var lines []*line
	byKey, findings := map[lineKey]*line{}, map[findingKey]*finding{}
	for i := range report.Steps {
		step := &report.Steps[i]
		l := byKey[lineOf(step.Location)]
		if l == nil {
			l = &line{lineKey: lineOf(step.Location), isCold: true, first: step}
			byKey[l.lineKey], lines = l, append(lines, l)
		}
		l.cycles, l.isCold = l.cycles+step.Cycles, l.isCold && step.Cold
		if step.Cause == tilecfg.NoCause {
			continue
		}
		key := findingKey{l.lineKey, step.Reason, step.Advice, step.Guarded}
		if step.Cause == tilecfg.CausePressure || step.Cause == tilecfg.CauseNewShape {
			key.reason = step.Cause.String() // their words differ from tile to tile
		}
		if findings[key] == nil {
			findings[key] = new(finding)
			l.findings = append(l.findings, findings[key])
		}
		f := findings[key]
		f.steps, f.cycles, l.overhead = append(f.steps, step), f.cycles+step.Cycles, l.overhead+step.Cycles
	}
	for _, l := range lines {
		for _, f := range l.findings {
			slices.SortStableFunc(f.steps, func(a, b *tilecfg.Step) int { return cmp.Compare(b.Cycles, a.Cycles) })
		}
		slices.SortStableFunc(l.findings, func(a, b *finding) int { return cmp.Compare(b.cycles, a.cycles) })
	}
	slices.SortStableFunc(lines, func(a, b *line) int {
		return cmp.Or(cmp.Compare(b.overhead, a.overhead), cmp.Compare(b.cycles, a.cycles))
	})
	return lines
}

// what lists the instructions of a finding and their tiles, such as "1 config, 2 spills and 2 reloads of a, b".
func (f *finding) what() string {
	const mostNames = 6
	var counts [tilecfg.StepRepeat + 1]int
	var parts, names []string
	for _, step := range f.steps {
		counts[step.Kind]++
		if tile := step.Moved(); tile != nil {
			names = append(names, tile.Name)
		}
	}
	for kind, count := range counts {
		if count > 0 {
			parts = append(parts, counted(count, tilecfg.StepKind(kind).String()))
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > mostNames {
		names = append(names[:mostNames-1], fmt.Sprint(len(names)-mostNames+1, " more"))
	}
	text := enumerate(parts)
	if len(names) > 0 {
		text += " of " + enumerate(names)
	}
	switch first := f.steps[0]; {
	case first.Cold:
		text += ", on a cold path"
	case first.Guarded && first.Frequency < first.Reached:
		text += fmt.Sprintf(", behind a guard that skips %.0f%%", 100*(1-first.Frequency/first.Reached))
	case first.Guarded:
		text += ", behind a guard that never skips"
	}
	return text
}

func (f *finding) why() string { return f.steps[0].Reason }

func (f *finding) advice() string { return f.steps[0].Advice }

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

func enumerate(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// byOverhead returns the results with the worst first.
func byOverhead(results []*tilecfg.Result) []*tilecfg.Result {
	return slices.SortedStableFunc(slices.Values(results), func(a, b *tilecfg.Result) int { return cmp.Compare(b.Report.Overhead, a.Report.Overhead) })
}
