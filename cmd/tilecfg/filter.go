package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
)

func newFilterCommand() *cobra.Command {
	var a allocator
	cmd := &cobra.Command{
		Use:   "tilecfg [FILE]",
		Short: "Allocate and configure Intel AMX tile registers in LLVM IR and MIR",
		Long: `tilecfg allocates and configures Intel AMX tile registers in LLVM IR and MIR.

It reads LLVM IR, bitcode or MIR from FILE or the standard input, proves its
result, and writes the same kind to the standard output. Flags may follow the
file, and long flags may have one dash. The exit status is 0, 1 for bad input,
or 2 for bad usage.`,
		Example: `  # Compile a C kernel in one step.
  tilecfg compile kernel.c -o kernel.o

  # Build a whole project.
  cmake -B build -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_COMPILER_LAUNCHER='tilecfg;wrap'

  # Rewrite LLVM IR for any llc, linker or JIT.
  tilecfg k.ll | llc -filetype=obj -o k.o

  # Work between two runs of llc.
  llc -O2 -stop-before=x86-cf-opt k.ll -o - | tilecfg |
    llc -O2 -x mir -start-before=x86-cf-opt -filetype=obj -o k.o

  # Hold a kernel's quality in CI.
  tilecfg k.ll -o /dev/null --stats --fail-on spill-in-loop,config-in-loop`,
		Args:              oneInput,
		ValidArgsFunction: codeFiles(),
	}
	out := addOutputFlag(cmd)
	a.AddFlags(cmd.Flags())
	a.Reports.AddFlags(cmd.Flags())
	(&settings.Choice{
		Name: "stop-after", Usage: "print the MIR after `PASS`: fastpreconfig, regalloc or tileconfig",
		Names: []string{"fastpreconfig", "regalloc", "tileconfig"}, Choose: settings.ParsedInto(&a.Options.StopAfter, tilecfg.ParsePass),
	}).AddTo(cmd.Flags())
	runPass := (&settings.Choice{
		Name: "run-pass", Usage: "run only `PASS`: fastpreconfig, or tileconfig on tiles that are allocated already",
		Names: []string{"fastpreconfig", "tileconfig"}, Choose: settings.ParsedInto(&a.Options.StopAfter, parseLonePass),
	}).AddTo(cmd.Flags())
	// The other pass that can run alone is the first, so it is enough to stop after it.
	onlyConfigures := func() bool { return runPass.Changed && a.Options.StopAfter == tilecfg.TileConfig }
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if runPass.Changed && flag.Name == "stop-after" || onlyConfigures() && flag != runPass && flag.Name != "output" {
				err = fmt.Errorf("--%s does not go with this --run-pass", flag.Name)
			}
		})
		return err
	}
	cmd.RunE = action(func(_ *cobra.Command, args []string) error {
		path := inputPath(args)
		if err := a.prepare(path); err != nil {
			return err
		}
		// The code alone may replace the input, since it is of the same kind.
		if err := output.Clash([]string{a.CostsFile}, append(a.Reports.Targets(), codeTarget(*out))...); err != nil {
			return err
		}
		return filter(path, *out, func(w io.Writer, file *input.File) error {
			if !onlyConfigures() {
				err := a.allocate(w, file)
				return a.Reports.Write(os.Stderr, a.results, err)
			}
			if file.Kind != input.MIR {
				return onlyMIR(file)
			}
			return tilecfg.RunTileConfig(w, file.Reader(), file.Name)
		})
	})
	return cmd
}

func parseLonePass(name string) (tilecfg.Pass, error) {
	pass, err := tilecfg.ParsePass(name)
	if pass == tilecfg.RegAlloc {
		return pass, errors.New("the allocator cannot run without the pass before it; use --stop-after")
	}
	return pass, err
}
