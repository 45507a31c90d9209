package locate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/internal/format/machine"
)

const module = `--- |
  !1 = !DIFile(filename: "src\\caf\C3\A9 (1), \22x\22.c", directory: "/")
  !2 = distinct !DISubprogram(name: "f, file: !9", scope: !1, file: !1, line: 3)
  !3 = distinct !DILexicalBlock(scope: !2, file: !4, line: 5, column: 1)
  !4 = !DIFile(filename: "inner.h", directory: "/")
  !5 = !DILocation(line: 7, column: 9, scope: !2)
  !6 = !DILocation(line: 0, scope: !2)
...
---
name: f
body: |
  bb.0:
    NOOP debug-location !5
    $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg, debug-location !5 :: (load (s32))
    NOOP debug-location !DILocation(line: 8, scope: !3, inlinedAt: !DILocation(line: 1, column: 2, scope: !2))
    NOOP debug-location !6
    NOOP debug-location !77
    RET 0
...
`

func TestLocations(t *testing.T) {
	const odd = `src\café (1), "x".c`
	sources := []locate.Location{{odd, 7, 9}, {odd, 7, 9}, {"inner.h", 8, 0}, {}, {}, {}}
	for _, text := range []string{module, "\ufeff" + strings.ReplaceAll(module, "\n", "\r\n")} {
		docs, err := machine.Read("k.mir", strings.NewReader(text))
		require.NoError(t, err)
		f, err := docs[len(docs)-1].Parse()
		require.NoError(t, err)
		index := locate.New("k.mir", docs)
		for i, want := range sources {
			in := &f.Blocks[0].Instrs[i]
			assert.Equal(t, locate.Location{File: "k.mir", Line: 13 + i, Column: 5}, index.MIR(in.Offset()))
			got, ok := index.Near(f.Blocks[0].Instrs[i:i+1], 0, map[string]locate.File{})
			assert.Equal(t, want, got, in.String())
			assert.Equal(t, want.Line > 0, ok)
		}
	}
}
