// Package benchinput generates inputs of any size for measuring compile time. They are meant to be compiled, not run.
//
// The generators write to a stream, so that a benchmark's driver stays small: Linux counts a parent's
// peak memory towards that of the processes that it starts.
package benchinput

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

type lines struct{ io.Writer }

func (l lines) line(format string, args ...any) { fmt.Fprintf(l, format+"\n", args...) }

// CountInstructions returns the number of instructions in MIR laid out as llc does it.
func CountInstructions(mir io.Reader) (int, error) {
	scanner := bufio.NewScanner(mir)
	scanner.Buffer(nil, 1<<30) // a switch has all its successors on one line
	count, inBody := 0, false
	for scanner.Scan() {
		line := scanner.Text()
		switch {
		case line != "" && line[0] != ' ':
			inBody = strings.HasPrefix(line, "body:")
		case strings.HasPrefix(line, "    successors:"), strings.HasPrefix(line, "    liveins:"):
		case inBody && strings.HasPrefix(line, "    "):
			count++
		}
	}
	return count, scanner.Err()
}
