package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// process is a tool that has been started and waits for its input.
type process struct {
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr bytes.Buffer
	startErr       error
}

// start starts a tool. A failure to do so is reported when its result is asked for.
func (c *compilation) start(ctx context.Context, path string, args []string) *process {
	p := &process{cmd: exec.CommandContext(ctx, path, args...)}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	// The child of a wrapper script may hold the pipes open after the script is stopped.
	p.cmd.WaitDelay = 2 * time.Second
	if p.stdin, p.startErr = p.cmd.StdinPipe(); p.startErr == nil {
		p.startErr = p.cmd.Start()
	}
	c.started = append(c.started, p)
	return p
}

// stopAll ends the tools whose results were not asked for.
func (c *compilation) stopAll() {
	for _, p := range c.started {
		if p.startErr == nil && p.cmd.ProcessState == nil {
			_ = p.cmd.Process.Kill()
			_ = p.stdin.Close()
			_ = p.cmd.Wait()
		}
	}
	c.started = nil
}

// complete gives a tool its input, if any, and returns its output. Its messages call the input by name.
func (c *compilation) complete(ctx context.Context, p *process, input io.Reader, name string) ([]byte, error) {
	if c.Commands != nil {
		fmt.Fprintln(c.Commands, shellQuote(p.cmd.Args))
	}
	err := p.startErr
	if err == nil {
		if input != nil {
			// A tool that stops reading has failed, and its exit status says so better than a broken pipe.
			_, _ = io.Copy(p.stdin, input)
		}
		_ = p.stdin.Close()
		err = p.cmd.Wait()
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	messages := strings.ReplaceAll(p.stderr.String(), "<stdin>", name)
	if c.Diagnostics != nil {
		_, _ = io.WriteString(c.Diagnostics, messages)
		messages = ""
	}
	if err == nil {
		return p.stdout.Bytes(), nil
	}
	return nil, fmt.Errorf("%s failed on %s: %w%s", filepath.Base(p.cmd.Path), name, err, strings.TrimRight("\n"+messages, "\n"))
}

func shellQuote(args []string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,./:@%"
	quoted := make([]string, len(args))
	for i, arg := range args {
		if quoted[i] = arg; arg == "" || strings.Trim(arg, harmless) != "" {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
