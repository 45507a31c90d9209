package machine

import (
	"math"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/palette"
)

// OperandKind says what an operand's Value means.
type OperandKind uint8

// The kinds of operand.
const (
	Opaque     OperandKind = iota // a symbol or anything else that only has its text
	Virtual                       // Value is a Reg
	PhysTile                      // Value is N in $tmmN
	Physical                      // any other physical register
	NoRegister                    // $noreg
	Immediate                     // Value is the number, which fits in 32 bits
	BlockRef                      // Value is N in %bb.N
	StackRef                      // Value is N in %stack.N
)

// Operand is an explicit operand to the right of an opcode.
type Operand struct {
	Value int32
	Kind  OperandKind
	flags operandFlags

	length uint16
	start  uint32 // in Instr.raw, after any flags
}

type operandFlags uint8

const (
	flagUndef operandFlags = 1 << iota
	flagHighPart
)

// Reg returns the operand's virtual register, or NoReg.
func (o Operand) Reg() Reg {
	if o.Kind != Virtual {
		return NoReg
	}
	return Reg(o.Value)
}

// IsUndef reports whether the operand is flagged undef.
func (o Operand) IsUndef() bool { return o.flags&flagUndef != 0 }

// HasLowByte reports whether the operand is a virtual register, or a part of one that starts at its low byte.
func (o Operand) HasLowByte() bool { return o.Kind == Virtual && o.flags&flagHighPart == 0 }

// Is reports whether the operand has the given kind and value.
func (o Operand) Is(kind OperandKind, value int32) bool { return o.Kind == kind && o.Value == value }

// Text returns one of the instruction's operands without its flags.
func (in *Instr) Text(o Operand) string { return in.raw[o.start : o.start+uint32(o.length)] }

// Operands returns the operands of a tile instruction, a phi or a direct jump, and nil for any other.
func (f *Function) Operands(in *Instr) []Operand {
	first, pool := in.firstOperand, f.inherited
	if int(first) >= len(pool) {
		first, pool = first-uint32(len(pool)), f.operands
	}
	return pool[first : first+in.operandCount : first+in.operandCount]
}

// ReadOperands appends the operands of any instruction to buffer.
func (f *Function) ReadOperands(buffer []Operand, in *Instr) []Operand {
	buffer, _ = scanOperands(buffer, in, &f.regs, false)
	return buffer
}

// DefinedTile returns N if the instruction's result is $tmmN.
func (in *Instr) DefinedTile() (int, bool) {
	results := in.Results()
	if dollar := strings.IndexByte(results, '$'); dollar >= 0 {
		return physTile(word(results[dollar+1:]))
	}
	return 0, false
}

// Suffix returns what follows the operands: implicit registers, debug locations and memory operands.
func (f *Function) Suffix(in *Instr) string {
	end := int(in.start) + int(in.opcodeAt) + len(in.Opcode())
	if operands := f.Operands(in); len(operands) > 0 {
		last := operands[len(operands)-1]
		end = int(last.start) + int(last.length)
	}
	return trimCode(in.raw[end:])
}

func physTile(name string) (int, bool) {
	if len(name) == 4 && name[:3] == "tmm" && name[3]-'0' < palette.Tiles {
		return int(name[3] - '0'), true
	}
	return 0, false
}

var endsOperand = [256]bool{',': true, ';': true, '\n': true, '\r': true, ':': true, '(': true, ')': true, '"': true, '/': true, '{': true}

// scanOperands adds the registers that are new to the table if define is set.
// It also returns the offset in raw at which it found an empty operand, or -1.
func scanOperands(operands []Operand, in *Instr, regs *regTable, define bool) ([]Operand, int) {
	raw := in.raw
	i := int(in.start) + int(in.opcodeAt)
	i += len(word(raw[i:]))
	for first := true; ; first = false {
		var operand Operand
		i = skipBlanks(raw, i)
		if strings.HasPrefix(raw[i:], "killed %") { // by far the most common flag
			i += len("killed ")
		}
		for ; i < len(raw) && raw[i] >= 'a'; i = skipBlanks(raw, i) {
			flag := word(raw[i:])
			switch flag {
			case "implicit", "implicit-def", "debug-location", "debug-instr-number", "pcsections", "mmra", "pre-instr-symbol", "post-instr-symbol":
				return operands, -1
			case "undef":
				operand.flags |= flagUndef
			case "killed", "renamable", "internal", "debug-use", "dead", "def", "early-clobber":
			default:
				flag = ""
			}
			if i += len(flag); flag == "" {
				break
			}
		}
		end := operandEnd(raw, i)
		text := trimRight(raw[i:end])
		if text == "" {
			if first && !strings.HasPrefix(raw[end:], ",") {
				return operands, -1
			}
			return operands, i
		}
		operand.start, operand.length = uint32(i), uint16(min(len(text), math.MaxUint16))
		if len(text) > math.MaxUint16 {
			return operands, i
		}
		operand.read(text, regs, define)
		operands = append(operands, operand)
		if end == len(raw) || raw[end] != ',' {
			return operands, -1
		}
		i = end + 1
	}
}

func operandEnd(raw string, i int) int {
	for depth := 0; ; {
		for i < len(raw) && !endsOperand[raw[i]] {
			i++
		}
		if i == len(raw) {
			return i
		}
		switch c := raw[i]; {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth <= 0, c == ';', c == '\n', c == '\r', c == '{', strings.HasPrefix(raw[i:], "::"):
			return i
		}
		i = skipQuoted(raw, i)
	}
}

func (o *Operand) read(text string, regs *regTable, define bool) {
	switch c := text[0]; {
	case c == '%':
		o.readPercent(text, regs, define)
	case text == "$noreg", text == "_":
		o.Kind = NoRegister
	case c == '$':
		o.Kind = Physical
		if tile, ok := physTile(word(text[1:])); ok {
			o.Kind, o.Value = PhysTile, int32(tile)
		}
	case isDigit(c), c == '-':
		if value, digits := leadingNumber(text); value >= 0 && digits == len(text) {
			o.Kind, o.Value = Immediate, value
		} else if value, err := strconv.ParseInt(text, 10, 32); err == nil {
			o.Kind, o.Value = Immediate, int32(value)
		}
	}
}

func (o *Operand) readPercent(text string, regs *regTable, define bool) {
	if name := regName(text); name != "" {
		r := regs.find(name)
		if r == NoReg && define {
			r = regs.intern(name)
		}
		if r != NoReg {
			o.Kind, o.Value = Virtual, int32(r)
		}
		if rest := text[1+len(name):]; rest != "" && strings.HasSuffix(word(rest[1:]), "_hi") {
			o.flags |= flagHighPart
		}
	} else if number, ok := strings.CutPrefix(text, "%bb."); ok {
		o.Kind = BlockRef
		o.Value, _ = leadingNumber(number)
	} else if number, ok := strings.CutPrefix(text, "%stack."); ok {
		o.Kind = StackRef
		o.Value, _ = leadingNumber(number)
	}
}
