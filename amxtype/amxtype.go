// Package amxtype lowers the x86_amx type in textual LLVM IR, so that llc can select instructions
// for it and tiles stay out of memory wherever the program allows.
//
// Clang keeps tiles in vectors, with a cast before and after each AMX intrinsic. Lowering removes
// every such cast: opposite casts cancel where the shapes are equal, phis and selects of vectors become
// phis of tiles, vector loads and stores become tile loads and stores, and the rest goes through a stack
// slot. Constant tiles become calls of tilezero. A call that ran no tile intrinsic still runs none.
// Functions with nothing to lower come out byte for byte.
package amxtype

import (
	"bufio"
	"cmp"
	"io"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/internal/lowering"
)

// Options adjusts Lower. The zero value is ready to use.
type Options struct {
	// Name is what errors call the input. The default is "<input>".
	Name string
	// Volatile stores every tile right after its definition and loads it right before each use.
	// It gives the simplest possible code, for tracking down a suspected miscompile.
	Volatile bool
}

// Lower reads a module of textual LLVM IR from r, and writes it to w with its tiles lowered.
// A fault in the input is a *tilecfg.Error, and nothing is written then.
func Lower(w io.Writer, r io.Reader, opts Options) error {
	file, err := source.Read(cmp.Or(opts.Name, "<input>"), r)
	if err != nil {
		return err
	}
	changes, err := lowerModule(file, lowering.Options{Volatile: opts.Volatile, ForLLVM: true})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, min(len(file.Text), 1<<16))
	for piece := range changes.Pieces(file.Text, llvmir.Whole(file.Text)) {
		_, _ = out.WriteString(piece) // Flush reports the first error
	}
	return out.Flush()
}

// lowerModule lowers each function that has tiles, and brings the declarations up to date.
func lowerModule(file *source.File, opts lowering.Options) (llvmir.Edits, error) {
	module, err := llvmir.Index(file)
	if err != nil {
		return nil, err
	}
	var (
		changes llvmir.Edits
		needs   llvmir.IntrinsicSet
		f       llvmir.Function
		lowerer lowering.Lowerer
	)
	for _, symbol := range module.Functions {
		if intrinsic, ok := llvmir.FindIntrinsic(symbol.Name); ok && intrinsic.IsCast() {
			module.Undeclare(&changes, symbol)
		}
		if !module.MayHaveTiles(symbol) {
			continue
		}
		if err := module.Read(symbol, &f); err != nil {
			return nil, err
		}
		result, err := lowerer.Lower(&f, opts)
		if err != nil {
			return nil, err
		}
		if len(result.Edits) > 0 {
			changes.Replace(symbol.Span, result.Edits.Apply(f.File.Text, f.Extent()))
		}
		needs.Union(result.Needs)
	}
	module.DropUseListOrders(&changes)
	module.Declare(&changes, needs)
	return changes, nil
}
