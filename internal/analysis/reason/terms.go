package reason

import (
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/tileir"
)

// Terms tells what the author of a function calls its parts, and what a format has done to it before its allocation.
type Terms interface {
	// Function returns the function's name in the source.
	Function() string
	// Variable returns what the author calls a tile. The zero Variable says that this is not known.
	Variable(tile tileir.Value) Variable
	// Size names an integer that is a size, and says where it is computed if that is known, such as "at line 7".
	Size(v tileir.Value) (name, place string)
	// Describe names an instruction that takes the tile unit, such as "call to f".
	Describe(at tileir.Position) string
	// Microkernel returns the symbol of the callee of a call that shares its config, or "".
	Microkernel(at tileir.Position) string
	// Move explains a load or a store that the author has not written as such.
	Move(at tileir.Position) (Move, bool)
	// Loop tells what the source says of a loop.
	Loop(loop LoopBlocks) SourceLoop
}

// Variable is a tile in the source, such as "c[0][1]".
type Variable struct {
	Name string
	// Key tells apart variables of one name. It is empty if Name is only a label, which other variables may have too.
	Key string
}

// The causes of moves through memory that a function has before its allocation.
const (
	InMemory decision.Cause = 32 + iota
	VectorUse
	Reshape
	UnknownShape
)

// Move is a tile load or store that is there because a tile is not kept in a register.
type Move struct {
	Cause decision.Cause
	// Variable is set if the memory is the home of one.
	Variable Variable
	// Indexed says that the address is that of an element whose index is computed at run time.
	Indexed       bool
	Words, Advice string
}

// LoopBlocks describes a loop to [Terms].
type LoopBlocks struct {
	Header tileir.BlockID
	// Own are its blocks outside its inner loops.
	Own      []tileir.BlockID
	Contains func(tileir.BlockID) bool
}

// SourceLoop relates a loop to the one that the author wrote.
type SourceLoop struct {
	// Trips is a count that the model does not have, or 0.
	Trips int64
	// Unrolled is how many trips in the source one trip does. It is 0 or 1 for a loop that is as it was written.
	Unrolled int
	// Place is equal for the loops that have come from one loop, or is empty.
	Place string
}

// PlainTerms are those of a function about which nothing is known but its model.
type PlainTerms struct{ Func *tileir.Func }

// Function implements Terms.
func (t PlainTerms) Function() string { return Demangle(t.Func.Name) }

// Variable implements Terms.
func (PlainTerms) Variable(tileir.Value) Variable { return Variable{} }

// Size implements Terms.
func (t PlainTerms) Size(v tileir.Value) (name, place string) { return t.Func.ValueName(v), "" }

// Describe implements Terms.
func (t PlainTerms) Describe(at tileir.Position) string {
	words := t.Func.Describe(at)
	if callee, isCall := strings.CutPrefix(words, "call to "); isCall {
		return "call to " + ShortName(callee)
	}
	return words
}

// Microkernel implements Terms.
func (PlainTerms) Microkernel(tileir.Position) string { return "" }

// Move implements Terms.
func (PlainTerms) Move(tileir.Position) (Move, bool) { return Move{}, false }

// Loop implements Terms.
func (PlainTerms) Loop(LoopBlocks) SourceLoop { return SourceLoop{} }

// Demangle returns the name in the source of a C++ or Rust symbol. Any other name stays as it is.
func Demangle(symbol string) string { return demangled(symbol) }

// ShortName is Demangle without the parameters.
func ShortName(symbol string) string { return demangled(symbol, demangle.NoParams) }

func demangled(symbol string, options ...demangle.Option) string {
	// A short symbol can stand for a name of any length.
	const longestSymbol, log2OfLongestName = 4096, 10
	if len(symbol) > longestSymbol {
		return symbol
	}
	return demangle.Filter(symbol, append(options, demangle.MaxLength(log2OfLongestName))...)
}
