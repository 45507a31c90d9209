package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
	"github.com/tilecfg/tilecfg/mir"
)

func newCheckCommand() *cobra.Command {
	var s settings.Settings
	cmd := &cobra.Command{
		Use:   "check BEFORE AFTER",
		Short: "Prove that one file is a right allocation of another",
		Long: `Check proves that AFTER computes the tiles of BEFORE, under the right configs,
and releases them. Both are MIR, or both are LLVM IR or bitcode. It prints
nothing if so, and else the located reason. Give it the flags of the allocation.`,
		Example: `  tilecfg check k.ll k.allocated.ll
  tilecfg --no-check k.mir | tilecfg check k.mir -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == output.Standard && args[1] == output.Standard {
				return errors.New("name two files, the input and the output of an allocation; one of them may be -")
			}
			return nil
		},
		ValidArgsFunction: codeFiles(),
		RunE: action(func(_ *cobra.Command, args []string) error {
			if err := s.Load(); err != nil {
				return err
			}
			before, err := readText(args[0])
			if err != nil {
				return err
			}
			after, err := readText(args[1])
			if err != nil {
				return err
			}
			return checkFiles(before, after, s.Options)
		}),
	}
	s.AddFlags(cmd.Flags())
	return cmd
}

func readText(path string) (*input.File, error) {
	file, err := input.Read(path)
	if err != nil {
		return nil, err
	}
	if file.Kind == input.Source {
		return nil, adviseCompile(file)
	}
	return toolchain.TextOf(file)
}

func checkFiles(before, after *input.File, options tilecfg.Options) error {
	if before.Kind != after.Kind {
		return fmt.Errorf("%s is %v, but %s is %v; give the input and the output of one allocation", before.Name, before.Kind, after.Name, after.Kind)
	}
	if before.Kind == input.IR {
		return tilecfg.CheckIR(tilecfg.Input{Name: before.Name, Reader: before.Reader()}, tilecfg.Input{Name: after.Name, Reader: after.Reader()}, options)
	}
	original, err := mir.Read(before.Name, before.Reader())
	if err != nil {
		return err
	}
	allocated, err := mir.Read(after.Name, after.Reader())
	if err != nil {
		return err
	}
	return tilecfg.Check(original, allocated, check.Options{AllowBadShapes: options.AllowBadShapes, TileFree: options.TileFree})
}
