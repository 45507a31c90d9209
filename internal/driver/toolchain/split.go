package toolchain

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/input"
)

// Compiled is what a job has made. Results may be there beside an error, as with [tilecfg.RunIR].
type Compiled struct {
	Code     string
	Results  []*tilecfg.Result
	HasTiles bool
	// Inexact says that the job's files or messages may differ from those of clang alone, tiles aside.
	Inexact bool
}

// ErrNoIR says that a job has made something else than its action says, as it does with -Xclang -ast-dump.
var ErrNoIR = errors.New("clang has made no LLVM IR; drop the flag that asks it for something else")

var (
	// frontEndOnly are the options that the back end would heed a second time.
	frontEndOnly = []string{
		"-mlink-bitcode-file ", "-mlink-builtin-bitcode ", "-fembed-offload-object=", "-serialize-diagnostic-file ",
		"-diagnostic-log-file ", "-opt-record-file ", "-ftime-trace=", "-stats-file=", "-verify", "-verify=", "-v",
	}
	// shapesBitcode are the options of the bitcode writer.
	shapesBitcode = []string{"-triple ", "-flto=", "-flto-unit", "-fsplit-lto-unit", "-funified-lto", "-fthin-link-bitcode=", "-emit-llvm-uselists"}
)

// splitJob is a job on its way through its two halves.
type splitJob struct {
	*Session
	job      Job
	allocate func(w io.Writer, ir io.Reader, options tilecfg.Options) ([]*tilecfg.Result, error)
	backEnd  Job // nil if the IR is the result
	// original is the job's input, if that is IR text that the caller has read.
	original *input.File
}

// backEndOf returns the job that finishes optimised IR.
func backEndOf(job Job) Job {
	switch job.action() {
	case emitText:
		return nil
	case emitBitcode:
		// Without passes there would be no summary for LTO. So those of -O0 run, and no flag that instruments the code.
		writer, _ := job.split(shapesBitcode...)
		return slices.Concat(job[:2], writer, Job{"-O0", emitBitcode, "-o", "-", "-x", "ir", "-"})
	}
	return lean(job).without(frontEndOnly...).with(skipPasses).filtering(job.action())
}

// lean drops the bitcode from an object that would hold both kinds of code: it is embedded before tiles are allocated.
func lean(job Job) Job {
	if job.Has("-ffat-lto-objects") {
		return job.without("-ffat-lto-objects", "-flto=", "-flto-unit", "-fsplit-lto-unit", "-funified-lto")
	}
	return job
}

// runOnText is the shorter way for a job that is expected to have tiles.
func (c *splitJob) runOnText() (Compiled, error) {
	return c.finish(func() (string, bool, error) {
		text, err := c.runFrontEnd(c.textJob(c.Tiles.Explain))
		return text, c.Tiles.Explain || c.hasLocations(), err
	})
}

// finish allocates the tiles of a text, and runs the back end, which loads while the text is made.
// A text is located if it has all the source locations that it can have.
func (c *splitJob) finish(makeText func() (text string, located bool, err error)) (out Compiled, err error) {
	var backEnd *filter
	if c.backEnd != nil {
		backEnd = startFilter(c.backEnd)
		defer backEnd.stop()
	}
	text, located, err := makeText()
	if err != nil {
		return out, err
	}
	options := c.Tiles
	options.FileName = c.name() + " (as optimised LLVM IR)"
	var allocated strings.Builder
	allocated.Grow(len(text))
	out.Results, err = c.allocate(&allocated, strings.NewReader(text), options)
	out.Code = allocated.String()
	out.HasTiles = err != nil || out.Code != text
	if err != nil || slices.ContainsFunc(out.Results, func(r *tilecfg.Result) bool { return len(r.Warnings) > 0 }) {
		err = c.locate(located, options, &out, err)
	}
	if err == nil && backEnd != nil {
		out.Code, err = c.convert(backEnd, c.name(), out.Code, c.Stderr)
	}
	return out, err
}

func (c *splitJob) name() string   { return input.Name(c.job.Input()) }
func (c *splitJob) irPath() string { return c.Temporary("optimised") }

func (c *splitJob) frontEnd(action string) Job {
	return lean(c.job).without("-fembed-bitcode=", "-fthin-link-bitcode=").making(action, c.irPath())
}

// textJob returns the front end that writes text. Asking it for remarks that do not exist makes it keep source
// locations in the IR, and changes nothing in the code. Reports use the names of variables too. Those show in
// assembly and IR, so they are always kept there: a report does not change the output.
func (c *splitJob) textJob(located bool) Job {
	job := c.frontEnd(emitText)
	if located || c.job.action() == emitAssembly || c.job.action() == emitText {
		job = job.without("-discard-value-names")
	}
	if located && !c.hasLocations() {
		job = job.with("-Rpass=^$")
	}
	return job
}

// hasLocations reports whether the job's IR has all the source locations that it can have.
func (c *splitJob) hasLocations() bool {
	return c.job.Value("-x ") == "ir" || c.job.Has("-debug-info-kind=", "-Rpass=", "-Rpass-missed=", "-Rpass-analysis=", "-opt-record-file ")
}

// produce runs a job that writes to irPath, and returns that file. It stays there until the next such job.
func (c *splitJob) produce(front Job, stdout, stderr io.Writer) (string, error) {
	_ = os.Remove(c.irPath())
	if err := c.run(front, stdout, stderr); err != nil {
		return "", err
	}
	ir, err := os.ReadFile(c.irPath())
	if errors.Is(err, os.ErrNotExist) {
		return "", ErrNoIR
	}
	return string(ir), err
}

// locate finds the same faults again in a text that tells where the user wrote them. It returns err if it cannot.
func (c *splitJob) locate(located bool, options tilecfg.Options, out *Compiled, err error) error {
	var text string
	_, isOverhead := errors.AsType[*tilecfg.OverheadError](err)
	switch {
	case c.original != nil && err != nil && !isOverhead:
		text, options.FileName, options.FailOn = c.original.Text, c.original.Name, 0
	case located || !c.job.CanRepeat():
		return err
	default:
		var frontErr error
		text, frontErr = c.produce(c.textJob(true), io.Discard, io.Discard)
		if frontErr != nil {
			return err
		}
	}
	results, again := c.allocate(io.Discard, strings.NewReader(text), options)
	if (again == nil) != (err == nil) {
		return err
	}
	out.Results = results
	return again
}
