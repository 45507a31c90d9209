package irformat

import "github.com/tilecfg/tilecfg/tileir"

// Original tells the allocator which instructions unrolling has made from one.
func (o origin) Original(at tileir.Position) int32 {
	return o.IR.InputOffset(o.IR.Instrs[o.Instr(at)].First)
}
