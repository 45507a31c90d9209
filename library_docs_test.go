package tilecfg_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/tiletest"
)

func TestLoopKeepsItsTiles(t *testing.T) {
	tiletest.Run(t, []tiletest.Case{{
		File: "testdata/mir/loop.mir",
		Want: tiletest.Want{Total: tiletest.Counts{Releases: tiletest.Exactly(1)}},
		Global: tiletest.Want{
			InLoops: tiletest.NoOverhead(),
			Blocks:  map[int]tiletest.Counts{0: {Configs: tiletest.AtMost(1)}},
		},
	}})
}

func TestLibraryDocsShowOnlyCodeThatTestsRun(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var tested string
	for _, path := range []string{
		"example_test.go", "library_docs_test.go", "builder/example_test.go", "encode/example_test.go", "tileir/example_test.go",
		"examples/backend/generate/emit.go", "examples/backend/generate/kernel.go", "examples/backend/gemm/tiles_linux_amd64.go",
	} {
		tested += squeeze(read(path))
	}
	snippets := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("docs/library.md"), -1)
	require.NotEmpty(t, snippets)
	for _, snippet := range snippets {
		assert.True(t, strings.Contains(tested, squeeze(snippet[1])), "no test has this code:\n%s", snippet[1])
	}
}
