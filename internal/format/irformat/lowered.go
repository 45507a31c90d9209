package irformat

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// isLowered reports whether only intrinsics and phis make and take tiles, and none of those is a constant.
// MLIR and rustc write such functions, and this test is quicker than a lowering that finds nothing to do.
func isLowered(ir *llvmir.Function) bool {
	if strings.Contains(ir.Source(ir.Header()), llvmir.TileType) {
		return false
	}
	for i := range ir.Instrs {
		in := &ir.Instrs[i]
		callee, _, args := ir.Callee(in)
		intrinsic, isAMX := llvmir.FindIntrinsic(callee)
		var plain bool
		switch {
		case isAMX && intrinsic.Form == llvmir.Virtual:
			plain = takesNamedTiles(ir, args)
		case in.Op == llvmir.CatchSwitch: // no phi of tiles may stay near one
		case in.Op == llvmir.Phi && ir.Text(in.Operands.First) == llvmir.TileType:
			plain = !strings.Contains(ir.Source(in.Operands), "zeroinitializer")
		default:
			plain = in.Op == llvmir.DebugRecord || !strings.Contains(ir.Source(in.Range), llvmir.TileType) && (isAMX || !llvmir.IsUnknownAMX(callee))
		}
		if !plain {
			return false
		}
	}
	return true
}

func takesNamedTiles(ir *llvmir.Function, args llvmir.Range) bool {
	for at := args.First; at < args.End; at++ {
		if ir.Tokens[at+1].Kind == llvmir.Word && ir.Text(at) == llvmir.TileType {
			return false
		}
	}
	return true
}
