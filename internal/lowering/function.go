package lowering

import (
	"iter"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

const (
	none        = llvmir.None
	maxOperands = 3 // tiles that one intrinsic takes
)

// role is what an instruction means to lowering.
type role uint8

const (
	plain     role = iota
	debugInfo      // must not influence the code
	amxCall        // an intrinsic that makes or takes tiles
	castCall       // llvm.x86.cast.*
)

// function is a function with tiles, and the changes made to it so far.
// A place in it is the index of an instruction, and means just before that instruction.
type function struct {
	*llvmir.Function
	Options
	module moduleFacts
	nest   *graph.Nest
	facts  []instrFacts // by instruction
	calls  []intrinsic
	placeFacts
	// suspends is set for a coroutine that LLVM is yet to split, and cannot if a tile is live where it suspends.
	suspends bool
	dims     dimTable
	editor
}

type instrFacts struct {
	role role
	call int32 // for an amxCall, its index in calls
}

// intrinsic is a call that makes or takes tiles.
type intrinsic struct {
	instr        int32
	mnemonic     tileir.Mnemonic
	count        int // of the tiles that it takes
	sizes        [3]dim
	sizeOperands [3]llvmir.Range
	operands     [maxOperands]llvmir.Range // the tiles
	shapes       [maxOperands]shape        // of those; the first is also that of the result
}

func (call *intrinsic) makesTile() bool { return call.mnemonic.Op().MakesTile() }

// read makes fn stand for ir, and reuses its memory.
func (fn *function) read(ir *llvmir.Function) (err error) {
	fn.Function, fn.facts, fn.calls = ir, scratch.Grow(fn.facts[:0], len(ir.Instrs)), scratch.Grow(fn.calls[:0], len(ir.Instrs)/4)
	fn.placeFacts = placeFacts{writers: fn.writers[:0], writesBefore: fn.writesBefore[:0], tileWork: fn.tileWork[:0]}
	if fn.nest, err = ir.Graph.Nest(); err != nil {
		return ir.Errorf(0, "%v; split the function", err)
	}
	if fn.suspends = fn.ForLLVM; fn.suspends {
		_, fn.suspends = ir.Attribute(ir.Attributes(), "presplitcoroutine")
	}
	fn.dims.reset(ir)
	fn.foldConstants()
	fn.startEditing()
	for i := range int32(len(ir.Instrs)) {
		facts := instrFacts{call: int32(len(fn.calls))}
		if facts.role, err = fn.classify(i); err != nil {
			return err
		}
		fn.facts = append(fn.facts, facts)
	}
	return nil
}

func (fn *function) classify(instr int32) (role, error) {
	in := &fn.Instrs[instr]
	if in.Op == llvmir.DebugRecord {
		return debugInfo, nil
	}
	name, result, args := fn.Callee(in)
	switch known, isKnown := llvmir.FindIntrinsic(name); {
	case isKnown && known.IsCast():
		return castCall, nil
	case isKnown && known.Form == llvmir.Virtual:
		return amxCall, fn.readIntrinsic(instr, known, result, args)
	case strings.HasPrefix(name, "llvm.dbg.") || name == "llvm.fake.use":
		return debugInfo, nil
	case !isKnown && llvmir.IsUnknownAMX(name):
		return plain, fn.Errorf(in.Keyword, "@%s is an AMX intrinsic that tilecfg does not know; do without it, or leave this function to LLVM", name)
	}
	return plain, nil
}

func (fn *function) readIntrinsic(instr int32, known llvmir.Intrinsic, result int32, args llvmir.Range) error {
	call := intrinsic{instr: instr, mnemonic: known.Mnemonic}
	sizeCount, tileCount := 0, 0
	for position := 0; !args.Empty(); position++ {
		var arg llvmir.Range
		switch arg, args = fn.Cut(args); {
		case arg.End-arg.First < 2:
			return fn.Errorf(arg.First, "this argument is incomplete; give a type and a value")
		case fn.Text(arg.First) == "i16" && position == sizeCount && sizeCount < len(call.sizes):
			call.sizeOperands[sizeCount] = fn.Value(arg)
			call.sizes[sizeCount] = fn.dims.number(fn.Value(arg))
			sizeCount++
		case fn.Text(arg.First) == llvmir.TileType:
			call.operands[tileCount%maxOperands] = fn.Value(arg)
			tileCount++
		}
	}
	if sizes, tiles := call.mnemonic.Op().Arity(); sizes != sizeCount || tiles != tileCount || call.makesTile() != (fn.Text(result) == llvmir.TileType) {
		return fn.Errorf(fn.Instrs[instr].Keyword, "the shapes of the tiles of @%s are unknown; call it as in %q",
			known.Name(), strings.TrimSpace(known.Declaration()))
	}
	call.count = tileCount
	for i := range max(tileCount, 1) {
		call.shapes[i] = tileir.OperandShape(i, func(index int) dim { return call.sizes[index] }, fn.dims.quarter)
	}
	fn.calls = append(fn.calls, call)
	return nil
}

// isSimpleAccess reports whether a load or store is neither volatile nor atomic.
func (fn *function) isSimpleAccess(in *llvmir.Instr) bool { return in.Operands.First == in.Keyword+1 }

// address returns the typed pointer of a load or store that a tile instruction may replace.
func (fn *function) address(in *llvmir.Instr) (pointer string, ok bool) {
	if in.Op != llvmir.Load && in.Op != llvmir.Store || !fn.isSimpleAccess(in) {
		return "", false
	}
	_, rest := fn.Cut(in.Operands)
	operand, _ := fn.Cut(rest)
	for at := operand.First; at < operand.End; at = fn.Skip(at) {
		if fn.Text(at) == "addrspace" {
			return "", false
		}
	}
	return fn.Source(operand), !operand.Empty()
}

func (fn *function) blockOf(instr int32) graph.Node { return fn.Instrs[instr].Block }

func (fn *function) reachable(instr int32) bool { return fn.Graph.Reachable(fn.blockOf(instr)) }

// inOrder yields the instructions so that each reachable one comes after those that dominate it.
func (fn *function) inOrder(yield func(int32) bool) {
	each := func(block llvmir.Block) bool {
		for i := block.First; i < block.End; i++ {
			if !yield(i) {
				return false
			}
		}
		return true
	}
	for _, block := range fn.nest.Order {
		if !each(fn.Blocks[block]) {
			return
		}
	}
	for _, block := range fn.Blocks {
		if !fn.reachable(block.First) && !each(block) {
			return
		}
	}
}

// definition returns the instruction that defines an operand, or none for a parameter or a constant.
func definition(f *llvmir.Function, operand llvmir.Range) int32 {
	if f.Tokens[operand.First].Kind == llvmir.Local {
		if d, ok := f.Lookup(f.Text(operand.First)); ok {
			return d.Instr
		}
	}
	return none
}

// namedOperands yields the operands of in that may be vectors or tiles, each with the instruction that defines it.
func (fn *function) namedOperands(in *llvmir.Instr) iter.Seq2[llvmir.Range, int32] {
	return func(yield func(llvmir.Range, int32) bool) {
		for at := in.Operands.First; at < in.Operands.End; at++ {
			if fn.Tokens[at].Kind != llvmir.Local || !fn.NamesValue(in, at) {
				continue
			}
			operand := llvmir.Range{First: at, End: at + 1}
			if def := definition(fn.Function, operand); def != none && !yield(operand, def) {
				return
			}
		}
	}
}
