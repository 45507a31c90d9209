package machine

import (
	"iter"
	"strconv"
	"strings"
)

// Reg is a virtual register, numbered densely from 0 within its function.
type Reg int32

// NoReg is the absence of a virtual register.
const NoReg Reg = -1

// Class is as much of a register class as tile allocation needs.
type Class uint8

// The register classes. Subclasses count as their general class.
const (
	NoClass Class = iota
	OtherClass
	Tile
	GR8
	GR16
	GR32
	GR64
)

// IsGeneral reports whether the class holds integers.
func (c Class) IsGeneral() bool { return c >= GR8 }

func classNamed(name string) Class {
	if general, ok := strings.CutPrefix(name, "gr"); ok && general != "" {
		switch general[0] {
		case '8':
			return GR8
		case '1':
			return GR16
		case '3':
			return GR32
		case '6':
			return GR64
		}
	}
	if name == "tile" {
		return Tile
	}
	return OtherClass
}

// Position names an instruction by its block and its index there.
type Position struct {
	Block BlockID
	Index int32
}

type regInfo struct {
	number int32 // or the complement of an index into names
	def    Position
	class  Class
}

var noDef = Position{Block: -1}

type regTable struct {
	info     []regInfo
	byNumber numberTable
	names    []string
	byName   map[string]Reg
}

// NumRegs returns the number of virtual registers.
func (f *Function) NumRegs() int { return len(f.regs.info) }

// Class returns the class of r.
func (f *Function) Class(r Reg) Class { return f.regs.info[r].class }

// Def returns where r is defined, if it is.
func (f *Function) Def(r Reg) (Position, bool) {
	def := f.regs.info[r].def
	return def, def != noDef
}

// At returns the instruction at a position.
func (f *Function) At(p Position) *Instr { return &f.Blocks[p.Block].Instrs[p.Index] }

// RegName returns the name of r, such as %7.
func (f *Function) RegName(r Reg) string { return string(f.regs.appendName(nil, r)) }

// RegNamed returns the register with a name such as %7.
func (f *Function) RegNamed(name string) (Reg, bool) {
	r := f.regs.find(strings.TrimPrefix(name, "%"))
	return r, r != NoReg
}

// Counterpart returns the register of f that has the name of another function's register, or NoReg.
func (f *Function) Counterpart(other *Function, r Reg) Reg {
	number := other.regs.info[r].number
	if number < 0 {
		return f.regs.find(other.regs.names[^number])
	}
	if id, ok := f.regs.byNumber.find(number); ok {
		return Reg(id)
	}
	return NoReg
}

func (t *regTable) appendName(to []byte, r Reg) []byte {
	to = append(to, '%')
	if number := t.info[r].number; number >= 0 {
		return strconv.AppendInt(to, int64(number), 10)
	}
	return append(to, t.names[^t.info[r].number]...)
}

// find takes a name without its percent sign.
func (t *regTable) find(name string) Reg {
	if number, digits := leadingNumber(name); number >= 0 && digits == len(name) {
		if id, ok := t.byNumber.find(number); ok {
			return Reg(id)
		}
	} else if r, ok := t.byName[name]; ok {
		return r
	}
	return NoReg
}

func (t *regTable) intern(name string) Reg {
	if r := t.find(name); r != NoReg {
		return r
	}
	if number, digits := leadingNumber(name); number >= 0 && digits == len(name) {
		return t.add(number)
	}
	if t.byName == nil {
		t.byName = map[string]Reg{}
	}
	r := t.add(^int32(len(t.names)))
	t.names, t.byName[name] = append(t.names, name), r
	return r
}

func (t *regTable) add(number int32) Reg {
	r := Reg(len(t.info))
	t.info = append(t.info, regInfo{number: number, def: noDef})
	if number >= 0 {
		t.byNumber.set(number, int32(r))
	}
	return r
}

// regName returns the name of the virtual register that s starts with, after its
// percent sign. It returns "" for the other things that start with one.
func regName(s string) string {
	name := word(s[1:])
	if name != "" && !isDigit(name[0]) && strings.HasPrefix(s[1+len(name):], ".") {
		switch name {
		case "bb", "stack", "fixed-stack", "ir", "ir-block", "const", "jump-table", "subreg":
			return ""
		}
	}
	return name
}

// regMentions yields the offset and name of every virtual register in an instruction's text.
func regMentions(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); i++ {
			switch text[i] {
			case '%':
				name := regName(text[i:])
				if name != "" && !yield(i, name) {
					return
				}
				i += len(name)
			case '"', '/':
				i = skipQuoted(text, i) - 1
			case ';':
				i = lineEnd(text, i) - 1
			case ':':
				if strings.HasPrefix(text[i:], "::") {
					i = lineEnd(text, i) - 1
				}
			}
		}
	}
}

// Killed yields the virtual registers that an instruction flags as read for the last time.
func (f *Function) Killed(in *Instr) iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for _, rest, found := strings.Cut(in.String(), "killed "); found; _, rest, found = strings.Cut(rest, "killed ") {
			if strings.HasPrefix(rest, "%") {
				if r := f.regs.find(regName(rest)); r != NoReg && !yield(r) {
					return
				}
			}
		}
	}
}

// Mentions yields every virtual register that an instruction defines or reads.
func (f *Function) Mentions(in *Instr) iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for _, name := range regMentions(in.raw[in.start:]) {
			if r := f.regs.find(name); r != NoReg && !yield(r) {
				return
			}
		}
	}
}
