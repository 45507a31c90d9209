package tilecfg_test

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/tilecfg/tilecfg"
)

func ExampleReport() {
	input, err := os.Open("testdata/mir/call.mir")
	if err != nil {
		log.Fatal(err)
	}
	defer input.Close()
	results, err := tilecfg.Run(io.Discard, input, tilecfg.Options{Explain: true})
	if err != nil {
		log.Fatal(err)
	}
	report := results[0].Report
	for remark := range report.Remarks() {
		fmt.Println(remark)
	}
	fmt.Printf("%.0f of %.0f modelled cycles are overhead\n", report.Overhead, report.Cycles)
	// Output:
	// config: no config is loaded yet
	// spill of %t: call to opaque
	// config: call to opaque
	// reload of %t: call to opaque
	// 432 of 469 modelled cycles are overhead
}
