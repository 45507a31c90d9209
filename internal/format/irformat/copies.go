package irformat

import "github.com/tilecfg/tilecfg/tileir"

// Original tells the allocator which instructions unrolling has made from one.
func (o origin) Original(at tileir.Position) int32 {
	instr := o.Instr(at)
	info := &o.instrs[instr]
	if info.inputOffset == 0 {
		info.inputOffset = o.IR.InputOffset(o.IR.Instrs[instr].First)
	}
	return info.inputOffset
}
