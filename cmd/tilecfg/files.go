package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// oneInput accepts a file, or none if something is piped in.
func oneInput(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0 && isTerminal(os.Stdin):
		return errors.New("there is no input; name a file, or pipe one in")
	case len(args) <= 1:
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("there is no command %q; did you mean %s?", args[0], similar[0])
	}
	return fmt.Errorf("%d input files are too many; name one", len(args))
}

// inputPath returns the file of a command that takes oneInput.
func inputPath(args []string) string {
	if len(args) == 0 {
		return output.Standard
	}
	return args[0]
}

// filter turns one file into another of its kind, which may be the same.
func filter(from, to string, convert func(w io.Writer, file *input.File) error) error {
	file, err := input.Read(from)
	if err != nil {
		return err
	}
	if to == output.Standard {
		input.WidenPipe(os.Stdout)
	}
	return output.Write(to, func(w io.Writer) error { return convert(w, file) })
}

func addOutputFlag(cmd *cobra.Command) *string {
	path := output.Standard
	cmd.Flags().VarP((*settings.Path)(&path), "output", "o", "write to `FILE`, which is replaced only on success")
	return &path
}

func codeTarget(path string) output.Target { return output.Target{Role: "the output", Path: path} }
