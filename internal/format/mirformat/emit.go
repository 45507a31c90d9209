package mirformat

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = -1

// Form says which opcodes the result has.
type Form uint8

const (
	// Final is real opcodes on physical tiles.
	Final Form = iota
	// Pseudos is pseudos on physical tiles. It needs an allocation whose configs are unfilled.
	Pseudos
	// VirtualTiles is Pseudos with virtual tiles. It needs an allocation that keeps nothing in registers between blocks.
	VirtualTiles
)

// Emitted is an allocated function.
type Emitted struct {
	Func *machine.Function
	// Edits has the last instruction of each edit, by its Handle. Kept has the place of each instruction that stays.
	// Both are nil unless they were asked for.
	Edits []machine.Position
	Kept  [][]machine.Position
}

type emitter struct {
	*Function
	code   *tileir.Allocation
	form   Form
	edit   *machine.Editor
	config x86.ConfigSlot
	slot0  int32 // N in the %stack.N of the first slot for a tile
	placed []machine.Position

	flow
	regs     []machine.Reg // by new integer: 1 + its register, or 0
	held     map[tileir.Value]heldSize
	extended []bool // by register: new code reads it, so its killed flags are void

	busy    tileir.Busy // at the place being written
	stride  machine.Reg // holds 64, if it was set since the last instruction that is not ours
	virtual [palette.Tiles]machine.Reg
}

// Emit returns the function with its allocation carried out. It notes where everything went if trace is set.
func (f *Function) Emit(code *tileir.Allocation, form Form, trace bool) (Emitted, error) {
	e := &emitter{Function: f, code: code, form: form, regs: scratch.Make[machine.Reg](f.Source.Scratch, code.Values-len(f.Model.Values))}
	growth, handles := e.survey()
	e.edit = f.Source.Edit(growth)
	if trace {
		e.placed = make([]machine.Position, handles+1)
	}
	if f.given != nil {
		e.config.Editor, e.held = e.edit, map[tileir.Value]heldSize{}
	} else if code.ConfigBytes > 0 {
		e.config = x86.ConfigSlot{Editor: e.edit, ID: e.edit.NewStackObject(int32(code.ConfigBytes))}
	}
	for slot := range int32(code.Slots) {
		e.slot0 = e.edit.NewStackObject(palette.TileBytes) - slot
	}
	if err := e.planFlow(); err != nil {
		return Emitted{}, err
	}
	e.planSizePhis()
	for b := range machine.BlockID(len(f.Source.Blocks)) {
		e.writeBlock(b)
	}
	e.writeNewBlocks()
	if form == Final {
		e.edit.MarkDirect()
	}
	result, err := e.edit.Finish()
	if !trace {
		return Emitted{Func: result}, err
	}
	return Emitted{result, e.placed, e.edit.Kept()}, err
}

// survey finds the registers that new code reads. It returns the largest Handle, and how many instructions will be added.
// That errs on the high side: room that is never touched costs less than a copy.
func (e *emitter) survey() (growth int, handles tileir.Handle) {
	const perEdit, perClamp, perClearing, perSlot = 2, 12, 8, 2 * palette.TileBytes / 8
	for _, edit := range e.code.All() {
		handles = max(handles, edit.Handle)
		switch growth += perEdit; edit.Kind {
		case tileir.Run:
			growth -= perEdit
		case tileir.Clamp:
			growth += perClamp
		case tileir.ClearConfig:
			growth += perClearing
		case tileir.ClearSlot, tileir.CopySlot:
			growth += perSlot
		case tileir.LowByte:
			e.extend(regOf(edit.Sizes[0].Value()))
		case tileir.Repeat:
			load := e.InstrAt(edit.Of)
			operands := e.Source.Operands(load)
			if e.form == Final {
				operands = operands[load.Kind.ShapeOperands():]
			}
			for _, operand := range operands {
				e.extend(operand.Reg())
			}
		case tileir.Recompute, tileir.FirstTrip:
			for r := range e.Source.Mentions(e.Source.At(e.originalOf(edit))) {
				e.extend(r)
			}
		}
	}
	return growth, handles
}

func (e *emitter) extend(r machine.Reg) {
	if r == machine.NoReg || int(r) >= e.Source.NumRegs() {
		return
	}
	if e.extended == nil {
		e.extended = scratch.Make[bool](e.Source.Scratch, e.Source.NumRegs())
	}
	e.extended[r] = true
}

