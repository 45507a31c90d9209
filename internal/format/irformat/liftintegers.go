package irformat

// The model gets only the integers that sizes are computed from, and the conditions of branches.
// Blocks are lifted in reverse postorder, so every operand but those of phis has its value before its use.

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// need says how much the model must know about an integer.
type need uint8

const (
	notNeeded  need = iota
	needPlace       // only where it is defined
	needRecipe      // how it is computed, too
)

// expression identifies the result of arithmetic in all its bits.
type expression struct {
	formula uint32
	args    [3]tileir.Value
	flags   string // an instruction with other flags may be poison where this one is not
}

// definition returns the instruction that defines a value, or llvmir.None.
func definition(ir *llvmir.Function, text string) int32 {
	if text == "" || text[0] != '%' {
		return llvmir.None
	}
	d, ok := ir.Lookup(text)
	if !ok {
		return llvmir.None
	}
	return d.Instr
}

// require notes that the model needs an integer in a block.
func (l *lifter) require(o operand, user graph.Node, how need) {
	instr := definition(l.IR, o.text)
	if instr == llvmir.None {
		return
	}
	if l.isLate(instr) {
		l.late[l.lateHome(instr, user)] = append(l.late[l.lateHome(instr, user)], lateValue{instr, o})
		return
	}
	if l.instrs[instr].need < how {
		l.instrs[instr].need, l.instrs[instr].width = how, uint32(llvmir.WidthOf(o.typ))
		if how == needRecipe {
			l.work = append(l.work, instr)
		}
	}
}

// typeOf returns the type of an integer that is needed.
func (l *lifter) typeOf(instr int32) string {
	switch width := l.instrs[instr].width; width {
	case 1:
		return "i1"
	case 16:
		return sizeType
	case 32:
		return "i32"
	case 64:
		return "i64"
	default:
		return "i" + strconv.Itoa(int(width))
	}
}

// requireIngredients follows the needed integers back through arithmetic and phis.
func (l *lifter) requireIngredients() error {
	for len(l.work) > 0 {
		instr := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		in := &l.IR.Instrs[instr]
		if f, ok := parseFormula(l.IR, in); ok {
			for i, text := range f.operands[:f.count] {
				l.require(operand{f.typeOf(i), text}, in.Block, needRecipe)
			}
		}
		if in.Op != llvmir.Phi {
			continue
		}
		if err := l.readInputs(in); err != nil {
			return err
		}
		if l.hasLateInput() {
			l.hasLate[instr] = true
			continue
		}
		for _, input := range l.inputs {
			l.require(operand{l.typeOf(instr), l.IR.Source(input.Value)}, input.From, needRecipe)
		}
	}
	return nil
}

// lateValue is a value that no code can follow in its own block.
type lateValue struct {
	instr int32
	operand
}

type lateUse struct {
	instr int32
	block graph.Node
}

// isLate reports whether an instruction is an invoke, a callbr, or a phi before a catchswitch.
func (l *lifter) isLate(instr int32) bool {
	in := &l.IR.Instrs[instr]
	return in.Op.IsTerminator() || l.IR.Instrs[l.IR.Terminator(in.Block)].Op == llvmir.CatchSwitch
}

// lateHome returns the block at whose top the model defines a late value for a user.
func (l *lifter) lateHome(instr int32, user graph.Node) graph.Node {
	if g := l.IR.Graph; keyword(l.IR, instr) == "invoke" {
		next := g.Succs(l.IR.Instrs[instr].Block)
		if len(next) > 0 && len(g.Preds(next[0])) == 1 {
			return next[0]
		}
	}
	return user
}

// hasLateInput reports whether the phi that was read last takes a value that the end of its predecessor cannot name.
func (l *lifter) hasLateInput() bool {
	for _, input := range l.inputs {
		instr := definition(l.IR, l.IR.Source(input.Value))
		if instr != llvmir.None && l.isLate(instr) && (input.From == l.IR.Instrs[instr].Block || l.isLate(l.IR.Blocks[input.From].First)) {
			return true
		}
	}
	return false
}

func (l *lifter) addStandIns(b tileir.BlockID) {
	for _, late := range l.late[graph.Node(b)] {
		use := lateUse{late.instr, graph.Node(b)}
		if l.lateValues[use] == tileir.NoValue {
			l.lateValues[use] = l.spell(l.Model.Add(b, tileir.Instr{Handle: standIn(late.instr)}), late.operand)
		}
	}
}

// spell records how the text names a new value.
func (l *lifter) spell(v tileir.Value, o operand) tileir.Value {
	for len(l.values) <= int(v) {
		l.values = append(l.values, valueInfo{})
	}
	l.values[v] = valueInfo{operand: o, same: v}
	return v
}

