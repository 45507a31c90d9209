package rewrite

import (
	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/mir"
)

// shapePhis are the integer phis that tile phis of differing shapes need.
type shapePhis struct {
	phis      map[program.Dim]shapePhi
	phisOf    map[int32][]program.Dim // by block
	phiInputs map[int32][]phiInput    // by the block that computes them
}

type shapePhi struct {
	result mir.Reg
	inputs []mir.Reg // by predecessor
}

type phiInput struct {
	at  int32
	reg mir.Reg
	dim program.Dim
}

// findReads finds the registers that new code reads, and the phis that it lacks.
func (w *rewriter) findReads() {
	var work []program.Dim
	for i := range w.Configs {
		for r := range w.Configs[i].Writes.All() {
			work = appendVariable(work, w.Configs[i].Shapes[r][:])
		}
	}
	for _, steps := range w.Code {
		for i := range steps {
			switch step := &steps[i]; {
			case step.Kind == plan.Repeat:
				op := &w.Ops[w.Values[step.Value].Op]
				load := &w.Instrs(op.Block)[op.At]
				operands := w.Func.Operands(load)
				if w.form == Final {
					operands = operands[load.Kind.ShapeOperands():]
				}
				for _, operand := range operands {
					w.extend(operand.Reg())
				}
			case w.form != Final && step.Kind >= plan.Zero && step.Kind <= plan.Spill:
				work = appendVariable(work, w.Shapes[step.Shape][:])
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		d, info := work[0], w.Dim(work[0])
		if _, made := w.phis[d]; info.Kind == program.MergedDim && !made {
			w.addShapePhi(d, info)
			work = appendVariable(work, info.Inputs)
		}
		w.extend(info.Reg)
		for _, ingredient := range info.Recipe {
			for r := range w.Func.Mentions(w.Func.At(ingredient.At)) {
				w.extend(r)
			}
		}
	}
}

func appendVariable(list, dims []program.Dim) []program.Dim {
	for _, d := range dims {
		if !d.IsConstant() {
			list = append(list, d)
		}
	}
	return list
}

func (w *rewriter) extend(r mir.Reg) {
	if r != mir.NoReg {
		if w.extended == nil {
			w.extended = make([]bool, w.Func.NumRegs())
		}
		w.extended[r] = true
	}
}

func (w *rewriter) addShapePhi(d program.Dim, info *program.DimInfo) {
	if w.phis == nil {
		w.shapePhis = shapePhis{map[program.Dim]shapePhi{}, map[int32][]program.Dim{}, map[int32][]phiInput{}}
	}
	phi := shapePhi{result: w.edit.NewReg()}
	for slot, e := range w.Blocks[info.Block].Preds {
		input, from := phiInput{w.ExitIndex(e), w.edit.NewReg(), info.Inputs[slot]}, w.Edges[e].From
		phi.inputs, w.phiInputs[from] = append(phi.inputs, input.reg), append(w.phiInputs[from], input)
	}
	w.phis[d], w.phisOf[info.Block] = phi, append(w.phisOf[info.Block], d)
}

func (w *rewriter) writeShapePhis(b int32) {
	id := w.Blocks[b].ID
	for _, d := range w.phisOf[b] {
		phi := w.phis[d]
		line, separator := w.edit.Add().Reg(phi.result).Text(":gr8 = PHI"), " "
		for slot, e := range w.Blocks[b].Preds {
			line.Text(separator).Reg(phi.inputs[slot]).Text(", %bb.").Int(int(w.predecessor(w.Blocks[w.Edges[e].From].ID, id)))
			separator = ", "
		}
		for _, pred := range w.Graph.Preds(id) {
			if !w.Graph.Reachable(pred) {
				line.Text(", undef ").Reg(phi.result).Text(", %bb.").Int(int(w.Func.Blocks[pred].Number))
			}
		}
		line.End()
	}
}

func (w *rewriter) writePhiInput(input phiInput) {
	w.bytes = w.bytes[:0]
	saved := w.saveFlagsIf(w.changesFlags(program.Shape{input.dim}))
	value := w.config.InRegister(w.byteOf(input.dim))
	w.restoreFlags(saved)
	w.edit.Add().Reg(input.reg).Text(":gr8 = COPY ").Reg(value).End()
}
