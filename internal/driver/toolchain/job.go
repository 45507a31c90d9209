package toolchain

import (
	"os"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/driver/output"
)

// Job is a program and its arguments, as clang's driver would run them.
// In the name of an option, a final "=" stands for a joined value and a final blank for a separate one.
type Job []string

// The options that tell `clang -cc1` what to make.
const (
	preprocess   = "-E"
	emitObject   = "-emit-obj"
	emitAssembly = "-S"
	emitText     = "-emit-llvm"
	emitBitcode  = "-emit-llvm-bc"
	skipPasses   = "-disable-llvm-passes"
)

func matches(arg, option string) bool {
	return arg == strings.TrimSuffix(option, " ") || strings.HasSuffix(option, "=") && strings.HasPrefix(arg, option)
}

func matchesAny(options []string) func(arg string) bool {
	return func(arg string) bool {
		return slices.ContainsFunc(options, func(option string) bool { return matches(arg, option) })
	}
}

// Has reports whether the job has any of some options.
func (j Job) Has(options ...string) bool { return slices.ContainsFunc(j, matchesAny(options)) }

// Values returns the values of some options, in the order of the arguments.
func (j Job) Values(options ...string) (values []string) {
	for i, arg := range j {
		for _, option := range options {
			switch {
			case !matches(arg, option):
			case strings.HasSuffix(option, "="):
				values = append(values, arg[len(option):])
			case i+1 < len(j):
				values = append(values, j[i+1])
			}
		}
	}
	return values
}

// Value returns the last value of an option, or "".
func (j Job) Value(option string) string {
	values := append([]string{""}, j.Values(option)...)
	return values[len(values)-1]
}

// split parts the job into some options, with their values, and all else.
func (j Job) split(options ...string) (chosen, others Job) {
	for i := 0; i < len(j); i++ {
		switch {
		case !matchesAny(options)(j[i]):
			others = append(others, j[i])
		case slices.Contains(options, j[i]+" ") && i+1 < len(j):
			chosen = append(chosen, j[i], j[i+1])
			i++
		default:
			chosen = append(chosen, j[i])
		}
	}
	return chosen, others
}

func (j Job) without(options ...string) Job {
	_, others := j.split(options...)
	return others
}

// IsClang reports whether the job is one of clang's compiler proper, and not of an assembler or a linker.
func (j Job) IsClang() bool { return len(j) > 4 && j[1] == "-cc1" && j[len(j)-3] == "-x" }

// Input returns the source of a job for which IsClang holds.
func (j Job) Input() string { return j[len(j)-1] }

// Output returns the file that the job makes, or "" if it does not say.
func (j Job) Output() string { return j.Value("-o ") }

// The driver names the action first. One that comes later is the user's, through -Xclang.
func (j Job) actionIndex() int {
	return slices.IndexFunc(j, matchesAny([]string{preprocess, emitObject, emitAssembly, emitText, emitBitcode}))
}

func (j Job) action() string { return j[j.actionIndex()] }

func (j Job) endsInIR() bool { return j.action() == emitText || j.action() == emitBitcode }

// level returns what follows the job's -O, or "".
func (j Job) level() string {
	for _, arg := range slices.Backward(j) {
		if level, ok := strings.CutPrefix(arg, "-O"); ok {
			return level
		}
	}
	return ""
}

// MayHaveTiles reports whether the job makes x86-64 code or optimised IR, in which tiles are to be allocated.
func (j Job) MayHaveTiles() bool {
	if !j.IsClang() || j.actionIndex() < 0 || j.action() == preprocess || j.Output() == "" || j.Has("-fthinlto-index=") {
		return false
	}
	arch, _, _ := strings.Cut(j.Value("-triple "), "-")
	isRawIR := j.Has(skipPasses) && j.endsInIR() // as with -save-temps
	return (strings.HasPrefix(arch, "x86_64") || arch == "amd64") && !isRawIR
}

// CanRepeat is false for a job that reads a pipe or a device, which gives its contents only once.
func (j Job) CanRepeat() bool {
	if !j.IsClang() || j.Input() == output.Standard { // which a Session keeps
		return true
	}
	info, err := os.Stat(j.Input())
	return err != nil || info.Mode().IsRegular()
}

// with adds options to a job of clang. They go before the input, which stays last.
func (j Job) with(args ...string) Job { return slices.Concat(j[:len(j)-3], args, j[len(j)-3:]) }

// making returns the job with another action and output.
func (j Job) making(action, path string) Job {
	j = j.without("-o ").with("-o", path)
	j[j.actionIndex()] = action
	return j
}

// reading returns the job with another input of the same language.
func (j Job) reading(path string) Job { return append(slices.Clone(j[:len(j)-1]), path) }

// filtering returns the job that reads IR from the standard input, and writes to the standard output.
func (j Job) filtering(action string) Job {
	j = j.making(action, output.Standard)
	copy(j[len(j)-2:], []string{"ir", output.Standard})
	return j
}
