package llvmir

import (
	"math/bits"
	"strconv"
	"strings"
)

// ParseInt reads an integer constant in any spelling. The caller cuts it to the width of its type.
func ParseInt(text string) (n int64, ok bool) {
	switch {
	case text == "":
		return 0, false
	case text[0] == '-' || isNumber(text[:1]):
		n, err := strconv.ParseInt(text, 10, 64)
		if err == nil {
			return n, true
		}
		unsigned, err := strconv.ParseUint(text, 10, 64)
		return int64(unsigned), err == nil
	case strings.HasPrefix(text[1:], "0x") && (text[0] == 'u' || text[0] == 's'):
		unsigned, err := strconv.ParseUint(text[len("u0x"):], 16, 64)
		if text[0] == 's' { // the highest bit that is set is the sign
			spare := bits.LeadingZeros64(unsigned)
			return int64(unsigned<<spare) >> spare, err == nil
		}
		return int64(unsigned), err == nil
	case text == "true":
		return 1, true
	}
	return 0, text == "false" || text == "zeroinitializer"
}
