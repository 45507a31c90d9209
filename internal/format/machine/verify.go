package machine

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// checkOperands makes sure that an instruction has the operands that its kind promises.
func (f *Function) checkOperands(in *Instr) error {
	operands, results := f.Operands(in), in.Results()
	want := 0
	if in.Kind == Phi || in.Kind == TileRow || in.Kind.DefinesTile() {
		want = 1
	}
	if got := strings.Count(results, "%") + strings.Count(results, "$"); got != want || got == 1 && !strings.Contains(results, "=") {
		return f.Errorf(in, "%s has %d results, not %d; correct the instruction", in.Opcode(), want, got)
	}
	switch in.Kind {
	case Branch, Jump:
		if len(operands) == 0 || operands[0].Kind != BlockRef {
			return f.Errorf(in, "%s names no block; write `%[1]s %%bb.N`", in.Opcode())
		}
	case Phi:
		wellFormed := in.Def != NoReg && len(operands)%2 == 0
		for i := 0; wellFormed && i < len(operands); i += 2 {
			wellFormed = operands[i].Kind == Virtual && operands[i+1].Kind == BlockRef
		}
		if !wellFormed {
			return f.Errorf(in, "this phi is malformed; write `%%result = PHI %%value, %%bb.N, ...`")
		}
	default:
		want = realOperandCount[in.Kind]
		if in.IsPseudo() {
			want += in.Kind.ShapeOperands()
		}
		if len(operands) != want {
			return f.Errorf(in, "%s takes %d operands, not %d; correct the instruction", in.Opcode(), want, len(operands))
		}
	}
	return nil
}

// UsesVirtualTiles reports whether the function defines a virtual tile or holds a tile pseudo.
func (f *Function) UsesVirtualTiles() bool {
	for _, info := range f.regs.info {
		if info.class == Tile && info.def != noDef {
			return true
		}
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			if f.Blocks[b].Instrs[i].IsPseudo() {
				return true
			}
		}
	}
	return false
}

// IsManaged reports whether llc has marked the function as one whose tiles it must allocate.
func (f *Function) IsManaged() bool {
	return strings.Contains(f.doc.section(keyFunctionInfo), "ManagedRA")
}

// Verify checks the SSA form, and that virtual tiles appear only where they can be allocated.
func (f *Function) Verify() error {
	f.verifyOnce.Do(func() { f.fault = f.verify(true) })
	return f.fault
}

// VerifyFlow checks only the phis and the terminators.
func (f *Function) VerifyFlow() error { return f.verify(false) }

func (f *Function) verify(operands bool) error {
	if len(f.Blocks) == 0 {
		return nil
	}
	f.Graph()
	v := verifier{Function: f, inputs: scratch.Make[phiInput](f.Scratch, len(f.Blocks))}
	for b := range BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		phisEnd, terminator := block.FirstOrdinary(), block.FirstTerminator()
		previous := Other
		for i := range block.Instrs {
			in, at := &block.Instrs[i], Position{b, int32(i)}
			var err error
			switch {
			case in.Kind == Debug:
				continue
			case in.Kind == Phi && i >= phisEnd:
				err = f.Errorf(in, "this phi follows another kind of instruction; move it to the top of its block")
			case in.Kind.IsTerminator() && i < terminator:
				err = f.Errorf(in, "instructions follow this %s; move it to the end of its block", in.Opcode())
			case in.Kind.IsTerminator() && i > terminator && (in.Kind > Jump || previous != Branch):
				err = f.Errorf(in, "this %s follows another terminator; give it a block of its own", in.Opcode())
			case in.Kind == Phi:
				err = v.checkPhi(in, b)
			case !operands:
			case in.Kind.IsTile():
				err = v.checkTileInstr(in, at)
			default:
				err = v.checkOther(in, at)
			}
			if err != nil {
				return err
			}
			previous = in.Kind
		}
	}
	return nil
}

type verifier struct {
	*Function
	inputs []phiInput // by predecessor
	phis   int32
}

type phiInput struct {
	phi   int32 // the last one that awaited an input from the block
	value Reg   // what it got, or NoReg
}

func (v *verifier) operandError(in *Instr, offsetInRaw uint32, format string, args ...any) error {
	return v.errorAt(int(in.offset+offsetInRaw-in.start), format, args...)
}

func (v *verifier) reaches(r Reg, at Position) bool {
	def := v.regs.info[r].def
	if def.Block == at.Block {
		return def.Index < at.Index || !v.graph.Reachable(at.Block)
	}
	return def != noDef && v.graph.Dominates(def.Block, at.Block)
}

func (v *verifier) unreached(in *Instr, offsetInRaw uint32) error {
	name := "%" + regName(in.raw[offsetInRaw:])
	if r, ok := v.RegNamed(name); ok {
		if def, ok := v.Def(r); ok {
			return v.operandError(in, offsetInRaw, "the definition of %s on line %d does not dominate this use; define it on every path to here, or add a phi", name, v.Line(v.At(def)))
		}
	}
	return v.operandError(in, offsetInRaw, "%s is never defined; define it, or flag the use `undef`", name)
}

