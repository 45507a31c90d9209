package lowering

import (
	"iter"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

const (
	none        = llvmir.None
	castPrefix  = "llvm.x86.cast."
	maxOperands = 3 // tiles that one intrinsic takes
)

// role is what an instruction means to lowering.
type role uint8

const (
	plain      role = iota
	debugInfo       // must not influence the code
	opaqueCall      // may write memory, and may not return
	amxCall         // an intrinsic that makes or takes tiles
	castCall        // llvm.x86.cast.*
)

// function is a function with tiles, and the changes made to it so far.
// A place in it is the index of an instruction, and means just before that instruction.
type function struct {
	*llvmir.Function
	nest  *graph.Nest
	facts []instrFacts // by instruction
	calls []intrinsic
	dims  dimTable
	editor
}

type instrFacts struct {
	role   role
	call   int32 // for an amxCall, its index in calls
	writes int32 // how many earlier instructions of the function may write memory
}

// intrinsic is a call that makes or takes tiles.
type intrinsic struct {
	instr    int32
	shape    shape // of its result, and of its first tile operand
	depth    dim   // K of a dot product
	makes    bool
	count    int
	operands [maxOperands]llvmir.Range // the tiles
}

// operandShape returns the shape that a call needs of its i-th tile: C is M x N, A is M x K, B is K/4 x N.
func (fn *function) operandShape(call *intrinsic, i int) shape {
	switch i {
	case 1:
		return shape{call.shape[rows], call.depth}
	case 2:
		return shape{fn.dims.arithmetic("lshr", call.depth, 2), call.shape[colsb]}
	}
	return call.shape
}

// read makes fn stand for ir, and reuses its memory.
func (fn *function) read(ir *llvmir.Function, called *llvmir.IntrinsicSet) (err error) {
	fn.Function, fn.facts, fn.calls = ir, scratch.Grow(fn.facts[:0], len(ir.Instrs)), scratch.Grow(fn.calls[:0], len(ir.Instrs)/4)
	if fn.nest, err = ir.Graph.Nest(); err != nil {
		return ir.Errorf(0, "%v; split the function", err)
	}
	fn.dims.reset(ir)
	fn.startEditing(called)
	var writes int32
	for i := range int32(len(ir.Instrs)) {
		facts := instrFacts{call: int32(len(fn.calls)), writes: writes}
		var writesMemory bool
		if facts.role, writesMemory, err = fn.classify(i); err != nil {
			return err
		}
		if writesMemory {
			writes++
		}
		fn.facts = append(fn.facts, facts)
	}
	return nil
}

func (fn *function) classify(instr int32) (r role, writesMemory bool, err error) {
	switch in := &fn.Instrs[instr]; in.Op {
	case llvmir.DebugRecord:
		return debugInfo, false, nil
	case llvmir.Load:
		return plain, !fn.isSimpleAccess(in), nil
	case llvmir.Store, llvmir.Fence, llvmir.Update, llvmir.Pad:
		return plain, true, nil
	case llvmir.Call, llvmir.Invoke:
		name, result, args := fn.Callee(in)
		switch {
		case strings.HasPrefix(name, castPrefix):
			return castCall, false, nil
		case strings.HasPrefix(name, "llvm.x86.") && strings.HasSuffix(name, ".internal") && name != "llvm.x86.ldtilecfg.internal":
			return amxCall, fn.Text(result) == "void", fn.readIntrinsic(instr, name, result, args)
		case strings.HasPrefix(name, "llvm.dbg."):
			return debugInfo, false, nil
		}
		return opaqueCall, true, nil
	}
	return plain, false, nil
}

// readIntrinsic goes by the signature, so that it needs no list of names: every intrinsic starts
// with M and N, and one that takes three tiles is a dot product, with K next.
func (fn *function) readIntrinsic(instr int32, name string, result int32, args llvmir.Range) error {
	call := intrinsic{instr: instr, makes: fn.Text(result) == llvmir.TileType}
	var sizes [3]dim
	sizeCount, tileCount := 0, 0
	for position := 0; !args.Empty(); position++ {
		var arg llvmir.Range
		switch arg, args = fn.Cut(args); {
		case arg.End-arg.First < 2:
			return fn.Errorf(arg.First, "this argument is incomplete; give a type and a value")
		case fn.Text(arg.First) == "i16" && position == sizeCount && sizeCount < len(sizes):
			sizes[sizeCount] = fn.dims.number(fn.Value(arg))
			sizeCount++
		case fn.Text(arg.First) == llvmir.TileType:
			call.operands[tileCount%maxOperands] = fn.Value(arg)
			tileCount++
		}
	}
	if isDot := sizeCount == 3 && tileCount == 3; !isDot && (sizeCount != 2 || tileCount > 1) {
		return fn.Errorf(fn.Instrs[instr].Keyword,
			"the shapes of the tiles of @%s are unknown; pass i16 rows and colsb first, and i16 K after them in a dot product", name)
	}
	call.shape, call.depth, call.count = shape{sizes[0], sizes[1]}, sizes[2], tileCount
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

// outOfLoops moves a place in front of the loops around it, for as long as ready holds there.
func (fn *function) outOfLoops(at int32, ready func(at int32) bool) int32 {
	for loop := fn.nest.LoopOf[fn.blockOf(at)]; loop != graph.None; loop = fn.nest.Loops[loop].Parent {
		before := fn.Graph.Idom(fn.nest.Order[fn.nest.Loops[loop].First])
		if before == graph.None || !ready(fn.Terminator(before)) {
			break
		}
		at = fn.Terminator(before)
	}
	return at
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
