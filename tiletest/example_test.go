package tiletest_test

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/tiletest"
)

// In a test, pass a table of such cases to Run.
func ExampleCase_Check() {
	c := tiletest.Case{
		File: "../testdata/mir/loop.mir",
		Want: tiletest.Want{InLoops: tiletest.Counts{Configs: tiletest.Exactly(0)}},
	}
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
		_, err := c.Check(strategy)
		miss, _, _ := strings.Cut(fmt.Sprint(err), "\n") // the reasons follow
		fmt.Println(strategy, miss)
	}
	// Output:
	// global <nil>
	// fast configs in loops: 1, want exactly 0
}
