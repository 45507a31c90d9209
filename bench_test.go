package tilecfg_test

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/testing/benchinput"
	"github.com/tilecfg/tilecfg/mir"
)

var stageInputs = flag.String("inputs", filepath.Join(os.TempDir(), "tilecfg-bench", "*-100000-O?.mir"), "the files for BenchmarkStages, which internal/testing/bench makes")

func BenchmarkRun(b *testing.B) {
	for _, form := range benchinput.MIRForms {
		text := form.Text(10000)
		for _, strategy := range []tilecfg.Strategy{tilecfg.Fast, tilecfg.Global} {
			b.Run(form.Name+"/"+strategy.String(), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					_, err := tilecfg.Run(io.Discard, strings.NewReader(text), tilecfg.Options{Strategy: strategy})
					require.NoError(b, err)
				}
			})
		}
	}
}

// BenchmarkStages times the reader, the passes, the checker and the printer apart, on one thread.
// Files from the -O0 cut get the fast strategy.
func BenchmarkStages(b *testing.B) {
	paths, err := filepath.Glob(*stageInputs)
	require.NoError(b, err)
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			text, err := os.ReadFile(path)
			require.NoError(b, err)
			options, input := tilecfg.Options{NoCheck: true}, string(text)
			if strings.HasSuffix(path, "O0.mir") {
				options.Strategy = tilecfg.Fast
			}
			watch := stopwatch{spent: map[string]time.Duration{}}
			for b.Loop() {
				require.NoError(b, runStages(input, options, &watch))
			}
			for stage, spent := range watch.spent {
				b.ReportMetric(spent.Seconds()*1000/float64(b.N), stage+"-ms")
			}
		})
	}
}

type stopwatch struct {
	since time.Time
	spent map[string]time.Duration
}

func (s *stopwatch) lap(stage string) {
	now := time.Now()
	s.spent[stage], s.since = s.spent[stage]+now.Sub(s.since), now
}

func runStages(input string, options tilecfg.Options, watch *stopwatch) error {
	watch.since = time.Now()
	docs, err := mir.Read("input", strings.NewReader(input))
	for i := 0; err == nil && i < len(docs); i++ {
		if docs[i].MayUseTiles() {
			err = runStagesOn(&docs[i], options, watch)
		}
	}
	watch.lap("read")
	return err
}

func runStagesOn(doc *mir.Document, options tilecfg.Options, watch *stopwatch) error {
	f, err := doc.Parse()
	if watch.lap("read"); err != nil {
		return err
	}
	result, err := tilecfg.Allocate(f, options)
	if watch.lap("passes"); err != nil {
		return err
	}
	if err := check.Function(f, result.Func, check.Options{}); err != nil {
		return err
	}
	watch.lap("check")
	_, err = io.WriteString(io.Discard, result.Func.String())
	watch.lap("print")
	return err
}
