package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tilecfg/tilecfg"
)

func newFilterCommand() *cobra.Command {
	var a allocator
	cmd := &cobra.Command{
		Use:   "tilecfg [FILE.mir]",
		Short: "Allocate and configure Intel AMX tile registers in LLVM machine IR",
		Long: `tilecfg allocates and configures Intel AMX tile registers in LLVM machine IR.

It reads MIR from FILE.mir or the standard input, proves its result, and writes
it to the standard output. Flags may follow the file, and long flags may have
one dash. The exit status is 0, 1 for bad input, or 2 for bad usage.`,
		Example: `  # Compile a C kernel in one step.
  tilecfg compile kernel.c -o kernel.o

  # Work between two runs of llc.
  llc -O2 -stop-before=x86-cf-opt k.ll -o - | tilecfg |
    llc -O2 -x mir -start-before=x86-cf-opt -o k.s

  # Hold a kernel's quality in CI.
  tilecfg k.mir -o /dev/null --stats --fail-on spill-in-loop,config-in-loop`,
		Args:              oneInput,
		ValidArgsFunction: filesEndingIn("mir"),
	}
	out := addOutputFlag(cmd)
	a.addFlags(cmd)
	a.reports.addFlags(cmd)
	(&choice{
		name: "stop-after", usage: "print the MIR after `PASS`: fastpreconfig, regalloc or tileconfig",
		names: []string{"fastpreconfig", "regalloc", "tileconfig"}, set: parsedInto(&a.options.StopAfter, tilecfg.ParsePass),
	}).addTo(cmd)
	runPass := (&choice{
		name: "run-pass", usage: "run only `PASS`: fastpreconfig, or tileconfig on tiles that are allocated already",
		names: []string{"fastpreconfig", "tileconfig"}, set: parsedInto(&a.options.StopAfter, parseLonePass),
	}).addTo(cmd)
	// The other pass that can run alone is the first, so it is enough to stop after it.
	onlyConfigures := func() bool { return runPass.Changed && a.options.StopAfter == tilecfg.TileConfig }
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if runPass.Changed && flag.Name == "stop-after" || onlyConfigures() && flag != runPass && flag.Name != "output" {
				err = fmt.Errorf("--%s does not go with this --run-pass", flag.Name)
			}
		})
		return err
	}
	cmd.RunE = action(func(_ *cobra.Command, args []string) error {
		return filter(inputPath(args), *out, func(w io.Writer, name string, r io.Reader) error {
			if onlyConfigures() {
				return tilecfg.RunTileConfig(w, r, name)
			}
			err := a.allocate(w, name, r)
			return a.reports.write(a.results, err)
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
