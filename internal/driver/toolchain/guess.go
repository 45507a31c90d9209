package toolchain

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/format/bitcode"
)

// A guess at whether a job has tiles chooses what is tried first. A wrong one costs time, and changes no result.

// mention says where a job's sources speak of virtual tiles.
type mention uint8

const (
	nowhere mention = iota
	inHeader
	inSource
)

// The search gives up after so many files or bytes, which take a few milliseconds.
const maxLookups, maxScanned = 4000, 8 << 20

// findMention follows the #include lines of a job's source through the user's directories, whatever #if says.
// The compiler's own headers, which define the tile type, are not searched.
func (s *Session) findMention(job Job) mention {
	type file struct {
		dir  string
		text []byte
	}
	source := file{filepath.Dir(job.Input()), []byte(s.Stdin)}
	if job.Input() != output.Standard {
		source.text, _ = os.ReadFile(job.Input())
	}
	if speaksOfTiles(source.text) || job.Value("-x ") == "ir" && bitcode.MayUseTiles(string(source.text)) {
		if strings.HasSuffix(job.Value("-x "), "cpp-output") { // which holds its headers
			return inHeader
		}
		return inSource
	}

	dirs := job.Values("-iquote ", "-I ", "-isystem ", "-idirafter ")
	queue, scanned := []file{source}, 0
	exists := make(map[string]bool)
	follow := func(from, name string) {
		for _, dir := range slices.Concat([]string{from}, dirs) {
			path := name
			if !filepath.IsAbs(name) {
				path = filepath.Join(dir, name)
			}
			found, tried := exists[path]
			if !tried && len(exists) < maxLookups && scanned < maxScanned {
				info, err := os.Stat(path)
				found = err == nil && info.Mode().IsRegular() && info.Size() < maxScanned
				exists[path] = found
				if found {
					text, _ := os.ReadFile(path)
					queue, scanned = append(queue, file{filepath.Dir(path), text}), scanned+len(text)
				}
			}
			if found {
				return
			}
		}
	}
	for _, name := range job.Values("-include ") {
		follow(".", name)
	}
	for i := 0; i < len(queue); i++ {
		if speaksOfTiles(queue[i].text) {
			return inHeader
		}
		for _, name := range includes(queue[i].text) {
			follow(queue[i].dir, name)
		}
	}
	return nowhere
}

func speaksOfTiles(text []byte) bool {
	return bytes.Contains(text, []byte("tile1024i")) || bytes.Contains(text, []byte("__tile_"))
}

// includes returns the names that follow the word "include" in quotes or angle brackets.
func includes(text []byte) (names []string) {
	for _, rest := range bytes.Split(text, []byte("include"))[1:] {
		rest = bytes.TrimLeft(rest, " \t")
		if len(rest) == 0 || rest[0] != '"' && rest[0] != '<' {
			continue
		}
		if end := bytes.IndexAny(rest[1:], "\">\n"); end > 0 {
			names = append(names, string(rest[1:1+end]))
		}
	}
	return names
}

// mayHaveTileCode is false for code that LLVM has made of a module without live tiles. Where there are any, it loads a
// config from the stack. In an object, that and most other tile instructions are C4, map 2, no operand, and 49 or 4B.
func mayHaveTileCode(code, action string) bool {
	if action == emitAssembly {
		return strings.Contains(code, "ldtilecfg") || strings.Contains(code, "%tmm") || strings.Contains(code, "\ttmm")
	}
	for {
		_, rest, found := strings.Cut(code, "\xc4")
		if !found || len(rest) < 3 {
			return false
		}
		if rest[0]&0x1f == 2 && rest[1]&0xfc == 0x78 && (rest[2] == 0x49 || rest[2] == 0x4b) {
			return true
		}
		code = rest
	}
}
