package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/report"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
)

func newExplainCommand() *cobra.Command {
	var c compiler
	cmd := &cobra.Command{
		Use:   "explain [FILE] [-- CLANG FLAGS]",
		Short: "Chart an allocation, with the reason for each config and spill",
		Long: `Explain allocates FILE and charts each function's instructions against tmm0 to
tmm7, with the reason for each config, spill and copy, and modelled cycles by
loop. FILE is LLVM IR, bitcode, MIR, C or C++. C and C++ are compiled as by
compile, and so is IR if there is a level or a flag for clang.`,
		Example: `  tilecfg explain kernel.c
  tilecfg explain k.ll --strategy fast --html k.html`,
		Args: func(cmd *cobra.Command, args []string) error {
			args = c.takeClangFlags(cmd, args)
			if filepath.Ext(inputPath(args)) == ".mir" && len(c.tools.ClangFlags) > 0 {
				return errors.New("flags for clang need C, C++ or LLVM IR")
			}
			return oneInput(cmd, args)
		},
		ValidArgsFunction: codeFiles(input.SourceExtensions()...),
	}
	c.addFlags(cmd)
	var page string
	cmd.Flags().Var((*settings.Path)(&page), "html", "write a web page to `OUT` instead of the chart")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		path := inputPath(c.takeClangFlags(cmd, args))
		c.Options.Explain = true
		if err := c.analyse(path, output.Target{Role: "--html", Path: page}); err != nil {
			return err
		}
		if page != "" {
			return output.Write(page, func(w io.Writer) error { return report.WritePage(w, filepath.Base(input.Name(path)), c.results) })
		}
		return report.WriteChart(os.Stdout, c.results, isTerminal(os.Stdout) && wantsColour())
	})
	return cmd
}

func wantsColour() bool { return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" }

// analyse allocates any kind of input for its results alone, which go to some targets. LLVM IR is
// taken as it is, unless a flag speaks of compiling it.
func (c *compiler) analyse(path string, targets ...output.Target) error {
	if err := c.prepare(path, targets...); err != nil {
		return err
	}
	file, err := input.Read(path)
	if err != nil {
		return err
	}
	tools := c.toolOptions(targets...)
	asksForClang := tools.Level != "" || tools.Clang != "" || len(tools.ClangFlags) > 0
	if file.Kind != input.Source && (!asksForClang || file.Kind == input.MIR && len(tools.ClangFlags) == 0) {
		return c.allocate(io.Discard, file)
	}
	tools.Format = toolchain.IR
	if file.Kind == input.Source {
		tools.ClangFlags = append([]string{"-g"}, tools.ClangFlags...)
	}
	compiled, err := toolchain.CompileFile(path, file, tools)
	c.results = compiled.Results
	settings.PrintWarnings(os.Stderr, c.results)
	return err
}
