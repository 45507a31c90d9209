package report

import (
	"crypto/md5"
	"encoding/hex"
	"os"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// sources reads the files that debug information names, once each.
type sources map[tilecfg.SourceFile][]string

// lines returns nil for a file that cannot be read, or that has changed since it was compiled.
func (s sources) lines(report *tilecfg.Report, name string) []string {
	file, isSource := report.Sources[name]
	if !isSource {
		return nil
	}
	lines, known := s[file]
	if !known {
		lines = readSource(file)
		s[file] = lines
	}
	return lines
}

func readSource(file tilecfg.SourceFile) (lines []string) {
	const largest = 64 << 20
	info, err := os.Stat(file.Path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > largest {
		return nil
	}
	content, err := os.ReadFile(file.Path)
	sum := md5.Sum(content)
	if err != nil || file.MD5 != "" && file.MD5 != hex.EncodeToString(sum[:]) {
		return nil
	}
	for text := range strings.Lines(source.New(file.Path, string(content)).Text) {
		lines = append(lines, strings.TrimRight(text, " \t\r\n"))
	}
	return lines
}

// text returns a line of the source. Without debug information it is the line's instruction, and without the file it is "".
func (s sources) text(report *tilecfg.Report, l *line) string {
	if lines := s.lines(report, l.file); 0 < l.number && l.number <= len(lines) {
		return lines[l.number-1]
	}
	if hasSource(report) || len(report.InputLines) == 0 {
		return ""
	}
	return report.InputLines[l.first.InputLine]
}

func hasSource(report *tilecfg.Report) bool { return len(report.Sources) > 0 }

// note says why a function's source is not shown, or is "".
func (s sources) note(report *tilecfg.Report) string {
	switch {
	case len(report.Lives) == 0:
	case !hasSource(report):
		return "There is no debug information, so lines and names are those of the input. Compile it with -g for those of the source."
	case s.lines(report, report.Location.File) == nil:
		return report.Location.File + " cannot be read, or has changed since it was compiled."
	}
	return ""
}
