package report

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/format/printable"
)

// counts are the statistics of a function, or the sum over a file.
type counts struct {
	Configs  int        `json:"configs"`
	Guards   int        `json:"guarded_configs"`
	Spills   int        `json:"spills"`
	Reloads  int        `json:"reloads"`
	Repeats  int        `json:"repeats"`
	Copies   int        `json:"copies"`
	Slots    int        `json:"slots"`
	Releases int        `json:"releases"`
	Cycles   float64    `json:"modelled_cycles"`
	Overhead float64    `json:"modelled_overhead"`
	Timed    timingJSON `json:"timed_cycles"`
}

type timingJSON struct {
	Renamed   float64 `json:"renamed"`
	Unrenamed float64 `json:"unrenamed"`
	Bound     float64 `json:"bound"`
}

func countsOf(results ...*tilecfg.Result) (c counts) {
	for _, r := range results {
		s, timed := r.Stats, r.Report.Timed
		c = counts{
			c.Configs + s.Configs, c.Guards + s.Guards, c.Spills + s.Spills, c.Reloads + s.Reloads, c.Repeats + s.Repeats,
			c.Copies + s.Copies, c.Slots + s.Slots, c.Releases + s.Releases, c.Cycles + r.Report.Cycles, c.Overhead + r.Report.Overhead,
			timingJSON{c.Timed.Renamed + timed.Renamed, c.Timed.Unrenamed + timed.Unrenamed, c.Timed.Bound + timed.Bound},
		}
	}
	return c
}

func (c counts) row(name string) []string {
	row := []string{name}
	for _, n := range [...]int{c.Configs, c.Guards, c.Spills, c.Reloads, c.Repeats, c.Copies, c.Slots, c.Releases} {
		row = append(row, strconv.Itoa(n))
	}
	return append(row, amount(c.Cycles), amount(c.Overhead))
}

// WriteStats writes a table with a row for each function, and their total unless there is just one.
// A note on each variable that stays in memory follows.
func WriteStats(w io.Writer, results []*tilecfg.Result) error {
	t := table{{"function", "configs", "guarded", "spills", "reloads", "repeats", "copies", "slots", "releases", "modelled cycles", "overhead"}}
	for _, result := range results {
		t = append(t, countsOf(result).row(result.Name))
	}
	if len(results) != 1 {
		t = append(t, countsOf(results...).row("(total)"))
	}
	_, err := io.WriteString(w, t.String()+memoryNotes(results))
	return err
}

func memoryNotes(results []*tilecfg.Result) string {
	var notes strings.Builder
	for _, result := range results {
		noted := map[string]bool{}
		for step := range result.Report.Remarks() {
			if step.Cause == tilecfg.CauseInMemory && !noted[step.Reason] {
				noted[step.Reason] = true
				notes.WriteString(printable.Text("note: in "+result.Report.Function+": "+step.Reason+". "+step.Advice) + "\n")
			}
		}
	}
	return notes.String()
}

type functionJSON struct {
	Name string `json:"name"`
	counts
	SourceName string       `json:"source_name"`
	Lines      []lineJSON   `json:"lines"`
	Loops      []loopJSON   `json:"loops"`
	Remarks    []remarkJSON `json:"remarks"`
}

type locationJSON struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type lineJSON struct {
	File     string  `json:"file"`
	Line     int     `json:"line"`
	Cycles   float64 `json:"modelled_cycles"`
	Overhead float64 `json:"modelled_overhead"`
}

type loopJSON struct {
	Header    string       `json:"header"`
	Depth     int          `json:"depth"`
	Location  locationJSON `json:"location"`
	Frequency float64      `json:"frequency"`
	Cycles    float64      `json:"modelled_cycles"`
	Overhead  float64      `json:"modelled_overhead"`
	Timed     timingJSON   `json:"timed_cycles"`
	Trips     float64      `json:"trips"`
	Basis     string       `json:"trips_basis"`
	Unrolled  int          `json:"unrolled"`
}

type remarkJSON struct {
	Kind      string       `json:"kind"`
	Cause     string       `json:"cause"`
	Message   string       `json:"message"`
	Guarded   bool         `json:"guarded"`
	Block     string       `json:"block"`
	Loop      string       `json:"loop,omitempty"`
	Location  locationJSON `json:"location"`
	Frequency float64      `json:"frequency"`
	Cold      bool         `json:"cold"`
	Variable  string       `json:"variable,omitempty"`
	Advice    string       `json:"advice"`
}

// WriteStatsJSON writes the same counts as one JSON object, along with the lines, loops and remarks of each function.
func WriteStatsJSON(w io.Writer, results []*tilecfg.Result) error {
	functions := make([]functionJSON, len(results))
	for i, result := range results {
		f, input := functionJSON{result.Name, countsOf(result), result.Report.Function, []lineJSON{}, []loopJSON{}, []remarkJSON{}}, result.Report.Input
		for _, l := range linesOf(result.Report) {
			f.Lines = append(f.Lines, lineJSON{l.file, l.number, l.cycles, l.overhead})
		}
		for _, l := range result.Report.Loops {
			f.Loops = append(f.Loops, loopJSON{
				input.BlockName(l.Header), l.Depth, locationJSON(l.Location), l.Frequency, l.Cycles, l.Overhead,
				timingJSON(l.Timed), l.Trips, l.Basis.String(), l.Unrolled,
			})
		}
		for step := range result.Report.Remarks() {
			remark := remarkJSON{
				Kind: step.Kind.String(), Cause: step.Cause.String(), Message: step.String(), Guarded: step.Guarded,
				Block: input.BlockName(step.Block), Location: locationJSON(step.Location), Frequency: step.Frequency,
				Cold: step.Cold, Advice: step.Advice,
			}
			if tile := step.Moved(); tile != nil {
				remark.Variable = tile.Name
			}
			if step.Loop != nil {
				remark.Loop = input.BlockName(step.Loop.Header)
			}
			f.Remarks = append(f.Remarks, remark)
		}
		functions[i] = f
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Functions []functionJSON `json:"functions"`
		Total     counts         `json:"total"`
	}{functions, countsOf(results...)})
}
