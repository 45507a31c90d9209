package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg/amxtype"
	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
)

func newLowerCommand() *cobra.Command {
	var options amxtype.Options
	cmd := &cobra.Command{
		Use:   "lower [FILE.ll]",
		Short: "Remove the casts between vectors and tiles from LLVM IR",
		Long: `Lower reads LLVM IR and removes every cast to or from x86_amx, keeping
tiles out of memory where it can. Functions without tiles come out unchanged.`,
		Example:           `  clang -O2 -march=sapphirerapids -S -emit-llvm k.c -o - | tilecfg lower -o /tmp/k.ll`,
		Args:              oneInput,
		ValidArgsFunction: filesEndingIn("ll", "bc"),
	}
	out := addOutputFlag(cmd)
	settings.AddVolatileFlag(cmd.Flags(), &options.Volatile)
	cmd.RunE = action(func(_ *cobra.Command, args []string) error {
		return filter(inputPath(args), *out, func(w io.Writer, file *input.File) error {
			return convertIR(w, file, func(w io.Writer, text *input.File) error {
				options.Name = text.Name
				return amxtype.Lower(w, text.Reader(), options)
			})
		})
	})
	return cmd
}
