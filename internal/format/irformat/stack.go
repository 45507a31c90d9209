package irformat

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// pinStackRestores returns the edits that read each saved stack pointer from memory just before it is restored.
//
// LLVM 19 to 22 can sink a copy of the saved pointer to the top of the block, and then coalesce that copy with rsp unless
// a call is in between. That frees a variable-length array before its last uses, and a signal then overwrites it.
// A volatile load does not move.
func pinStackRestores(ir *llvmir.Function) (edits llvmir.Edits, _ error) {
	const restore = "llvm.stackrestore"
	if !strings.Contains(ir.String(), restore) {
		return nil, nil
	}
	slot := "%" + ir.UnusedPrefix("stack") + ".saved"
	edits.Insert(ir.Tokens[ir.Instrs[0].First].Start, slot+" = alloca ptr\n  ")
	for i := range ir.Instrs {
		in := &ir.Instrs[i]
		callee, _, args := ir.Callee(in)
		if !strings.HasPrefix(callee, restore) || args.Empty() {
			continue
		}
		saved, name := ir.Value(args), slot+"."+strconv.Itoa(i)
		edits.Insert(ir.Tokens[in.First].Start, "store ptr "+ir.Source(saved)+", ptr "+slot+"\n  "+name+" = load volatile ptr, ptr "+slot+"\n  ")
		edits.Replace(ir.Span(saved), name)
	}
	return edits, nil
}
