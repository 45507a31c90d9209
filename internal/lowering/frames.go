package lowering

// When LLVM splits a coroutine, it keeps a tile in the frame with a plain store and load of x86_amx, in 1024 bytes.
// Each becomes a cast and an access to a vector, which lowering then treats as any other.

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

func accessesTile(f *llvmir.Function, in *llvmir.Instr) bool {
	return (in.Op == llvmir.Load || in.Op == llvmir.Store) && in.Operands.End-in.Operands.First > 2 && f.Text(in.Operands.First) == llvmir.TileType
}

func accessesTiles(f *llvmir.Function) bool {
	for i := range f.Instrs {
		if accessesTile(f, &f.Instrs[i]) {
			return true
		}
	}
	return false
}

// frameLayout returns the layout of a tile in a frame. All parts of a coroutine must agree on it,
// and it must be that of their own casts, since what is stored may be a cast vector that has no shape yet.
func frameLayout(m *llvmir.Module) layout {
	for _, symbol := range m.Functions {
		if intrinsic, _ := llvmir.FindIntrinsic(symbol.Name); intrinsic.IsCast() {
			return packed
		}
	}
	return wide
}

func castAccesses(fn *function) error {
	vector := imageType.String()
	toVector, toTile := "bitcast x86_amx %s to "+vector, "bitcast "+vector+" %s to x86_amx"
	if fn.module.frameLayout() == packed {
		toVector = "call " + vector + " @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %s)"
		toTile = "call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(" + vector + " %s)"
	}
	for i := range int32(len(fn.Instrs)) {
		in := &fn.Instrs[i]
		if !accessesTile(fn.Function, in) {
			continue
		}
		first, _ := fn.Cut(in.Operands)
		if in.Op == llvmir.Store {
			fn.replace(first, vector+" "+fn.insertValue(i, fmt.Sprintf(toVector, fn.Source(fn.Value(first)))))
			continue
		}
		before, after := llvmir.Range{First: in.Keyword, End: first.First}, llvmir.Range{First: first.End, End: in.End}
		name := fn.newName()
		fn.replace(in.Range, name+" = "+fn.Source(before)+" "+vector+fn.Source(after)+newLine+in.Name+" = "+fmt.Sprintf(toTile, name)+fn.Location(in))
	}
	return nil
}
