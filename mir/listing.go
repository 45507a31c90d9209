package mir

import (
	"fmt"
	"strconv"
	"strings"
)

// Listing is an allocated function as data, for a backend that does not use LLVM.
//
// Tiles are in physical registers. Integers and vectors are in virtual ones, in SSA form,
// which the backend has yet to allocate. There are no processor flags, and no block falls through.
type Listing[T any] struct {
	// Blocks are in a good order for layout. The first is the entry.
	Blocks []ListedBlock[T]
	// Slots are the stack slots for the config and for spills. A StackRef indexes them.
	Slots []StackObject
	// Regs bounds the numbers of the virtual registers.
	Regs int
}

// ListedBlock is a block of a Listing. Its phis come first, and it ends with a jump, a branch or a return.
type ListedBlock[T any] struct {
	// Number is the [BasicBlock.Number], unless the block is Added.
	Number int
	// Added marks the blocks that allocation has made: the code of an edge, what a guard skips, or the rest of a block after a guard.
	Added bool
	Ops   []Op[T]
}

// Op is one instruction of a Listing. Its Code says which other fields count.
type Op[T any] struct {
	Code OpCode
	// Bits is the width at which an integer op reads its arguments and writes its result: 8, 32 or 64. Vectors have 512.
	Bits    int
	Result  Arg
	Args    []Arg
	Address Address
	// Relation compares Args[0] with Args[1].
	Relation Relation
	// Guard marks a branch that allocation has added. It is taken if the config must be loaded anew.
	Guard  bool
	Tile   TileOp // of OpTileLoad, OpTileDot and OpTileRow
	Symbol string // of OpCall
	Tag    T      // of OpOpaque
}

// Arg is an operand of an Op. The Value of a Virtual is below [Listing.Regs], that of a
// BlockRef indexes [Listing.Blocks], and that of an Immediate has 64 bits. The zero Arg is an absent one.
type Arg struct {
	Kind  OperandKind
	Value int64
}

// Address is Base + Offset, where Base is a Virtual or a StackRef. The rows of a tile are Stride bytes apart.
type Address struct {
	Base, Stride Arg
	Offset       int
}

// OpCode says what an Op does.
type OpCode uint8

// The operations. Below, a to d are the Args in order.
const (
	OpParam      OpCode = iota // Result = parameter number a, from 0
	OpMove                     // Result = a, cut to Bits
	OpSignExtend               // Result = the low 32 bits of a, extended by their sign
	OpAdd                      // Result = a + b
	OpSub                      // Result = a - b
	OpMul                      // Result = a * b
	OpAnd                      // Result = a & b
	OpOr                       // Result = a | b
	OpXor                      // Result = a ^ b
	OpShiftRight               // Result = a >> b, with zeros shifted in
	OpSelect                   // Result = c if a Relation b, and else d
	OpLoad                     // Result = the memory at Address
	OpStore                    // the memory at Address = a; a config is written this way
	OpCall                     // Result = Symbol(Args...)
	OpOpaque                   // Result = Tag(Args...)
	OpPhi                      // Result = a if control comes from block b, c if from d, and so on; all phis of a block act at once
	OpJump                     // go to a
	OpBranch                   // go to c if a Relation b, and else to d
	OpReturn                   // leave the function
	OpLoadConfig               // ldtilecfg Address
	OpRelease                  // tilerelease
	OpTileZero                 // Result = 0
	OpTileLoad                 // Result = the rows at Address; a reload if that is in a slot
	OpTileStore                // the rows at Address = a; a spill if that is in a slot
	OpTileDot                  // Result += a * b
	OpTileRow                  // Result = row b of a
)

var opCodeNames = [...]string{
	"param", "move", "signextend", "add", "sub", "mul", "and", "or", "xor", "shiftright", "select", "load", "store", "call", "opaque",
	"phi", "jump", "branch", "return", "ldtilecfg", "tilerelease", "tilezero", "tileload", "tilestored", "tiledot", "tilerow",
}

// String returns the name of the operation in lower case.
func (c OpCode) String() string {
	if int(c) < len(opCodeNames) {
		return opCodeNames[c]
	}
	return fmt.Sprintf("OpCode(%d)", uint8(c))
}

// String returns a name such as v7, tmm0, slot1 or block2, or a number.
func (a Arg) String() string {
	prefix, ok := map[OperandKind]string{Virtual: "v", PhysTile: "tmm", StackRef: "slot", BlockRef: "block", Immediate: ""}[a.Kind]
	if !ok {
		return ""
	}
	return prefix + strconv.FormatInt(a.Value, 10)
}

// String returns the address in brackets, such as "[slot0+48]" or "[v1, v2]".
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
	name := op.Code.String()
	if op.Tile != "" {
		name = strings.ToLower(string(op.Tile))
	} else if op.Bits != 0 && op.Bits != 64 {
		name += strconv.Itoa(op.Bits)
	}
	switch words = append(words, name); {
	case op.Code == OpCall:
		words = append(words, op.Symbol)
	case op.Code == OpOpaque:
		words = append(words, fmt.Sprint(op.Tag))
	case op.Address != Address{}:
		words = append(words, op.Address.String())
	}
	for i, arg := range op.Args {
		if words = append(words, arg.String()); i == 0 && op.Relation != 0 {
			words = append(words, op.Relation.String())
		}
	}
	return strings.Join(words, " ")
}
