package x86

import (
	"strings"

	"github.com/tilecfg/tilecfg/mir"
)

// IsPure reports whether an instruction is integer arithmetic on virtual registers that
// cannot fault, and changes nothing but its one result and the flags. It errs towards false.
func IsPure(f *mir.Function, in *mir.Instr) bool {
	if in.Kind != mir.Other && in.Kind != mir.Copy && in.Kind != mir.ImplicitDef || in.Def != mir.NoReg && !f.Class(in.Def).IsGeneral() {
		return false
	}
	opcode, code := in.Opcode(), in.String()
	if strings.Contains(code[:strings.Index(code, opcode)], "$") {
		return false
	}
	for rest := code; strings.Contains(rest, "$"); {
		_, rest, _ = strings.Cut(rest, "$")
		if !strings.HasPrefix(rest, "noreg") && (!strings.HasPrefix(rest, "eflags") || in.Kind == mir.Copy) {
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
		return strings.HasPrefix(form, "r") && in.Def != mir.NoReg
	case "ADD", "SUB", "AND", "ANDN", "OR", "XOR", "NEG", "NOT", "INC", "DEC", "IMUL", "SHL", "SHR", "SAR", "SHLX", "SHRX", "SARX", "CMOV", "CMP", "TEST":
		return opcode[width] != '8' // the clamp and the guard own the 8-bit forms
	}
	return false
}

// ReadsFlags reports whether an instruction reads $eflags.
func ReadsFlags(in *mir.Instr) bool {
	code := in.String()
	return strings.Contains(code, "implicit $eflags") || strings.Contains(code, "implicit killed $eflags")
}

// SetsFlags reports whether an instruction changes $eflags.
func SetsFlags(in *mir.Instr) bool {
	code := in.String()
	return strings.Contains(code, "def $eflags") || strings.Contains(code, "dead $eflags") || strings.HasPrefix(code, "$eflags")
}

// FlagsSetter returns the instruction whose flags are current at a position, if it is not far up the block.
func FlagsSetter(f *mir.Function, at mir.Position) (mir.Position, bool) {
	const farthest = 64
	for passed := 0; at.Index > 0 && passed < farthest; {
		at.Index--
		if in := f.At(at); SetsFlags(in) {
			return at, true
		} else if in.Kind != mir.Debug {
			passed++
		}
	}
	return at, false
}
