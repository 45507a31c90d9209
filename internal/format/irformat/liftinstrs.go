package irformat

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

func (l *lifter) liftTileInstr(b tileir.BlockID, instr int32) error {
	ir, in := l.IR, &l.IR.Instrs[instr]
	lifted := tileir.Instr{Mnemonic: l.instrs[instr].mnemonic}
	lifted.Op = lifted.Mnemonic.Op()
	texts, count := arguments(ir, ir.Inside(l.instrs[instr].arguments))
	sizes, tiles := lifted.Op.Arity()
	if lifted.Op == tileir.Store {
		texts[sizes] = texts[count-1]
	}
	var args [maxArguments]tileir.Value
	for i, text := range texts[:sizes+tiles] {
		var ok bool
		switch {
		case text.Empty():
		case i < sizes:
			args[i] = l.size(ir.Source(text), in.Block)
			ok = args[i] != tileir.NoValue && !l.Model.IsTile(args[i])
		default:
			args[i], ok = l.tile(text)
			ok = ok && hasTileType(ir, text)
		}
		if !ok {
			return l.undefined(in, text)
		}
	}
	if v := l.add(b, instr, lifted, args[:sizes+tiles]...); v != tileir.NoValue {
		l.spell(v, operand{llvmir.TileType, in.Name})
	}
	return nil
}

// hasTileType reports whether the argument that ends in a value starts with the type of a tile.
func hasTileType(ir *llvmir.Function, value llvmir.Range) bool {
	first := value.First
	for ir.Tokens[first-1].Kind != ',' && ir.Tokens[first-1].Kind != '(' {
		first--
	}
	return first < value.First && ir.Text(first) == llvmir.TileType
}

func (l *lifter) size(text string, user graph.Node) tileir.Value {
	for _, v := range l.lastSizes {
		if v != tileir.NoValue && l.values[v].text == text {
			return v
		}
	}
	v := l.integer(operand{sizeType, text}, user)
	if l.isConstant(v) {
		l.lastSizes = [2]tileir.Value{v, l.lastSizes[0]}
	}
	return v
}

func (l *lifter) undefined(in *llvmir.Instr, value llvmir.Range) error {
	return l.IR.Errorf(in.Keyword, "%.40q is not defined before this use, or has another type; check the file with opt -passes=verify", l.IR.Source(value))
}

// tile returns the value of a tile operand.
func (l *lifter) tile(value llvmir.Range) (tileir.Value, bool) {
	text := l.IR.Source(value)
	if instr := definition(l.IR, text); instr != llvmir.None {
		return l.instrs[instr].value, l.Model.IsTile(l.instrs[instr].value)
	}
	return tileir.NoValue, isUndefined(text)
}

func isUndefined(text string) bool { return text == "undef" || text == "poison" }

func (l *lifter) effectsOf(instr int32) tileir.Effects {
	if l.config != "" {
		site, ok := l.IR.CallSite(&l.IR.Instrs[instr])
		if ok && !site.Args.Empty() && l.IR.Text(site.Args.End-1) == l.config {
			return tileir.SharedCall
		}
	}
	effects := l.facts.Effects(instr)
	if effects&tileir.WipesTiles != 0 && isFunctionCall(l.IR, instr) {
		l.instrs[instr].role = wipingCall
	}
	return effects
}

func isFunctionCall(ir *llvmir.Function, instr int32) bool {
	site, isCall := ir.CallSite(&ir.Instrs[instr])
	return isCall && !site.Asm && !strings.HasPrefix(site.Name, "llvm.")
}

func (l *lifter) liftOther(b tileir.BlockID, instr int32) {
	in, info := &l.IR.Instrs[instr], &l.instrs[instr]
	if info.need == needRecipe {
		if f, ok := parseFormula(l.IR, in); ok && l.liftFormula(b, instr, f) {
			return
		}
	}
	var lifted tileir.Instr
	switch {
	case in.Op == llvmir.Other: // it has no effects
	case info.arguments != 0:
		callee, _, _ := l.IR.Callee(in)
		intrinsic, _ := llvmir.FindIntrinsic(callee)
		lifted.Op, lifted.Mnemonic = tileir.FixedTile, intrinsic.Mnemonic
		if intrinsic.Mnemonic.Op() == tileir.FixedConfig {
			lifted.Op = tileir.FixedConfig
		}
	default:
		lifted.Effects = l.effectsOf(instr)
	}
	if lifted.Op == tileir.Opaque && lifted.Effects == 0 && info.need == notNeeded {
		return
	}
	if v := l.add(b, instr, lifted); v != tileir.NoValue {
		l.spell(v, operand{l.typeOf(instr), in.Name})
	}
}
