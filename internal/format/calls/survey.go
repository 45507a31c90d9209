package calls

// These questions are about the whole module. Each is answered once, and lexes as little as it can.

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/tilefree"
)

// survey is what the module's assembly and intrinsics amount to.
type survey struct{ hasFixedTiles, hasMacros bool }

// HasFixedTiles reports whether the module has intrinsics or assembly that number tile registers, or configure the unit, themselves.
// A release does not count, as it relies on no config.
func (s *Summaries) HasFixedTiles() bool { return s.survey().hasFixedTiles }

func surveyModule(m *llvmir.Module) survey {
	var found survey
	for _, span := range m.Assembly {
		found.addAssembly(m.Text(span), "")
	}
	var f llvmir.Function
	for _, symbol := range m.Functions {
		text := m.Text(symbol.Body)
		if !strings.Contains(text, "asm") && (found.hasFixedTiles || !mayNameFixedIntrinsic(text)) || m.Lex(symbol.Body, &f) != nil {
			continue
		}
		inAssembly := false
		for at := range int32(len(f.Tokens)) {
			switch word, kind := f.Text(at), f.Tokens[at].Kind; {
			case kind == llvmir.Global:
				name := llvmir.Unquote(word[1:])
				found.hasFixedTiles = found.hasFixedTiles || isFixedIntrinsic(name) && name != "llvm.x86.tilerelease"
			case word == "asm":
				inAssembly = true
			case kind == llvmir.String && inAssembly && int(at)+2 < len(f.Tokens):
				found.addAssembly(word, f.Text(at+2))
				inAssembly = false
			}
		}
	}
	return found
}

func (s *survey) addAssembly(template, constraints string) {
	template = llvmir.Unquote(template)
	s.hasFixedTiles = s.hasFixedTiles || tilefree.Assembly(template, constraints) == tilefree.Tiles && !strings.EqualFold(strings.TrimSpace(template), "tilerelease")
	s.hasMacros = s.hasMacros || tilefree.DefinesMacros(template)
}

func isFixedIntrinsic(name string) bool {
	intrinsic, ok := llvmir.FindIntrinsic(name)
	if !ok {
		return llvmir.IsUnknownAMX(name) && !strings.HasSuffix(name, ".internal")
	}
	return intrinsic.Form == llvmir.Fixed || intrinsic.Form == llvmir.FixedImmediateRow
}

// mayNameFixedIntrinsic searches a body, since an intrinsic needs no declaration.
func mayNameFixedIntrinsic(text string) bool {
	for {
		start := strings.Index(text, x86Prefix)
		if start < 0 {
			return false
		}
		text = text[start:]
		end := len(x86Prefix)
		for end < len(text) && text[end] >= '.' {
			end++
		}
		if isFixedIntrinsic(text[:end]) {
			return true
		}
		text = text[end:]
	}
}

// uses is where the module names a function.
type uses struct {
	callers []string
	escapes bool
}

// Callers returns the functions that call one directly, in the order of the file, and whether nothing else can call it.
func (s *Summaries) Callers(name string) (callers []string, allKnown bool) {
	index, ok := s.module.FindFunction(name)
	if !ok {
		return nil, false
	}
	found := s.uses()[index]
	return found.callers, s.header(index).local && !found.escapes
}

func findUses(m *llvmir.Module) []uses {
	all := make([]uses, len(m.Functions))
	scan := func(owner string, span llvmir.Span, isBody bool) {
		for name, isCall := range m.Mentions(span) {
			index, ok := m.FindFunction(name)
			if !ok {
				continue
			}
			switch u := &all[index]; {
			case !isCall:
				u.escapes = true
			case isBody && (len(u.callers) == 0 || u.callers[len(u.callers)-1] != owner):
				u.callers = append(u.callers, owner)
			}
		}
	}
	for _, symbol := range m.Globals {
		scan(symbol.Name, symbol.Span, false)
	}
	for _, symbol := range m.Functions {
		if symbol.IsDefinition() {
			scan(symbol.Name, llvmir.Span{Start: symbol.Start, End: symbol.Body.Start}, false)
			scan(symbol.Name, symbol.Body, true)
		}
	}
	return all
}
