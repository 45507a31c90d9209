package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/wrap"
)

const wrapName = "wrap"

func newWrapCommand() *cobra.Command {
	options := wrap.Options{Settings: new(settings.Settings)}
	cmd := &cobra.Command{
		Use:   wrapName + " [flags] COMPILER [ARGS...]",
		Short: "Run a build's compiler, and allocate the tiles on the way",
		Long: `Wrap takes clang's own command line, as ccache does. Without virtual tiles, or
with another compiler, the files, messages and exit status are the compiler's.
tilecfg's flags go before COMPILER, or in ` + wrap.FlagsVariable + `. Clang's flag
-Rpass-missed=tilecfg prints the reason for each config and spill.`,
		Example: `  cmake -B build -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_COMPILER_LAUNCHER='tilecfg;wrap'
  make CC='tilecfg wrap ccache clang'
  tilecfg wrap --fail-on spill-in-loop clang -O2 -mamx-int8 -c kernel.c`,
		// All that follows the compiler is the compiler's, whatever it looks like.
		DisableFlagParsing: true,
	}
	options.Settings.AddFlags(cmd.Flags())
	options.Settings.Reports.AddFlags(cmd.Flags())
	addVerboseFlag(cmd, &options.Verbose)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		options.Flags, err = settings.ParseLine(cmd.Flags(), os.Getenv(wrap.FlagsVariable))
		if err != nil {
			return fmt.Errorf("%s: %w", wrap.FlagsVariable, err)
		}
		command, err := settings.ParseLeading(cmd.Flags(), args)
		switch {
		case err != nil:
			return fmt.Errorf("%w; the compiler's flags go after its name", err)
		case cmd.Flags().Changed("help"):
			return cmd.Help()
		case len(command) == 0:
			return errors.New("name a compiler and its arguments")
		}
		options.Flags = append(options.Flags, args[:len(args)-len(command)]...)
		if err := options.Settings.Load(); err != nil {
			return failure{err}
		}
		status, err := wrap.Run(command, options)
		if err != nil {
			return failure{err}
		}
		return exitStatus(status)
	}
	return cmd
}
