// Package tuning knows for which processors LLVM leaves fixed tile registers as they are.
package tuning

// KeepsTileRegisters reports whether LLVM is known not to schedule after register allocation when it tunes for a processor.
// For others, such as Zen and Atom, it renames registers then, and it does not know that fixed tiles are live.
func KeepsTileRegisters(cpu string) bool {
	switch cpu {
	case "generic", "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "haswell", "skylake-avx512", "icelake-server",
		"sapphirerapids", "emeraldrapids", "graniterapids", "graniterapids-d", "diamondrapids":
		return true
	}
	return false
}
