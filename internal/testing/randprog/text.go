package randprog

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg/palette"
)

// Lines that the modules of both writers have.
const (
	triple    = `target triple = "x86_64-unknown-linux-gnu"`
	externals = "declare void @opaque()\ndeclare ptr @memset(ptr, i32, i64)"
)

type text struct{ strings.Builder }

func (t *text) line(format string, args ...any) {
	fmt.Fprintf(t, format, args...)
	t.WriteByte('\n')
}

// forEachTile repeats a format for the number of every tile register.
func forEachTile(format string) string {
	var all strings.Builder
	for tile := range palette.Tiles {
		fmt.Fprintf(&all, format, tile)
	}
	return all.String()
}
