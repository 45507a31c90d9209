package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg/amxtype"
)

func newLowerCommand() *cobra.Command {
	var options amxtype.Options
	cmd := &cobra.Command{
		Use:   "lower [FILE.ll]",
		Short: "Remove the casts between vectors and tiles from LLVM IR",
		Long: `Lower reads textual LLVM IR and removes every cast to or from x86_amx, keeping
tiles out of memory where it can. Functions without tiles come out unchanged.`,
		Example:           `  clang -O2 -march=sapphirerapids -S -emit-llvm k.c -o - | tilecfg lower -o k.ll`,
		Args:              oneInput,
		ValidArgsFunction: filesEndingIn("ll"),
	}
	out := addOutputFlag(cmd)
	addVolatileFlag(cmd, &options.Volatile)
	cmd.RunE = action(func(_ *cobra.Command, args []string) error {
		return filter(inputPath(args), *out, func(w io.Writer, name string, r io.Reader) error {
			options.Name = name
			return amxtype.Lower(w, r, options)
		})
	})
	return cmd
}

func addVolatileFlag(cmd *cobra.Command, volatile *bool) {
	cmd.Flags().BoolVar(volatile, "volatile", false, "store each tile after its definition and load it before each use")
}
