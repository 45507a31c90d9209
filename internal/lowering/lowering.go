// Package lowering removes the casts between tiles and vectors from one function of LLVM IR.
// Package amxtype is its public face, and docs/lowering.md says what it does.
package lowering

import (
	"strings"
	"sync"

	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// Options adjusts lowering.
type Options struct {
	// Volatile keeps every tile in a stack slot between instructions.
	Volatile bool
	// ForLLVM says that LLVM gets the output, and not tilecfg's allocator. Then an undefined tile does not
	// stand for zeros, no tile is made to live across a coroutine's suspension, and there is no [MemoryNote].
	ForLLVM bool
	// Calls says what the calls of the module do. If it is nil, the Lowerer finds out for itself.
	Calls *calls.Summaries
}

// Result is what lowering makes of a function.
type Result struct {
	// Edits apply to the function as Lower leaves it, and last until the next call. There are none if it needs no lowering.
	Edits llvmir.Edits
	// Needs has the intrinsics that the new code calls.
	Needs llvmir.IntrinsicSet
}

// Lowerer lowers one function after another in the same memory. The zero value is ready, and serves one goroutine.
type Lowerer struct {
	function function
	webs     webs
}

// Lower lowers a parsed function. It may apply a first round of edits to f itself.
// In the result, only virtual intrinsics and phis have tiles. The input of a phi may be undef or poison.
func (l *Lowerer) Lower(f *llvmir.Function, opts Options) (result Result, err error) {
	if !f.HasTiles() {
		return result, nil
	}
	fn := &l.function
	if fn.Options = opts; fn.module.Module != f.Module {
		fn.module = factsOf(f.Module)
	}
	if opts.Calls == nil {
		fn.Calls = fn.module.calls()
	}
	if accessesTiles(f) {
		err = l.run(f, castAccesses, &result)
	}
	for next := asRead; err == nil && next != lowered; {
		err = l.run(f, func(fn *function) (err error) {
			next, err = l.webs.removeCasts(fn, next)
			return err
		}, &result)
	}
	if err == nil && opts.Volatile {
		err = l.run(f, makeVolatile, &result)
	}
	return result, err
}

// moduleFacts are found when they are first asked for.
type moduleFacts struct {
	*llvmir.Module
	calls         func() *calls.Summaries
	frameLayout   func() layout
	forbidsCopies func() bool
}

func factsOf(m *llvmir.Module) moduleFacts {
	return moduleFacts{
		Module:        m,
		calls:         sync.OnceValue(func() *calls.Summaries { return calls.New(m, nil) }),
		frameLayout:   sync.OnceValue(func() layout { return frameLayout(m) }),
		forbidsCopies: sync.OnceValue(func() bool { return strings.Contains(m.File.Text, "noduplicate") }),
	}
}

// stage is how far a function has come. Most go from the first to the last at once.
type stage uint8

const (
	asRead stage = iota
	versioned
	edgesSplit
	lowered
)

// removeCasts is the lowering proper. If it finds that the function needs more blocks, it only adds those.
func (w *webs) removeCasts(fn *function, s stage) (next stage, err error) {
	if err := w.find(fn, s); err != nil || !w.needLowering {
		return lowered, err
	}
	w.plan()
	if added, err := w.addVersions(); added || err != nil {
		return versioned, err
	}
	if split, err := rewrite(w); split || err != nil {
		return edgesSplit, err
	}
	return lowered, nil
}

// run applies the edits so far, and replaces them by those of a pass.
func (l *Lowerer) run(f *llvmir.Function, pass func(*function) error, result *Result) error {
	fn, changed := &l.function, len(result.Edits) > 0
	if err := f.Apply(result.Edits); err != nil {
		return err
	}
	if err := fn.read(f); err != nil {
		return err
	}
	if err := pass(fn); err != nil {
		return err
	}
	if result.Edits = fn.finish(); changed && len(result.Edits) == 0 {
		result.Edits.Insert(f.Extent().Start, "") // no edits would say that nothing has changed
	}
	result.Needs.Union(fn.needs)
	return fn.err
}
