package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tilecfg/tilecfg/internal/driver/output"
)

// standardStream stands for the standard input or output where a file is expected.
const standardStream = "-"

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
		return standardStream
	}
	return args[0]
}

// nameOf returns what messages call an input.
func nameOf(path string) string {
	if path == standardStream {
		return "<stdin>"
	}
	return path
}

// readFrom opens an input for read, which also gets the name for messages.
func readFrom(path string, read func(name string, r io.Reader) error) error {
	if path == standardStream {
		return read(nameOf(path), contents(os.Stdin))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(path, contents(file))
}

// writeTo replaces a file with what write makes, if it succeeds.
func writeTo(path string, write func(w io.Writer) error) error {
	if path == standardStream {
		return write(os.Stdout)
	}
	file := output.New(path)
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}

// filter turns one file into another, which may be the same.
func filter(from, to string, convert func(w io.Writer, name string, r io.Reader) error) error {
	return writeTo(to, func(w io.Writer) error {
		return readFrom(from, func(name string, r io.Reader) error { return convert(w, name, r) })
	})
}

func addOutputFlag(cmd *cobra.Command) *string {
	path := standardStream
	cmd.Flags().VarP((*outputPath)(&path), "output", "o", "write to `FILE`, which is replaced only on success")
	return &path
}

// outputPath is a flag that names a file to write. An unset shell variable does not pass for the flag's absence.
type outputPath string

func (p *outputPath) String() string { return string(*p) }
func (p *outputPath) Type() string   { return "file" }

func (p *outputPath) Set(path string) error {
	if *p = outputPath(path); path == "" {
		return errors.New("the name is empty")
	}
	return nil
}
