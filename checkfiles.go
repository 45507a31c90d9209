package tilecfg

import (
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/mir"
)

// Check proves that one MIR file is a right allocation of another, both as read by [mir.Read].
// It does what [check.Files] does, but in parallel, with only a few functions parsed at a time,
// and without parsing those that have no tiles and have not changed.
func Check(before, after []mir.Document, options check.Options) error {
	pairs := pairByName(before, after)
	return inParallel(len(pairs), func(i int, memory *scratch.Arena) error {
		before, after := pairs[i][0], pairs[i][1]
		if before != nil && after != nil && !before.MayUseTiles() && before.Text() == after.Text() {
			return nil
		}
		var functions [2][]*mir.Function
		for side, doc := range pairs[i] {
			if doc != nil {
				f, err := parseIn(opaque.Get[machine.Document](doc), memory)
				if err != nil {
					return err
				}
				functions[side] = []*mir.Function{f}
			}
		}
		return check.Files(functions[0], functions[1], options)
	})
}

// pairByName matches the functions of two files, namesakes in their order. One without a partner is paired with nil.
func pairByName(before, after []mir.Document) (pairs [][2]*mir.Document) {
	waiting := make(map[string][]int, len(before))
	for i := range before {
		if doc := &before[i]; doc.IsFunction() {
			waiting[doc.Name()] = append(waiting[doc.Name()], len(pairs))
			pairs = append(pairs, [2]*mir.Document{doc, nil})
		}
	}
	for i := range after {
		if doc := &after[i]; !doc.IsFunction() {
			continue
		} else if partners := waiting[doc.Name()]; len(partners) > 0 {
			pairs[partners[0]][1], waiting[doc.Name()] = doc, partners[1:]
		} else {
			pairs = append(pairs, [2]*mir.Document{nil, doc})
		}
	}
	return pairs
}
