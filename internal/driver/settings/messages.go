package settings

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/format/printable"
)

// Each returns the errors that err joins, or err alone.
func Each(err error) (all []error) {
	several, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	for _, err := range several.Unwrap() {
		all = append(all, Each(err)...)
	}
	return all
}

// PrintError prints each error that err joins.
func PrintError(w io.Writer, err error) {
	for _, err := range Each(err) {
		printMessage(w, "error", err)
	}
}

// PrintWarnings prints the warnings of an allocation.
func PrintWarnings(w io.Writer, results []*tilecfg.Result) {
	for _, result := range results {
		for _, warning := range result.Warnings {
			printMessage(w, "warning", warning)
		}
	}
}

// printMessage shows the line of input, if the error has one.
func printMessage(w io.Writer, severity string, err error) {
	fmt.Fprintf(w, "tilecfg: %s: ", severity)
	for line := range strings.SplitSeq(strings.TrimRight(err.Error(), "\n"), "\n") {
		fmt.Fprintln(w, printable.Text(line))
	}
	if located, ok := errors.AsType[*tilecfg.Error](err); ok {
		fmt.Fprint(w, located.Excerpt())
	}
}
