// Package wrap runs a compiler's own command line, with the tiles allocated on the way.
//
// Without virtual tiles it must be invisible. So what the jobs print is held back, and if no tiles turn up and
// anything may differ from a plain run, it is dropped and the compiler itself does the work.
package wrap

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
)

// Options says how to treat the tiles.
type Options struct {
	Settings *settings.Settings
	// Flags are the words from which the settings come, for a tilecfg that ccache starts.
	Flags []string
	// Verbose prints the commands.
	Verbose bool
}

// Run does what a command line would do, and returns the exit status. It may replace the process with the compiler.
// An error is one of tilecfg's own that has not been printed.
func Run(command []string, opts Options) (status int, err error) {
	path, err := exec.LookPath(command[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, fmt.Errorf("%w; name the compiler after tilecfg's own flags", err)
	}
	w := &wrapper{Options: opts, path: path, command: slices.Clone(command)}
	resolved, _ := filepath.EvalSymlinks(path)
	switch name := strings.TrimSuffix(filepath.Base(resolved), ".exe"); {
	case name == "ccache" && !UnderCcache():
		return w.runCcache()
	case name == "sccache" || name == "distcc" || name == "icecc":
		return 0, fmt.Errorf("%s would compile where tilecfg cannot allocate tiles; name clang or ccache instead", name)
	case isGCC(name):
		return become(path, command)
	}
	w.session = toolchain.Session{
		Tiles: opts.Settings.Options, Stdout: &w.stdout, Stderr: &w.stderr,
		Inputs: []string{opts.Settings.CostsFile}, Targets: opts.Settings.Reports.Targets(),
	}
	if opts.Verbose {
		w.session.Commands = os.Stderr
	}
	if err := w.session.Open(); err != nil {
		return 0, err
	}
	defer w.session.Close()
	return w.run()
}

// isGCC saves asking for jobs. Any other compiler that is not clang shows by its answer.
func isGCC(name string) bool {
	return !strings.Contains(name, "clang") && (strings.Contains(name, "gcc") || strings.Contains(name, "g++"))
}

type wrapper struct {
	Options
	path    string
	command []string
	session toolchain.Session
	// stdout and stderr are held back.
	stdout, stderr strings.Builder
	// keptInput says that the session holds something that could be read only once.
	keptInput, readStdin bool

	results           []*tilecfg.Result
	hasTiles, inexact bool
	// failedFiles are the outputs of the jobs that have failed or been skipped.
	failedFiles []string
	status      int
	// tileErr is what the allocator has refused. It has been printed.
	tileErr error
}

func (w *wrapper) run() (int, error) {
	args, err := w.expandArguments()
	if err != nil {
		return 0, err
	}
	if args.Has("-###", "-fdriver-only") {
		return w.runPlain()
	}
	if slices.ContainsFunc(args, looksLikeSource) && !args.Has("-E", "-M", "-MM", "-fsyntax-only") {
		w.session.Preload(w.path, 1)
	}
	plan, err := w.session.Plan(w.command[0], w.command[1:], term.IsTerminal(int(os.Stderr.Fd())))
	if toolchain.IsChance(err) {
		return 0, err
	}
	if err != nil || !slices.ContainsFunc(plan.Jobs, toolchain.Job.MayHaveTiles) {
		return w.runPlain()
	}
	if err := w.prepare(plan.Jobs, args); err != nil {
		return 0, err
	}
	w.stderr.WriteString(plan.Messages)
	stopsAtFailure := slices.ContainsFunc(plan.Jobs, func(job toolchain.Job) bool { return job.Value("-fdiagnostics-format ") == "msvc" })
	for _, job := range plan.Jobs {
		if w.status != 0 && (stopsAtFailure || slices.ContainsFunc(w.failedFiles, func(path string) bool { return slices.Contains(job, path) })) {
			w.failedFiles = append(w.failedFiles, job.Output())
			continue
		}
		if err := w.runJob(job); err != nil {
			return 0, err
		}
	}

	driverWrites := slices.ContainsFunc(args, isDriverOutput)
	canRepeat := !slices.ContainsFunc(plan.Jobs, func(job toolchain.Job) bool { return !job.CanRepeat() })
	if !w.hasTiles && (w.inexact || driverWrites) && canRepeat {
		return w.runPlain()
	}
	if driverWrites {
		_ = toolchain.Run(exec.Command(w.command[0], slices.Concat([]string{"-fdriver-only"}, w.command[1:])...))
	}
	return w.finish()
}

// prepare reads the standard input if it is a source, and protects the files that the command line names from the reports.
func (w *wrapper) prepare(jobs []toolchain.Job, args toolchain.Job) error {
	for _, job := range jobs {
		if job.IsClang() && job.Input() == output.Standard && !w.readStdin {
			text, err := io.ReadAll(os.Stdin)
			if err != nil {
				return err
			}
			w.session.Stdin, w.readStdin, w.keptInput = string(text), true, true
		}
	}
	if len(w.session.Targets) == 0 {
		return nil
	}
	for _, job := range jobs {
		for _, report := range w.session.Targets {
			if err := output.Clash(nil, report, output.Target{Role: "the compiler's output", Path: job.Output()}); err != nil {
				return err
			}
		}
	}
	named := slices.Clone(w.session.Inputs)
	for _, arg := range args {
		named = append(named, strings.TrimPrefix(arg, "@"))
	}
	return output.Clash(named, w.session.Targets...)
}

// finish writes the reports, and what has been held back. Files are cleared first, since a closed pipe ends the process.
func (w *wrapper) finish() (status int, err error) {
	w.session.Close()
	_, isRefused := errors.AsType[*tilecfg.OverheadError](w.tileErr)
	if w.hasTiles && (w.tileErr == nil || isRefused) {
		err = w.Settings.Reports.Write(&w.stderr, w.results, nil)
	}
	_, _ = os.Stderr.WriteString(w.stderr.String())
	if w.stdout.Len() > 0 {
		_, writeErr := os.Stdout.WriteString(w.stdout.String())
		err = errors.Join(err, writeErr)
	}
	return w.status, err
}

// runPlain leaves the work to the compiler.
func (w *wrapper) runPlain() (int, error) {
	if !w.keptInput {
		w.session.Close()
		return become(w.path, w.command)
	}
	var stdin io.Reader = os.Stdin
	if w.readStdin {
		stdin = strings.NewReader(w.session.Stdin)
	}
	return runChild(w.command, stdin)
}

// runChild runs a command with tilecfg's outputs, and returns its exit status.
func runChild(command []string, stdin io.Reader) (int, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, os.Stdout, os.Stderr
	err := toolchain.Run(cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}
