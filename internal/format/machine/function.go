// Package machine reads, edits and prints LLVM machine IR for x86-64. Package mir is its public face.
//
// It understands control flow, virtual registers and the AMX instructions.
// Everything else is carried as text, and printed byte for byte as it was read.
// A Function never changes once it is made: an [Editor] makes a new one.
package machine

import (
	"fmt"
	"strings"
	"sync"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// Error is a located fault in the input.
type Error = tileir.Error

// BlockID is an index into [Function.Blocks].
type BlockID = int32

// Function is one machine function. Blocks[0] is its entry.
type Function struct {
	Name   string
	Blocks []Block
	// Scratch is where the passes get their working memory. It is nil unless tilecfg.Run has parsed the function.
	Scratch *scratch.Arena

	doc      *Document
	regs     regTable
	blockIDs numberTable
	tables   map[int32][]int32 // the block numbers in each jump table
	tail     string            // what follows the last instruction of the body

	// An edited function shares the operands of the one that it was made from.
	inherited, operands []Operand

	edits *frameEdits // nil unless an Editor made the function

	graphOnce, verifyOnce sync.Once
	graph                 *graph.Graph
	fault                 error
}

// Block is a basic block.
type Block struct {
	Number int32 // N in bb.N
	Instrs []Instr
	Succs  []Successor

	header     string // the label, and the successors: and liveins: lines
	offset     uint32
	listsSuccs bool
	traits     blockTraits
}

// Successor is an outgoing edge.
type Successor struct {
	Block  BlockID
	Weight uint32 // relative to the block's other edges
}

// Instr is one instruction, or one bundle.
type Instr struct {
	raw    string // the whole line, after any comment lines above it
	offset uint32 // of the code in the file; for added code, of what it was added for
	start  uint32 // of the code in raw

	// Def is the first virtual register that the instruction defines, or NoReg.
	Def Reg

	firstOperand, operandCount uint32

	Kind     Kind
	amx      uint8  // 1 + twice the row in amxOpcodes, + 1 for a pseudo; or 0
	opcodeAt uint16 // from start
}

// String returns the instruction's text without indentation or comment.
func (in *Instr) String() string { return trimCode(in.raw[in.start:]) }

// Opcode returns the name of the operation.
func (in *Instr) Opcode() string { return word(in.raw[in.start+uint32(in.opcodeAt):]) }

// Results returns the text before the opcode.
func (in *Instr) Results() string { return in.raw[in.start : in.start+uint32(in.opcodeAt)] }

// ResultClass returns the name of the class that the instruction gives its result, or "" if it does not spell it out.
func (in *Instr) ResultClass() string {
	_, class, _ := strings.Cut(in.Results(), ":")
	return word(class)
}

// Offset returns the instruction's byte offset in its file. An instruction
// added by an Editor has that of the instruction it was added for.
func (in *Instr) Offset() int { return int(in.offset) }

// Same reports whether two instructions have the same text, apart from killed flags.
func (in *Instr) Same(other *Instr) bool {
	return in.raw == other.raw || in.Kind == other.Kind && in.Opcode() == other.Opcode() &&
		strings.ReplaceAll(in.String(), "killed ", "") == strings.ReplaceAll(other.String(), "killed ", "")
}

// Errorf returns an error located at an instruction of f. What follows the last "; " is the advice.
func (f *Function) Errorf(in *Instr, format string, args ...any) *Error {
	return f.errorAt(int(in.offset), format, args...)
}

// OffsetOf returns the offset in the file of an instruction, of the nearest one if the index is past the end, or else of the block.
func (f *Function) OffsetOf(at Position) int {
	block := &f.Blocks[at.Block]
	if at.Index < 0 || len(block.Instrs) == 0 {
		return int(block.offset)
	}
	return block.Instrs[min(int(at.Index), len(block.Instrs)-1)].Offset()
}

// Place returns where that is. It takes time in proportion to the file.
func (f *Function) Place(at Position) tileir.Place { return f.doc.file.Place(f.OffsetOf(at)) }

// Quote is Place with the instruction itself for the Source, which differs from the file's line if an Editor has added it.
func (f *Function) Quote(at Position) tileir.Place {
	place := f.Place(at)
	if instrs := f.Blocks[at.Block].Instrs; int(at.Index) < len(instrs) && f.edits != nil {
		place.Source, place.Column = instrs[at.Index].String(), 0
	}
	return place
}

// Line returns the line of an instruction. It takes time in proportion to the file.
func (f *Function) Line(in *Instr) int { return f.errorAt(int(in.offset), "").Line }

// FunctionErrorf returns an error located at the function's name.
func (f *Function) FunctionErrorf(format string, args ...any) *Error {
	if f.doc == nil {
		return &Error{File: "<none>", Function: f.Name, Cause: fmt.Sprintf(format, args...)}
	}
	return f.errorAt(f.doc.sections[keyName].start, format, args...)
}

// BlockErrorf returns an error located at a block's label.
func (f *Function) BlockErrorf(b BlockID, format string, args ...any) *Error {
	return f.errorAt(int(f.Blocks[b].offset), format, args...)
}

func (f *Function) errorAt(offset int, format string, args ...any) *Error {
	err := f.doc.file.Errorf(offset, format, args...)
	err.Function = f.Name
	return err
}

// BlockNumbered returns the block bb.number.
func (f *Function) BlockNumbered(number int32) (BlockID, bool) { return f.blockIDs.find(number) }

// ReturnsTwice reports whether the function calls something like setjmp.
func (f *Function) ReturnsTwice() bool {
	return strings.Contains(f.doc.section(keyReturnsTwice), "true")
}

type blockTraits uint8

const (
	landingPad blockTraits = 1 << iota
	addressTaken
	inCallFrame
)

func traitsOf(attributes string) (traits blockTraits) {
	for attribute := range strings.SplitSeq(attributes, ",") {
		switch word(strings.TrimSpace(attribute)) {
		case "landing-pad", "ehfunclet-entry":
			traits |= landingPad
		case "address-taken", "machine-block-address-taken", "ir-block-address-taken", "inlineasm-br-indirect-target":
			traits |= addressTaken
		case "call-frame-size":
			traits |= inCallFrame
		}
	}
	return traits
}

// IsLandingPad reports whether exceptions lead to the block.
func (b *Block) IsLandingPad() bool { return b.traits&landingPad != 0 }

// InCallFrame reports whether the block starts between the two ends of a call sequence.
func (b *Block) InCallFrame() bool { return b.traits&inCallFrame != 0 }

func (b *Block) attributes() string {
	_, attributes, _ := strings.Cut(b.headerLine("bb."), "(")
	return attributes
}

// LiveIns returns the text of the block's list of live physical registers.
func (b *Block) LiveIns() string {
	if strings.IndexByte(b.header, '$') < 0 {
		return ""
	}
	return strings.TrimSpace(strings.TrimPrefix(b.headerLine("liveins:"), "liveins:"))
}

func (b *Block) headerLine(prefix string) string {
	for line := range strings.Lines(b.header) {
		if line = strings.TrimLeft(line, " \t"); strings.HasPrefix(line, prefix) {
			return trimCode(line)
		}
	}
	return ""
}
