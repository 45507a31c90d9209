package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
)

func newCompileCommand() *cobra.Command {
	var c compiler
	cmd := &cobra.Command{
		Use:   "compile FILE -o OUT [-- CLANG FLAGS]",
		Short: "Compile C, C++ or LLVM IR with clang, llc and tilecfg",
		Long: `Compile builds a .c, .cpp or .ll file. It runs clang, tilecfg's lowering, llc,
tilecfg's allocator, and llc again. The extension of OUT chooses the result:
.s for assembly, .o for an object file, or .mir for the allocated MIR.`,
		Example: `  tilecfg compile kernel.c -o kernel.o
  tilecfg compile kernel.c -o kernel.s -O3 -- -march=sapphirerapids -DBLOCK=32
  tilecfg compile kernel.c -o kernel.o --volatile --strategy area`,
		ValidArgsFunction: filesEndingIn(toolchain.SourceExtensions()...),
	}
	out := cmd.Flags().StringP("output", "o", "", "write to `OUT`, which is replaced only on success")
	c.addFlags(cmd)
	c.reports.addFlags(cmd)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
			return fmt.Errorf("%w; flags for clang go after --", err)
		}
		return err
	})
	cmd.Args = func(cmd *cobra.Command, args []string) (err error) {
		if len(c.takeClangFlags(cmd, args)) != 1 {
			return errors.New("name one file to compile; flags for clang go after --")
		}
		if *out == "" {
			return errors.New("name the output with -o; end it in .s, .o or .mir")
		}
		c.tools.Format, err = toolchain.FormatOf(*out)
		return err
	}
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		return writeTo(*out, func(w io.Writer) error {
			err := c.compile(cmd, w, args[0])
			return c.reports.write(c.results, err)
		})
	})
	return cmd
}

// compiler holds the flags of the commands that run clang and llc.
type compiler struct {
	allocator
	tools   toolchain.Options
	verbose bool
}

func (c *compiler) addFlags(cmd *cobra.Command) {
	c.allocator.addFlags(cmd)
	levels := []string{"0", "1", "2", "3"}
	c.tools.OptLevel = 2
	(&choice{
		name: "opt-level", shorthand: "O", usage: "optimise at `LEVEL` 0 to 3", initial: "2",
		names: levels, set: indexInto(&c.tools.OptLevel, levels),
	}).addTo(cmd)
	addVolatileFlag(cmd, &c.tools.Volatile)
	cmd.Flags().StringVar(&c.tools.Clang, "clang", "", "run `PROGRAM` as clang, instead of looking on PATH")
	cmd.Flags().StringVar(&c.tools.LLC, "llc", "", "run `PROGRAM` as llc, instead of looking on PATH")
	cmd.Flags().BoolVarP(&c.verbose, "verbose", "v", false, "print the commands that are run")
}

// takeClangFlags keeps the arguments after "--", and returns the others.
func (c *compiler) takeClangFlags(cmd *cobra.Command, args []string) []string {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, c.tools.ClangFlags = args[:dash], args[dash:]
	}
	return args
}

func (c *compiler) compile(cmd *cobra.Command, w io.Writer, path string) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	c.tools.Allocate = func(w io.Writer, r io.Reader) error { return c.allocate(w, path+" (as MIR)", r) }
	if c.tools.Diagnostics = os.Stderr; c.verbose {
		c.tools.Commands = os.Stderr
	}
	result, err := toolchain.Compile(ctx, path, c.tools)
	if err == nil {
		_, err = w.Write(result)
	}
	return err
}
