package calls

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/tilefree"
)

// access is what an instruction may do to memory.
type access struct {
	// arguments is for memory that its pointer operands are based on, and elsewhere for all else that other code can reach.
	arguments, elsewhere Mode
	errno                bool
	order                Order
	// readOnly has bit i set if operand i is not written through.
	readOnly uint8
	layout   layout
}

// attributes is what the attributes of a function or a call say.
type attributes struct {
	access
	flags flags
}

type flags uint16

const (
	willReturn flags = 1 << iota
	noUnwind
	noSync
	noFree
	noReturn
	returnsTwice
	noBuiltin
	promised
	frees
)

// flagNames is in the order of the bits.
var flagNames = [...]string{"willreturn", "nounwind", "nosync", "nofree", "noreturn", "returns_twice", "nobuiltin", `"` + Attribute + `"`}

func readAttributes(f *llvmir.Function, r llvmir.Range) attributes {
	a := attributes{access: access{arguments: Read | Write, elsewhere: Read | Write, errno: true}}
	if r.Empty() {
		return a
	}
	for bit, name := range flagNames {
		if _, ok := f.Attribute(r, name); ok {
			a.flags |= 1 << bit
		}
	}
	kinds, _ := f.Attribute(r, "allockind")
	if strings.Contains(kinds, "free") || strings.Contains(kinds, "realloc") {
		a.flags |= frees
	}
	if text, ok := f.Attribute(r, "memory"); ok {
		a.access = parseMemory(text)
	}
	return a
}

// parseMemory reads what follows "memory", as in "read, argmem: readwrite".
func parseMemory(text string) access {
	var usual, other Mode
	given := map[string]Mode{}
	for item := range strings.SplitSeq(text, ",") {
		place, mode, hasPlace := strings.Cut(item, ":")
		switch place = strings.TrimSpace(place); {
		case !hasPlace:
			usual = parseMode(place)
		case place == "argmem" || place == "errnomem":
			given[place] = parseMode(strings.TrimSpace(mode))
		case place != "inaccessiblemem":
			other |= parseMode(strings.TrimSpace(mode))
		}
	}
	modeOf := func(place string) Mode {
		if mode, ok := given[place]; ok {
			return mode
		}
		return usual
	}
	return access{arguments: modeOf("argmem"), elsewhere: usual | other, errno: modeOf("errnomem")&Write != 0}
}

func parseMode(word string) Mode {
	switch word {
	case "none":
		return 0
	case "read":
		return Read
	case "write":
		return Write
	}
	return Read | Write
}

func (a attributes) has(all flags) bool { return a.flags&all == all }

// and returns what holds if both sets of attributes do.
func (a attributes) and(b attributes) attributes {
	return attributes{access{arguments: a.arguments & b.arguments, elsewhere: a.elsewhere & b.elsewhere, errno: a.errno && b.errno}, a.flags | b.flags}
}

// denied returns the risks that the attributes rule out.
func (a attributes) denied() risks {
	var denied risks
	if a.has(willReturn | noUnwind) {
		denied |= stopping
	}
	if a.has(noSync | noFree) {
		denied |= syncing
	}
	return denied
}

// within narrows an access to what a routine of the library does.
func (a access) within(traits tilefree.Traits) access {
	a.readOnly, a.errno = ^traits.Writes, a.errno && traits.SetsErrno
	if traits.Writes == 0 {
		a.arguments &= Read
	}
	if !traits.Global {
		a.elsewhere = 0
	}
	return a
}

// parameter is what the attributes of a parameter or an argument rule out.
type parameter struct {
	denied    Mode
	noCapture bool
}

func readParameter(f *llvmir.Function, r llvmir.Range) parameter {
	var p parameter
	for at := r.First; at < r.End; at = f.Skip(at) {
		switch f.Text(at) {
		case "readnone":
			p.denied = Read | Write
		case "readonly":
			p.denied |= Write
		case "writeonly":
			p.denied |= Read
		case "nocapture":
			p.noCapture = true
		case "captures":
			// Code that has only learnt the address may not use it to get at the memory.
			p.noCapture = at+1 < r.End && f.Tokens[at+1].Kind == '(' && !strings.Contains(f.Source(f.Inside(at+1)), "provenance")
		}
	}
	return p
}
