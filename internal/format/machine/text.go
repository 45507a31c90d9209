package machine

import (
	"math"
	"strings"
)

var isWordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
	}
	return table
}()

func isDigit(c byte) bool { return c-'0' <= 9 }

// word returns the identifier that s starts with.
func word(s string) string {
	i := 0
	for i < len(s) && isWordByte[s[i]] {
		i++
	}
	return s[:i]
}

// blockRefLength measures what s starts with of a reference such as %bb.3.for.body.
func blockRefLength(s string) (n int) {
	for n < len(s) && (isWordByte[s[n]] || s[n] == '.') {
		n++
	}
	return n
}

func skipBlanks(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\t') {
		i++
	}
	return i
}

// lineEnd returns the offset just after the line that holds offset i.
func lineEnd(s string, i int) int {
	if n := strings.IndexByte(s[i:], '\n'); n >= 0 {
		return i + n + 1
	}
	return len(s)
}

// leadingNumber reads the digits that s starts with. It returns -1 if there are none or too many.
func leadingNumber(s string) (number int32, digits int) {
	value := 0
	for ; digits < len(s) && isDigit(s[digits]); digits++ {
		value = min(value*10+int(s[digits]-'0'), math.MaxInt32)
	}
	if digits == 0 || value == math.MaxInt32 {
		return -1, digits
	}
	return int32(value), digits
}

// skipQuoted returns the offset after the string or /* comment */ that opens at s[i], or i+1 if none does.
func skipQuoted(s string, i int) int {
	closer := `"`
	if strings.HasPrefix(s[i:], "/*") {
		closer = "*/"
	} else if s[i] != '"' {
		return i + 1
	}
	if n := strings.Index(s[i+1:], closer); n >= 0 {
		return i + 1 + n + len(closer)
	}
	return len(s)
}

// trimCode removes the comment and the white space that end a line. A bundle keeps its inner lines.
func trimCode(s string) string {
	if strings.IndexByte(s, ';') >= 0 {
		lastLine := strings.LastIndexByte(strings.TrimRight(s, "\r\n"), '\n') + 1
		for i := lastLine; i < len(s); i = skipQuoted(s, i) {
			if s[i] == ';' {
				s = s[:i]
			}
			if i >= len(s) {
				break
			}
		}
	}
	return trimRight(s)
}

func trimRight(s string) string {
	end := len(s)
	for end > 0 && s[end-1] <= ' ' {
		end--
	}
	return s[:end]
}

// numberTable maps the numbers in names such as %7 and bb.3 to dense IDs.
// Its memory follows the size of the input, whatever the numbers are.
type numberTable struct {
	dense  []int32 // ID + 1
	sparse map[int32]int32
	limit  int32 // numbers from here on are sparse
}

func (t *numberTable) find(number int32) (int32, bool) {
	if uint32(number) < uint32(len(t.dense)) {
		return t.dense[number] - 1, t.dense[number] != 0
	}
	id, ok := t.sparse[number]
	return id, ok
}

func (t *numberTable) set(number, id int32) {
	if number >= t.limit {
		if t.sparse == nil {
			t.sparse = map[int32]int32{}
		}
		t.sparse[number] = id
		return
	}
	if missing := int(number) + 1 - len(t.dense); missing > 0 {
		t.dense = append(t.dense, make([]int32, missing)...)
	}
	t.dense[number] = id + 1
}

// unused returns a number that has no ID, from the one after the largest dense number on.
func (t *numberTable) unused(from int32) int32 {
	for number := max(from, int32(len(t.dense))); ; number++ {
		if _, taken := t.sparse[number]; !taken {
			return number
		}
	}
}
