package hoist

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/alias"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// FuzzAnalyses gives damaged text to the call summaries, the alias analysis and hoisting. None may panic,
// and the two forms of alias query must agree.
func FuzzAnalyses(f *testing.F) {
	for _, path := range []string{"testdata/loops.ll", "../alias/testdata/writers.ll", "../calls/testdata/effects.ll"} {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		for part := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(part)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := llvmir.Index(source.New("fuzz.ll", text))
		if err != nil {
			return
		}
		summaries := calls.New(m, []string{"f"})
		summaries.HasFixedTiles()
		for _, symbol := range m.Functions {
			summaries.Callers(symbol.Name)
			var ir llvmir.Function
			if !symbol.IsDefinition() || m.Read(symbol, &ir) != nil {
				continue
			}
			view := summaries.In(&ir)
			aliases := alias.New(view)
			for load := range int32(len(ir.Instrs)) {
				view.Effects(load)
				for i := int32(0); view.Memory(load).LoadsTile && int(i) < len(ir.Instrs); i++ {
					if aliases.Spares(i)>>aliases.Reads(load)&1 == 0 && len(view.Memory(load).Pointers) == 1 && len(ir.Instrs) < 32 {
						require.True(t, aliases.MayOverwrite(i, load))
					}
				}
			}
			_, _ = Loads(view) // text that is not valid IR may fail the check
		}
	})
}
