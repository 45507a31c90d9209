package report_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/report"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/palette"
)

func allocate(t *testing.T, text string, options tilecfg.Options) []*tilecfg.Result {
	t.Helper()
	options.Explain = true
	results, err := tilecfg.Run(io.Discard, strings.NewReader(text), options)
	require.NoError(t, err)
	return results
}

const oddName = "a'b: </script><!-- \x1b[2J #c"

func oddlyNamed(t *testing.T) []*tilecfg.Result {
	t.Helper()
	text, err := os.ReadFile("../../../testdata/mir/cold-call.mir")
	require.NoError(t, err)
	results := allocate(t, strings.Replace(string(text), "&opaque", "&\"<b>\x1b[2J\"", 1), tilecfg.Options{FileName: oddName})
	results[0].Name = oddName
	return results
}

func TestColourAddsOnlyEscapes(t *testing.T) {
	var plain, coloured strings.Builder
	require.NoError(t, report.WriteChart(&plain, oddlyNamed(t), false))
	require.NoError(t, report.WriteChart(&coloured, oddlyNamed(t), true))
	assert.NotContains(t, plain.String(), "\x1b")
	assert.Contains(t, coloured.String(), "\x1b[36m")
	assert.Equal(t, plain.String(), regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured.String(), ""))
}

func TestNamesStayTextInRemarks(t *testing.T) {
	var out strings.Builder
	require.NoError(t, report.WriteRemarks(&out, oddlyNamed(t)))
	var remark struct {
		Function string `yaml:"Function"`
		DebugLoc struct {
			File string `yaml:"File"`
		} `yaml:"DebugLoc"`
	}
	require.NoError(t, yaml.Unmarshal([]byte(out.String()), &remark))
	shown := strings.ReplaceAll(oddName, "\x1b", "\ufffd")
	assert.Equal(t, shown, remark.Function)
	assert.Equal(t, shown, remark.DebugLoc.File)
}

func TestNamesStayTextInThePage(t *testing.T) {
	var out strings.Builder
	require.NoError(t, report.WritePage(&out, oddName, oddlyNamed(t)))
	assert.Equal(t, 2, strings.Count(out.String(), "</script>"))
	assert.NotContains(t, out.String(), "<!--")
	assert.NotContains(t, out.String(), "<b>")
}

func TestEveryFormOfRandomPrograms(t *testing.T) {
	var programs []randprog.Program
	for seed := range uint64(20) {
		programs = append(programs, randprog.Random(seed, randprog.All|randprog.DebugValues))
	}
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
		results := allocate(t, randprog.MIR(programs...), tilecfg.Options{Strategy: strategy})
		var chart, page, remarks, text strings.Builder
		require.NoError(t, report.WriteChart(&chart, results, false))
		require.NoError(t, report.WritePage(&page, "", results))
		require.NoError(t, report.WriteRemarks(&remarks, results))
		require.NoError(t, report.WriteStatsJSON(&text, results))
		var stats struct{ Total struct{ Spills int } }
		require.NoError(t, json.Unmarshal([]byte(text.String()), &stats))
		require.Positive(t, stats.Total.Spills)
		assert.Len(t, regexp.MustCompile(`(?m)^  \S+ +(\? )?spill (%|zero)`).FindAllString(chart.String(), -1), stats.Total.Spills)
		assert.Equal(t, stats.Total.Spills, strings.Count(page.String(), `"kind":"spill"`))
		assert.Equal(t, stats.Total.Spills, strings.Count(remarks.String(), "Name: Spill\n"))
	}
}

func TestEachNotationReadsBack(t *testing.T) {
	config, err := report.ParseShapes("16x64, 0x0,8x32")
	require.NoError(t, err)
	assert.Equal(t, palette.Shape{Rows: 8, Colsb: 32}, config.Shapes[2])
	for _, notation := range []report.Notation{report.Hex, report.C, report.Go} {
		var text strings.Builder
		require.NoError(t, report.WriteBytes(&text, config, notation))
		read, err := report.ParseBytes(text.String())
		require.NoError(t, err)
		assert.Equal(t, config, read)
	}
}

func TestPageOfALineFarBeyondItsFile(t *testing.T) {
	text, err := os.ReadFile("testdata/last-line.ll")
	require.NoError(t, err)
	results, err := tilecfg.RunIR(io.Discard, bytes.NewReader(text), tilecfg.Options{Explain: true})
	require.NoError(t, err)
	var page strings.Builder
	require.NoError(t, report.WritePage(&page, "", results))
	assert.Equal(t, 1, strings.Count(page.String(), `"number":9223372036854775807`))
}
