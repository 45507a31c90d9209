package x86

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/tileir"
)

// writing says when the instructions with one mnemonic write memory.
type writing uint8

const (
	// always is the zero value, so it is what a mnemonic gets that the table lacks.
	always writing = iota
	// toFirstOperand instructions write only their first operand, and the form of the opcode says if that is a register.
	toFirstOperand
	never
)

// writingOf is the table. It takes a mnemonic without its width, and for a vector instruction without its V, Y or Z.
func writingOf(mnemonic string) writing {
	switch mnemonic {
	case "CMP", "TEST", "BT", "LEA", "CMOV", "CCMP", "CTEST", "MUL", "IMUL", "DIV", "IDIV", "MULX", "CBW", "CWD", "CWDE", "CDQ", "CDQE", "CQO", "SETB_C",
		"PREFETCH", "PREFETCHT", "PREFETCHNTA", "PREFETCHW", "PREFETCHIT", "UCOMISS", "UCOMISD", "COMISS", "COMISD", "PTEST",
		"KORTESTB", "KORTESTW", "KORTESTD", "KORTESTQ", "KTESTB", "KTESTW", "KTESTD", "KTESTQ", "KSET",
		"SUBREG_TO_REG", "INSERT_SUBREG", "EXTRACT_SUBREG", "REG_SEQUENCE", "KILL", "FAKE_USE", "LIFETIME_START":
		return never
	case "MOV", "MOVZX", "MOVSX", "MOVBE", "ADD", "ADC", "SUB", "SBB", "INC", "DEC", "NEG", "NOT", "AND", "ANDN", "OR", "XOR", "SETCC", "SETZUCC",
		"SHL", "SHR", "SAR", "ROL", "ROR", "SHLD", "SHRD", "SHLX", "SHRX", "SARX", "RORX", "BSWAP", "BTS", "BTR", "BTC",
		"BSF", "BSR", "LZCNT", "TZCNT", "POPCNT", "BLSI", "BLSR", "BLSMSK", "BZHI", "BEXTR", "PDEP", "PEXT", "CRC",
		"MOVPDI", "MOVSS", "MOVMSKPS", "MOVMSKPD", "PMOVMSKB", "PEXTRB", "PEXTRW", "PEXTRD", "PEXTRQ",
		"CVTSS", "CVTSD", "CVTTSS", "CVTTSD", "KMOVB", "KMOVW", "KMOVD", "KMOVQ":
		return toFirstOperand
	}
	return always
}

// splitOpcode takes an opcode such as ADD64rm or VPEXTRDZrri apart. The form is 0 if it has none.
func splitOpcode(opcode string) (mnemonic string, form byte) {
	end := 0
	for end < len(opcode) && ('A' <= opcode[end] && opcode[end] <= 'Z' || opcode[end] == '_') {
		end++
	}
	for i := end; i < len(opcode) && form == 0; i++ {
		if opcode[i] >= 'a' {
			form = opcode[i]
		}
	}
	if mnemonic = opcode[:end]; strings.HasPrefix(mnemonic, "V") {
		mnemonic = strings.TrimRight(mnemonic[1:], "YZ")
	}
	return mnemonic, form
}

// IsRegisterForm reports whether an opcode's form has no operand in memory.
func IsRegisterForm(in *machine.Instr) bool { return strings.IndexByte(in.Opcode(), 'm') < 0 }

// EffectsOf returns the effects of an instruction that is no call and no tile instruction. What is not known to leave memory alone writes it.
//
// A volatile or atomic load counts as a write, since it may be how another thread's writes become visible.
// So does a change of the stack pointer, which may end some memory.
func EffectsOf(in *machine.Instr) tileir.Effects {
	switch in.Kind {
	case machine.ImplicitDef, machine.Label, machine.FrameSetup, machine.FrameDestroy:
		return 0
	case machine.Copy:
		if !setsStackPointer(in) {
			return 0
		}
	case machine.Other:
		if leavesMemoryAlone(in) && in.Accesses() == 0 && !setsStackPointer(in) {
			return 0
		}
	}
	return tileir.WritesMemory
}

func leavesMemoryAlone(in *machine.Instr) bool {
	mnemonic, form := splitOpcode(in.Opcode())
	toRegister := form == 'r' || form == 'k'
	switch writingOf(mnemonic) {
	case never:
		return true
	case toFirstOperand:
		return toRegister
	}
	// No instruction both writes memory and has a vector for its result. A scatter has a mask, but its form shows the store.
	class := in.ResultClass()
	return strings.HasPrefix(class, "vr") || strings.HasPrefix(class, "fr") || strings.HasPrefix(class, "vk") && toRegister
}

func setsStackPointer(in *machine.Instr) bool {
	if !strings.Contains(in.String(), "sp") {
		return false
	}
	for mention := range Mentions(in) {
		if mention.Defines && (mention.Name == "rsp" || mention.Name == "esp" || mention.Name == "sp") {
			return true
		}
	}
	return false
}
