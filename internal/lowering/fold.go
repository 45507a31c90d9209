package lowering

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// widthOf returns the bits of an integer type, or 0 for another type or one that is too wide to compute with.
func widthOf(typ string) int {
	digits, isInteger := strings.CutPrefix(typ, "i")
	width, _ := strconv.Atoi(digits)
	if !isInteger || width < 1 || width > 64 {
		return 0
	}
	return width
}

func ones(width int) uint64 { return 1<<width - 1 }

// fold does an operation on constants. It reports false where the result is poison or not defined.
func fold(op string, width int, a, b uint64) (result uint64, ok bool) {
	signed := func(n uint64) int64 { return int64(n<<(64-width)) >> (64 - width) }
	a, b = a&ones(width), b&ones(width)
	switch op {
	case "trunc", "zext", "freeze":
		return a, true
	case "sext":
		return uint64(signed(a)), true
	case "add":
		return a + b, true
	case "sub":
		return a - b, true
	case "mul":
		return a * b, true
	case "and":
		return a & b, true
	case "or":
		return a | b, true
	case "xor":
		return a ^ b, true
	case "shl":
		return a << b, b < uint64(width)
	case "lshr":
		return a >> b, b < uint64(width)
	case "ashr":
		return uint64(signed(a) >> b), b < uint64(width)
	}
	if signed(b) <= 0 {
		return 0, false
	}
	switch op {
	case "udiv":
		return a / b, true
	case "urem":
		return a % b, true
	case "sdiv":
		return uint64(signed(a) / signed(b)), true
	case "srem":
		return uint64(signed(a) % signed(b)), true
	}
	return 0, false
}

// foldConstants numbers the arithmetic on constants from the top down, so that a chain of any length folds.
func (fn *function) foldConstants() {
	t := &fn.dims
	for instr := range fn.inOrder {
		in := &fn.Instrs[instr]
		isConstant := in.Op == llvmir.Binary || in.Op == llvmir.Resize
		for at := in.Operands.First; isConstant && at < in.Operands.End; at++ {
			if fn.Tokens[at].Kind == llvmir.Local {
				isConstant = len(t.ofInstr) > 0 && t.exprs[t.ofInstr[definition(t.f, llvmir.Range{First: at, End: at + 1})]].isConstant
			}
		}
		if isConstant {
			t.numberInstr(instr, 1)
		}
	}
}
