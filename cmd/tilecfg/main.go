// Command tilecfg allocates and configures Intel AMX tile registers in LLVM IR and MIR.
//
// It is a filter, and has subcommands to compile a kernel in one step, to stand in front of a build's compiler,
// to check an allocation and to explain one. `tilecfg --help` and docs/command.md say more.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg/internal/driver/heap"
	"github.com/tilecfg/tilecfg/internal/driver/interrupt"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/wrap"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	heap.DelayCollection()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	root := newRootCommand()
	isWrap := len(args) > 0 && args[0] == wrapName
	if !isWrap && wrap.UnderCcache() {
		args, isWrap = append([]string{wrapName}, args...), true
	}
	if !isWrap {
		args = doubleDashes(root, args)
	}
	interrupt.Watch(func() {
		if !isWrap { // a compiler says nothing
			fmt.Fprintln(os.Stderr, "tilecfg: interrupted")
		}
	})
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if failed, ok := errors.AsType[failure](err); ok {
		settings.PrintError(os.Stderr, failed.error)
		return exitFailure
	}
	settings.PrintError(os.Stderr, err)
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

func newRootCommand() *cobra.Command {
	root := newFilterCommand()
	root.SilenceErrors, root.SilenceUsage, root.Version = true, true, settings.Version()
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v too
	root.AddCommand(newCompileCommand(), newWrapCommand(), newExplainCommand(), newCheckCommand(), newLowerCommand(), newConfigCommand())
	eachCommand(root, completeChoices)
	return root
}

// failure is an error of a command that was called rightly. Any other error is one of usage.
type failure struct{ error }

// exitStatus ends a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// action makes the work of a command its RunE. Usage is checked before, in Args and PreRunE.
func action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}
