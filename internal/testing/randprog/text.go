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
	keyedPage = "@keyed_page = external global [4096 x i8]"
)

// releaseAsData are spellings of a ud2, which calls the emulator, and a tilerelease.
var releaseAsData = []string{
	".byte 0x0f, 0x0b, 0xc4, 0xe2, 0x78, 0x49, 0xc0",
	".short 0x0b0f; .long 0x4978e2c4; .byte 0xc0",
	".quad 0x90c04978e2c40b0f",
}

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
