package mir_test

import (
	"fmt"
	"log"

	"github.com/tilecfg/tilecfg/mir"
)

func ExampleParse() {
	functions, err := mir.Parse("zero.mir", `name: zero
body: |
  bb.0:
    %size:gr16 = MOV16ri 16
    %tile:tile = PTILEZEROV %size, %size
    RET 0
`)
	if err != nil {
		log.Fatal(err)
	}
	for in := range functions[0].Instrs() {
		fmt.Println(in.Opcode, in.Mnemonic != 0)
	}
	// Output:
	// MOV16ri false
	// PTILEZEROV true
	// RET false
}
