package irformat

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// Facts is what the lift takes on trust about the instructions of a function.
type Facts interface {
	Effects(instr int32) tileir.Effects
	ReturnsTwice() bool
	Reads(load int32) tileir.MemoryClass
	Spares(instr int32) tileir.MemoryClasses
}

type lifter struct {
	*Function
	facts Facts

	instrSlab slab[tileir.Instr]
	valueSlab slab[tileir.Value]
	edgeSlab  slab[tileir.Edge]
	lastSizes [2]tileir.Value // the constants that tile instructions have named last, which most name again

	work        []int32
	inputs      []llvmir.Incoming
	hasLate     map[int32]bool // the phis with such an input
	opaque      []opaquePhi    // of the block being lifted
	late        map[graph.Node][]lateValue
	expressions map[expression]tileir.Value
	phis        []phiParam
}

type phiParam struct{ instr, param int32 }

// opaquePhi is a phi whose inputs the model does not have.
type opaquePhi struct {
	instr int32
	root  tileir.Value
}

// Lift describes a lowered function. Its unreachable blocks must be empty, and all its values named.
// config is the name of the memory that it shares with microkernels, or "".
func (f *Function) Lift(ir *llvmir.Function, facts Facts, border tileir.Border, config string) error {
	f.Model.Reset(ir.Name)
	f.Model.Border, f.Model.ReadOnlyData, f.Model.Origin = border, true, origin{f}
	f.IR, f.config = ir, config
	f.instrs, f.values, f.formulas = cleared(f.instrs, len(ir.Instrs)), f.values[:0], f.formulas[:0]
	f.firstOf, f.unnamed, f.lateValues = emptied(f.firstOf), emptied(f.unnamed), emptied(f.lateValues)
	l := &f.lifter
	l.Function, l.facts, l.phis, l.work, l.lastSizes = f, facts, l.phis[:0], l.work[:0], [2]tileir.Value{}
	l.hasLate, l.late, l.expressions = emptied(l.hasLate), emptied(l.late), emptied(l.expressions)
	if len(ir.Graph.Preds(0)) > 0 {
		return ir.Errorf(ir.Instrs[0].First, "a branch leads to the entry block; give the function a new one")
	}
	if err := l.classify(); err != nil {
		return err
	}
	if err := l.requireIngredients(); err != nil {
		return err
	}
	l.reserve()
	for b := range graph.Node(len(ir.Blocks)) {
		id := f.Model.AddBlock()
		f.Model.Blocks[id] = tileir.Block{}
		if !ir.Graph.Reachable(b) {
			l.add(id, ir.Terminator(b), tileir.Instr{Op: tileir.Branch})
		}
	}
	for _, b := range slices.Backward(ir.Graph.Postorder()) {
		if err := l.liftBlock(tileir.BlockID(b)); err != nil {
			return err
		}
	}
	if err := l.liftEdges(); err != nil {
		return err
	}
	l.classifyMemory()
	f.weigh()
	return nil
}

// reserve makes room for the model, so that the lists of a large function are not copied as they grow.
func (l *lifter) reserve() {
	const spare, argsPerInstr = 16, 4
	values, instrs := spare, len(l.IR.Blocks)
	for i := range l.instrs {
		info, op := &l.instrs[i], l.IR.Instrs[i].Op
		if info.role != kept || info.need != notNeeded {
			values++
		}
		if op != llvmir.Phi && (info.need != notNeeded || op == llvmir.Call || op == llvmir.Store) {
			instrs++
		}
	}
	l.Model.Blocks = scratch.Grow(l.Model.Blocks, len(l.IR.Blocks))
	l.Model.Values, l.values = scratch.Grow(l.Model.Values, values), scratch.Grow(l.values, values)
	l.instrSlab.reset(instrs)
	l.valueSlab.reset(argsPerInstr * values)
	l.edgeSlab.reset(2 * len(l.IR.Blocks))
}

