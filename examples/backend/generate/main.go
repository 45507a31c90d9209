// Command generate writes the Go assembly of package gemm to the file that it is given.
// tilecfg allocates the tile registers, and avo the integer ones.
package main

import (
	"log"
	"os"

	"github.com/tilecfg/tilecfg"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE.s")
	}
	if err := generate(os.Args[1], tilecfg.Options{}); err != nil {
		log.Fatal(err)
	}
}

func generate(path string, options tilecfg.Options) error {
	listing, err := kernel().Compile(options)
	if err != nil {
		return err
	}
	assembly, err := emit(listing, signature)
	if err != nil {
		return err
	}
	return os.WriteFile(path, assembly, 0o644)
}
