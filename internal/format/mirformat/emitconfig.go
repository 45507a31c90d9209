package mirformat

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/tileir"
)

// reg returns the register of an integer, old or new.
func (e *emitter) reg(v tileir.Value) machine.Reg {
	if index := int(v) - len(e.Model.Values); index >= 0 {
		return e.regs[index] - 1
	}
	return regOf(v)
}

func (e *emitter) define(v tileir.Value, r machine.Reg) { e.regs[int(v)-len(e.Model.Values)] = r + 1 }

func (e *emitter) byteOf(size tileir.Size) x86.Byte {
	if n, ok := size.Constant(); ok {
		return x86.Constant(int(n))
	}
	return x86.Byte{Reg: e.reg(size.Value())}
}

func (e *emitter) entryOf(sizes [2]tileir.Size) x86.Entry {
	return x86.Entry{e.byteOf(sizes[0]), e.byteOf(sizes[1])}
}

// saveFlagsIf returns the register that keeps the flags, or NoReg if they need no keeping.
func (e *emitter) saveFlagsIf(changing bool) machine.Reg {
	if !changing || e.busy&tileir.FlagsLive == 0 {
		return machine.NoReg
	}
	return e.config.SaveFlags()
}

func (e *emitter) restoreFlags(saved machine.Reg) {
	if saved != machine.NoReg {
		e.config.RestoreFlags(saved)
	}
}

// originalOf returns the instruction that a Recompute or a FirstTrip stands for.
func (e *emitter) originalOf(edit *tileir.Edit) machine.Position {
	if edit.Kind == tileir.FirstTrip {
		phi, _ := e.Source.Def(regOf(edit.Original))
		return phi
	}
	return machine.Position{Block: machine.BlockID(edit.Of.Block), Index: edit.Of.Index}
}

func (e *emitter) writeArithmetic(edit *tileir.Edit) {
	if e.putOff(edit) {
		return
	}
	switch edit.Kind {
	case tileir.LowByte:
		from := e.reg(edit.Sizes[0].Value())
		e.define(edit.Results[0], e.config.LowByte(from, e.edit.Class(from)).Reg)
	case tileir.Quarter:
		e.define(edit.Results[0], e.config.Quarter(e.byteOf(edit.Sizes[0])).Reg)
	case tileir.Clamp:
		for half, clamped := range e.config.Clamp(e.entryOf(edit.Sizes)) {
			e.define(edit.Results[half], clamped.Reg)
		}
	case tileir.FirstTrip:
		e.define(edit.Results[0], e.edit.NewReg())
		class := cmp.Or(e.Source.At(e.originalOf(edit)).ResultClass(), x86.NarrowestClass(e.Source.Class(regOf(edit.Original))))
		e.edit.Add().Reg(e.reg(edit.Results[0])).Text(":" + class + " = COPY ").Reg(e.reg(e.code.Operands[edit.FirstOperand])).End()
	case tileir.Recompute:
		if edit.Results[0] != tileir.NoValue {
			e.define(edit.Results[0], e.edit.NewReg())
		}
		args := e.Model.At(edit.Of).Args
		e.edit.Repeat(e.originalOf(edit), func(r machine.Reg) machine.Reg {
			if i := slices.Index(args, valueOf(r)); i >= 0 {
				return e.reg(e.code.Operands[int(edit.FirstOperand)+i])
			}
			return e.reg(edit.Results[0])
		})
	}
}

func (e *emitter) writeConfigEdit(edit *tileir.Edit, at machine.Position) {
	switch edit.Kind {
	case tileir.Move:
		value := e.config.InRegister(e.byteOf(edit.Sizes[0]))
		e.edit.Add().Reg(e.reg(edit.Results[0])).Text(":gr8 = COPY ").Reg(value).End()
	case tileir.ClearConfig:
		e.config.Clear()
	case tileir.SetByte:
		e.config.SetByte(edit.Offset, e.byteOf(edit.Sizes[0]))
	case tileir.SetEntry:
		for half, offset := range tileir.EntryOffsets(edit.Dst) {
			if size, isHeld := e.held[edit.Sizes[half].Value()]; isHeld {
				e.storeHeld(positionOf(at), offset, size)
			} else {
				e.config.SetByte(offset, e.byteOf(edit.Sizes[half]))
			}
		}
	case tileir.LoadConfig:
		opcode := tileir.LDTILECFG.String()
		if e.form != Final {
			opcode = machine.PseudoOpcode(opcode)
		}
		e.config.Load(opcode, edit.Offset)
	case tileir.StoreConfig:
		e.config.Save(edit.Offset)
	case tileir.Release:
		e.edit.Add().Text("TILERELEASE " + x86.AllTiles).End()
	}
}

// phiInput is what a new phi takes from one block.
type phiInput struct {
	value tileir.Value
	from  machine.BlockID
}

// planSizePhis gives the new phis and their inputs registers, since a phi may come before its inputs.
func (e *emitter) planSizePhis() {
	var values []tileir.Value
	for b := range e.code.Blocks {
		values = append(values, e.code.Blocks[b].Params...)
		for i, edge := range e.code.Blocks[b].Succs {
			values = append(values, edge.Args...)
			for param, arg := range edge.Args {
				if e.phiInputs == nil {
					e.phiInputs = map[tileir.Value][]phiInput{}
				}
				phi := e.code.Blocks[e.Model.Blocks[b].Succs[i].To].Params[param]
				e.phiInputs[phi] = append(e.phiInputs[phi], phiInput{arg, machine.BlockID(b)})
			}
		}
	}
	slices.Sort(values)
	for _, v := range values {
		e.define(v, e.edit.NewReg())
	}
}

func (e *emitter) writeSizePhis(b machine.BlockID) {
	flow := e.Source.Graph()
	for _, phi := range e.code.Blocks[b].Params {
		inputs := e.phiInputs[phi]
		slices.SortFunc(inputs, func(x, y phiInput) int { return cmp.Compare(x.value, y.value) })
		line, separator := e.edit.Add().Reg(e.reg(phi)).Text(":gr8 = PHI"), " "
		for _, input := range inputs {
			line.Text(separator).Reg(e.reg(input.value)).Text(", %bb.").Int(int(e.predecessor(input.from, b)))
			separator = ", "
		}
		for _, pred := range flow.Preds(b) {
			if !flow.Reachable(pred) {
				line.Text(", undef ").Reg(e.reg(phi)).Text(", %bb.").Int(int(e.Source.Blocks[pred].Number))
			}
		}
		line.End()
	}
}
