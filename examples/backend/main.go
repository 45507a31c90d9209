// Command backend multiplies two matrices with the generated kernel. It needs neither cgo nor LLVM.
package main

import (
	"fmt"
	"log"

	"github.com/tilecfg/tilecfg/examples/backend/gemm"
)

func main() {
	if err := gemm.Tiles(); err != nil {
		log.Print("using plain Go: ", err)
	}
	const m, n, k = 37, 50, 100
	a, b, c := gemm.New[int8](m, k), gemm.New[int8](k, n), gemm.New[int32](m, n)
	for i := range a.Data {
		a.Data[i] = int8(i / k)
	}
	for i := range b.Data {
		b.Data[i] = int8(i % n)
	}
	if err := gemm.Multiply(c, a, b); err != nil {
		log.Fatal(err)
	}
	fmt.Println("the last element of the product is", c.Row(m - 1)[n-1])
}
