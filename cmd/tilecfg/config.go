package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/report"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
)

func newConfigCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Encode or decode the 64 bytes that ldtilecfg reads",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("choose encode or decode") },
	}
	cmd.AddCommand(newEncodeCommand(), newDecodeCommand())
	return cmd
}

func newEncodeCommand() *cobra.Command {
	var notation report.Notation
	cmd := &cobra.Command{
		Use:   "encode SHAPE,...",
		Short: "Print the config that gives tmm0 and up their shapes",
		Long: `Encode prints the config that gives tmm0 and up their shapes. A shape is rows by
bytes per row, such as 16x64. A shape of 0x0 leaves its tile unused.`,
		Example: `  tilecfg config encode 16x64,8x32
  tilecfg config encode 16x64,0x0,16x64 --format c`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(_ *cobra.Command, args []string) error {
			config, err := report.ParseShapes(strings.Join(args, ","))
			if err != nil {
				return err
			}
			return report.WriteBytes(os.Stdout, config, notation)
		}),
	}
	names := []string{report.Hex: "hex", report.C: "c", report.Go: "go"}
	(&settings.Choice{
		Name: "format", Usage: "print in `FORMAT`: hex, c or go", Initial: "hex", Names: names, Choose: settings.IndexInto(&notation, names),
	}).AddTo(cmd.Flags())
	return cmd
}

func newDecodeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "decode HEX",
		Short: "Print the tiles of a config, or the byte that would fault",
		Long: `Decode prints the tiles of a config, or the byte on which ldtilecfg would fault.
Blanks and commas may part the bytes. With - it reads the standard input, which
may also hold an array as encode prints it.`,
		Example:           `  tilecfg config encode 16x64,8x32 | tilecfg config decode -`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(_ *cobra.Command, args []string) error {
			if text := strings.Join(args, " "); text != output.Standard {
				return decode(text)
			}
			file, err := input.Read(output.Standard)
			if err != nil {
				return err
			}
			return decode(file.Text)
		}),
	}
}

func decode(text string) error {
	config, err := report.ParseBytes(text)
	if err != nil {
		return err
	}
	return report.WriteTiles(os.Stdout, config)
}
