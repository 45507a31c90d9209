package toolchain

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tilecfg/tilecfg/internal/driver/interrupt"
)

// patience is how long a tool may take to end once it is asked to, and its children to close its pipes.
const patience = 2 * time.Second

// ToolError says that a tool could not be started or has failed.
type ToolError struct {
	Tool string
	Err  error
}

func (e *ToolError) Error() string { return fmt.Sprintf("%s failed: %v", filepath.Base(e.Tool), e.Err) }
func (e *ToolError) Unwrap() error { return e.Err }

// IsChance reports whether err says that a tool could not be started or was killed, as when memory is short.
// Such a failure tells nothing of the input, and need not happen again.
func IsChance(err error) bool {
	exit, hasRun := errors.AsType[*exec.ExitError](err)
	if !hasRun {
		return err != nil
	}
	status, ok := exit.Sys().(syscall.WaitStatus)
	return ok && status.Signaled() && status.Signal() == syscall.SIGKILL
}

// process is a tool that has been started. A signal that ends tilecfg reaches it too.
type process struct {
	cmd   *exec.Cmd
	ended chan struct{}
	err   error
	done  func() // nil if the tool did not start
}

// start starts a tool. A failure to do so is reported when its result is asked for.
func start(cmd *exec.Cmd) *process {
	p := &process{cmd: cmd, ended: make(chan struct{})}
	cmd.WaitDelay = patience
	p.done, p.err = interrupt.Guard(func() (interrupt.Undo, error) { return p.signal, cmd.Start() })
	go func() {
		defer close(p.ended)
		if p.err == nil {
			p.err = cmd.Wait()
		}
	}()
	return p
}

// signal waits for the tool, so that it can remove its own files.
func (p *process) signal(s os.Signal) {
	if p.cmd.Process.Signal(s) == nil {
		select {
		case <-p.ended:
		case <-time.After(patience):
		}
	}
	_ = p.cmd.Process.Kill()
}

func (p *process) wait() error {
	<-p.ended
	if p.done != nil {
		p.done()
		interrupt.Follow(p.cmd.ProcessState)
	}
	if p.err != nil {
		return &ToolError{p.cmd.Path, p.err}
	}
	return nil
}

// Run runs a command to its end, and passes signals on to it.
func Run(cmd *exec.Cmd) error { return start(cmd).wait() }

// filter is a tool that waits for its standard input. LLVM's tools take longer to load than to compile a kernel,
// so they are started before their input is there.
type filter struct {
	*process
	stdin          io.WriteCloser
	stdout, stderr bytes.Buffer
}

func startFilter(job Job) *filter {
	f := new(filter)
	cmd := exec.Command(job[0], job[1:]...)
	cmd.Stdout, cmd.Stderr = &f.stdout, &f.stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		cmd.Err = err
	}
	f.stdin, f.process = stdin, start(cmd)
	return f
}

// feed gives the tool its input, and waits for it.
func (f *filter) feed(input string) error {
	if f.done != nil {
		// A tool that stops reading has failed, and its exit status says so better than a broken pipe.
		_, _ = io.WriteString(f.stdin, input)
		_ = f.stdin.Close()
	}
	return f.wait()
}

// convert feeds the tool, and returns its output. Its messages call the input by name.
func (f *filter) convert(name, input string, messages io.Writer) (string, error) {
	err := f.feed(input)
	_, _ = io.WriteString(messages, strings.ReplaceAll(f.stderr.String(), "<stdin>", name))
	return f.stdout.String(), err
}

// stop ends a tool whose result may not have been asked for.
func (f *filter) stop() {
	if f.done != nil {
		_ = f.cmd.Process.Kill()
		_ = f.wait()
	}
}
