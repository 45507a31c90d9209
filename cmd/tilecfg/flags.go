package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tilecfg/tilecfg/internal/driver/settings"
)

// doubleDashes lets long flags have one dash. It leaves the word that is being completed as it is.
func doubleDashes(root *cobra.Command, args []string) []string {
	var sets []*pflag.FlagSet
	eachCommand(root, func(cmd *cobra.Command) { sets = append(sets, cmd.Flags()) })
	whole := len(args)
	if whole > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		whole--
	}
	return append(settings.DoubleDashes(args[:whole], sets...), args[whole:]...)
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

// completeChoices offers the names of each choice among a command's flags, also after a comma.
func completeChoices(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		choice, ok := flag.Value.(*settings.Choice)
		if !ok {
			return
		}
		// This fails only for a flag that is missing or has its completion already.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, func(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
			for _, name := range choice.Names {
				words = append(words, typed[:strings.LastIndexByte(typed, ',')+1]+name)
			}
			return words, cobra.ShellCompDirectiveNoFileComp
		})
	})
}

// filesEndingIn completes arguments with the files that have some extensions.
func filesEndingIn(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}