func (l *lifter) constant(typ string, n int64) tileir.Value {
	n = signExtend(n, llvmir.WidthOf(typ))
	o := operand{typ, strconv.FormatInt(n, 10)}
	if l.unnamed[o] == tileir.NoValue {
		v := l.spell(l.Model.AddConstant(uint16(zeroExtend(n, llvmir.WidthOf(typ)))), o)
		l.unnamed[o], l.values[v].number = v, n
	}
	return l.unnamed[o]
}

// integer returns the value of an operand of an instruction in a block. It is NoValue if its definition comes later.
func (l *lifter) integer(o operand, user graph.Node) tileir.Value {
	instr := definition(l.IR, o.text)
	switch {
	case instr != llvmir.None && l.isLate(instr):
		return l.lateValues[lateUse{instr, l.lateHome(instr, user)}]
	case instr != llvmir.None:
		return l.instrs[instr].value
	}
	if v := l.unnamed[o]; v != tileir.NoValue {
		return v
	}
	if n, ok := llvmir.ParseInt(o.text); ok {
		return l.constant(o.typ, n)
	}
	l.unnamed[o] = l.spell(l.Model.AddInput(), o)
	return l.unnamed[o]
}

func (l *lifter) isConstant(v tileir.Value) bool {
	return v != tileir.NoValue && l.Model.Values[v].Kind == tileir.Constant
}

// liftFormula adds arithmetic, or folds it. It reports false if an operand is not defined yet, as only in invalid IR.
func (l *lifter) liftFormula(b tileir.BlockID, instr int32, f formula) bool {
	in := &l.IR.Instrs[instr]
	key := expression{flags: l.flagsOf(in)}
	var args [3]tileir.Value
	count := 0
	for i, text := range f.operands[:f.count] {
		if text[0] != '%' {
			continue
		}
		v := l.integer(operand{f.typeOf(i), text}, in.Block)
		switch {
		case v == tileir.NoValue:
			return false
		case l.isConstant(v):
			f.operands[i] = l.values[v].text
		default:
			f.operands[i], args[count], key.args[count] = "", v, l.values[v].same
			count++
		}
	}
	if n, ok := f.fold(); ok {
		l.instrs[instr].value = l.constant(f.result, n)
		return true
	}
	key.formula = l.numberFormula(f, tileir.Position{Block: b, Index: int32(len(l.Model.Blocks[b].Instrs))})
	v := l.spell(l.add(b, instr, tileir.Instr{Op: tileir.Pure, Formula: key.formula}, args[:count]...), operand{f.result, in.Name})
	twin := l.expressions[key]
	if twin != tileir.NoValue && l.IR.Graph.Dominates(graph.Node(l.Model.Values[twin].Def.Block), in.Block) {
		l.values[v].same, l.Model.Values[v].Root = twin, l.Model.RootOf(twin)
		return true
	}
	l.expressions[key] = v
	if count == 1 && f.lowByteFrom() == 0 && f.operands[0] == "" {
		l.Model.Values[v].Root = l.Model.RootOf(args[0])
	}
	return true
}

// flagsOf returns what stands between the opcode and the operands or, for a call, its callee.
func (l *lifter) flagsOf(in *llvmir.Instr) string {
	flags := llvmir.Range{First: in.Keyword + 1, End: in.Operands.First}
	if in.Op == llvmir.Call {
		flags.First = in.Operands.First
		_, flags.End, _ = l.IR.Callee(in)
	}
	return l.IR.Source(flags)
}

func (l *lifter) numberFormula(f formula, at tileir.Position) uint32 {
	if first, ok := l.firstOf[f]; ok {
		return l.Model.At(first).Formula
	}
	l.firstOf[f], l.formulas = at, append(l.formulas, f)
	return uint32(len(l.formulas))
}

// liftIntegerPhi adds a parameter, unless all its inputs are one value or have one low byte.
func (l *lifter) liftIntegerPhi(b tileir.BlockID, instr int32) error {
	in := &l.IR.Instrs[instr]
	if err := l.readInputs(in); err != nil {
		return err
	}
	// only is the one value that comes in, and root the one low byte.
	only, root, first := tileir.NoValue, tileir.NoValue, true
	for _, input := range l.inputs {
		text := l.IR.Source(input.Value)
		if text == in.Name {
			continue
		}
		v := l.integer(operand{l.typeOf(instr), text}, input.From)
		if v == tileir.NoValue {
			only, root = v, v
			break
		}
		if first {
			only, root, first = l.values[v].same, l.Model.RootOf(v), false
		}
		if only != l.values[v].same {
			only = tileir.NoValue
		}
		if root != l.Model.RootOf(v) {
			root = tileir.NoValue
		}
	}
	switch {
	case only != tileir.NoValue:
		l.instrs[instr].value = only
	case root != tileir.NoValue:
		l.opaque = append(l.opaque, opaquePhi{instr, root})
	default:
		l.addParam(b, instr, operand{l.typeOf(instr), in.Name}, tileir.Integer)
	}
	return nil
}
