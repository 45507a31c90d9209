package lowering

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// MemoryNote is the attachment of each tile load and store that lowering makes. Its node holds a [Reason].
const MemoryNote = "!tilecfg.memory"

// Reason says why a tile goes through memory where the program has no tile load or store.
type Reason string

const (
	// InVariable stands for the load or store of a vector: the variable at its address stays in memory.
	InVariable Reason = "vector"
	// UsedAsVector is a copy through the stack, for an instruction that takes or makes a vector.
	UsedAsVector Reason = "arithmetic"
	// Reshaped is a copy through the stack into another shape. Where that depends on run-time sizes, it is on a cold path.
	Reshaped Reason = "reshape"
	// UnknownShape is a copy through the stack of a value that could not become a tile earlier:
	// its shape was not known there, or the call might not have used the tile unit at all.
	UnknownShape Reason = "unknown-shape"
)

// ReasonOf returns why lowering made an instruction, or "" if it is the program's own or moves no tile.
func ReasonOf(f *llvmir.Function, in *llvmir.Instr) Reason {
	return Reason(strings.Trim(f.Attachment(in, MemoryNote), `!{"} `))
}
