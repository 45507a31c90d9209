package rewrite

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

func (w *rewriter) writeStep(n plan.Node, step *plan.Step) {
	if w.form == Final && step.Cold && w.guard.isOpen {
		w.deferCold(step)
		return
	}
	w.endGuard()
	w.writeInline(n, step)
}

func (w *rewriter) writeInline(n plan.Node, step *plan.Step) {
	switch step.Kind {
	case plan.Run:
		op := &w.Ops[step.Op]
		w.writeOp(&w.Instrs(op.Block)[op.At], step)
	case plan.Repeat:
		op := &w.Ops[w.Values[step.Value].Op]
		w.writeOp(&w.Instrs(op.Block)[op.At], step)
	case plan.Zero:
		shape := w.shapeOperands(step)
		w.opcode(w.result(w.edit.Add(), step.Reg, mir.NoReg), "TILEZERO", shape).End()
	case plan.Reload:
		shape := w.shapeOperands(step)
		w.needStride()
		w.slotAddress(w.opcode(w.result(w.edit.Add(), step.Reg, mir.NoReg), "TILELOADD", shape), step).End()
	case plan.Spill:
		shape := w.shapeOperands(step)
		w.needStride()
		w.source(w.slotAddress(w.opcode(w.edit.Add(), "TILESTORED", shape), step).Text(", "), step.Reg).End()
	case plan.Configure:
		w.writeConfig(&w.Configs[step.Op])
	case plan.Guard:
		if w.form == Final {
			w.startGuard(n, step)
		}
		return
	case plan.Wipe:
		if step.Unload && w.form == Final {
			w.config.SetPalette(0)
		}
		return
	}
	if w.observe != nil {
		at := w.edit.Next()
		at.Index--
		w.observe(step, at)
	}
}

// resultsOf returns the text before an instruction's opcode.
func resultsOf(in *mir.Instr) string {
	results, _, _ := strings.Cut(in.String(), in.Opcode())
	return results
}

// writeOp writes a pseudo of the program, in its own place or as a Repeat.
func (w *rewriter) writeOp(in *mir.Instr, step *plan.Step) {
	line, operands, sources := w.edit.Add(), w.Func.Operands(in), w.virtual
	switch {
	case !in.Kind.DefinesTile():
		line.Text(resultsOf(in))
	case step.Kind == plan.Run:
		w.result(line, step.Reg, in.Def)
	default:
		w.result(line, step.Reg, mir.NoReg)
	}
	firstTile, tiles := in.Kind.TileOperands()
	if w.form == Final {
		line.Text(in.RealOpcode())
		operands = operands[in.Kind.ShapeOperands():]
	} else {
		line.Text(in.Opcode())
		firstTile += in.Kind.ShapeOperands()
	}
	// The sources are named as they were before the result took its register.
	sources, w.virtual = w.virtual, sources
	for i, operand := range operands {
		if i > 0 {
			line.Text(",")
		}
		switch line.Text(" "); {
		case firstTile <= i && i < firstTile+tiles:
			w.source(line, step.Srcs[i-firstTile])
		case operand.IsUndef():
			line.Text("undef ").Text(in.Text(operand))
		default:
			line.Text(in.Text(operand))
		}
	}
	w.virtual = sources
	suffix := w.Func.Suffix(in)
	if step.Kind == plan.Run {
		line.Text(suffix).EndInPlaceOf(in)
		return
	}
	// A debug number names one instruction.
	if before, after, numbered := strings.Cut(suffix, ", debug-instr-number "); numbered {
		suffix = before + strings.TrimLeft(after, "0123456789")
	}
	line.Text(suffix).End()
}

// result writes a tile result. As a virtual register it is name, or a new one if that is NoReg.
func (w *rewriter) result(line mir.Line, r plan.Reg, name mir.Reg) mir.Line {
	if w.form != VirtualTiles {
		return line.Text("$tmm").Int(int(r)).Text(" = ")
	}
	if name == mir.NoReg {
		name = w.edit.NewReg()
	}
	w.virtual[r] = name
	return line.Reg(name).Text(":tile = ")
}

// source writes a tile source. It is undef so that llc, which does not see our liveness, has nothing to verify.
func (w *rewriter) source(line mir.Line, r plan.Reg) mir.Line {
	if w.form == VirtualTiles {
		return line.Reg(w.virtual[r])
	}
	return line.Text("undef $tmm").Int(int(r))
}

// shapeOperands computes the shape of a new instruction, if it is to be a pseudo.
func (w *rewriter) shapeOperands(step *plan.Step) (operands [2]mir.Reg) {
	if w.form == Final {
		return operands
	}
	shape := w.Shapes[step.Shape]
	w.bytes = w.bytes[:0]
	saved := w.saveFlagsIf(w.changesFlags(shape))
	for half, d := range shape {
		if operands[half] = w.edit.NewReg(); d.IsConstant() {
			w.edit.Add().Reg(operands[half]).Text(":gr16 = MOV16ri ").Int(int(int16(d))).End()
			continue
		}
		low, wide := w.byteOf(d).Reg, w.edit.NewReg()
		w.edit.Add().Reg(wide).Text(":gr32 = MOVZX32rr8 ").Reg(low).End()
		w.edit.Add().Reg(operands[half]).Text(":gr16 = COPY ").Reg(wide).Text(".sub_16bit").End()
	}
	w.restoreFlags(saved)
	return operands
}

func (w *rewriter) opcode(line mir.Line, real string, shape [2]mir.Reg) mir.Line {
	takesAddress := real != "TILEZERO"
	if w.form == Final {
		line.Text(real)
	} else if line.Text(mir.PseudoOpcode(real)).Text(" ").Reg(shape[0]).Text(", ").Reg(shape[1]); takesAddress {
		line.Text(",")
	}
	if takesAddress {
		line.Text(" ")
	}
	return line
}

// needStride sets up the stride of a slot. Its class is one that tile instructions can encode with or without APX.
func (w *rewriter) needStride() {
	if w.stride == mir.NoReg {
		w.stride = w.edit.NewReg()
		w.edit.Add().Reg(w.stride).Text(":gr64_norex2_nosp = MOV32ri64 ").Int(palette.MaxColsb).End()
	}
}

func (w *rewriter) slotAddress(line mir.Line, step *plan.Step) mir.Line {
	return line.Text("%stack.").Int(int(w.slots[step.Slot])).Text(", 1, ").Reg(w.stride).Text(", 0, $noreg")
}
