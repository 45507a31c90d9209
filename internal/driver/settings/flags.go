package settings

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"
)

// Choice is a flag whose value is one of a few names.
type Choice struct {
	Name, Shorthand string
	Usage           string // a `quoted` word stands for the value
	Initial         string // what the help gives as the default
	Names           []string
	Choose          func(name string) error
}

func (c *Choice) String() string { return c.Initial }

// Set implements pflag.Value.
func (c *Choice) Set(name string) error { return c.Choose(name) }

// Type implements pflag.Value.
func (c *Choice) Type() string { return "name" }

// AddTo adds the flag to a set.
func (c *Choice) AddTo(flags *pflag.FlagSet) *pflag.Flag {
	return flags.VarPF(c, c.Name, c.Shorthand, c.Usage)
}

// ParsedInto sets a choice with a parser of the library.
func ParsedInto[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(name string) (err error) {
		*target, err = parse(name)
		return err
	}
}

// IndexInto sets a choice to the place of its name in a list.
func IndexInto[T ~int | ~uint8](target *T, names []string) func(string) error {
	return func(name string) error {
		i := slices.Index(names, name)
		if i < 0 {
			return fmt.Errorf("choose one of %s", strings.Join(names, ", "))
		}
		*target = T(i)
		return nil
	}
}

// Path is a flag that names a file. An unset shell variable does not pass for the flag's absence.
type Path string

func (p *Path) String() string { return string(*p) }

// Type implements pflag.Value.
func (p *Path) Type() string { return "file" }

// Set implements pflag.Value.
func (p *Path) Set(path string) error {
	if path == "" {
		return errors.New("the name is empty")
	}
	*p = Path(path)
	return nil
}

// DoubleDashes lets the long flags of some sets have one dash, as llc's do. Short flags therefore do not combine,
// and only -O takes its value without a blank or "=".
func DoubleDashes(args []string, sets ...*pflag.FlagSet) []string {
	result := append([]string{}, args...) // cobra takes nil for "use os.Args"
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, isFlag := strings.CutPrefix(args[i], "-")
		name, _, hasValue := strings.Cut(name, "=")
		if isFlag && len(name) > 1 && name[0] != '-' && name[0] != 'O' {
			result[i] = "-" + args[i]
		}
		if isFlag && !hasValue && takesValue(sets, strings.TrimPrefix(name, "-")) {
			i++
		}
	}
	return result
}

// takesValue reports whether a flag consumes the next argument.
func takesValue(sets []*pflag.FlagSet, name string) bool {
	for _, flags := range sets {
		flag := flags.Lookup(name)
		if len(name) == 1 {
			flag = flags.ShorthandLookup(name)
		}
		if flag != nil {
			return flag.NoOptDefVal == ""
		}
	}
	return false
}

// ParseLeading parses the flags at the start of args, and returns the other arguments as they are.
func ParseLeading(flags *pflag.FlagSet, args []string) (rest []string, err error) {
	flags.SetInterspersed(false)
	flags.SetOutput(io.Discard)
	if err := flags.Parse(DoubleDashes(args, flags)); err != nil {
		return nil, err
	}
	return args[len(args)-flags.NArg():], nil
}

// ParseLine parses a line that holds only flags, and returns its words.
func ParseLine(flags *pflag.FlagSet, line string) ([]string, error) {
	words, err := Words(line)
	if err != nil {
		return nil, err
	}
	rest, err := ParseLeading(flags, words)
	if len(rest) > 0 {
		return nil, fmt.Errorf("%q is not a flag", rest[0])
	}
	return words, err
}

// Words splits a line at blanks. Single or double quotes keep blanks in a word; nothing else is special.
func Words(line string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	inWord := false
	for _, c := range line + " " {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote != 0 || !unicode.IsSpace(c):
			word.WriteRune(c)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return words, fmt.Errorf("a %c is not closed", quote)
	}
	return words, nil
}

// Line is the inverse of Words. A shell reads the line alike.
func Line(words []string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,./:@%"
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.Trim(word, harmless) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
