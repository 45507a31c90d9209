package tileconfig_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileconfig"
)

func ExampleRun() {
	functions, err := mir.Parse("allocated.mir", `name: allocated
stack:
  - { id: 0, size: 64, alignment: 64 }
body: |
  bb.0:
    $ax = MOV16ri 8
    PLDTILECFGV %stack.0, 1, $noreg, 0, $noreg
    $tmm2 = PTILEZEROV $ax, $si
    RET 0
`)
	if err != nil {
		log.Fatal(err)
	}
	f, err := tileconfig.Run(functions[0])
	if err != nil {
		log.Fatal(err)
	}
	for in := range f.Instrs() {
		if strings.HasPrefix(in.Opcode, "MOV8") {
			fmt.Println(in.Text)
		}
	}
	// Output:
	// MOV8mi %stack.0, 1, $noreg, 0, $noreg, 1
	// MOV8mi %stack.0, 1, $noreg, 50, $noreg, 8
	// MOV8mr %stack.0, 1, $noreg, 20, $noreg, $sil
}
