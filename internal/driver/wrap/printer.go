package wrap

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
	"github.com/tilecfg/tilecfg/internal/format/printable"
)

// passName is what -Rpass and its kin select tilecfg's remarks by.
const passName = "tilecfg"

type severity struct{ name, colour string }

// Clang's own colours.
var (
	isError   = severity{"error", "\x1b[0;1;31m"}
	isWarning = severity{"warning", "\x1b[0;1;35m"}
	isRemark  = severity{"remark", "\x1b[0;1;34m"}
	isNote    = severity{"note", "\x1b[0;1;36m"}
)

const bold, green, plain = "\x1b[1m", "\x1b[0;1;32m", "\x1b[0m"

// printer words messages as a job's compiler would, so that editors follow them.
type printer struct {
	w   io.Writer
	job toolchain.Job
	// remarkFlag is the flag that asks for remarks, or "".
	remarkFlag string
	lines      map[string][]string // of the sources shown so far
}

func newPrinter(w io.Writer, job toolchain.Job) *printer {
	p := &printer{w: w, job: job, lines: make(map[string][]string)}
	for _, flag := range []string{"-Rpass=", "-Rpass-missed=", "-Rpass-analysis="} {
		pattern := job.Value(flag)
		if pattern == "" {
			continue
		}
		if selects, _ := regexp.MatchString(pattern, passName); selects {
			p.remarkFlag = flag + passName
		}
	}
	return p
}

func (p *printer) wantsRemarks() bool { return p.remarkFlag != "" }

// results prints warnings, and remarks if they are asked for.
func (p *printer) results(results []*tilecfg.Result) {
	for _, result := range results {
		for _, warning := range result.Warnings {
			if !p.job.Has("-w") {
				p.print(isWarning, warning, passName)
			}
		}
		if !p.wantsRemarks() || result.Report == nil {
			continue
		}
		advised := map[string]bool{"": true}
		for step := range result.Report.Remarks() {
			at := &tilecfg.Error{File: step.Location.File, Line: step.Location.Line, Column: step.Location.Column}
			at.Function, at.Cause = result.Report.Function, step.String()
			p.print(isRemark, at, p.remarkFlag)
			if !advised[step.Advice] {
				advised[step.Advice] = true
				p.printLine(isNote, at, printable.Text(step.Advice))
			}
		}
	}
}

func (p *printer) errors(err error) {
	for _, err := range settings.Each(err) {
		located, ok := errors.AsType[*tilecfg.Error](err)
		if !ok || located.Error() != err.Error() {
			located = &tilecfg.Error{File: input.Name(p.job.Input()), Cause: err.Error()}
		}
		p.print(isError, located, passName)
	}
}

func (p *printer) paint(colour, text string) string {
	if !p.job.Has("-fcolor-diagnostics") {
		return text
	}
	return colour + text + plain
}

func (p *printer) printLine(kind severity, at *tilecfg.Error, text string) {
	fmt.Fprintf(p.w, "%s%s%s\n", p.paint(bold, p.place(at)+": "), p.paint(kind.colour, kind.name+": "), p.paint(bold, text))
}

// print shows a message and its line of the source.
func (p *printer) print(kind severity, e *tilecfg.Error, tag string) {
	message := tilecfg.Error{Function: e.Function, Cause: e.Cause, Advice: e.Advice}
	p.printLine(kind, e, strings.TrimPrefix(message.Error(), ": ")+" ["+tag+"]")
	line := p.sourceLine(e)
	if line != "" && !p.job.Has("-fno-caret-diagnostics") {
		indent := len([]rune(printable.Text(line[:min(max(e.Column-1, 0), len(line))])))
		fmt.Fprintf(p.w, "%5d | %s\n      | %s\n", e.Line, printable.Text(line), p.paint(green, strings.Repeat(" ", indent)+"^"))
	}
}

func (p *printer) place(e *tilecfg.Error) string {
	file := printable.Text(e.File)
	numbers := slices.DeleteFunc([]string{fmt.Sprint(e.Line), fmt.Sprint(e.Column)}, func(n string) bool { return n == "0" })
	switch {
	case e.Line == 0:
		return file
	case p.job.Value("-fdiagnostics-format ") == "msvc":
		return file + "(" + strings.Join(numbers, ",") + ")"
	}
	return file + ":" + strings.Join(numbers, ":")
}

// sourceLine returns "" if the file cannot be read again.
func (p *printer) sourceLine(e *tilecfg.Error) string {
	lines, ok := p.lines[e.File]
	if !ok {
		info, err := os.Stat(e.File)
		if err == nil && info.Mode().IsRegular() {
			text, _ := os.ReadFile(e.File)
			lines = strings.Split(string(text), "\n")
		}
		p.lines[e.File] = lines
	}
	if e.Line < 1 || e.Line > len(lines) {
		return ""
	}
	return strings.TrimSuffix(lines[e.Line-1], "\r")
}
