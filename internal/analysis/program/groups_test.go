package program

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestRangeSetFindsEveryOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set rangeSet
		for _, from := range rapid.SliceOfN(rapid.IntRange(0, 300), 40, 200).Draw(t, "starts") {
			r := Range{Pos(from), Pos(from + 1 + from%3)}
			want := slices.ContainsFunc(set, func(other Range) bool { return r.From < other.To && other.From < r.To })
			require.Equal(t, want, set.overlaps(r))
			if !want {
				set = set.add(nil, r)
			}
		}
	})
}
