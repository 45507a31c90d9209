package toolchain

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/driver/output"
)

var (
	// sideOutputs are the options that name what a job writes beside its output.
	sideOutputs = []string{
		"-dependency-file ", "-split-dwarf-output ", "-opt-record-file ", "-serialize-diagnostic-file ",
		"-stack-usage-file ", "-coverage-notes-file=", "-ftime-trace=", "-fthin-link-bitcode=",
	}
	// sideInputs are those that name what it reads, apart from the source and what that includes.
	sideInputs = []string{
		"-include-pch ", "-mlink-bitcode-file ", "-fprofile-instrument-use-path=", "-fprofile-sample-use=", "-fsanitize-ignorelist=",
	}
)

// runFrontEnd returns the IR of a job's first half, and fails if one of the session's targets is a file that the job reads
// or writes. Where it can, the front end lists its includes as it goes, which saves a run of the preprocessor.
func (c *splitJob) runFrontEnd(front Job) (string, error) {
	if len(c.Targets) == 0 || c.job.Has(sideOutputs...) || c.job.Has("--show-includes", "-H") {
		if err := c.protect(c.job); err != nil {
			return "", err
		}
		return c.produce(front, c.Stdout, c.Stderr)
	}
	ir, err := c.produce(c.listingIncludes(front), c.Stdout, c.Stderr)
	if err != nil {
		return "", err
	}
	return ir, c.clash(c.job)
}

// protect fails if one of the session's targets is a file that a job would read or write.
// Only clang knows what a source includes, so it is asked for the list.
func (s *Session) protect(job Job) error {
	if len(s.Targets) == 0 || !job.IsClang() {
		return nil
	}
	if job.actionIndex() >= 0 && job.CanRepeat() && job.Value("-x ") != "ir" {
		scan := job.without(sideOutputs...).without("-MT ", "-MP", "-MV").making("-Eonly", s.Temporary("unused"))
		_ = s.run(s.listingIncludes(scan), io.Discard, io.Discard) // the job itself reports the same errors
	}
	return s.clash(job)
}

func (s *Session) listPath() string { return s.Temporary("includes") }

func (s *Session) listingIncludes(job Job) Job {
	return job.with("-dependency-file", s.listPath(), "-MT", "x", "-sys-header-deps")
}

// clash compares the targets and a job's side outputs with its inputs, whose list it uses up.
func (s *Session) clash(job Job) error {
	list, _ := os.ReadFile(s.listPath()) // there is none for IR
	_ = os.Remove(s.listPath())
	targets := slices.Clone(s.Targets)
	for _, path := range job.Values(sideOutputs...) {
		targets = append(targets, output.Target{Role: "clang's output", Path: path})
	}
	return output.Clash(slices.Concat(s.Inputs, []string{job.Input()}, job.Values(sideInputs...), prerequisites(string(list))), targets...)
}

// prerequisites returns the files of a rule for make, as clang writes it.
func prerequisites(rule string) []string {
	const separator = "\x00"
	_, rule, _ = strings.Cut(rule, ":")
	rule = strings.NewReplacer("\\\n", separator, `\ `, " ", `\#`, "#", "$$", "$", " ", separator, "\n", separator, "\r", separator).Replace(rule)
	return slices.DeleteFunc(strings.Split(rule, separator), func(path string) bool { return path == "" })
}
