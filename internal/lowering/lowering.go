// Package lowering removes the casts between tiles and vectors from one function of LLVM IR.
// Package amxtype is its public face, and docs/lowering.md says what it does.
package lowering

import (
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
	// What is known of the last module.
	module *llvmir.Module
	calls  func() *calls.Summaries
	frames func() layout
}

// Lower lowers a parsed function. It may apply a first round of edits to f itself.
// In the result, only virtual intrinsics and phis have tiles. The input of a phi may be undef or poison.
func (l *Lowerer) Lower(f *llvmir.Function, opts Options) (result Result, err error) {
	if !f.HasTiles() {
		return result, nil
	}
	if l.module != f.Module {
		l.startModule(f.Module)
	}
	if opts.Calls == nil {
		opts.Calls = l.calls()
	}
	l.function.Options = opts
	again := false
	removeCasts := func(fn *function) (err error) {
		edgesAreSplit := again
		if err := l.webs.find(fn, edgesAreSplit); err != nil || !l.webs.needLowering {
			return err
		}
		l.webs.plan()
		again, err = rewrite(&l.webs)
		return err
	}
	if accessesTiles(f) {
		err = l.run(f, func(fn *function) error { castAccesses(fn, l.frames()); return nil }, &result)
	}
	if err == nil {
		err = l.run(f, removeCasts, &result)
	}
	if err == nil && again {
		err = l.run(f, removeCasts, &result)
	}
	if err == nil && opts.Volatile {
		err = l.run(f, makeVolatile, &result)
	}
	return result, err
}

func (l *Lowerer) startModule(m *llvmir.Module) {
	l.module = m
	l.calls = sync.OnceValue(func() *calls.Summaries { return calls.New(m, nil) })
	l.frames = sync.OnceValue(func() layout { return frameLayout(m) })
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
