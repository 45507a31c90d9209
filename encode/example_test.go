package encode_test

import (
	"fmt"
	"log"

	"github.com/tilecfg/tilecfg/encode"
	"github.com/tilecfg/tilecfg/tileir"
)

func ExampleInstr_Append() {
	load := encode.Instr{Mnemonic: tileir.TILELOADD, Tile: 1, Address: encode.Address{Base: encode.RDI, Index: encode.RSI, Offset: 64}}
	code, err := load.Append(nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n", code)
	// Output: c4 e2 7b 4b 4c 37 40
}
