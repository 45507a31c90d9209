package machine

import (
	"slices"
	"strings"
	"sync"
)

// module answers questions about a whole file. It looks only when it is asked, and only once.
type module struct {
	// hasMacros says that the file defines macros for the assembler, so that no mnemonic of its inline assembly can be trusted.
	hasMacros      func() bool
	usesFixedTiles func() bool
	functions      func() map[string]bool
}

func newModule(docs []Document) *module {
	text := docs[0].file.Text
	return &module{
		hasMacros:      sync.OnceValue(func() bool { return strings.Contains(text, ".macro") || strings.Contains(text, ".include") }),
		usesFixedTiles: sync.OnceValue(func() bool { return slices.ContainsFunc(docs, func(d Document) bool { return d.usesFixedTiles() }) }),
		functions: sync.OnceValue(func() map[string]bool {
			names := map[string]bool{}
			for i := range docs {
				names[docs[i].Name()] = true
			}
			return names
		}),
	}
}

// FileDefines reports whether the function's file has a function of some name.
func (f *Function) FileDefines(name string) bool { return f.doc.module.functions()[name] }

// FileUsesFixedTiles reports whether the function's file has an instruction on tile registers that the program has numbered itself.
func (f *Function) FileUsesFixedTiles() bool { return f.doc.module.usesFixedTiles() }

func (d *Document) usesFixedTiles() bool {
	body := d.section(keyBody)
	return strings.Contains(body, "$tmm") && (strings.Contains(body, " LDTILECFG") || strings.Contains(body, " TILE") || strings.Contains(body, " TDP"))
}
