package report

import (
	"encoding/json"
	"io"
	"strconv"

	"github.com/tilecfg/tilecfg"
)

// counts are the statistics of a function, or the sum over a file.
type counts struct {
	Configs  int     `json:"configs"`
	Guards   int     `json:"guarded_configs"`
	Spills   int     `json:"spills"`
	Reloads  int     `json:"reloads"`
	Repeats  int     `json:"repeats"`
	Copies   int     `json:"copies"`
	Slots    int     `json:"slots"`
	Releases int     `json:"releases"`
	Cycles   float64 `json:"modelled_cycles"`
	Overhead float64 `json:"modelled_overhead"`
}

func countsOf(results ...*tilecfg.Result) (c counts) {
	for _, r := range results {
		s := r.Stats
		c = counts{
			c.Configs + s.Configs, c.Guards + s.Guards, c.Spills + s.Spills, c.Reloads + s.Reloads, c.Repeats + s.Repeats,
			c.Copies + s.Copies, c.Slots + s.Slots, c.Releases + s.Releases, c.Cycles + r.Report.Cycles, c.Overhead + r.Report.Overhead,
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
func WriteStats(w io.Writer, results []*tilecfg.Result) error {
	t := table{{"function", "configs", "guarded", "spills", "reloads", "repeats", "copies", "slots", "releases", "modelled cycles", "overhead"}}
	for _, result := range results {
		t = append(t, countsOf(result).row(result.Name))
	}
	if len(results) != 1 {
		t = append(t, countsOf(results...).row("(total)"))
	}
	_, err := io.WriteString(w, t.String())
	return err
}

type functionJSON struct {
	Name string `json:"name"`
	counts
	Loops   []loopJSON   `json:"loops"`
	Remarks []remarkJSON `json:"remarks"`
}

type locationJSON struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type loopJSON struct {
	Header    string       `json:"header"`
	Depth     int          `json:"depth"`
	Location  locationJSON `json:"location"`
	Frequency float64      `json:"frequency"`
	Cycles    float64      `json:"modelled_cycles"`
	Overhead  float64      `json:"modelled_overhead"`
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
}

// WriteStatsJSON writes the same counts as one JSON object, along with the loops and remarks of each function.
func WriteStatsJSON(w io.Writer, results []*tilecfg.Result) error {
	functions := make([]functionJSON, len(results))
	for i, result := range results {
		f, input := functionJSON{result.Name, countsOf(result), []loopJSON{}, []remarkJSON{}}, result.Report.Input
		for _, l := range result.Report.Loops {
			f.Loops = append(f.Loops, loopJSON{blockName(input, l.Header), l.Depth, locationJSON(l.Location), l.Frequency, l.Cycles, l.Overhead})
		}
		for step := range result.Report.Remarks() {
			remark := remarkJSON{
				Kind: step.Kind.String(), Cause: step.Cause.String(), Message: step.String(), Guarded: step.Guarded,
				Block: blockName(input, step.Block), Location: locationJSON(step.Location), Frequency: step.Frequency,
			}
			if step.Loop != nil {
				remark.Loop = blockName(input, step.Loop.Header)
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
