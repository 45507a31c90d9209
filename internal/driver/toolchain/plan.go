package toolchain

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// Plan is what clang's driver would do for a command line.
type Plan struct {
	Jobs []Job
	// Messages are the driver's own warnings and errors.
	Messages string
}

const printJobs = "-###"

// Plan asks a compiler for its jobs, which settles response files, several inputs, clang-cl and link steps.
// With onTerminal, the jobs and messages are those that the driver makes when it has a terminal to write to.
func (s *Session) Plan(compiler string, args []string, onTerminal bool) (Plan, error) {
	cmd := exec.Command(compiler, slices.Concat([]string{printJobs}, args)...)
	if errors.Is(cmd.Err, exec.ErrDot) { // a shell would run it
		cmd.Err = nil
	}
	// The files between jobs then lie in the session's directory.
	cmd.Env = append(os.Environ(), "TMPDIR="+s.dir, "TMP="+s.dir)
	printed, err := errorsOf(cmd, onTerminal)
	plan := parsePlan(printed)
	if err != nil && plan.Messages == "" {
		plan.Messages = printed
	}
	return plan, err
}

// errorsOf runs a command, and returns its standard error.
func errorsOf(cmd *exec.Cmd, onTerminal bool) (string, error) {
	var printed bytes.Buffer
	cmd.Stderr = &printed
	var screen *os.File
	if onTerminal {
		ours, theirs, err := pty.Open()
		if err == nil { // else there are no colours
			defer ours.Close()
			_, _ = term.MakeRaw(int(theirs.Fd()))
			_ = pty.InheritSize(os.Stderr, theirs)
			screen, cmd.Stderr = ours, theirs
		}
	}
	p := start(cmd)
	if screen != nil {
		_ = cmd.Stderr.(*os.File).Close()
		_, _ = io.Copy(&printed, screen) // a terminal ends with an error
	}
	err := p.wait()
	return printed.String(), err
}

func parsePlan(printed string) (plan Plan) {
	isMessage := regexp.MustCompile(`^(?:\S+: )?(?:\x1b\[[\d;]*m)*(?:warning|error|fatal error|note|remark): `)
	const plainColour = "\x1b[0m" // follows the line that it ends
	for printed != "" {
		if strings.HasPrefix(printed, ` "`) {
			var job Job
			job, printed = parseJob(printed)
			plan.Jobs = append(plan.Jobs, job)
			continue
		}
		line, rest, _ := strings.Cut(printed, "\n")
		if isMessage.MatchString(line) {
			plan.Messages += line + "\n"
			if strings.HasPrefix(rest, plainColour) && !isMessage.MatchString(rest[len(plainColour):]) {
				plan.Messages, rest = plan.Messages+plainColour, rest[len(plainColour):]
			}
		}
		printed = rest
	}
	return plan
}

// parseJob reads arguments in double quotes, with backslashes as escapes, up to the end of the line.
func parseJob(text string) (job Job, rest string) {
	for strings.HasPrefix(text, ` "`) {
		var arg strings.Builder
		i := len(` "`)
		for ; i < len(text) && text[i] != '"'; i++ {
			if text[i] == '\\' && i+1 < len(text) {
				i++
			}
			arg.WriteByte(text[i])
		}
		job, text = append(job, arg.String()), text[min(i+1, len(text)):]
	}
	// A command line that is recorded in the object must be the user's.
	for i := 1; i < len(job); i++ {
		if job[i-1] == "-dwarf-debug-flags" || job[i-1] == "-record-command-line" {
			job[i] = strings.Replace(job[i], " "+printJobs, "", 1)
		}
	}
	_, rest, _ = strings.Cut(text, "\n")
	return job, rest
}
