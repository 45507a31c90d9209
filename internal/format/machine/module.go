package machine

import (
	"slices"
	"strings"
	"sync"

	"github.com/tilecfg/tilecfg/internal/format/tuning"
)

// module answers questions about a whole file. It looks only when it is asked, and only once.
type module struct {
	docs []Document

	// hasMacros says that the file defines macros for the assembler, so that no mnemonic of its inline assembly can be trusted.
	hasMacros func() bool
	// namesTiles and namesLossyOpcodes are false for most files, which spares a search of each function.
	namesTiles, namesLossyOpcodes func() bool

	usesFixedTiles, renamesTiles func() bool
	// ownsNames says that the IR module may give a library routine's name another meaning, other than by defining it.
	ownsNames func() bool
	functions func() map[string]bool
}

// newModule leaves docs to the caller.
func newModule(text string) *module {
	m := &module{}
	m.hasMacros = sync.OnceValue(func() bool { return containsAny(text, ".macro", ".include") })
	m.namesTiles = sync.OnceValue(func() bool { return namesTileRegister(text) })
	m.namesLossyOpcodes = sync.OnceValue(func() bool { return containsAny(text, flagsOpcode, setjmpOpcode, tailCallOpcode) })
	m.usesFixedTiles = sync.OnceValue(func() bool {
		return m.namesTiles() && slices.ContainsFunc(m.docs, func(d Document) bool { return d.usesFixedTiles() })
	})
	m.renamesTiles = m.askIR(tunesForRenaming)
	m.ownsNames = m.askIR(func(ir string) bool { return containsAny(ir, "builtin", " alias ", " ifunc ") })
	m.functions = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for i := range m.docs {
			names[m.docs[i].Name()] = true
		}
		return names
	})
	const large = 1 << 20
	if len(text) >= large {
		// Another core is idle while the file is split.
		go func() { _, _ = m.namesLossyOpcodes(), m.namesTiles() }()
	}
	return m
}

func (m *module) askIR(question func(ir string) bool) func() bool {
	return sync.OnceValue(func() bool {
		return slices.ContainsFunc(m.docs, func(d Document) bool { return d.isIR && question(d.Text()) })
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// namesTileRegister searches for "mm" first: most lines have a $, so a search that started with it would be slow.
func namesTileRegister(text string) bool {
	for {
		before, rest, found := strings.Cut(text, "mm")
		if !found || strings.HasSuffix(before, "$t") {
			return found
		}
		text = rest
	}
}

// FileDefines reports whether the function's file has a function of some name.
func (f *Function) FileDefines(name string) bool { return f.doc.module.functions()[name] }

// FileMayOwnNames reports whether the function's file has an alias, an ifunc, or a function that is built without the C library's builtins.
func (f *Function) FileMayOwnNames() bool { return f.doc.module.ownsNames() }

// FileUsesFixedTiles reports whether the function's file has an instruction on tile registers that the program has numbered itself.
func (f *Function) FileUsesFixedTiles() bool { return f.doc.module.usesFixedTiles() }

// usesFixedTiles does not count a release, which relies on no config.
func (d *Document) usesFixedTiles() bool {
	body := d.section(keyBody)
	return namesTileRegister(body) && (containsAny(body, " LDTILECFG", " TDP") || strings.Count(body, " TILE") > strings.Count(body, " TILERELEASE"))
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