func (v *verifier) checkPhi(in *Instr, b BlockID) error {
	v.phis++
	preds := v.graph.Preds(b)
	for _, pred := range preds {
		v.inputs[pred] = phiInput{v.phis, NoReg}
	}
	if b == 0 {
		return v.Errorf(in, "the entry block has a phi; put a block before it")
	}
	operands := v.Operands(in)
	for i := 0; i < len(operands); i += 2 {
		value, from := operands[i], operands[i+1]
		pred, ok := v.blockIDs.find(from.Value)
		if !ok || v.inputs[pred].phi != v.phis {
			return v.operandError(in, from.start, "%s is not a predecessor of this block; list each predecessor once", in.Text(from))
		}
		// After lowering a switch, llc lists some predecessors twice.
		if earlier := v.inputs[pred].value; earlier != NoReg && earlier != value.Reg() {
			return v.operandError(in, from.start, "this phi takes two values from %s; list each predecessor once", in.Text(from))
		}
		v.inputs[pred].value = value.Reg()
		if value.IsUndef() {
			continue
		}
		if !v.reaches(value.Reg(), Position{pred, int32(len(v.Blocks[pred].Instrs))}) {
			return v.unreached(in, value.start)
		}
		if (v.Class(value.Reg()) == Tile) != (v.Class(in.Def) == Tile) {
			return v.operandError(in, value.start, "this phi mixes tiles with other registers; give all of them the class tile")
		}
	}
	for _, pred := range preds {
		if v.inputs[pred].value == NoReg && v.graph.Reachable(pred) {
			return v.Errorf(in, "this phi has no input from its predecessor bb.%d; list each predecessor once", v.Blocks[pred].Number)
		}
	}
	return nil
}

func (v *verifier) checkTileInstr(in *Instr, at Position) error {
	operands := v.Operands(in)
	shapes, firstTile, tiles := 0, 0, 0
	if in.IsPseudo() {
		shapes = in.Kind.ShapeOperands()
		firstTile, tiles = in.Kind.TileOperands()
		firstTile += shapes
		if _, physical := in.DefinedTile(); physical || in.Kind == LoadConfig {
			return v.Errorf(in, "this MIR is from after LLVM configured or allocated the tiles; %s", HowToCut)
		}
	}
	if wantsTile := in.IsPseudo() && in.Kind.DefinesTile(); wantsTile && (in.Def == NoReg || v.Class(in.Def) != Tile) {
		return v.Errorf(in, "the result of %s is not a tile; write `%%name:tile = %[1]s ...`", in.Opcode())
	} else if !wantsTile && in.Def != NoReg && v.Class(in.Def) == Tile {
		return v.Errorf(in, "%s cannot define a virtual tile; use a pseudo that names the shape, such as PTILELOADDV", in.Opcode())
	}
	if in.IsPseudo() && in.Kind == TileRow && in.Def == NoReg {
		return v.Errorf(in, "the result of %s is not a virtual register; give it the class vr512", in.Opcode())
	}
	for i, operand := range operands {
		r := operand.Reg()
		isTile, wantsTile := r != NoReg && v.Class(r) == Tile, firstTile <= i && i < firstTile+tiles
		switch {
		case r != NoReg && !operand.IsUndef() && !v.reaches(r, at):
			return v.unreached(in, operand.start)
		case i < shapes && (!operand.HasLowByte() || !v.Class(r).IsGeneral() || !v.reaches(r, at)):
			return v.operandError(in, operand.start, "the shape %s is not a virtual general register; copy it into one of class gr16", in.Text(operand))
		case wantsTile && !isTile && (r == NoReg || !operand.IsUndef()):
			return v.operandError(in, operand.start, "%s is not a virtual tile; give it the class tile", in.Text(operand))
		case isTile && !wantsTile:
			return v.operandError(in, operand.start, "%s cannot take the virtual tile %s here; correct the instruction", in.Opcode(), in.Text(operand))
		}
	}
	return nil
}

func (v *verifier) checkOther(in *Instr, at Position) error {
	code := in.raw[in.start:]
	tiles := 0
	for i, name := range regMentions(code) {
		r := v.regs.find(name)
		isResult := r != NoReg && v.regs.info[r].def == at && (i < int(in.opcodeAt) || in.Def == NoReg || isDefOperand(code[:i]))
		if !isResult && (r == NoReg || !v.reaches(r, at)) && !hasFlag(code[:i], "undef") {
			return v.unreached(in, in.start+uint32(i))
		}
		if r != NoReg && v.Class(r) == Tile {
			tiles++
		}
	}
	switch {
	case tiles == 0:
	case in.Kind == Copy && (tiles != 2 || !v.isTileCopy(in)):
		return v.Errorf(in, "a virtual tile can only be copied to or from another, since nothing else has a known shape; go through memory")
	case in.Kind == ImplicitDef && tiles == 1 && v.definesOnlyTile(in), in.Kind == Copy:
	default:
		return v.Errorf(in, "the opcode %s has a virtual tile operand, but is not a known AMX pseudo; check its spelling and the LLVM version", in.Opcode())
	}
	return nil
}

func (v *verifier) definesOnlyTile(in *Instr) bool {
	return in.Def != NoReg && v.Class(in.Def) == Tile && strings.Count(in.Results(), "%") == 1
}

func (v *verifier) isTileCopy(in *Instr) bool {
	operands := v.ReadOperands(make([]Operand, 0, 1), in)
	return v.definesOnlyTile(in) && len(operands) == 1 && operands[0].Kind == Virtual && v.Class(operands[0].Reg()) == Tile
}

// checkEnd tells a file that was cut short from one that merely lacks its "...".
func (f *Function) checkEnd() error {
	if f.doc.closed || len(f.Blocks) == 0 {
		return nil
	}
	last := &f.Blocks[len(f.Blocks)-1]
	if !last.canFallThrough() {
		return nil
	}
	if n := len(last.Instrs); n > 0 && len(last.Succs) == 0 {
		if in := &last.Instrs[n-1]; in.Kind == Call || in.Kind == FrameDestroy || in.Opcode() == "TRAP" {
			return nil
		}
	}
	return f.errorAt(f.doc.end-1, "the file ends inside a block that has no terminator; it is truncated, so make it again")
}
