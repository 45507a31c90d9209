// Command tilecfg allocates and configures Intel AMX tile registers in LLVM machine IR.
//
// It is a filter between two runs of llc, and has subcommands to compile a C kernel in one step,
// to check an allocation and to explain one. `tilecfg --help` and docs/command.md say more.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/format/printable"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// version is set by release builds, with -ldflags "-X main.version=VERSION".
var version string

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	root := newRootCommand()
	root.SetArgs(doubleDashes(root, args))
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[failure](err); ok {
		printError(os.Stderr, failed.error)
		return exitFailure
	}
	printError(os.Stderr, err)
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

func newRootCommand() *cobra.Command {
	root := newFilterCommand()
	root.SilenceErrors, root.SilenceUsage = true, true
	if root.Version = version; version == "" {
		root.Version = "(unknown)"
		if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
			root.Version = info.Main.Version
		}
	}
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v too
	root.AddCommand(newCompileCommand(), newExplainCommand(), newCheckCommand(), newLowerCommand(), newConfigCommand())
	return root
}

// failure is an error of a command that was called rightly. Any other error is one of usage.
type failure struct{ error }

// action makes the work of a command its RunE. Usage is checked before, in Args and PreRunE.
func action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func printError(w io.Writer, err error) {
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range several.Unwrap() {
			printError(w, err)
		}
		return
	}
	printMessage(w, "error", err)
}

// printMessage shows the line of input, if the error has one.
func printMessage(w io.Writer, severity string, err error) {
	fmt.Fprintf(w, "tilecfg: %s: ", severity)
	for line := range strings.SplitSeq(strings.TrimRight(err.Error(), "\n"), "\n") {
		fmt.Fprintln(w, printable.Text(line))
	}
	if located, ok := errors.AsType[*tilecfg.Error](err); ok {
		fmt.Fprint(w, located.Excerpt())
	}
}
