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

// runFrontEnd returns the IR of a job's first half, and fails if any of the session's targets is a file that it reads or writes.
// Only clang knows what a source includes, so it is asked for the list.
func (c *splitJob) runFrontEnd(front Job) (string, error) {
	run := func(job Job) (string, error) { return c.readIR(job, c.Stdout, c.Stderr) }
	if len(c.Targets) == 0 {
		return run(front)
	}
	targets := slices.Clone(c.Targets)
	for _, path := range c.job.Values(sideOutputs...) {
		targets = append(targets, output.Target{Role: "clang's output", Path: path})
	}
	inputs := slices.Concat(c.Inputs, []string{c.job.Input()}, c.job.Values(sideInputs...))
	if err := output.Clash(inputs, targets...); err != nil {
		return "", err
	}
	list := c.Temporary("includes")
	listing := func(job Job) Job { return job.with("-dependency-file", list, "-MT", "x", "-sys-header-deps") }
	checkList := func() error {
		defer os.Remove(list)
		text, _ := os.ReadFile(list) // there is none for IR
		return output.Clash(prerequisites(string(text)), targets...)
	}
	if len(targets) == len(c.Targets) && !c.job.Has("--show-includes", "-H") {
		ir, err := run(listing(front))
		if err != nil {
			return "", err
		}
		return ir, checkList()
	}
	// The front end writes files itself, or lists headers in the user's way. So a run of the preprocessor comes first.
	if c.job.CanRepeat() && c.job.Value("-x ") != "ir" {
		scan := c.job.without(sideOutputs...).without("-MT ", "-MP", "-MV").making("-Eonly", list+".unused")
		_ = c.run(listing(scan), io.Discard, io.Discard) // the front end reports the same errors
	}
	if err := checkList(); err != nil {
		return "", err
	}
	return run(front)
}

// prerequisites returns the files of a rule for make, as clang writes it.
func prerequisites(rule string) []string {
	const separator = "\x00"
	_, rule, _ = strings.Cut(rule, ":")
	rule = strings.NewReplacer("\\\n", separator, `\ `, " ", `\#`, "#", "$$", "$", " ", separator, "\n", separator, "\r", separator).Replace(rule)
	return slices.DeleteFunc(strings.Split(rule, separator), func(path string) bool { return path == "" })
}
