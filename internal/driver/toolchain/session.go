// Package toolchain runs clang and LLVM's tools around the allocator.
//
// Clang's driver prints the jobs of a command line. Each job that generates code is split in two: the front end,
// which ends with optimised LLVM IR, and the back end, which runs no pass on IR. Both have the job's own arguments,
// so every flag keeps its meaning. The tiles are allocated in between.
package toolchain

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/interrupt"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
)

// Session runs the jobs of one command line. Set its fields, and then call Open.
type Session struct {
	Tiles tilecfg.Options
	// Stdout and Stderr receive what the tools print.
	Stdout, Stderr io.Writer
	// Commands, if set, receives each command line, quoted for a shell.
	Commands io.Writer
	// Stdin is the text of a source called "-".
	Stdin string
	// Inputs and Targets are files that the caller reads and will write. No target may be a file that a job reads.
	Inputs  []string
	Targets []output.Target

	dir    string
	done   func()
	spares []*filter // clangs that have loaded and wait for their arguments, the oldest first
}

// Open makes the directory for files between jobs. End with Close.
func (s *Session) Open() (err error) {
	s.done, err = interrupt.Guard(func() (interrupt.Undo, error) {
		dir, err := os.MkdirTemp("", "tilecfg-")
		s.dir = dir
		return func(os.Signal) { _ = os.RemoveAll(dir) }, err
	})
	if err != nil {
		return fmt.Errorf("cannot make a temporary directory: %w; set TMPDIR to one that can be written", err)
	}
	return nil
}

// Close leaves no process and no temporary file. It may be called again.
func (s *Session) Close() {
	for _, spare := range s.spares {
		spare.stop()
	}
	_ = os.RemoveAll(s.dir)
	s.done()
}

// Temporary returns the path of a file that Close removes.
func (s *Session) Temporary(name string) string { return filepath.Join(s.dir, name) }

// Preload starts the program that a compiler's next jobs are likely to run, until count of them wait.
// They load while other work is done, and then read their arguments as a response file.
func (s *Session) Preload(compiler string, count int) {
	program, err := filepath.EvalSymlinks(compiler)
	if err != nil || runtime.GOOS == "windows" || !strings.HasPrefix(filepath.Base(program), "clang") || isScript(program) {
		return
	}
	for len(s.spares) < count {
		s.spares = append(s.spares, startFilter(Job{program, "-cc1", "@/dev/stdin"}))
	}
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [2]byte
	_, _ = file.Read(start[:])
	return string(start[:]) == "#!"
}

// Run runs a job as it is.
func (s *Session) Run(job Job) error {
	if err := s.protect(job); err != nil {
		return err
	}
	return s.run(job, s.Stdout, s.Stderr)
}

func (s *Session) run(job Job, stdout, stderr io.Writer) error {
	s.announce(job)
	if s.fitsSpare(job) {
		spare := s.spares[0]
		s.spares = s.spares[1:]
		err := spare.feed(responseFile(job[2:]))
		_, _ = spare.stdout.WriteTo(stdout)
		_, _ = spare.stderr.WriteTo(stderr)
		return err
	}
	cmd := exec.Command(job[0], job[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, stdout, stderr
	if job.IsClang() && job.Input() == output.Standard {
		cmd.Stdin = strings.NewReader(s.Stdin)
	}
	return Run(cmd)
}

// fitsSpare is false for a job that needs the standard input itself, or has an argument that a response file would lose.
func (s *Session) fitsSpare(job Job) bool {
	return len(s.spares) > 0 && job.IsClang() && job[0] == s.spares[0].cmd.Path && job.Input() != output.Standard &&
		!slices.ContainsFunc(job, func(arg string) bool { return arg == "" || arg == "/dev/stdin" || arg == "/dev/fd/0" })
}

func responseFile(args []string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var text strings.Builder
	for _, arg := range args {
		text.WriteString(`"` + escape.Replace(arg) + "\"\n")
	}
	return text.String()
}

func (s *Session) announce(job Job) {
	if s.Commands != nil {
		fmt.Fprintln(s.Commands, settings.Line(job))
	}
}

// convert runs a filter that has been started.
func (s *Session) convert(f *filter, name, input string, messages io.Writer) (string, error) {
	s.announce(f.cmd.Args)
	return f.convert(name, input, messages)
}
