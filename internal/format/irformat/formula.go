package irformat

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// formula is integer arithmetic that cannot fault, without the flags that would make its result poison.
type formula struct {
	opcode string
	detail string // the predicate of a comparison, or the name of an intrinsic
	// typ is that of the operands, but for the condition of a select.
	typ, result string
	// operands holds count values. Where a formula stands for many instructions, all but the constants are blank.
	operands [3]string
	count    int
}

var pureIntrinsics = [...]string{"llvm.smin.", "llvm.smax.", "llvm.umin.", "llvm.umax.", "llvm.usub.sat.", "llvm.uadd.sat."}

// parseFormula reads an instruction, if it is such arithmetic.
func parseFormula(ir *llvmir.Function, in *llvmir.Instr) (f formula, ok bool) {
	f.opcode = ir.Text(in.Keyword)
	list := in.Operands
	switch in.Op {
	case llvmir.Binary:
		if f.opcode == "icmp" && !list.Empty() {
			f.detail, f.result = ir.Text(list.First), "i1"
			list.First++
		}
	case llvmir.Resize:
		var result llvmir.Range
		list, result = ir.CutTo(list)
		f.result = ir.Source(result)
	case llvmir.Call:
		f.opcode = "call"
		f.detail, _, list = ir.Callee(in)
		if !hasAnyPrefix(f.detail, pureIntrinsics[:]) {
			return f, false
		}
	case llvmir.Freeze, llvmir.Select:
	default:
		return f, false
	}
	for ; !list.Empty(); f.count++ {
		var item llvmir.Range
		item, list = ir.Cut(list)
		if f.count == len(f.operands) || item.Empty() || ir.Value(item).First != item.End-1 {
			return f, false
		}
		if item.End-item.First > 1 {
			f.typ = ir.Text(item.First)
		}
		f.operands[f.count] = ir.Text(item.End - 1)
	}
	if f.result == "" {
		f.result = f.typ
	}
	return f, llvmir.WidthOf(f.typ) > 0 && llvmir.WidthOf(f.result) > 0 && f.count == f.arity() && !f.mayFault()
}

func hasAnyPrefix(text string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func (f *formula) arity() int {
	switch f.opcode {
	case "trunc", "zext", "sext", "freeze":
		return 1
	case "select":
		return 3
	}
	return 2
}

func (f *formula) mayFault() bool {
	switch f.opcode {
	case "udiv", "urem", "sdiv", "srem":
		divisor, ok := llvmir.ParseInt(f.operands[1])
		return !ok || signExtend(divisor, llvmir.WidthOf(f.typ)) <= 0
	}
	return false
}

// typeOf returns the type of an operand.
func (f *formula) typeOf(i int) string {
	if f.opcode == "select" && i == 0 {
		return "i1"
	}
	return f.typ
}

// lowByteFrom returns the operand whose low byte the result has, or llvmir.None.
func (f *formula) lowByteFrom() int {
	const byteBits, byteMask = 8, 0xff
	if llvmir.WidthOf(f.typ) < byteBits || llvmir.WidthOf(f.result) < byteBits {
		return llvmir.None
	}
	if f.count == 1 {
		return 0
	}
	mask, ok := llvmir.ParseInt(f.operands[1])
	if ok && f.opcode == "and" && mask&byteMask == byteMask {
		return 0
	}
	return llvmir.None
}

func signExtend(n int64, width int) int64 {
	spare := max(64-width, 0)
	return n << spare >> spare
}

func zeroExtend(n int64, width int) uint64 {
	spare := max(64-width, 0)
	return uint64(n) << spare >> spare
}

// fold returns the result, sign-extended, if the operands are constants.
func (f *formula) fold() (result int64, ok bool) {
	width := llvmir.WidthOf(f.typ)
	if width > 64 || llvmir.WidthOf(f.result) > 64 {
		return 0, false
	}
	var n [3]int64
	for i, text := range f.operands[:f.count] {
		n[i], ok = llvmir.ParseInt(text)
		if !ok {
			return 0, false
		}
	}
	result, ok = llvmir.Evaluate(f.operation(), width, n)
	return signExtend(result, llvmir.WidthOf(f.result)), ok
}

// operation returns what llvmir.Evaluate calls the formula.
func (f *formula) operation() string {
	switch f.opcode {
	case "call":
		return strings.TrimSuffix(strings.TrimPrefix(f.detail, "llvm."), "."+f.typ)
	case "icmp":
		return f.detail
	}
	return f.opcode
}
