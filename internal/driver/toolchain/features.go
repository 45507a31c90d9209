package toolchain

import (
	"slices"
	"strings"
)

// amxFeatures are enabled unless the user chooses some. AMX-AVX512 is not among them, since it would
// let the compiler use AVX-512 everywhere.
var amxFeatures = []struct {
	name         string
	since, until int // LLVM versions; 0 for no limit
}{
	{name: "amx-tile"}, {name: "amx-int8"}, {name: "amx-bf16"}, {name: "amx-fp16"}, {name: "amx-complex"},
	{name: "amx-fp8", since: 20}, {name: "amx-movrs", since: 20}, {name: "amx-tf32", since: 20, until: 22},
}

var amxProcessors = []string{"sapphirerapids", "emeraldrapids", "graniterapids", "graniterapids-d", "diamondrapids"}

func defaultFeatures(flags []string, version int) (names []string) {
	for _, flag := range flags {
		cpu, isCPU := strings.CutPrefix(flag, "-march=")
		if isCPU && slices.Contains(amxProcessors, cpu) || strings.HasPrefix(flag, "-mamx-") {
			return nil
		}
	}
	for _, f := range amxFeatures {
		if version >= f.since && (f.until == 0 || version <= f.until) {
			names = append(names, f.name)
		}
	}
	return names
}
