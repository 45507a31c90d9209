package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
)

func newCompileCommand() *cobra.Command {
	var c compiler
	cmd := &cobra.Command{
		Use:   "compile FILE -o OUT [-- CLANG FLAGS]",
		Short: "Compile C, C++ or LLVM IR with clang and tilecfg",
		Long: `Compile builds a file of C, C++, LLVM IR or bitcode; - is the standard input.
Clang optimises it, tilecfg allocates its tiles, and clang generates the code.
The extension of OUT chooses the result: .s for assembly, .o for an object file,
and .ll or .mir for the allocated LLVM IR or MIR. -o - prints assembly.`,
		Example: `  tilecfg compile kernel.c -o kernel.o
  tilecfg compile kernel.c -o - -O3 -- -march=sapphirerapids -DBLOCK=32
  tilecfg compile kernel.c -o kernel.o --volatile --strategy area`,
		ValidArgsFunction: filesEndingIn(append(input.SourceExtensions(), "ll", "bc")...),
	}
	out := &c.tools.Output
	cmd.Flags().StringVarP(out, "output", "o", "", "write to `OUT`, which is replaced only on success")
	formats := []string{toolchain.Assembly: "asm", toolchain.Object: "obj", toolchain.IR: "llvm", toolchain.MIR: "mir"}
	emit := (&settings.Choice{
		Name: "emit", Usage: "make this `FORMAT`, whatever OUT is called: asm, obj, llvm or mir",
		Names: formats, Choose: settings.IndexInto(&c.tools.Format, formats),
	}).AddTo(cmd.Flags())
	c.addFlags(cmd)
	c.Reports.AddFlags(cmd.Flags())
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
			return errors.New("name the output with -o; end it in .s, .o, .ll or .mir")
		}
		if !emit.Changed {
			c.tools.Format, err = toolchain.FormatOf(*out)
		}
		return err
	}
	cmd.RunE = action(func(_ *cobra.Command, args []string) error {
		if err := c.prepare(args[0], codeTarget(*out)); err != nil {
			return err
		}
		compiled, err := toolchain.Compile(args[0], c.toolOptions(codeTarget(*out)))
		settings.PrintWarnings(os.Stderr, compiled.Results)
		return output.Write(*out, func(w io.Writer) error {
			if err == nil {
				_, err = io.WriteString(w, compiled.Code)
			}
			return c.Reports.Write(os.Stderr, compiled.Results, err)
		})
	})
	return cmd
}

// compiler holds the flags of the commands that run clang.
type compiler struct {
	allocator
	tools   toolchain.Options
	verbose bool
}

func (c *compiler) addFlags(cmd *cobra.Command) {
	c.AddFlags(cmd.Flags())
	levels := []string{"0", "1", "2", "3", "s", "z"}
	(&settings.Choice{
		Name: "opt-level", Shorthand: "O", Usage: "optimise at `LEVEL` 0 to 3, s or z", Initial: "2", Names: levels,
		Choose: func(level string) error {
			c.tools.Level = level
			if !slices.Contains(levels, level) {
				return fmt.Errorf("choose one of %s", strings.Join(levels, ", "))
			}
			return nil
		},
	}).AddTo(cmd.Flags())
	cmd.Flags().StringVar(&c.tools.Clang, "clang", "", "run `PROGRAM` as clang, instead of looking on PATH")
	cmd.Flags().StringVar(&c.tools.LLC, "llc", "", "generate the code with the llc `PROGRAM`, and use the clang of its version")
	addVerboseFlag(cmd, &c.verbose)
}

func addVerboseFlag(cmd *cobra.Command, verbose *bool) {
	cmd.Flags().BoolVarP(verbose, "verbose", "v", false, "print the commands that are run")
}

// takeClangFlags keeps the arguments after "--", and returns the others.
func (c *compiler) takeClangFlags(cmd *cobra.Command, args []string) []string {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, c.tools.ClangFlags = args[:dash], args[dash:]
	}
	return args
}

// toolOptions returns the options of a compilation whose results go to some targets, and to the reports.
func (c *compiler) toolOptions(targets ...output.Target) toolchain.Options {
	options := c.tools
	options.Tiles, options.Diagnostics = c.Options, os.Stderr
	options.Inputs, options.Targets = []string{c.CostsFile}, append(c.Reports.Targets(), targets...)
	if c.verbose {
		options.Commands = os.Stderr
	}
	return options
}
