// Package amxtype lowers the x86_amx type in textual LLVM IR, so that llc can select instructions
// for it and tiles stay out of memory wherever the program allows.
//
// Clang keeps tiles in vectors, with a cast before and after each AMX intrinsic. Lowering removes
// every such cast: opposite casts cancel, phis and selects of vectors become phis of tiles, vector
// loads and stores become tile loads and stores, and the rest goes through a stack slot. Constant
// tiles become calls of tilezero. Functions with nothing to lower come out byte for byte.
package amxtype

import (
	"bufio"
	"cmp"
	"io"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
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
	changes, err := rewriteModule(file, new(webs).removeCasts)
	if err == nil && opts.Volatile {
		file = source.New(file.Name+" (lowered)", changes.Apply(file.Text, llvmir.Whole(file.Text)))
		changes, err = rewriteModule(file, makeVolatile)
	}
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, min(len(file.Text), 1<<16))
	for piece := range changes.Pieces(file.Text, llvmir.Whole(file.Text)) {
		_, _ = out.WriteString(piece) // Flush reports the first error
	}
	return out.Flush()
}

// rewriteModule runs a pass on each function that has tiles, and brings the declarations up to date.
func rewriteModule(file *source.File, pass func(*function) error) (llvmir.Edits, error) {
	var (
		changes llvmir.Edits
		called  calledIntrinsics
		fn      function
	)
	module, err := llvmir.Scan(file, func(ir *llvmir.Function) error {
		if !ir.HasTiles() {
			return nil
		}
		if err := fn.read(ir, &called); err != nil {
			return err
		}
		if err := pass(&fn); err != nil {
			return err
		}
		if span, text, changed := fn.print(); changed {
			changes.Replace(span, text)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	called.declare(&changes, module, file.Text)
	return changes, nil
}

// removeCasts is the lowering proper.
func (w *webs) removeCasts(fn *function) error {
	if err := w.find(fn); err != nil || !w.needLowering {
		return err
	}
	w.plan()
	return rewrite(w)
}
