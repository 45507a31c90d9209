package llvmir

import "strings"

// skipper finds closing brackets without making tokens. It remembers where each byte that matters comes
// next, so the text is searched once for each of them, many bytes at a time. Offsets must not decrease.
type skipper struct {
	nextAt [128]int
}

// find returns the offset of the first c from at on, or the length of the text.
func (s *skipper) find(text string, c byte, at int) int {
	if s.nextAt[c] < at {
		s.search(text, c, at)
	}
	return s.nextAt[c]
}

func (s *skipper) search(text string, c byte, at int) {
	s.nextAt[c] = len(text)
	if distance := strings.IndexByte(text[at:], c); distance >= 0 {
		s.nextAt[c] = at + distance
	}
}

// skipGroup returns the offset after the partner of the bracket at start. It looks at no other kind of bracket.
func (s *skipper) skipGroup(text string, start int) (end int, ok bool) {
	opener := text[start]
	closer := byte(closerOf[opener])
	for at, depth := start+1, 1; ; {
		at = min(s.find(text, closer, at), s.find(text, opener, at), s.find(text, '"', at), s.find(text, ';', at), s.find(text, '/', at))
		if at == len(text) {
			return 0, false
		}
		switch text[at] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return at + 1, true
			}
		case '"':
			at = s.find(text, '"', at+1)
		case ';':
			at = min(s.find(text, '\n', at), s.find(text, '\r', at))
		default:
			if strings.HasPrefix(text[at:], "/*") {
				length := strings.Index(text[at+2:], "*/")
				if length < 0 {
					return 0, false
				}
				at += length + len("/**")
			}
		}
		at = min(at+1, len(text))
	}
}