// classify gives each instruction its role, and requires the sizes and conditions.
func (l *lifter) classify() error {
	ir := l.IR
	hasCalls := false
	isNoValue := func(r llvmir.Range) bool {
		if r.Empty() {
			return true
		}
		kind := ir.Tokens[r.End-1].Kind
		return kind != llvmir.Local && kind != llvmir.Global && kind != llvmir.Word && kind != ')'
	}
	for i := range ir.Instrs {
		in, info := &ir.Instrs[i], &l.instrs[i]
		info.index = llvmir.None
		callee, _, list := ir.Callee(in)
		intrinsic, isAMX := llvmir.FindIntrinsic(callee)
		switch {
		case in.Operands.Empty() && in.Op != llvmir.Exit:
			return ir.Errorf(in.Keyword, "this instruction has no operands; check the file with opt -passes=verify")
		case !isAMX && ir.IsDebugInfo(in):
			info.role = debug
		case in.Op == llvmir.Phi && ir.Text(in.Operands.First) == llvmir.TileType:
			info.role = tilePhi
		case isAMX && intrinsic.Form == llvmir.Virtual:
			info.mnemonic, info.role, info.arguments = intrinsic.Mnemonic, replaced, list.First-1
			op := intrinsic.Mnemonic.Op()
			if op == tileir.Load || op == tileir.Zero {
				info.role = movable
			}
			args, count := arguments(ir, list)
			if count != argumentCount(op) || slices.ContainsFunc(args[:count], isNoValue) || (in.Name == "") != (op == tileir.Store) {
				return ir.Errorf(in.Keyword, "this call does not fit %s; check the file with opt -passes=verify", strings.TrimSpace(intrinsic.Declaration()))
			}
			sizes, _ := op.Arity()
			for _, size := range args[:sizes] {
				l.require(operand{sizeType, ir.Source(size)}, in.Block, needRecipe)
			}
		case isAMX:
			info.arguments = list.First - 1
		case in.Op == llvmir.Call, in.Op == llvmir.Invoke:
			hasCalls = true
		case in.Op == llvmir.Branch:
			l.require(condition(ir, in), in.Block, needPlace)
		}
	}
	l.Model.ReturnsTwice = hasCalls && l.facts.ReturnsTwice()
	return nil
}

// sizeType is the type in which the intrinsics take rows and bytes.
const sizeType = "i16"

func argumentCount(op tileir.Op) int {
	sizes, tiles := op.Arity()
	switch op {
	case tileir.Load, tileir.Store:
		return sizes + tiles + 2
	case tileir.Row:
		return sizes + tiles + 1
	}
	return sizes + tiles
}

// condition returns what a conditional branch tests, or nothing.
func condition(ir *llvmir.Function, in *llvmir.Instr) operand {
	if first := in.Operands.First; first+1 < in.Operands.End && ir.Text(first) == "i1" && ir.Tokens[first+1].Kind == llvmir.Local {
		return operand{"i1", ir.Text(first + 1)}
	}
	return operand{}
}

func (l *lifter) readInputs(phi *llvmir.Instr) (err error) {
	l.inputs, err = l.IR.AppendIncoming(l.inputs[:0], phi)
	return err
}

// add appends the model of an instruction to its block.
func (l *lifter) add(b tileir.BlockID, instr int32, in tileir.Instr, args ...tileir.Value) tileir.Value {
	block, info := &l.Model.Blocks[b], &l.instrs[instr]
	in.Handle, info.index = tileir.Handle(instr), int32(len(block.Instrs))
	if in.Op == tileir.Opaque && info.need == notNeeded {
		block.Instrs = append(block.Instrs, in)
		return tileir.NoValue
	}
	if len(args) > 0 {
		in.Args = l.valueSlab.keep(args...)
	}
	info.value = l.Model.Add(b, in)
	return info.value
}

func (l *lifter) addParam(b tileir.BlockID, instr int32, o operand, kind tileir.ValueKind) {
	l.phis = append(l.phis, phiParam{instr, int32(len(l.Model.Blocks[b].Params))})
	l.instrs[instr].value = l.spell(l.Model.AddParam(b, kind), o)
}

