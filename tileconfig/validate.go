package tileconfig

import (
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
)

// validate checks the form of the input, on which the other phases rely.
func (p *pass) validate() error {
	slotSizes := map[int32]int32{}
	for _, object := range p.f.StackObjects() {
		slotSizes[object.ID] = object.Size
	}
	var operands []machine.Operand
	for b := range machine.BlockID(len(p.f.Blocks)) {
		for i := range p.f.Blocks[b].Instrs {
			at := machine.Position{Block: b, Index: int32(i)}
			in := p.f.At(at)
			operands = operands[:0]
			if in.Def != machine.NoReg || in.IsPseudo() || in.Kind == machine.Copy {
				operands = p.f.ReadOperands(operands, in)
			}
			if err := p.checkInstr(in, operands, slotSizes); err != nil {
				return err
			}
			if err := p.checkDominance(at, operands); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) checkInstr(in *machine.Instr, operands []machine.Operand, slotSizes map[int32]int32) error {
	tile, definesTile := in.DefinedTile()
	switch {
	case in.Def != machine.NoReg && p.f.Class(in.Def) == machine.Tile:
		return p.f.Errorf(in, "%s is a virtual tile, but tileconfig runs after allocation; run all of tilecfg instead", p.f.RegName(in.Def))
	case in.Kind == machine.Copy && definesTile:
		return p.f.Errorf(in, "no instruction can copy a tile to $tmm%d; store it and load it instead", tile)
	case !in.IsPseudo():
		return nil
	case in.Kind == machine.LoadConfig:
		if operands[0].Kind != machine.StackRef || slotSizes[operands[0].Value] < palette.ConfigSize ||
			operands[2].Kind != machine.NoRegister || !operands[3].Is(machine.Immediate, 0) {
			return p.f.Errorf(in, "this config is not at the start of a stack slot of %d bytes; list one under stack: and write `%s %%stack.N, 1, $noreg, 0, $noreg`", palette.ConfigSize, in.Opcode())
		}
		return nil
	case in.Kind.DefinesTile() && !definesTile:
		return p.f.Errorf(in, "the result of %s is not a tile register; write `$tmmN = %[1]s ...`", in.Opcode())
	}
	if err := p.checkShapeOperands(in, operands); err != nil {
		return err
	}
	sources := x86.TileSources(in, operands)
	for _, source := range sources {
		if source.Kind != machine.PhysTile {
			return p.f.Errorf(in, "%s is not a tile register; use $tmm0 to $tmm7", in.Text(source))
		}
	}
	if in.Kind == machine.TileDot {
		if c, a, b := sources[0].Value, sources[1].Value, sources[2].Value; int(c) != tile || c == a || c == b || a == b {
			return p.f.Errorf(in, "the hardware rejects these registers; give %s three different ones, with the result in the first", in.Opcode())
		}
	}
	return nil
}

func (p *pass) checkShapeOperands(in *machine.Instr, operands []machine.Operand) error {
	for _, operand := range operands[:in.Kind.ShapeOperands()] {
		_, usable := generalRegisters[in.Text(operand)]
		p.hasPhysicalShapes = p.hasPhysicalShapes || usable
		if operand.HasLowByte() {
			_, defined := p.f.Def(operand.Reg())
			usable = defined && p.f.Class(operand.Reg()).IsGeneral()
		}
		if !usable || operand.IsUndef() {
			return p.f.Errorf(in, "the shape %s is not a general register with a value; put it in one of 16 bits", in.Text(operand))
		}
	}
	return nil
}

// checkDominance also rules out cycles of copies, which could not be traced.
func (p *pass) checkDominance(at machine.Position, operands []machine.Operand) error {
	in := p.f.At(at)
	for i, operand := range operands {
		use, r := at, operand.Reg()
		if r == machine.NoReg || operand.IsUndef() {
			continue
		}
		if in.Kind == machine.Phi {
			pred, ok := p.f.BlockNumbered(operands[i+1].Value)
			if !ok {
				return p.f.Errorf(in, "there is no block %s; list each predecessor once", in.Text(operands[i+1]))
			}
			use = machine.Position{Block: pred, Index: int32(len(p.f.Blocks[pred].Instrs))}
		}
		def, defined := p.f.Def(r)
		switch {
		case !p.flow.Reachable(use.Block), defined && def == at && in.Opcode() == "INLINEASM":
		case !defined, !p.flow.Dominates(def.Block, use.Block), def.Block == use.Block && def.Index >= use.Index:
			return p.f.Errorf(in, "%s is not defined on every path to this use; define it earlier, or add a phi", p.f.RegName(r))
		}
	}
	return nil
}

// checkConstant takes the value of a pseudo's i-th shape operand.
func (p *pass) checkConstant(in *machine.Instr, i int, v value) error {
	switch {
	case v.kind != constant:
	case i == 0 && !v.fits(0):
		return p.f.Errorf(in, "the hardware rejects a tile of %d rows; use 1 to %d", v.n, palette.MaxRows)
	case i > 0 && (!v.fits(1) || v.n%4 != 0 && in.Kind != machine.TileZero):
		return p.f.Errorf(in, "the hardware rejects a tile of %d bytes per row; use a multiple of 4 up to %d", v.n, palette.MaxColsb)
	}
	return nil
}
