package transform

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
)

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

// rewrite returns a module in which change has replaced each function that has tiles.
func rewrite(t testing.TB, text string, change func(*llvmir.Function) *llvmir.Function) string {
	t.Helper()
	module, err := llvmir.Index(source.New("test.ll", text))
	require.NoError(t, err)
	var edits llvmir.Edits
	for _, symbol := range module.Functions {
		if !symbol.IsDefinition() || !module.MayHaveTiles(symbol) {
			continue
		}
		var f llvmir.Function
		require.NoError(t, module.Read(symbol, &f))
		require.NoError(t, f.Apply(f.Implicit))
		edits.Replace(symbol.Span, change(&f).String())
	}
	return edits.Apply(text, llvmir.Whole(text))
}

// parse returns the last function that has tiles.
func parse(t testing.TB, text string) (last *llvmir.Function) {
	t.Helper()
	rewrite(t, text, func(f *llvmir.Function) *llvmir.Function {
		last = f
		return f
	})
	require.NotNil(t, last)
	return last
}

// replace takes pairs of an old text, which must be there, and a new one for its first occurrence.
func replace(t testing.TB, text string, pairs ...string) string {
	t.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		require.Contains(t, text, pairs[0])
		text = strings.Replace(text, pairs[0], pairs[1], 1)
	}
	return text
}

func requireValid(t testing.TB, text string) {
	t.Helper()
	llvmtest.Run(t, "opt-22", text, "-passes=verify", "-disable-output")
}
