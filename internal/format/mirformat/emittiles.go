package mirformat

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// writeOp writes a pseudo of the program, in its own place or as a Repeat.
func (e *emitter) writeOp(in *machine.Instr, edit *tileir.Edit) {
	line, operands, sources := e.edit.Add(), e.Source.Operands(in), e.virtual
	switch {
	case !in.Kind.DefinesTile():
		line.Text(in.Results())
	case edit.Kind == tileir.Run:
		e.result(line, edit.Dst, in.Def)
	default:
		e.result(line, edit.Dst, machine.NoReg)
	}
	firstTile, tiles := in.Kind.TileOperands()
	if e.form == Final {
		operands = operands[in.Kind.ShapeOperands():]
		if line.Text(e.Source.RealOpcode(in)); x86.NeedsEVEX(in, operands) {
			line.Text("_EVEX")
		}
	} else {
		line.Text(in.Opcode())
		firstTile += in.Kind.ShapeOperands()
	}
	// The sources are named as they were before the result took its register.
	sources, e.virtual = e.virtual, sources
	for i, operand := range operands {
		if i > 0 {
			line.Text(",")
		}
		line.Text(" ")
		switch {
		case firstTile <= i && i < firstTile+tiles:
			e.source(line, edit.Srcs[i-firstTile])
		case operand.IsUndef():
			line.Text("undef ").Text(in.Text(operand))
		default:
			line.Text(in.Text(operand))
		}
	}
	suffix, separator := e.Source.Suffix(in), ", "
	if len(operands) == 0 {
		separator = " "
	}
	if e.virtual = sources; in.Kind.DefinesTile() {
		e.pin(line, separator, edit.Dst)
	}
	if len(operands) == 0 && !e.Source.FileRenamesTiles() {
		suffix = strings.TrimPrefix(suffix, ",")
	}
	if edit.Kind == tileir.Run {
		line.Text(suffix).EndInPlaceOf(in)
		return
	}
	// A debug number names one instruction.
	if before, after, numbered := strings.Cut(suffix, ", debug-instr-number "); numbered {
		suffix = before + strings.TrimLeft(after, "0123456789")
	}
	line.Text(suffix).End()
}

// writeNewOp writes a zero, a spill or a reload.
func (e *emitter) writeNewOp(edit *tileir.Edit) {
	shape := e.shapeOperands(edit)
	if edit.Kind == tileir.ZeroTile {
		e.pin(e.opcode(e.result(e.edit.Add(), edit.Dst, machine.NoReg), tileir.TILEZERO, shape), " ", edit.Dst).End()
		return
	}
	e.needStride()
	if edit.Kind == tileir.Reload {
		line := e.opcode(e.result(e.edit.Add(), edit.Dst, machine.NoReg), tileir.TILELOADD, shape)
		e.pin(e.slotAddress(line, edit.From), ", ", edit.Dst).End()
		return
	}
	e.source(e.slotAddress(e.opcode(e.edit.Add(), tileir.TILESTORED, shape), edit.To).Text(", "), edit.Srcs[0]).End()
}

// pin names a result again as an implicit operand, which keeps llc from giving it another register.
func (e *emitter) pin(line machine.Line, separator string, r tileir.Reg) machine.Line {
	if e.form == Final && e.Source.FileRenamesTiles() {
		line.Text(separator).Text("implicit-def $tmm").Int(int(r))
	}
	return line
}

// wordBytes is the size of the moves that stand for a tile instruction where none may run. Any x86-64 target has them.
const wordBytes = 8

func (e *emitter) writeSlotMove(edit *tileir.Edit) {
	word := func(line machine.Line, slot tileir.Slot, offset int) machine.Line {
		return line.Text("%stack.").Int(int(e.slot0) + int(slot)).Text(", 1, $noreg, ").Int(offset).Text(", $noreg")
	}
	for offset := 0; offset < palette.TileBytes; offset += wordBytes {
		if edit.Kind == tileir.ClearSlot {
			word(e.edit.Add().Text("MOV64mi32 "), edit.To, offset).Text(", 0").End()
			continue
		}
		r := e.edit.NewReg()
		word(e.edit.Add().Reg(r).Text(":gr64 = MOV64rm "), edit.From, offset).End()
		word(e.edit.Add().Text("MOV64mr "), edit.To, offset).Text(", ").Reg(r).End()
	}
}

// result writes a tile result. As a virtual register it is name, or a new one if that is NoReg.
func (e *emitter) result(line machine.Line, r tileir.Reg, name machine.Reg) machine.Line {
	if e.form != VirtualTiles {
		return line.Text("$tmm").Int(int(r)).Text(" = ")
	}
	if name == machine.NoReg {
		name = e.edit.NewReg()
	}
	e.virtual[r] = name
	return line.Reg(name).Text(":tile = ")
}

// source writes a tile source. It is undef so that llc, which does not see our liveness, has nothing to verify.
func (e *emitter) source(line machine.Line, r tileir.Reg) machine.Line {
	if e.form == VirtualTiles {
		return line.Reg(e.virtual[r])
	}
	return line.Text("undef $tmm").Int(int(r))
}

// shapeOperands widens the shape of a new instruction, if it is to be a pseudo.
func (e *emitter) shapeOperands(edit *tileir.Edit) (operands [2]machine.Reg) {
	if e.form == Final {
		return operands
	}
	for half, size := range edit.Sizes {
		operands[half] = e.edit.NewReg()
		if n, ok := size.Constant(); ok {
			e.edit.Add().Reg(operands[half]).Text(":gr16 = MOV16ri ").Int(int(int16(n))).End()
			continue
		}
		wide := e.edit.NewReg()
		e.edit.Add().Reg(wide).Text(":gr32 = MOVZX32rr8 ").Reg(e.reg(size.Value())).End()
		e.edit.Add().Reg(operands[half]).Text(":gr16 = COPY ").Reg(wide).Text(".sub_16bit").End()
	}
	return operands
}

func (e *emitter) opcode(line machine.Line, mnemonic tileir.Mnemonic, shape [2]machine.Reg) machine.Line {
	separator := " "
	if e.form == Final {
		line.Text(mnemonic.String())
	} else {
		line.Text(machine.PseudoOpcode(mnemonic.String())).Text(" ").Reg(shape[0]).Text(", ").Reg(shape[1])
		separator = ", "
	}
	if mnemonic != tileir.TILEZERO {
		line.Text(separator)
	}
	return line
}

// needStride sets up the stride of a slot. Its class is one that tile instructions can encode with or without APX.
func (e *emitter) needStride() {
	if e.stride == machine.NoReg {
		e.stride = e.edit.NewReg()
		e.edit.Add().Reg(e.stride).Text(":gr64_norex2_nosp = MOV32ri64 ").Int(palette.MaxColsb).End()
	}
}

func (e *emitter) slotAddress(line machine.Line, slot tileir.Slot) machine.Line {
	return line.Text("%stack.").Int(int(e.slot0) + int(slot)).Text(", 1, ").Reg(e.stride).Text(", 0, $noreg")
}
