package llvmir

import "strconv"

// maxTypeBytes keeps sums and products of sizes far from overflow.
const maxTypeBytes = 1 << 40

// SizeOfType returns the bytes from one value to the next in an array of the type that r starts with, on x86-64.
// It knows numbers, and arrays and vectors of them, where no padding is involved. For any other type it returns 0.
func (f *Function) SizeOfType(r Range) int64 {
	count, at, end := int64(1), r.First, r.End
	for at < end && (f.Tokens[at].Kind == '[' || f.Tokens[at].Kind == '<') {
		if f.isPointee(at, end) {
			return 0
		}
		n, ok := ParseInt(f.Text(at + 1))
		if !ok || n <= 0 || n > maxTypeBytes/count || f.Tokens[at].Kind == '<' && n&(n-1) != 0 {
			return 0
		}
		element := f.ElementType(at)
		count, at, end = count*n, element.First, element.End
	}
	if at >= end || f.isPointee(at, end) {
		return 0
	}
	return count * sizeOfNumber(f.Text(at))
}

// ElementType returns what follows the "N x" of the array or vector type that starts at a token.
func (f *Function) ElementType(opener int32) Range { return Range{opener + 3, f.Tokens[opener].Match} }

// isPointee reports whether the type at a token is only the start of a typed pointer.
func (f *Function) isPointee(at, end int32) bool {
	next := f.Skip(at)
	return next < end && (f.Tokens[next].Kind == '*' || f.Tokens[next].Kind == '(' || f.Text(next) == "addrspace")
}

func sizeOfNumber(name string) int64 {
	switch name {
	case "half", "bfloat":
		return 2
	case "float":
		return 4
	case "double":
		return 8
	case "i8", "i16", "i32", "i64":
		bits, _ := strconv.ParseInt(name[1:], 10, 64)
		return bits / 8
	}
	return 0
}
