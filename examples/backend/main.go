// Command backend is a tiny compiler that uses tilecfg without LLVM. It lowers a matrix
// expression to a blocked GEMM with tails, allocates its tiles, and prints its own listing.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
)

// layer is bias + x*w. Its depth leaves a tail of 32 after two whole tiles.
var layer = plusProduct{
	addend: matrix{name: "bias", offset: 0, stride: 128},
	a:      matrix{name: "x", offset: 1 << 16, stride: 160},
	b:      matrix{name: "w", offset: 1 << 17, stride: 128},
	depth:  160,
}

func main() {
	_, listing, err := compile(layer)
	if err != nil {
		log.Fatal(err)
	}
	printListing(os.Stdout, listing)
}

// compile returns the allocated kernel twice: as MIR that llc could finish, and as data.
func compile(e expr) (*mir.Function, *mir.Listing[prefetch], error) {
	b := lower(e)
	f, err := b.Finish()
	if err != nil {
		return nil, nil, err
	}
	result, err := tilecfg.Allocate(f, tilecfg.Options{})
	if err != nil {
		return nil, nil, err
	}
	listing, err := b.List(result.Func)
	return result.Func, listing, err
}

func printListing(w io.Writer, listing *mir.Listing[prefetch]) {
	for i, slot := range listing.Slots {
		fmt.Fprintf(w, ".slot slot%d, %d bytes, aligned to %d\n", i, slot.Size, slot.Alignment)
	}
	for i, block := range listing.Blocks {
		fmt.Fprintf(w, "block%d:\n", i)
		for _, op := range block.Ops {
			fmt.Fprintf(w, "\t%s\n", instruction(op))
		}
	}
}

// instruction is where a real backend would encode machine code.
func instruction(op mir.Op[prefetch]) string {
	mnemonic := strings.ToLower(string(op.Tile))
	switch op.Code {
	case mir.OpOpaque:
		return fmt.Sprintf("prefetcht0 [%v] ; the next rows of %s", op.Args[0], op.Tag.of.name)
	case mir.OpTileZero:
		return fmt.Sprintf("tilezero %v", op.Result)
	case mir.OpTileLoad:
		return fmt.Sprintf("%s %v, %v", mnemonic, op.Result, op.Address)
	case mir.OpTileStore:
		return fmt.Sprintf("tilestored %v, %v", op.Address, op.Args[0])
	case mir.OpTileDot:
		return fmt.Sprintf("%s %v, %v, %v", mnemonic, op.Result, op.Args[0], op.Args[1])
	case mir.OpBranch:
		if op.Guard {
			return op.String() + " ; taken if the shapes have changed"
		}
	}
	return op.String()
}
