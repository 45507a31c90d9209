package report

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"

	"github.com/tilecfg/tilecfg"

	"github.com/tilecfg/tilecfg/palette"
)

var (
	//go:embed page.html
	pageMarkup string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// functionPage is what page.js shows of a function.
type functionPage struct {
	Name    string    `json:"name"`
	Summary string    `json:"summary"`
	Input   []string  `json:"input"`
	Output  []string  `json:"output"`
	Rows    []pageRow `json:"rows"`
	Tables  []table   `json:"tables"`
	// Values gives the value of each tile register of the input that the chart knows, through copies and trivial phis.
	Values map[string]string `json:"values"`
}

type pageRow struct {
	Heading   string              `json:"heading,omitempty"`
	Kind      string              `json:"kind"`
	Where     string              `json:"where"`
	Operation string              `json:"operation"`
	Cells     [palette.Tiles]cell `json:"cells"`
	Reason    string              `json:"reason,omitempty"`
	Input     int                 `json:"input"` // an index into the function's Input
	Output    int                 `json:"output"`
	// Accumulator is the value that a dot product overwrites.
	Accumulator string `json:"accumulator,omitempty"`
}

// WritePage explains each function in a web page that needs no other file.
// The input reaches the page only as JSON, whose encoder escapes markup, and is shown only as text nodes.
func WritePage(w io.Writer, title string, results []*tilecfg.Result) error {
	functions := make([]functionPage, len(results))
	for i, result := range results {
		functions[i] = pageOf(result)
	}
	out := bufio.NewWriter(w) // keeps the first error for Flush
	fmt.Fprintf(out, "%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">", pageMarkup, pageStyle)
	err := json.NewEncoder(out).Encode(struct {
		Title     string         `json:"title"`
		Functions []functionPage `json:"functions"`
	}{title, functions})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "</script>\n<script>\n%s</script>\n", pageScript)
	return out.Flush()
}

func pageOf(result *tilecfg.Result) functionPage {
	page := functionPage{
		Name: result.Name, Summary: summaryOf(result), Input: result.Report.InputLines, Output: result.Report.OutputLines, Rows: []pageRow{},
		Tables: []table{loopTable(result.Report), causeTable(result.Report)}, Values: map[string]string{},
	}
	for r := range chartOf(result) {
		page.Rows = append(page.Rows, pageRow{
			Heading: r.heading, Kind: r.Kind.String(), Where: shortLocation(r.Location), Operation: r.operation,
			Cells: r.cells, Reason: r.Reason, Input: r.InputLine, Output: r.OutputLine,
		})
		if len(r.Reads) > 0 && len(r.Writes) > 0 {
			page.Rows[len(page.Rows)-1].Accumulator = r.Reads[0].Value
		}
		if input := result.Report.Input; r.Kind == tilecfg.StepOwn && len(r.Reads) > 0 {
			for i, source := range input.At(r.Before).Tiles() {
				page.Values[input.ValueName(source)] = r.Reads[i].Value
			}
		}
	}
	return page
}
