package wrap

import (
	"errors"
	"os"
	"os/exec"

	"github.com/tilecfg/tilecfg/internal/driver/interrupt"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
)

// runJob and runUnsplit return only those errors that end the whole command.
func (w *wrapper) runJob(job toolchain.Job) error {
	if !job.MayHaveTiles() {
		return w.runUnsplit(job)
	}
	printer := newPrinter(&w.stderr, job)
	w.session.Tiles.Explain = w.Settings.Options.Explain || printer.wantsRemarks()
	compiled, err := w.session.Allocate(job)
	w.hasTiles, w.inexact = w.hasTiles || compiled.HasTiles, w.inexact || compiled.Inexact
	w.results = append(w.results, compiled.Results...)
	printer.results(compiled.Results)
	if errors.Is(err, toolchain.ErrNoIR) {
		w.inexact = true
		return w.runUnsplit(job)
	}
	_, isTool := errors.AsType[*toolchain.ToolError](err)
	// Clang alone must not get a second try at a file that may have tiles.
	if isTool && toolchain.IsChance(err) || !isTool && err != nil && !compiled.HasTiles {
		return err
	}
	if err != nil && !isTool {
		w.tileErr = errors.Join(w.tileErr, err)
		printer.errors(err)
	}
	if err == nil {
		err = w.writeOutput(job, compiled.Code)
		if err != nil {
			w.inexact = true
			printer.errors(err)
		}
	}
	w.noteFailure(job, err)
	return nil
}

func (w *wrapper) writeOutput(job toolchain.Job, code string) error {
	if job.Output() == output.Standard {
		w.stdout.WriteString(code)
		return nil
	}
	return output.WriteBytes(job.Output(), []byte(code))
}

// runUnsplit runs an assembler, a linker or a preprocessor. Some write their output in place.
func (w *wrapper) runUnsplit(job toolchain.Job) error {
	done, _ := interrupt.Guard(func() (interrupt.Undo, error) { return func(os.Signal) { removeOutput(job) }, nil })
	defer done()
	before := w.stderr.Len()
	err := w.session.Run(job)
	// On a terminal, a linker would have used colours.
	w.inexact = w.inexact || !job.IsClang() && w.stderr.Len() > before
	if _, isTool := errors.AsType[*toolchain.ToolError](err); !isTool {
		return err
	}
	w.noteFailure(job, err)
	return nil
}

// noteFailure does what the driver does when a job fails.
func (w *wrapper) noteFailure(job toolchain.Job, err error) {
	if err == nil {
		return
	}
	removeOutput(job)
	w.failedFiles = append(w.failedFiles, job.Output())
	w.status = 1
	failed, isTool := errors.AsType[*toolchain.ToolError](err)
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	if isTool && (!job.IsClang() || !hasExited || exit.ExitCode() != 1) { // else clang has said all
		w.inexact = true
		settings.PrintError(&w.stderr, failed)
	}
}

// removeOutput leaves devices alone.
func removeOutput(job toolchain.Job) {
	info, err := os.Lstat(job.Output())
	if err == nil && info.Mode().IsRegular() && job.Output() != output.Standard {
		_ = os.Remove(job.Output())
	}
}
