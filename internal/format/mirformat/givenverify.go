package mirformat

import (
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
)

type givenVerifier struct{ *machine.Function }

// verifyGiven checks the form of a function with allocated tiles.
func verifyGiven(f *machine.Function) error {
	v := givenVerifier{f}
	slotSizes := map[int32]int32{}
	for _, object := range v.StackObjects() {
		slotSizes[object.ID] = object.Size
	}
	var operands []machine.Operand
	for b := range machine.BlockID(len(v.Blocks)) {
		for i := range v.Blocks[b].Instrs {
			at := machine.Position{Block: b, Index: int32(i)}
			in := v.At(at)
			operands = operands[:0]
			if in.Def != machine.NoReg || in.IsPseudo() || in.Kind == machine.Copy {
				operands = v.ReadOperands(operands, in)
			}
			if err := v.checkInstr(in, operands, slotSizes); err != nil {
				return err
			}
			if err := v.checkDominance(at, operands); err != nil {
				return err
			}
		}
	}
	if _, err := f.Graph().Nest(); err != nil {
		return f.FunctionErrorf("%v; split the function", err)
	}
	return f.VerifyFlow()
}

func (v givenVerifier) checkInstr(in *machine.Instr, operands []machine.Operand, slotSizes map[int32]int32) error {
	tile, definesTile := in.DefinedTile()
	switch {
	case in.Def != machine.NoReg && v.Class(in.Def) == machine.Tile:
		return v.Errorf(in, "%s is a virtual tile, but tileconfig runs after allocation; run all of tilecfg instead", v.RegName(in.Def))
	case in.Kind == machine.Copy && definesTile:
		return v.Errorf(in, "no instruction can copy a tile to $tmm%d; store it and load it instead", tile)
	case !in.IsPseudo():
		return nil
	case in.Kind == machine.LoadConfig:
		if operands[0].Kind != machine.StackRef || slotSizes[operands[0].Value] < palette.ConfigSize ||
			operands[2].Kind != machine.NoRegister || !operands[3].Is(machine.Immediate, 0) {
			return v.Errorf(in, "this config is not at the start of a stack slot of %d bytes; list one under stack: and write `%s %%stack.N, 1, $noreg, 0, $noreg`", palette.ConfigSize, in.Opcode())
		}
		return nil
	case in.Kind.DefinesTile() && !definesTile:
		return v.Errorf(in, "the result of %s is not a tile register; write `$tmmN = %[1]s ...`", in.Opcode())
	}
	if err := v.checkShapeOperands(in, operands); err != nil {
		return err
	}
	sources := x86.TileSources(in, operands)
	for _, source := range sources {
		if source.Kind != machine.PhysTile {
			return v.Errorf(in, "%s is not a tile register; use $tmm0 to $tmm7", in.Text(source))
		}
	}
	if in.Kind == machine.TileDot {
		if c, a, b := sources[0].Value, sources[1].Value, sources[2].Value; int(c) != tile || c == a || c == b || a == b {
			return v.Errorf(in, "the hardware rejects these registers; give %s three different ones, with the result in the first", in.Opcode())
		}
	}
	return nil
}

func (v givenVerifier) checkShapeOperands(in *machine.Instr, operands []machine.Operand) error {
	for _, operand := range operands[:in.Kind.ShapeOperands()] {
		_, usable := x86.GeneralNamed(in.Text(operand))
		usable = usable && operand.Kind == machine.Physical
		if operand.HasLowByte() {
			_, defined := v.Def(operand.Reg())
			usable = defined && v.Class(operand.Reg()).IsGeneral()
		}
		if !usable || operand.IsUndef() {
			return v.Errorf(in, "the shape %s is not a general register with a value; put it in one of 16 bits", in.Text(operand))
		}
	}
	return nil
}

// checkDominance also rules out cycles of copies, which could not be traced.
func (v givenVerifier) checkDominance(at machine.Position, operands []machine.Operand) error {
	in := v.At(at)
	for i, operand := range operands {
		use, r := at, operand.Reg()
		if r == machine.NoReg || operand.IsUndef() {
			continue
		}
		if in.Kind == machine.Phi {
			pred, ok := v.BlockNumbered(operands[i+1].Value)
			if !ok {
				return v.Errorf(in, "there is no block %s; list each predecessor once", in.Text(operands[i+1]))
			}
			use = machine.Position{Block: pred, Index: int32(len(v.Blocks[pred].Instrs))}
		}
		def, defined := v.Def(r)
		switch {
		case !v.Graph().Reachable(use.Block), defined && def == at && in.Opcode() == "INLINEASM":
		case !defined, !v.Graph().Dominates(def.Block, use.Block), def.Block == use.Block && def.Index >= use.Index:
			return v.Errorf(in, "%s is not defined on every path to this use; define it earlier, or add a phi", v.RegName(r))
		}
	}
	return nil
}