func (l *lifter) liftBlock(b tileir.BlockID) error {
	ir := l.IR
	block := &l.Model.Blocks[b]
	block.Instrs = l.instrSlab.open(1)
	instr, err := l.liftTop(b)
	end := l.exitStart(graph.Node(b))
	for ; instr < end && err == nil; instr++ {
		switch info := &l.instrs[instr]; {
		case info.role == debug:
		case info.mnemonic != 0:
			err = l.liftTileInstr(b, instr)
		default:
			l.liftOther(b, instr)
		}
	}
	last := &ir.Instrs[end]
	exit := tileir.Instr{Op: tileir.Branch}
	args := make([]tileir.Value, 0, 1)
	switch word := keyword(ir, end); {
	case last.Op == llvmir.Call:
		exit.Op = tileir.Return
		exit.Effects = l.effectsOf(end)
	case word == "ret", word == "resume", word == "cleanupret" && len(ir.Graph.Succs(last.Block)) == 0:
		exit.Op = tileir.Return
	case word == "catchret", word == "cleanupret":
		exit.Effects = tileir.Call // these go through the runtime
	case last.Op == llvmir.Invoke:
		exit.Effects = l.effectsOf(end)
	case last.Op == llvmir.CatchSwitch:
		exit.Busy = tileir.FlagsLive | tileir.NoGuard
	case condition(ir, last) != operand{}:
		if v := l.integer(condition(ir, last), last.Block); v != tileir.NoValue {
			args = append(args, v)
		}
	}
	l.add(b, end, exit, args...)
	block.Instrs = l.instrSlab.close(block.Instrs)
	return err
}

// liftTop lifts the phis and the pad of a block, and returns the instruction after them.
func (l *lifter) liftTop(b tileir.BlockID) (int32, error) {
	ir := l.IR
	l.opaque = l.opaque[:0]
	instr := ir.Blocks[b].First
	l.Model.Blocks[b].Params = l.valueSlab.open(int(firstAfterPhis(ir, graph.Node(b)) - instr))
	for ; ir.Instrs[instr].Op == llvmir.Phi; instr++ {
		switch info := &l.instrs[instr]; {
		case info.role == tilePhi:
			l.addParam(b, instr, operand{llvmir.TileType, ir.Instrs[instr].Name}, tileir.Tile)
		case info.need == needPlace || l.hasLate[instr]:
			l.opaque = append(l.opaque, opaquePhi{instr: instr})
		case info.need == needRecipe:
			if err := l.liftIntegerPhi(b, instr); err != nil {
				return instr, err
			}
		}
	}
	l.Model.Blocks[b].Params = l.valueSlab.close(l.Model.Blocks[b].Params)
	if ir.Instrs[instr].Op == llvmir.Pad {
		l.add(b, instr, tileir.Instr{Op: tileir.Marker})
		instr++
	}
	for _, phi := range l.opaque {
		v := l.spell(l.Model.Add(b, tileir.Instr{Handle: standIn(phi.instr)}), operand{l.typeOf(phi.instr), ir.Instrs[phi.instr].Name})
		l.instrs[phi.instr].value, l.Model.Values[v].Root = v, phi.root
	}
	l.addStandIns(b)
	return instr, nil
}

// exitStart returns the last instruction of a block that code may precede: its terminator, or a tail call before its ret.
func (l *lifter) exitStart(b graph.Node) int32 {
	ir, last := l.IR, l.IR.Terminator(b)
	// A microkernel releases nothing, so it has no code after a call.
	if keyword(ir, last) != "ret" || l.Model.Border == tileir.SharedConfig {
		return last
	}
	call := last - 1
	for call >= ir.Blocks[b].First && (l.instrs[call].role == debug || ir.Instrs[call].Op == llvmir.Bitcast) {
		call--
	}
	if call < ir.Blocks[b].First || ir.Instrs[call].Op != llvmir.Call {
		return last
	}
	callee, _, _ := ir.Callee(&ir.Instrs[call])
	result := ir.Text(ir.Instrs[last].Operands.End - 1)
	site, _ := ir.CallSite(&ir.Instrs[call])
	switch word := keyword(ir, call); {
	case word == "musttail", strings.HasPrefix(callee, "llvm.experimental.deoptimize"):
		return call
	case word == "tail" && !site.Asm && !strings.HasPrefix(callee, "llvm.") && (result == "void" || result == ir.Instrs[call].Name):
		return call
	}
	return last
}
