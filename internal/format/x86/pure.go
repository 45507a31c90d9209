package x86

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
)

// IsPure reports whether an instruction is integer arithmetic on virtual registers that
// cannot fault, and changes nothing but its one result and the flags. It errs towards false.
func IsPure(f *machine.Function, in *machine.Instr) bool {
	if in.Kind != machine.Other && in.Kind != machine.Copy && in.Kind != machine.ImplicitDef || in.Def != machine.NoReg && !f.Class(in.Def).IsGeneral() {
		return false
	}
	opcode, code := in.Opcode(), in.String()
	if strings.Contains(code[:strings.Index(code, opcode)], "$") {
		return false
	}
	for rest := code; strings.Contains(rest, "$"); {
		_, rest, _ = strings.Cut(rest, "$")
		if !strings.HasPrefix(rest, "noreg") && (!strings.HasPrefix(rest, "eflags") || in.Kind == machine.Copy) {
			return false
		}
	}
	switch opcode {
	case "COPY", "IMPLICIT_DEF", "SUBREG_TO_REG", "INSERT_SUBREG", "SETCCr":
		return true
	}
	width := strings.IndexAny(opcode, "0123456789")
	if width < 0 || strings.Contains(opcode, "m") {
		return false
	}
	switch opcode[:width] {
	case "MOV", "MOVZX", "MOVSX", "LEA":
		form := strings.TrimLeft(opcode[width:], "0123456789_")
		return strings.HasPrefix(form, "r") && in.Def != machine.NoReg
	case "ADD", "SUB", "AND", "ANDN", "OR", "XOR", "NEG", "NOT", "INC", "DEC", "IMUL", "SHL", "SHR", "SAR", "SHLX", "SHRX", "SARX", "CMOV", "CMP", "TEST":
		return opcode[width] != '8' // the clamp and the guard own the 8-bit forms
	}
	return false
}

// FlagsSetter returns the instruction whose flags are current at a position, if it is not far up the block.
func FlagsSetter(f *machine.Function, at machine.Position) (machine.Position, bool) {
	const farthest = 64
	for passed := 0; at.Index > 0 && passed < farthest; {
		at.Index--
		if in := f.At(at); SetsFlags(in) {
			return at, true
		} else if in.Kind != machine.Debug {
			passed++
		}
	}
	return at, false
}
