package main

// expr is the backend's own IR: a matrix of int32 with as many rows as the caller asks for at run time.
type expr interface{ isExpr() }

// matrix lies in the kernel's input buffer.
type matrix struct {
	name           string
	offset, stride int32 // in bytes
}

// plusProduct is addend + a*b, where a and b hold int8, and a has depth columns.
// As the hardware wants it, each row of b interleaves four rows of the mathematical matrix.
type plusProduct struct {
	addend expr
	a, b   matrix
	depth  int32 // a multiple of 4
}

type zeros struct{}

func (matrix) isExpr()      {}
func (plusProduct) isExpr() {}
func (zeros) isExpr()       {}
