package tiletest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/tileir"
)

// reasons returns the costliest remarks as an error, or nil if there are none.
func reasons(result *tilecfg.Result) error {
	const shown = 10
	if result.Report == nil {
		return nil
	}
	remarks := slices.SortedStableFunc(result.Report.Remarks(), func(a, b *tilecfg.Step) int { return cmp.Compare(b.Cycles, a.Cycles) })
	if len(remarks) == 0 {
		return nil
	}
	var text strings.Builder
	text.WriteString("the overhead, costliest first:")
	for _, step := range remarks[:min(len(remarks), shown)] {
		where := result.Model.BlockName(step.Block)
		if step.Edge >= 0 {
			where += " to " + result.Model.BlockName(step.Edge)
		}
		if step.Loop != nil {
			where += ", in a loop"
		}
		place := placeOf(result.Model, step)
		if place.Line > 0 {
			where = fmt.Sprintf("%s:%d: %s", place.File, place.Line, where)
		}
		fmt.Fprintf(&text, "\n\t%s: %v", where, step)
	}
	if len(remarks) > shown {
		fmt.Fprintf(&text, "\n\tand %d more", len(remarks)-shown)
	}
	return errors.New(text.String())
}

func placeOf(f *tileir.Func, step *tilecfg.Step) tileir.Place {
	if step.Location.Line > 0 {
		return tileir.Place{File: step.Location.File, Line: step.Location.Line}
	}
	at := step.Before
	at.Index = min(at.Index, int32(len(f.Blocks[at.Block].Instrs)-1))
	return f.Locate(at)
}
