package tileconfig

// Invariant: a size is computed where it is used, from values that are defined there. Only phis of sizes last beyond one config or guard.

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

func (w *writer) integerOf(d program.Dim) (tileir.Value, program.DimKind) {
	info := w.Dim(d)
	if info.Kind == program.MergedDim {
		phi, _ := w.phiOf.Get(d)
		return phi, info.Kind
	}
	return w.forecast(info.Recipe, info.Value), info.Kind
}

// forecast writes a recipe, which may be empty, and returns what stands for a value after it.
func (w *writer) forecast(recipe []program.Ingredient, value tileir.Value) tileir.Value {
	first := tileir.Value(w.result.Values) // ingredient i gets the value first + i
	latest := func(v tileir.Value, done int) tileir.Value {
		for i := done - 1; i >= 0; i-- {
			if recipe[i].Result == v {
				return first + tileir.Value(i)
			}
		}
		return v
	}
	for i, ingredient := range recipe {
		edit := tileir.Edit{Kind: tileir.Recompute, Of: ingredient.At, Original: ingredient.Result, FirstOperand: int32(len(w.result.Operands))}
		if result := w.newValue(); ingredient.Result != tileir.NoValue {
			edit.Results[0] = result
		}
		if ingredient.FirstInput != tileir.NoValue {
			edit.Kind = tileir.FirstTrip
			w.addOperand(latest(ingredient.FirstInput, i))
		} else {
			for _, arg := range w.Func.At(ingredient.At).Args {
				w.addOperand(latest(arg, i))
			}
		}
		w.add(edit)
	}
	return latest(value, len(recipe))
}

func (w *writer) addOperand(v tileir.Value) {
	w.result.Operands = scratch.Append(w.Memory, w.result.Operands, v)
}

// sizePhis are the integer phis that tile phis of differing shapes need.
type sizePhis struct {
	phiOf  scratch.Map[program.Dim, tileir.Value]
	inputs []phiInput // by block, and then by index
}

// phiInput is computed at the end of a predecessor.
type phiInput struct {
	block, at int32
	result    tileir.Value
	dim       program.Dim
}

// findSizePhis makes a phi for each merged Dim that new code reads.
func (w *writer) findSizePhis() {
	var work []program.Dim
	want := func(dims []program.Dim) {
		for _, d := range dims {
			if !d.IsConstant() && w.Dim(d).Kind == program.MergedDim {
				work = scratch.Append(w.Memory, work, d)
			}
		}
	}
	for i := range w.Configs {
		for r := range w.Configs[i].Writes.All() {
			want(w.Configs[i].Shapes[r][:])
		}
	}
	for n := 0; w.Unfilled && n < len(w.Code); n++ {
		for _, step := range w.Code[n] {
			if step.Kind == decision.Zero || step.Kind == decision.Reload || step.Kind == decision.Spill {
				want(w.Shapes[step.Shape][:])
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if !w.phiOf.Has(work[0]) {
			w.addSizePhi(work[0])
			want(w.Dim(work[0]).Inputs)
		}
	}
	slices.SortStableFunc(w.inputs, func(a, b phiInput) int { return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.at, b.at)) })
}

func (w *writer) addSizePhi(d program.Dim) {
	info, phi := w.Dim(d), w.newValue()
	block := &w.result.Blocks[w.Blocks[info.Block].ID]
	w.phiOf.Put(w.Memory, d, phi)
	block.Params = scratch.Append(w.Memory, block.Params, phi)
	for slot, e := range w.Blocks[info.Block].Preds {
		from := &w.Blocks[w.Edges[e].From]
		input := phiInput{w.Edges[e].From, w.ExitIndex(e), w.newValue(), info.Inputs[slot]}
		edge := &w.result.Blocks[from.ID].Succs[e-from.Succs[0]]
		w.inputs, edge.Args = scratch.Append(w.Memory, w.inputs, input), scratch.Append(w.Memory, edge.Args, input.result)
	}
}

// inputsFrom takes the phi inputs of the next block.
func (w *writer) inputsFrom(b int32) []phiInput {
	count := 0
	for count < len(w.inputs) && w.inputs[count].block == b {
		count++
	}
	inputs := w.inputs[:count]
	w.inputs = w.inputs[count:]
	return inputs
}

func (w *writer) writePhiInput(input *phiInput) {
	w.at, w.cold, w.known.count = input.at, false, 0
	w.add(tileir.Edit{Kind: tileir.Move, Results: [2]tileir.Value{input.result}, Sizes: [2]tileir.Size{w.sizeOf(input.dim)}})
}
