package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/palette"
)

// functionPage is what the page shows of a function.
type functionPage struct {
	Symbol  string  `json:"symbol"`
	Name    string  `json:"name"`
	Figures figures `json:"figures"`
	Summary string  `json:"summary"`
	Timing  string  `json:"timing"`
	Note    string  `json:"note"`
	// Source is in the order of its files, and Worst has the indices of its lines that cost anything, worst first.
	Source []pageLine `json:"source"`
	Worst  []int      `json:"worst"`
	Rows   []pageRow  `json:"rows"`
	Loops  table      `json:"loops"`
	Terms  []term     `json:"terms"`
	// Lives are the names of the tiles, and Values gives the life of each tile of Input by its spelling there.
	Lives  []string       `json:"lives"`
	Values map[string]int `json:"values"`
	Input  []string       `json:"input"`
	Output []string       `json:"output"`
}

// figures are the cycles of a line or a function.
type figures struct {
	Cycles   string `json:"cycles"`
	Overhead string `json:"overhead"`
	// The shares are of the function's cycles.
	Share         float64 `json:"share"`
	OverheadShare float64 `json:"overheadShare"`
}

func figuresOf(cycles, overhead, whole float64) figures {
	return figures{amount(cycles), amount(overhead), shareOf(cycles, whole), shareOf(overhead, whole)}
}

type pageLine struct {
	// Heading is the file, before the first line of each stretch.
	Heading  string        `json:"heading,omitempty"`
	Number   int           `json:"number"`
	Where    string        `json:"where,omitempty"`
	Text     string        `json:"text"`
	Figures  *figures      `json:"figures,omitempty"`
	IsCold   bool          `json:"cold,omitempty"`
	Findings []pageFinding `json:"findings,omitempty"`
}

type pageFinding struct {
	What   string `json:"what"`
	Why    string `json:"why"`
	Advice string `json:"advice"`
}

type pageRow struct {
	Heading   string                  `json:"heading,omitempty"`
	Kind      string                  `json:"kind"`
	Operation string                  `json:"operation"`
	Cells     [palette.Tiles]pageCell `json:"cells"`
	Reason    string                  `json:"reason,omitempty"`
	IsCold    bool                    `json:"cold,omitempty"`
	// These are indices into the function's Source, Input and Output.
	Line   int `json:"line"`
	Input  int `json:"input"`
	Output int `json:"output"`
}

type pageCell struct {
	Role role   `json:"role,omitempty"`
	Text string `json:"text,omitempty"`
	Life *int   `json:"life,omitempty"`
}

func pageOf(result *tilecfg.Result, files sources) functionPage {
	report := result.Report
	page := functionPage{
		Symbol: result.Name, Name: report.Function, Figures: figuresOf(report.Cycles, report.Overhead, report.Cycles),
		Summary: summaryOf(result), Timing: timingOf(report), Note: files.note(report), Loops: loopTable(report),
		Terms: append([]term{}, termsOf(report)...), Rows: []pageRow{}, Worst: []int{}, Lives: []string{}, Values: map[string]int{},
		Input: append([]string{}, report.InputLines...), Output: append([]string{}, report.OutputLines...),
	}
	lines := linesOf(report)
	index := page.addSource(report, lines, files)
	for _, l := range lines {
		if l.cycles > 0 {
			page.Worst = append(page.Worst, index[l.lineKey])
		}
	}
	for r := range chartOf(result) {
		row := pageRow{
			Heading: r.heading, Kind: r.Kind.String(), Operation: r.operation, Reason: r.Reason, IsCold: r.Cold,
			Line: index[lineOf(r.Location)], Input: r.InputLine, Output: r.OutputLine,
		}
		for i, c := range r.cells {
			if row.Cells[i] = (pageCell{Role: c.role, Text: c.text}); c.life != nil {
				row.Cells[i].Life = &c.life.Index
			}
		}
		page.Rows = append(page.Rows, row)
	}
	for _, life := range report.Lives {
		page.Lives = append(page.Lives, life.Name)
		for _, v := range life.Values {
			page.Values[report.Input.ValueName(v)] = life.Index
		}
	}
	return page
}

// addSource adds the lines that have steps, and those around and between them. It returns their indices.
func (p *functionPage) addSource(report *tilecfg.Report, lines []*line, files sources) map[lineKey]int {
	const context, longestGap = 2, 40
	costed := map[lineKey]*line{}
	if files.lines(report, report.Location.File) != nil {
		costed[lineOf(report.Location)] = nil
	}
	for _, l := range lines {
		costed[l.lineKey] = l
	}
	// The function's own file comes first.
	fileOrder := func(key lineKey) string {
		if key.file == report.Location.File {
			return ""
		}
		return key.file
	}
	keys := slices.SortedFunc(maps.Keys(costed), func(a, b lineKey) int {
		return cmp.Or(cmp.Compare(fileOrder(a), fileOrder(b)), cmp.Compare(a.number, b.number))
	})
	index, last := map[lineKey]int{}, lineKey{}
	p.Source = []pageLine{}
	for i, key := range keys {
		text := files.lines(report, key.file)
		from, to := key.number, key.number
		if key.number > 0 && key.number <= len(text) {
			from, to = max(key.number-context, 1), min(key.number+context, len(text))
			if i > 0 && last.file == key.file && from-last.number <= longestGap {
				from = last.number + 1
			}
		}
		for offset := range to - from + 1 {
			number := from + offset
			at := lineKey{key.file, number}
			if _, added := index[at]; added {
				continue
			}
			shown := pageLine{Number: number}
			if l := costed[at]; l != nil {
				shown = pageLineOf(report, l, files)
			} else if number > 0 && number <= len(text) {
				shown.Text = text[number-1]
			}
			if len(p.Source) == 0 || last.file != at.file || text != nil && last.number+1 != number {
				shown.Heading = at.file
			}
			index[at], last, p.Source = len(p.Source), at, append(p.Source, shown)
		}
	}
	return index
}

func pageLineOf(report *tilecfg.Report, l *line, files sources) pageLine {
	figures := figuresOf(l.cycles, l.overhead, report.Cycles)
	shown := pageLine{Number: l.number, Where: shortLocation(l.first.Location), Text: files.text(report, l), Figures: &figures, IsCold: l.isCold}
	for _, f := range l.findings {
		shown.Findings = append(shown.Findings, pageFinding{f.what(), f.why(), f.advice()})
	}
	return shown
}
