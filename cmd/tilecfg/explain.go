package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg/internal/driver/report"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
)

func newExplainCommand() *cobra.Command {
	var c compiler
	cmd := &cobra.Command{
		Use:   "explain [FILE] [-- CLANG FLAGS]",
		Short: "Chart an allocation, with the reason for each config and spill",
		Long: `Explain allocates FILE and charts each function's instructions against tmm0 to
tmm7, with the reason for each config, spill and copy, and modelled cycles by
loop. FILE is MIR, or a .c, .cpp or .ll file, which is compiled as by compile.`,
		Example: `  tilecfg explain kernel.c
  tilecfg explain k.mir --strategy fast --html k.html`,
		Args: func(cmd *cobra.Command, args []string) error {
			if args = c.takeClangFlags(cmd, args); !toolchain.IsSource(inputPath(args)) && len(c.tools.ClangFlags) > 0 {
				return errors.New("flags for clang need a .c, .cpp or .ll file")
			}
			return oneInput(cmd, args)
		},
		ValidArgsFunction: filesEndingIn(append(toolchain.SourceExtensions(), "mir")...),
	}
	c.addFlags(cmd)
	var page string
	cmd.Flags().Var((*outputPath)(&page), "html", "write a web page to `OUT` instead of the chart")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) (err error) {
		path := inputPath(c.takeClangFlags(cmd, args))
		if c.options.Explain = true; toolchain.IsSource(path) {
			c.tools.Format, c.tools.ClangFlags = toolchain.MIR, append([]string{"-gline-tables-only"}, c.tools.ClangFlags...)
			err = c.compile(cmd, io.Discard, path)
		} else {
			err = readFrom(path, func(name string, r io.Reader) error { return c.allocate(io.Discard, name, r) })
		}
		if err != nil {
			return err
		}
		if page != "" {
			return writeTo(page, func(w io.Writer) error { return report.WritePage(w, filepath.Base(nameOf(path)), c.results) })
		}
		return report.WriteChart(os.Stdout, c.results, isTerminal(os.Stdout) && wantsColour())
	})
	return cmd
}

func wantsColour() bool { return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" }
