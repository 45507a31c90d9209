// Package printable makes text from an input safe to show.
package printable

import (
	"strings"
	"unicode"
)

// Text replaces what a terminal would obey rather than show.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Quote puts code in backquotes, and cuts it if it is long.
func Quote(code string) string {
	const longest = 70
	if code = strings.TrimSpace(code); len(code) > longest {
		code = code[:longest] + "..."
	}
	return "`" + code + "`"
}
