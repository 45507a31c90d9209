package llvmir

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tilecfg/tilecfg/internal/format/source"
)

func TestQuickWaysToLexAgreeWithThePlainOne(t *testing.T) {
	piece := rapid.SampledFrom([]string{"%", "a", "12", " ", "\n", "\t", ":", `"x y"`, "; c\n", "/* c */", ",", "=", "!", "@", "#", "|"})
	pieces := rapid.Map(rapid.SliceOfN(piece, 0, 30), func(all []string) string { return strings.Join(all, "") })
	start := func(text string) *lexer { return &lexer{file: source.New("", text), text: text} }
	rapid.Check(t, func(t *rapid.T) {
		before := pieces.Draw(t, "text")
		var edits Edits
		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			at := rapid.IntRange(0, len(before)).Draw(t, "at")
			edits.Replace(Span{int32(at), int32(rapid.IntRange(at, len(before)).Draw(t, "end"))}, piece.Draw(t, "new"))
		}
		var origins []origin
		after := edits.apply(before, Whole(before), func(to int, kept Span) {
			origins = append(origins, origin{int32(to), kept.Start, kept.End - kept.Start})
		})
		want, plain := []Token{}, start(after)
		for token := plain.next(); token.Kind != endOfFile; token = plain.next() {
			want = append(want, token)
		}
		require.Equal(t, want, start(after).appendAll([]Token{}))
		require.Equal(t, want, start(after).appendEdited([]Token{}, start(before).appendAll(nil), origins))
	})
}
