package llvmir

import (
	"strconv"
	"strings"
)

// WidthOf returns the bits of an integer type, or 0 for any other.
func WidthOf(typ string) int {
	if len(typ) < 2 || typ[0] != 'i' || typ[1] > '9' {
		return 0
	}
	width, _ := strconv.Atoi(typ[1:])
	return max(width, 0)
}

// Evaluate does an operation on constants of 1 to 64 bits. The operation is an opcode, the predicate of an icmp, or
// an intrinsic such as "smin". The caller cuts the result to its width. It reports false for poison, a fault, or an unknown operation.
//
// Lowering must fold whatever the allocator folds, or it would leave dead code whose constant shapes disagree.
func Evaluate(operation string, width int, n [3]int64) (result int64, ok bool) {
	spare := 64 - width
	a, b := n[0]<<spare>>spare, n[1]<<spare>>spare
	ua, ub := uint64(a)<<spare>>spare, uint64(b)<<spare>>spare
	switch operation {
	case "trunc", "sext", "freeze":
		return a, true
	case "zext":
		return int64(ua), true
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
		return a << ub, ub < uint64(width)
	case "lshr":
		return int64(ua >> ub), ub < uint64(width)
	case "ashr":
		return a >> ub, ub < uint64(width)
	case "udiv":
		return int64(ua / max(ub, 1)), b > 0
	case "urem":
		return int64(ua % max(ub, 1)), b > 0
	case "sdiv":
		return a / max(b, 1), b > 0
	case "srem":
		return a % max(b, 1), b > 0
	case "smin":
		return min(a, b), true
	case "smax":
		return max(a, b), true
	case "umin":
		return int64(min(ua, ub)), true
	case "umax":
		return int64(max(ua, ub)), true
	case "select":
		return n[2-n[0]&1], true
	}
	less := a < b
	if strings.HasPrefix(operation, "u") {
		less = ua < ub
	}
	return compare(strings.TrimLeft(operation, "us"), less, a == b)
}

func compare(relation string, less, equal bool) (result int64, ok bool) {
	var holds bool
	switch relation {
	case "eq", "ne":
		holds = equal == (relation == "eq")
	case "lt", "ge":
		holds = less == (relation == "lt")
	case "le", "gt":
		holds = (less || equal) == (relation == "le")
	default:
		return 0, false
	}
	if holds {
		return 1, true
	}
	return 0, true
}
