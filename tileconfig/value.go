package tileconfig

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/palette"
)

// value is a row count or a byte count. Equal values are equal at run time.
type value struct {
	kind    valueKind
	quarter bool // a quarter of what the other fields say
	n       int32
	at      machine.Position
}

type valueKind uint8

const (
	unknown       valueKind = iota // it has not been computed yet
	constant                       // n
	virtual                        // the low byte of virtual register n, which is defined at at
	computed                       // what the instruction at at puts in physical register n
	entryRegister                  // what physical register n holds at the start of at.Block
	entrySlot                      // what stack slot n holds there
)

// shape is rows and colsb, in that order.
type shape [2]value

func constantValue(n int32) value { return value{kind: constant, n: n & 0xffff} }

// fits is false for a constant that ldtilecfg rejects as a half of a shape.
func (v value) fits(half int) bool {
	return v.kind != constant || 1 <= v.n && v.n <= [...]int32{palette.MaxRows, palette.MaxColsb}[half]
}

func (v value) quartered() value {
	switch {
	case v.kind == constant:
		v.n /= 4
	case v.quarter:
		return value{}
	default:
		v.quarter = true
	}
	return v
}

func (v value) whole() value {
	v.quarter = false
	return v
}

// valueOf looks through copies, and through the shift of [Slot.Quarter].
func (p *pass) valueOf(r machine.Reg) value {
	v := p.originOf(r)
	if v.kind == virtual && p.f.At(v.at).Opcode() == "SHR8ri" {
		if operands := p.f.ReadOperands(nil, p.f.At(v.at)); len(operands) == 2 && p.isInteger(operands[0]) && operands[1].Is(machine.Immediate, 2) {
			return p.originOf(operands[0].Reg()).quartered()
		}
	}
	return v
}

func (p *pass) isInteger(operand machine.Operand) bool {
	return operand.HasLowByte() && !operand.IsUndef() && p.f.Class(operand.Reg()).IsGeneral()
}

func (p *pass) originOf(r machine.Reg) value {
	origin := p.origins.Of(r)
	if origin.Root == machine.NoReg {
		return constantValue(origin.Constant)
	}
	def, _ := p.f.Def(origin.Root)
	return value{kind: virtual, n: int32(origin.Root), at: def}
}

// before returns v as it is known just before the instruction at a position, which lies above its use.
func (p *pass) before(v value, at machine.Position) value {
	if (v.kind == virtual || v.kind == computed) && v.at.Block == at.Block && v.at.Index >= at.Index && p.f.At(v.at).Kind != machine.Phi {
		return value{}
	}
	return v
}

// across returns a value of the start of a block as it is known at the end of a predecessor.
func (p *pass) across(v value, b, pred machine.BlockID, phis phiInputs) value {
	var earlier value
	switch {
	case v.kind == entryRegister:
		earlier = p.blocks[pred].exit.register(v.n)
	case v.kind == entrySlot:
		earlier = p.blocks[pred].exit.load(v.n)
	case v.kind != virtual || v.at.Block != b:
		return v
	default:
		if input, ok := phis.find(p.f, v.at, pred); ok && p.isInteger(input) {
			earlier = p.valueOf(input.Reg())
		} else if ok {
			earlier = constantValue(0) // undefined, so the entry stays empty
		}
	}
	if v.quarter {
		return earlier.quartered()
	}
	return earlier
}

// phiInputs indexes the phis that shapes come from, as one may have thousands of inputs.
type phiInputs map[machine.Position]map[int32]machine.Operand

func (phis phiInputs) find(f *machine.Function, phi machine.Position, pred machine.BlockID) (machine.Operand, bool) {
	if phis[phi] == nil {
		phis[phi] = map[int32]machine.Operand{}
		for operands := f.Operands(f.At(phi)); len(operands) > 0; operands = operands[2:] {
			phis[phi][operands[1].Value] = operands[0]
		}
	}
	input, ok := phis[phi][f.Blocks[pred].Number]
	return input, ok
}

// namedShape returns the shape that a pseudo names for its result and first source (0), or for A (1) or B (2).
func (e *event) namedShape(source int) shape {
	switch source {
	case 1:
		return shape{e.named[0], e.named[2]}
	case 2:
		return shape{e.named[2].quartered(), e.named[1]}
	}
	return shape{e.named[0], e.named[1]}
}

// shapeName spells the shape of a demand as its instruction names it.
func (p *pass) shapeName(d demand) string {
	operands, names := p.f.Operands(d.by.in), [2]string{}
	for half, i := range [...][2]int{{0, 1}, {0, 2}, {2, 1}}[d.source] {
		switch v := d.by.namedShape(d.source)[half]; {
		case v.kind == constant:
			names[half] = strconv.Itoa(int(v.n))
		case d.source == 2 && half == 0:
			names[half] = "(" + d.by.in.Text(operands[i]) + "/4)"
		default:
			names[half] = d.by.in.Text(operands[i])
		}
	}
	return names[0] + "x" + names[1]
}
