package calls

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

const (
	// Annotation is the string with which __attribute__((annotate(...))) promises that a function is tile-free.
	Annotation = "tilecfg_tile_free"
	// Attribute is the string attribute that does so in LLVM IR, on a function or on one call.
	Attribute = "tilecfg-tile-free"
)

// promises are the names of the functions that the user vouches for.
type promises map[string]bool

func (p promises) cover(symbol string) bool {
	symbol = strings.TrimPrefix(symbol, "\x01") // which only keeps LLVM from adding a prefix
	if len(p) == 0 || symbol == "" {
		return false
	}
	plain := plainName(symbol)
	return p[symbol] || plain != "" && p[plain]
}

func findPromises(m *llvmir.Module, names []string) promises {
	p := promises{}
	for _, name := range names {
		p[name] = true
	}
	index, ok := m.FindGlobal("llvm.global.annotations")
	if !ok {
		return p
	}
	var list llvmir.Function
	if m.Lex(m.Globals[index].Span, &list) != nil {
		return p
	}
	// Each entry is { ptr @function, ptr @annotation, ... }.
	isOurs := map[string]bool{}
	for at := range int32(len(list.Tokens)) {
		if list.Tokens[at].Kind != '{' {
			continue
		}
		function, rest := list.Cut(list.Inside(at))
		annotation, _ := list.Cut(rest)
		name, text := globalOf(&list, function), globalOf(&list, annotation)
		if _, seen := isOurs[text]; !seen {
			isOurs[text] = holdsAnnotation(m, text)
		}
		if isOurs[text] {
			p[strings.TrimPrefix(name, "\x01")] = true
		}
	}
	return p
}

func globalOf(f *llvmir.Function, operand llvmir.Range) string {
	if operand.Empty() || f.Tokens[operand.End-1].Kind != llvmir.Global {
		return ""
	}
	return llvmir.Unquote(f.Text(operand.End - 1)[1:])
}

func holdsAnnotation(m *llvmir.Module, global string) bool {
	index, ok := m.FindGlobal(global)
	return ok && strings.Contains(m.Text(m.Globals[index].Span), `c"`+Annotation+`\00"`)
}

// plainName returns the name in the source of a mangled C++ function, such as "ns::unpack", or "" if it is not a simple one.
func plainName(symbol string) string {
	if rest, ok := strings.CutPrefix(symbol, "?"); ok { // Microsoft's scheme
		qualified, _, _ := strings.Cut(rest, "@@")
		parts := strings.Split(qualified, "@")
		slices.Reverse(parts)
		return strings.Join(parts, "::")
	}
	rest, ok := strings.CutPrefix(symbol, "_Z")
	if !ok {
		return ""
	}
	rest, nested := strings.CutPrefix(rest, "N")
	if nested {
		rest = strings.TrimLeft(rest, "VKRO") // the qualifiers of a method
	}
	var parts []string
	for {
		rest = strings.TrimPrefix(rest, "L")
		name := strings.TrimLeft(rest, "0123456789")
		length, err := strconv.Atoi(rest[:len(rest)-len(name)])
		if err != nil || length > len(name) {
			break
		}
		if !strings.HasPrefix(name, "_GLOBAL__N") {
			parts = append(parts, name[:length])
		}
		if rest = name[length:]; !nested {
			break
		}
	}
	if nested && !strings.HasPrefix(rest, "E") && !strings.HasPrefix(rest, "I") {
		return ""
	}
	return strings.Join(parts, "::")
}
