package builder

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/tileir"
)

// Listing is an allocated function as data.
//
// Tiles are in physical registers. Integers and vectors are in virtual ones, in SSA form, which the
// backend has yet to allocate. There are no moves and no processor flags, and no block falls through.
type Listing[T any] struct {
	Name string
	// Params and Results have the bits of each: 32 or 64 for an integer, and 512 for a vector.
	Params, Results []int
	// Blocks are in a good order for layout. The first is the entry.
	Blocks []Block[T]
	// Regs bounds the numbers of the virtual registers. No integer has the number of a vector.
	Regs int
	// FrameBytes is the size of the [Frame]. It needs no alignment, but is fastest at a multiple of 64.
	FrameBytes int

	// These are as in [tilecfg.Result].
	Stats    tilecfg.Stats
	Warnings []*tilecfg.Error
	Report   *tilecfg.Report
}

// Block is a block of a Listing. It ends with a jump, a branch or a return.
type Block[T any] struct {
	// Number is the [BasicBlock.Number] of the block, or of the one for which it was Added.
	Number int
	// Added marks the code of an edge, what a guard skips, and the rest of a block after a guard.
	Added bool
	// Params are the block's phis. A block that has some is entered only by jumps.
	Params []Arg
	Ops    []Op[T]
}

// Op is one instruction of a Listing. Its Code says which other fields count.
type Op[T any] struct {
	Code OpCode
	// Relation compares Args[0] with Args[1].
	Relation Relation
	// Mnemonic is set for every AMX instruction, and for no other.
	Mnemonic tileir.Mnemonic
	// Guard marks a branch that allocation has added. It goes to To[0] if a config must be loaded or released.
	Guard bool
	// Bits is the size of a parameter, a load or a store. All arithmetic has 64 bits.
	Bits    int
	Result  Arg
	Args    []Arg
	Address Address
	// To has indexes into [Listing.Blocks].
	To     [2]int
	Symbol string
	Tag    T
}

// Tiles returns the op's tile registers, result first, as package encode takes them. Those that it lacks are 0.
func (op Op[T]) Tiles() (tiles [3]tileir.Reg) {
	n := 0
	add := func(arg Arg) {
		if arg.Kind == TileReg && n < len(tiles) {
			tiles[n], n = tileir.Reg(arg.Value), n+1
		}
	}
	add(op.Result)
	for _, arg := range op.Args {
		add(arg)
	}
	return tiles
}

// Arg is an operand of an Op. The zero Arg is an absent one.
type Arg struct {
	Kind  ArgKind
	Value int64
}

// ArgKind says what the Value of an Arg is.
type ArgKind uint8

// The kinds of operand.
const (
	IntReg    ArgKind = iota + 1 // a virtual register
	VectorReg                    // a virtual register
	Immediate                    // the number itself; any integer that an op reads may be one
	TileReg                      // N in tmmN
	Frame                        // the stack memory for the config and for spills; only as a Base
)

// Address is Base + Offset. The rows of a tile are Stride bytes apart.
type Address struct {
	Base, Stride Arg
	Offset       int32
}

// OpCode says what an Op does.
type OpCode uint8

// The operations. Below, a to d are the Args in order.
const (
	OpParam       OpCode = iota // Result = parameter number a, from 0, extended by its sign; these come first
	OpAdd                       // Result = a + b
	OpSub                       // Result = a - b
	OpMul                       // Result = a * b
	OpAnd                       // Result = a & b
	OpOr                        // Result = a | b
	OpXor                       // Result = a ^ b
	OpShiftRight                // Result = a >> b, with zeros shifted in; b is an Immediate
	OpSelect                    // Result = c if a Relation b, and else d
	OpLoad                      // Result = the memory at Address, extended by zeros
	OpStore                     // the memory at Address = a
	OpCall                      // Result = Symbol(Args...)
	OpOpaque                    // Result = Tag(Args...)
	OpJump                      // set the Params of To[0] to Args, all at once, and go there
	OpBranch                    // go to To[0] if a Relation b, and else to To[1]
	OpReturn                    // leave the function with the results Args
	OpLoadConfig                // ldtilecfg Address
	OpStoreConfig               // sttilecfg Address
	OpRelease                   // tilerelease
	OpTileZero                  // Result = 0
	OpTileLoad                  // Result = the rows at Address; a reload if that is in the Frame
	OpTileStore                 // the rows at Address = a; a spill if that is in the Frame
	OpTileDot                   // Result += a * b
	OpTileRow                   // Result = row b of a
)

var opCodeNames = [...]string{
	"param", "add", "sub", "mul", "and", "or", "xor", "shiftright", "select", "load", "store", "call", "opaque", "jump", "branch", "return",
	"ldtilecfg", "sttilecfg", "tilerelease", "tilezero", "tileload", "tilestored", "tiledot", "tilerow",
}

// String returns the name of the operation in lower case.
func (c OpCode) String() string {
	if int(c) < len(opCodeNames) {
		return opCodeNames[c]
	}
	return fmt.Sprintf("OpCode(%d)", uint8(c))
}

// String returns a number, or a name: v7 for an integer, z7 for a vector, tmm7, or frame.
func (a Arg) String() string {
	switch a.Kind {
	case IntReg, VectorReg, Immediate, TileReg:
		return [...]string{IntReg: "v", VectorReg: "z", TileReg: "tmm"}[a.Kind] + strconv.FormatInt(a.Value, 10)
	case Frame:
		return "frame"
	}
	return ""
}

// String returns the address in brackets, such as "[frame+48]" or "[v1, v2]".
func (a Address) String() string {
	text := "[" + a.Base.String()
	if a.Offset != 0 {
		text += fmt.Sprintf("%+d", a.Offset)
	}
	if a.Stride != (Arg{}) {
		text += ", " + a.Stride.String()
	}
	return text + "]"
}

// String spells the op for people.
func (op Op[T]) String() string {
	var words []string
	if op.Result != (Arg{}) {
		words = append(words, op.Result.String(), "=")
	}
	switch {
	case op.Mnemonic != 0:
		words = append(words, strings.ToLower(op.Mnemonic.String()))
	case op.Bits != 0 && op.Bits != integerBits:
		words = append(words, op.Code.String()+strconv.Itoa(op.Bits))
	default:
		words = append(words, op.Code.String())
	}
	switch {
	case op.Code == OpCall:
		words = append(words, op.Symbol)
	case op.Code == OpOpaque:
		words = append(words, fmt.Sprint(op.Tag))
	case op.Code == OpJump:
		words = append(words, fmt.Sprint("block", op.To[0]))
	case op.Address != Address{}:
		words = append(words, op.Address.String())
	}
	for i, arg := range op.Args {
		words = append(words, arg.String())
		if i == 0 && op.Relation != 0 {
			words = append(words, op.Relation.String())
		}
	}
	if op.Code == OpBranch {
		words = append(words, fmt.Sprint("block", op.To[0]), fmt.Sprint("block", op.To[1]))
	}
	return strings.Join(words, " ")
}

// String spells the listing for people.
func (l *Listing[T]) String() string {
	var text strings.Builder
	for i, block := range l.Blocks {
		fmt.Fprint(&text, "block", i)
		for _, param := range block.Params {
			text.WriteString(" " + param.String())
		}
		text.WriteString(":\n")
		for _, op := range block.Ops {
			fmt.Fprintf(&text, "\t%v\n", op)
		}
	}
	return text.String()
}
