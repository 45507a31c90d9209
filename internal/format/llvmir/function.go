package llvmir

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// None marks the absence of a token, an instruction or a block.
const None = -1

// Function is a function definition. It serves one goroutine, and can be read into again and again.
type Function struct {
	Module *Module
	// File is what Tokens point into: the module's file or, once the function is edited, a text of its own.
	File   *source.File
	Name   string // without the @
	Tokens []Token

	Instrs []Instr
	Blocks []Block
	Graph  *graph.Graph // of Blocks
	// Implicit lists the numbers that instructions and later blocks have without saying so, as edits that say them.
	Implicit Edits

	params, body int32 // the tokens that open them
	locals       names
	nextNumber   int
	origins      [][]origin   // for each round of edits
	oldTokens    []Token      // only their memory is of use
	edges        []graph.Edge // likewise
	versions     *versions    // shared with those that Revised has made
}

// Instr is an instruction or a debug record.
type Instr struct {
	Range           // all of it, with its name and attachments
	Name     string // with the %; empty if it has no result
	Keyword  int32  // the token that names the opcode
	Operands Range  // after the opcode's modifiers and before the attachments
	Block    graph.Node
	Op       Opcode
}

// Block is the instructions Instrs[First:End].
type Block struct{ First, End int32 }

// findWord returns the first word of the body that matches, or None.
func (f *Function) findWord(matches func(string) bool) int32 {
	for i := f.body; int(i) < len(f.Tokens); i++ {
		if f.Tokens[i].Kind == Word && matches(f.Text(i)) {
			return i
		}
	}
	return None
}

// HasTiles reports whether the body names the tile type.
func (f *Function) HasTiles() bool {
	return f.findWord(func(word string) bool { return word == TileType }) != None
}

// FirstPad returns the token that starts the first exception handler, or None.
func (f *Function) FirstPad() int32 {
	return f.findWord(func(word string) bool { return opcodeOf(word) == Pad })
}

// Terminator returns the last instruction of a block.
func (f *Function) Terminator(block graph.Node) int32 { return f.Blocks[block].End - 1 }

// After returns the first instruction after instr that other code may precede. instr must be no terminator.
func (f *Function) After(instr int32) int32 {
	if f.Instrs[instr].Op != Phi {
		return instr + 1
	}
	// The phis of a block come first, so their end can be found by bisection.
	low, high := instr+1, f.Terminator(f.Instrs[instr].Block)
	for low < high {
		if middle := (low + high) / 2; f.Instrs[middle].Op == Phi {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if f.Instrs[low].Op == Pad {
		low++
	}
	return low
}

// Precedes reports whether instruction a runs before b on every path to b.
func (f *Function) Precedes(a, b int32) bool {
	from, to := f.Instrs[a].Block, f.Instrs[b].Block
	if from == to {
		return a < b
	}
	return f.Graph.Dominates(from, to)
}
