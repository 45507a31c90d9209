package irformat

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// Listing is the text of a function for people: without its empty lines, debug records and debug locations.
type Listing struct {
	Lines  []string
	starts []int32 // of each line in the text
}

func listingOf(text string) Listing {
	var l Listing
	start := int32(0)
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(strings.TrimRight(line, " \t\r\n"), ", !dbg !")
		if bare := strings.TrimSpace(code); bare != "" && !strings.HasPrefix(bare, "#dbg_") {
			l.Lines, l.starts = append(l.Lines, code), append(l.starts, start)
		}
		start += int32(len(line))
	}
	return l
}

// LineAt returns the index of the line that has an offset of the text.
func (l Listing) LineAt(offset int32) int {
	after, _ := slices.BinarySearch(l.starts, offset+1)
	return max(after-1, 0)
}

// InputListing lists the function as it was lifted.
func (f *Function) InputListing() Listing { return listingOf(f.IR.String()) }

// InputOffset returns where an instruction is in the text of InputListing.
func (f *Function) InputOffset(at tileir.Position) int32 {
	return f.IR.Tokens[f.IR.Instrs[f.Instr(at)].First].Start - f.IR.Extent().Start
}

// OutputListing lists Output.Text.
func (f *Function) OutputListing() Listing { return listingOf(f.Output.Text) }
