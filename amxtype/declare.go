package amxtype

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// builtin is an intrinsic that lowering inserts calls of.
type builtin int

const (
	tileZero builtin = iota
	tileLoad
	tileStore
)

var builtins = [...]struct{ result, name, params string }{
	tileZero:  {"x86_amx", "llvm.x86.tilezero.internal", "(i16, i16)"},
	tileLoad:  {"x86_amx", "llvm.x86.tileloadd64.internal", "(i16, i16, ptr, i64)"},
	tileStore: {"void", "llvm.x86.tilestored64.internal", "(i16, i16, ptr, i64, x86_amx)"},
}

// calledIntrinsics records which builtins a module has gained calls of.
type calledIntrinsics [len(builtins)]bool

// call returns the text of a call up to the end of its shape.
func (c *calledIntrinsics) call(b builtin, s operands) string {
	c[b] = true
	return "call " + builtins[b].result + " @" + builtins[b].name + "(i16 " + s[rows] + ", i16 " + s[colsb]
}

// declare adds the declarations that the module lacks, and removes those of the casts.
func (c calledIntrinsics) declare(changes *llvmir.Edits, module *llvmir.Module, text string) {
	for _, d := range module.Declarations {
		if strings.HasPrefix(d.Name, castPrefix) {
			changes.Replace(withAttributeComment(d.Span, text), "")
		}
		for b := range builtins {
			c[b] = c[b] && d.Name != builtins[b].name
		}
	}
	var missing string
	for b, called := range c {
		if called {
			missing += "declare " + builtins[b].result + " @" + builtins[b].name + builtins[b].params + "\n"
		}
	}
	if missing != "" {
		changes.Insert(int32(len(text)), "\n"+missing)
	}
}

// withAttributeComment extends a declaration over the comment that LLVM prints above it.
func withAttributeComment(declaration llvmir.Span, text string) llvmir.Span {
	if above, ok := strings.CutSuffix(text[:declaration.Start], "\n"); ok {
		if start := strings.LastIndexByte(above, '\n') + 1; strings.HasPrefix(above[start:], "; Function Attrs:") {
			declaration.Start = int32(start)
		}
	}
	return declaration
}
