// Package irformat is the LLVM IR client of the allocator. It lifts a function to a [tileir.Func], emits an
// allocation as calls of the fixed-register intrinsics, and matches such text back into an allocation.
//
// The matcher shares no code with the emitter. It trusts only the lift, so a proof of what it reads covers the text.
package irformat

import (
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/tileir"
)

// Function is a function of LLVM IR beside its model. Their blocks have the same numbers.
// The zero value is ready for Lift, which reuses its memory.
type Function struct {
	IR    *llvmir.Function
	Model tileir.Func
	// Plan is the complete plan of the global strategy, if the search for a faster version has made it already.
	Plan *plan.Plan
	// Output is the allocated function, once a Worker has emitted it.
	Output Emitted

	// config is the name of the config memory if the function has it already, to share it with others.
	config string

	instrs   []instrInfo // by instruction of IR
	values   []valueInfo // by value of Model
	callees  calleeAttributes
	formulas []formula // by tileir.Instr.Formula - 1
	// firstOf finds an instruction with a formula.
	firstOf map[formula]tileir.Position
	// unnamed has the constants and parameters.
	unnamed    map[operand]tileir.Value
	lateValues map[lateUse]tileir.Value

	// The edges into each block are a linked list, which ends at 0.
	firstEdge []int32
	edgesInto []edgeLink

	lifter  lifter
	matcher matcher
}

// instrInfo is what the lift has found out about an instruction.
type instrInfo struct {
	value     tileir.Value
	index     int32           // in its block of the model, or llvmir.None
	arguments int32           // the token that opens those of a call to an AMX intrinsic
	mnemonic  tileir.Mnemonic // of an intrinsic on virtual tiles
	role      role
	need      need
	width     uint32 // of an integer that is needed
	// inputOffset is 0 until it has been asked for.
	inputOffset int32
}

// role says what becomes of an instruction in the output.
type role uint8

const (
	kept       role = iota
	tilePhi         // dropped
	movable         // a load or a zero: dropped, and done wherever the allocation says
	replaced        // a dot product, store or row move: done in place, on fixed registers
	wipingCall      // kept, with other attributes
	debug           // kept, less any tile that it names
)

// operand is a value as the text spells it.
type operand struct{ typ, text string }

type valueInfo struct {
	operand
	number int64        // of a constant, sign-extended
	same   tileir.Value // an earlier value that is equal in all its bits, or the value itself
}

// A handle is the index of an instruction of the IR. A stand-in, which defines at the top of a block
// a value that the IR defines where no code can follow, has the complement of that index.
func standIn(instr int32) tileir.Handle { return tileir.Handle(^instr) }

// Instr returns the instruction of the IR that a position of the model stands for.
func (f *Function) Instr(at tileir.Position) int32 {
	instrs := f.Model.Blocks[at.Block].Instrs
	if at.Index == tileir.BeforeBlock || len(instrs) == 0 {
		return f.IR.Blocks[at.Block].First
	}
	handle := int32(instrs[min(int(at.Index), len(instrs)-1)].Handle)
	return max(handle, ^handle)
}

// keyword returns the opcode of an instruction as it is spelled.
func keyword(ir *llvmir.Function, instr int32) string { return ir.Text(ir.Instrs[instr].Keyword) }

// maxArguments is the most that an AMX intrinsic takes.
const maxArguments = 6

// arguments returns the values that a call passes, and their count. It leaves out those beyond maxArguments.
func arguments(ir *llvmir.Function, list llvmir.Range) (values [maxArguments]llvmir.Range, count int) {
	tokens := ir.Tokens
	for at := list.First; at < list.End; at, count = at+1, count+1 {
		first := at
		for at < list.End && tokens[at].Kind != ',' {
			at = ir.Skip(at)
		}
		switch {
		case count >= maxArguments || first == at:
		case tokens[at-1].Kind == llvmir.Local || tokens[at-1].Kind == llvmir.Word:
			values[count] = llvmir.Range{First: at - 1, End: at}
		default:
			values[count] = ir.Value(llvmir.Range{First: first, End: at})
		}
	}
	return values, count
}

// access is what a tile instruction has besides sizes and tiles: an address and a stride, or the index of a row.
type access struct {
	mnemonic      tileir.Mnemonic
	first, second string
}

// accessOf reads a call of an intrinsic on virtual tiles.
func (f *Function) accessOf(instr int32) access {
	const afterShape = 2
	a := access{mnemonic: f.instrs[instr].mnemonic}
	if op := a.mnemonic.Op(); op == tileir.Dot || op == tileir.Zero {
		return a
	}
	args, _ := arguments(f.IR, f.IR.Inside(f.instrs[instr].arguments))
	switch a.mnemonic.Op() {
	case tileir.Load, tileir.Store:
		a.first, a.second = f.IR.Source(args[afterShape]), f.IR.Source(args[afterShape+1])
	case tileir.Row:
		a.first = f.IR.Source(args[afterShape+1])
	}
	return a
}

// succIndex finds edges by their targets in constant time, for one block at a time.
type succIndex []int32

// load makes of answer for a block.
func (s succIndex) load(block *tileir.Block) {
	for i := range block.Succs {
		s[block.Succs[i].To] = int32(i)
	}
}
