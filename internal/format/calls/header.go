package calls

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// header is what a function's first line says.
type header struct {
	attributes
	params []parameter
	// defined says that the module has a body that it will emit, and replaceable that other source may run instead.
	defined, replaceable bool
	local                bool
	// hooked says that code generation adds code that the body does not show.
	hooked bool
	// allocates says that the result points to memory that nothing else does.
	allocates bool
}

// hooks are the attributes that make code generation add calls, or room for them.
var hooks = [...]string{
	"prologue", `"instrument-function-entry`, `"instrument-function-exit`, `"fentry-call"`, `"function-instrument"`,
	`"xray-instruction-threshold"`, `"patchable-function`, `"split-stack"`,
}

func (s *Summaries) header(index int) *header {
	h := s.headers[index].Load()
	if h == nil {
		h = s.readHeader(s.module.Functions[index])
		s.headers[index].Store(h)
	}
	return h
}

func (s *Summaries) readHeader(symbol llvmir.Symbol) *header {
	f := &llvmir.Function{}
	if s.module.ReadHeader(symbol, f) != nil {
		return &header{attributes: readAttributes(f, llvmir.Range{}), defined: symbol.IsDefinition(), replaceable: true}
	}
	linkage := f.Linkage()
	h := &header{
		attributes: readAttributes(f, f.Attributes()),
		defined:    symbol.IsDefinition() && linkage != "available_externally",
		local:      linkage == "internal" || linkage == "private",
		allocates:  f.HasPrefix("noalias"),
	}
	switch {
	case !h.defined:
		h.replaceable = true
	case linkage == "external":
		h.replaceable = !f.HasPrefix("dso_local") && !f.HasPrefix("hidden") && !f.HasPrefix("protected") && s.preemptible()
	default:
		h.replaceable = !h.local && !strings.HasSuffix(linkage, "_odr")
	}
	h.hooked = h.defined && hasHook(f)
	for rest := f.Params(); !rest.Empty(); {
		var param llvmir.Range
		param, rest = f.Cut(rest)
		h.params = append(h.params, readParameter(f, param))
	}
	return h
}

func hasHook(f *llvmir.Function) bool {
	r := f.Attributes()
	for at := r.First; at < r.End; at = f.Skip(at) {
		text := f.Text(at)
		if group, ok := f.Module.AttributeGroup(text); ok && f.Tokens[at].Kind == llvmir.Hash {
			text = f.Module.Text(group)
		}
		for _, hook := range hooks {
			if strings.Contains(text, hook) {
				return true
			}
		}
	}
	return false
}

// allowsPreemption reports whether the module is meant for a shared library, where the dynamic linker
// may bind a call to an exported function to another library's.
func allowsPreemption(m *llvmir.Module) bool {
	var list, flag llvmir.Function
	span, ok := m.NamedMetadata("!llvm.module.flags")
	if !ok || m.Lex(span, &list) != nil {
		return false
	}
	isSet := map[string]bool{}
	note := func(f *llvmir.Function) {
		for at := range int32(len(f.Tokens) - 3) {
			if name := f.Text(at); strings.HasPrefix(name, `!"`) {
				isSet[llvmir.Unquote(name[1:])] = f.Text(at+3) != "0"
			}
		}
	}
	for at := range int32(len(list.Tokens)) {
		if span, ok := m.Metadata(list.Text(at)); ok && m.Lex(span, &flag) == nil {
			note(&flag)
		}
	}
	return isSet["SemanticInterposition"] || isSet["PIC Level"] && !isSet["PIE Level"]
}