func (e *emitter) writeBlock(b machine.BlockID) {
	old, model, code := &e.Source.Blocks[b], &e.Model.Blocks[b], &e.code.Blocks[b]
	e.edit.KeepBlock(b)
	e.stride = machine.NoReg
	if !e.Source.Graph().Reachable(b) {
		e.writeUnreachable(b)
		return
	}
	e.writeSizePhis(b)
	edits, terminator := code.Edits, model.FirstTerminator()
	e.parts = e.partsOf[b]
	for i := range int32(len(model.Instrs)) {
		at := machine.Position{Block: b, Index: i}
		if int(i) < len(old.Instrs) {
			e.edit.For(&old.Instrs[i])
		}
		count := 0
		for count < len(edits) && edits[count].At == i {
			count++
		}
		e.busy = model.Instrs[i].Busy
		if e.given != nil && e.given.IsConfig(positionOf(at)) {
			e.config.ID = e.given.configs[positionOf(at)].slot
		}
		e.writeEdits(edits[:count], at)
		edits = edits[count:]
		if i == terminator && len(code.Succs) == 1 {
			e.parts = e.edgeParts[edgeKey{b, old.Succs[0].Block}]
			e.writeEdits(code.Succs[0].Edits, machine.Position{Block: b, Index: int32(len(old.Instrs))})
		}
		if int(i) < len(old.Instrs) {
			e.carryOver(at)
		}
	}
	e.endBlock(b)
}

func (e *emitter) isTile(r machine.Reg) bool {
	return r != machine.NoReg && e.Source.Class(r) == machine.Tile
}

// carryOver keeps an instruction that no edit stands for, unless it is about virtual tiles.
func (e *emitter) carryOver(at machine.Position) {
	in := e.Source.At(at)
	if in.IsPseudo() || e.isTile(in.Def) {
		return
	}
	if in.Kind != machine.Debug {
		e.stride = machine.NoReg
	}
	switch {
	case in.Kind == machine.Debug:
		e.carryOverDebug(at)
	case in.Kind == machine.Phi && e.renamesPreds, (in.Kind == machine.Branch || in.Kind == machine.Jump) && len(e.splits) > 0,
		e.extended != nil && e.killsExtended(in):
		e.edit.Rewrite(at, func(operand machine.Operand) (string, bool) {
			if operand.Kind == machine.BlockRef {
				return e.renameBlock(at, operand.Value)
			}
			if e.extended != nil && e.extended[operand.Reg()] {
				return e.Source.RegName(operand.Reg()), true
			}
			return "", false
		})
	default:
		e.edit.Keep(at)
	}
}

func (e *emitter) killsExtended(in *machine.Instr) bool {
	for r := range e.Source.Killed(in) {
		if e.extended[r] {
			return true
		}
	}
	return false
}

// carryOverDebug makes a variable that was in a tile unavailable: no debugger could read it there.
func (e *emitter) carryOverDebug(at machine.Position) {
	if in := e.Source.At(at); in.Opcode() == "DBG_PHI" && slices.ContainsFunc(slices.Collect(e.Source.Mentions(in)), e.isTile) {
		return
	}
	e.edit.Rewrite(at, func(operand machine.Operand) (string, bool) { return "$noreg", e.isTile(operand.Reg()) })
}

// writeUnreachable drops the tile work of a block that never runs.
func (e *emitter) writeUnreachable(b machine.BlockID) {
	instrs := e.Source.Blocks[b].Instrs
	for i := range instrs {
		if in := &instrs[i]; in.IsPseudo() && in.Kind == machine.TileRow {
			e.edit.Add().Text(in.Results()).Text("IMPLICIT_DEF").EndInPlaceOf(in)
		} else {
			e.carryOver(machine.Position{Block: b, Index: int32(i)})
		}
	}
	if int(b) == len(e.Source.Blocks)-1 {
		e.keepSuccessors(b)
	}
}

// writeEdits writes the edits at one place.
func (e *emitter) writeEdits(edits []tileir.Edit, at machine.Position) {
	for len(edits) > 0 {
		count := 0
		for count < len(edits) && (edits[count].Kind.Computes() && edits[count].Kind != tileir.Move || edits[count].Kind == tileir.Expect) {
			count++
		}
		switch {
		case count == 0:
			e.writeEdit(&edits[0], at)
			edits = edits[1:]
		case edits[count].Kind == tileir.Guard:
			edits = e.writeGuard(edits, count, at)
		default:
			saved := e.saveFlagsIf(slices.ContainsFunc(edits[:count], func(edit tileir.Edit) bool { return edit.Kind != tileir.LowByte }))
			for i := range count {
				e.writeArithmetic(&edits[i])
			}
			e.restoreFlags(saved)
			edits = edits[count:]
		}
	}
}

func (e *emitter) writeEdit(edit *tileir.Edit, at machine.Position) {
	switch edit.Kind {
	case tileir.Run:
		e.writeOp(e.Source.At(at), edit)
	case tileir.Repeat:
		e.writeOp(e.InstrAt(edit.Of), edit)
	case tileir.ZeroTile, tileir.Reload, tileir.Spill:
		e.writeNewOp(edit)
	case tileir.ClearSlot, tileir.CopySlot:
		e.writeSlotMove(edit)
	default:
		e.writeConfigEdit(edit, at)
	}
	if e.placed != nil {
		last := e.edit.Next()
		last.Index--
		e.placed[edit.Handle] = last
	}
}
