package check_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/mir"
)

func ExampleFunction() {
	text, err := os.ReadFile("../testdata/mir/loop.mir")
	if err != nil {
		log.Fatal(err)
	}
	functions, err := mir.Parse("loop.mir", string(text))
	if err != nil {
		log.Fatal(err)
	}
	result, err := tilecfg.Allocate(functions[0], tilecfg.Options{NoCheck: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("as allocated:", check.Function(functions[0], result.Func, check.Options{}))

	broken, err := mir.Parse("broken.mir", strings.Replace(result.Func.String(), "TILERELEASE", "; TILERELEASE", 1))
	if err != nil {
		log.Fatal(err)
	}
	_, rejected := errors.AsType[*check.Error](check.Function(functions[0], broken[0], check.Options{}))
	fmt.Println("rejected without its release:", rejected)
	// Output:
	// as allocated: <nil>
	// rejected without its release: true
}
