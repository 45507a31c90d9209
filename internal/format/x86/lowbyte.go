// Package x86 holds facts about the instructions around tile code: which
// integers they pass on unchanged, and which physical registers they keep busy.
package x86

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
)

// Origin is where a register's low byte comes from.
type Origin struct {
	Root     machine.Reg // NoReg for a constant
	Constant int32       // as much of it as reaches the register
}

// Origins traces low bytes through copies, sub-registers and extensions.
type Origins struct {
	f        *machine.Function
	known    []Origin // Root is offset by 2, so that the zero value means unknown
	path     []machine.Reg
	operands []machine.Operand
}

// NewOrigins takes a function whose definitions dominate their uses.
func NewOrigins(f *machine.Function) *Origins {
	return &Origins{f: f, known: scratch.Make[Origin](f.Scratch, f.NumRegs())}
}

// Of returns the origin of the low byte of r.
func (o *Origins) Of(r machine.Reg) Origin {
	for o.known[r].Root == 0 {
		source := o.source(r)
		if source.Root == r || source.Root == machine.NoReg {
			o.known[r] = Origin{source.Root + 2, source.Constant}
			break
		}
		o.path, r = append(o.path, r), source.Root
	}
	origin := o.known[r]
	for ; len(o.path) > 0; o.path = o.path[:len(o.path)-1] {
		r = o.path[len(o.path)-1]
		switch o.f.Class(r) {
		case machine.GR8:
			origin.Constant &= 0xff
		case machine.GR16:
			origin.Constant &= 0xffff
		}
		o.known[r] = origin
	}
	return Origin{origin.Root - 2, origin.Constant}
}

// source goes back one instruction. Its Root is r if the trail ends there.
func (o *Origins) source(r machine.Reg) Origin {
	def, ok := o.f.Def(r)
	if !ok {
		return Origin{Root: r}
	}
	in := o.f.At(def)
	opcode, passed := in.Opcode(), 0
	switch opcode {
	case "MOV32r0":
		return Origin{machine.NoReg, 0}
	case "MOV32r1":
		return Origin{machine.NoReg, 1}
	case "SUBREG_TO_REG", "INSERT_SUBREG":
		passed = 1
		fallthrough
	case "EXTRACT_SUBREG":
		if strings.Contains(in.String(), "_hi") {
			return Origin{Root: r}
		}
	case "COPY", "MOV8rr", "MOV16rr", "MOV32rr", "MOV64rr",
		"MOV8ri", "MOV16ri", "MOV32ri", "MOV32ri64", "MOV64ri", "MOV64ri32", "MOV32ImmSExti8", "MOV64ImmSExti8":
	default:
		if extends := strings.HasPrefix(opcode, "MOVZX") || strings.HasPrefix(opcode, "MOVSX"); !extends || !strings.Contains(opcode, "rr") {
			return Origin{Root: r}
		}
	}
	if o.operands = o.f.ReadOperands(o.operands[:0], in); passed < len(o.operands) {
		switch operand := o.operands[passed]; {
		case operand.Kind == machine.Immediate:
			return Origin{machine.NoReg, operand.Value}
		case operand.HasLowByte() && !operand.IsUndef() && o.f.Class(operand.Reg()).IsGeneral():
			return Origin{Root: operand.Reg()}
		}
	}
	return Origin{Root: r}
}
