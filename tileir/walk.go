package tileir

import "iter"

// Code yields what a client emits for a block of f, in order: each edit with its At, and the
// index of each of the block's own instructions that stays, with no edit. The code of edges is not included.
func (a *Allocation) Code(f *Func, b BlockID) iter.Seq2[int32, *Edit] {
	return func(yield func(int32, *Edit) bool) {
		if b < 0 || int(b) >= min(len(f.Blocks), len(a.Blocks)) {
			return
		}
		instrs, edits := f.Blocks[b].Instrs, a.Blocks[b].Edits
		for index := range int32(len(instrs)) {
			for ; len(edits) > 0 && edits[0].At <= index; edits = edits[1:] {
				if !yield(index, &edits[0]) {
					return
				}
			}
			op := instrs[index].Op
			if op != Copy && !op.HasShape() && !yield(index, nil) {
				return
			}
		}
	}
}
