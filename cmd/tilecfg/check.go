package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/mir"
)

func newCheckCommand() *cobra.Command {
	var options check.Options
	cmd := &cobra.Command{
		Use:   "check BEFORE.mir AFTER.mir",
		Short: "Prove that one MIR file is a right allocation of another",
		Long: `Check proves that AFTER.mir computes the tiles of BEFORE.mir, under the right
configs, and releases them. It prints nothing if so, and else the located reason.`,
		Example: `  tilecfg check k.mir k.allocated.mir
  tilecfg --no-check k.mir | tilecfg check k.mir -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == standardStream && args[1] == standardStream {
				return errors.New("name two files, the input and the output of an allocation; one of them may be -")
			}
			return nil
		},
		ValidArgsFunction: filesEndingIn("mir"),
		RunE: action(func(_ *cobra.Command, args []string) error {
			var files [2][]mir.Document
			for i, path := range args {
				err := readFrom(path, func(name string, r io.Reader) (err error) {
					files[i], err = mir.Read(name, r)
					return err
				})
				if err != nil {
					return err
				}
			}
			return tilecfg.Check(files[0], files[1], options)
		}),
	}
	cmd.Flags().BoolVar(&options.AllowBadShapes, "allow-bad-shapes", false, "accept constant shapes that the hardware rejects")
	return cmd
}
