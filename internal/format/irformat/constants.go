package irformat

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
)

// unusedGlobalPrefix returns a start for the names of new globals.
func unusedGlobalPrefix(module *llvmir.Module) string {
	const stem = "tilecfg"
	taken := map[string]bool{}
	for _, symbols := range [...][]llvmir.Symbol{module.Functions, module.Globals} {
		for _, symbol := range symbols {
			if strings.HasPrefix(symbol.Name, stem) {
				first, _, _ := strings.Cut(symbol.Name, ".")
				taken[first] = true
			}
		}
	}
	prefix := stem
	for n := 2; taken[prefix]; n++ {
		prefix = stem + strconv.Itoa(n)
	}
	return prefix + "."
}

// constantName names a config after its shapes, so that functions that are emitted apart agree on it.
func constantName(prefix string, config *palette.Config) string {
	name := append(make([]byte, 0, 64), prefix...)
	name = append(name, "config"...)
	used := config.Shapes[:]
	for len(used) > 0 && used[len(used)-1] == (palette.Shape{}) {
		used = used[:len(used)-1]
	}
	for _, shape := range used {
		name = strconv.AppendInt(append(name, '.'), int64(shape.Rows), 10)
		name = strconv.AppendInt(append(name, 'x'), int64(shape.Colsb), 10)
	}
	return string(name)
}

const constantType = "constant [64 x i8] c"

// constantDefinition returns the line that defines a config.
func constantDefinition(name string, config *palette.Config) (string, error) {
	bytes, err := config.Encode()
	const digits = "0123456789ABCDEF"
	var escaped strings.Builder
	for _, b := range bytes {
		escaped.Write([]byte{'\\', digits[b>>4], digits[b&0xf]})
	}
	return "@" + name + " = private unnamed_addr " + constantType + `"` + escaped.String() + "\", align 64\n", err
}

// readConstant reads a config from the definition of a global that nothing can write or replace.
func readConstant(definition string) (palette.Config, bool) {
	head, rest, _ := strings.Cut(strings.Join(strings.Fields(definition), " "), constantType+`"`)
	escaped, _, _ := strings.Cut(rest, `"`)
	config, err := palette.Decode([]byte(llvmir.Unquote(`"` + escaped + `"`)))
	return config, err == nil && (strings.Contains(head, "= private ") || strings.Contains(head, "= internal "))
}
