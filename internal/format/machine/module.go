package machine

import (
	"slices"
	"strings"
	"sync"

	"github.com/tilecfg/tilecfg/internal/format/tuning"
)

// module answers questions about a whole file. It looks only when it is asked, and only once.
type module struct {
	// hasMacros says that the file defines macros for the assembler, so that no mnemonic of its inline assembly can be trusted.
	hasMacros      func() bool
	usesFixedTiles func() bool
	renamesTiles   func() bool
	// ownsNames says that the IR module may give a library routine's name another meaning, other than by defining it.
	ownsNames func() bool
	functions func() map[string]bool
}

func newModule(docs []Document) *module {
	text := docs[0].file.Text
	return &module{
		hasMacros:      sync.OnceValue(func() bool { return strings.Contains(text, ".macro") || strings.Contains(text, ".include") }),
		usesFixedTiles: sync.OnceValue(func() bool { return slices.ContainsFunc(docs, func(d Document) bool { return d.usesFixedTiles() }) }),
		renamesTiles: sync.OnceValue(func() bool {
			return slices.ContainsFunc(docs, func(d Document) bool { return d.isIR && tunesForRenaming(d.Text()) })
		}),
		ownsNames: sync.OnceValue(func() bool {
			return slices.ContainsFunc(docs, func(d Document) bool {
				ir := d.Text()
				return d.isIR && (strings.Contains(ir, "builtin") || strings.Contains(ir, " alias ") || strings.Contains(ir, " ifunc "))
			})
		}),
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

// FileMayOwnNames reports whether the function's file has an alias, an ifunc, or a function that is built without the C library's builtins.
func (f *Function) FileMayOwnNames() bool { return f.doc.module.ownsNames() }

// FileUsesFixedTiles reports whether the function's file has an instruction on tile registers that the program has numbered itself.
func (f *Function) FileUsesFixedTiles() bool { return f.doc.module.usesFixedTiles() }

// FileUsesFixedTiles is [Function.FileUsesFixedTiles] before the document is parsed.
func (d *Document) FileUsesFixedTiles() bool { return d.module.usesFixedTiles() }

func (d *Document) usesFixedTiles() bool {
	// Most lines have a $, so a search that starts with it would be slow.
	body := d.section(keyBody)
	for rest, found := body, true; found; {
		var before string
		if before, rest, found = strings.Cut(rest, "mm"); found && strings.HasSuffix(before, "$t") {
			return strings.Contains(body, " LDTILECFG") || strings.Contains(body, " TILE") || strings.Contains(body, " TDP")
		}
	}
	return false
}

// FileRenamesTiles reports whether the function's file names a processor for which llc would rename fixed tile registers.
func (f *Function) FileRenamesTiles() bool { return f.doc.module.renamesTiles() }

func tunesForRenaming(ir string) bool {
	for {
		at := strings.Index(ir, `-cpu"="`)
		if at < 0 {
			return false
		}
		end := lineEnd(ir, at)
		_, cpu, isTuned := strings.Cut(ir[max(at-len(`"tune`), 0):end], `"tune-cpu"="`)
		if !isTuned {
			cpu = ir[at+len(`-cpu"="`) : end]
		}
		if cpu, _, _ = strings.Cut(cpu, `"`); !tuning.KeepsTileRegisters(cpu) {
			return true
		}
		ir = ir[end:]
	}
}
