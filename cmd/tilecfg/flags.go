package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// doubleDashes lets long flags have one dash, as llc's do. Short flags therefore do not combine,
// and only -O takes its value without a blank or "=".
func doubleDashes(root *cobra.Command, args []string) []string {
	result := append([]string{}, args...) // cobra takes nil for "use os.Args"
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		args = args[:len(args)-1] // the word being completed
	}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, isFlag := strings.CutPrefix(args[i], "-")
		name, _, hasValue := strings.Cut(name, "=")
		if isFlag && len(name) > 1 && name[0] != '-' && name[0] != 'O' {
			result[i] = "-" + args[i]
		}
		if isFlag && !hasValue && takesValue(root, strings.TrimPrefix(name, "-")) {
			i++
		}
	}
	return result
}

// takesValue reports whether a flag of cmd or of a subcommand consumes the next argument.
func takesValue(cmd *cobra.Command, name string) bool {
	flag := cmd.Flags().Lookup(name)
	if len(name) == 1 {
		flag = cmd.Flags().ShorthandLookup(name)
	}
	if flag != nil {
		return flag.NoOptDefVal == ""
	}
	return slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return takesValue(sub, name) })
}

// choice is a flag whose value is one of a few names.
type choice struct {
	name, shorthand string
	usage           string // a `quoted` word stands for the value
	initial         string // what the help gives as the default
	names           []string
	set             func(name string) error
}

func (c *choice) String() string        { return c.initial }
func (c *choice) Set(name string) error { return c.set(name) }
func (c *choice) Type() string          { return "name" }

func (c *choice) addTo(cmd *cobra.Command) *pflag.Flag {
	flag := cmd.Flags().VarPF(c, c.name, c.shorthand, c.usage)
	// This fails only for a flag that is missing or has its completion already.
	_ = cmd.RegisterFlagCompletionFunc(c.name, func(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
		for _, name := range c.names {
			words = append(words, typed[:strings.LastIndexByte(typed, ',')+1]+name)
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	})
	return flag
}

// parsedInto sets a choice with a parser of the library.
func parsedInto[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(name string) (err error) {
		*target, err = parse(name)
		return err
	}
}

// indexInto sets a choice to the place of its name in a list.
func indexInto[T ~int | ~uint8](target *T, names []string) func(string) error {
	return func(name string) error {
		i := slices.Index(names, name)
		if i < 0 {
			return fmt.Errorf("choose one of %s", strings.Join(names, ", "))
		}
		*target = T(i)
		return nil
	}
}

// filesEndingIn completes arguments with the files that have some extensions.
func filesEndingIn(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}
