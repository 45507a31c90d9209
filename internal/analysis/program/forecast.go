package program

// Invariant: a forecast repeats only Pure instructions, on values that are defined where it stands. It may come out wrong,
// so it enters a config only clamped, and the guard at the real use still compares the real value.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// Ingredient is one step of a Forecast: a Pure instruction, or a phi that stands for its FirstInput.
type Ingredient struct {
	At                 tileir.Position
	Result, FirstInput tileir.Value
}

// maxIngredients bounds the code of a forecast, and with it the depth of the search.
const maxIngredients = 16

// Forecast returns a Dim that computes, before the instruction at an index of a block, what d is
// going to be. It repeats the arithmetic that leads to d; for a loop that lies ahead, that of its first trip.
func (p *Program) Forecast(d Dim, b, at int32) (Dim, bool) {
	info := p.Dim(d)
	f := forecaster{Program: p, block: b, at: at}
	if info.Kind != InRegister || !f.provide(info.Value) {
		return None, false
	}
	recipe := append(scratch.Reserve[Ingredient](p.Memory, f.count), f.recipe[:f.count]...)
	return p.addDim(DimInfo{Kind: Forecast, Value: info.Value, Block: b, At: at - 1, Recipe: recipe}), true
}

type forecaster struct {
	*Program
	block, at      int32
	recipe         [maxIngredients]Ingredient
	count, started int
}

func (f *forecaster) add(ingredient Ingredient) {
	f.recipe[f.count] = ingredient
	f.count++
}

// provide makes sure that a value is defined already, or that the recipe makes it.
func (f *forecaster) provide(v tileir.Value) bool {
	def := f.Func.Values[v].Def
	home := f.Index[def.Block]
	if home == f.block && def.Index < f.at || home != f.block && f.Dominates(home, f.block) {
		return true
	}
	if slices.ContainsFunc(f.recipe[:f.count], func(i Ingredient) bool { return i.Result == v }) {
		return true
	}
	if def.Index != tileir.BeforeBlock {
		return f.repeat(def)
	}
	f.started++
	input := f.firstInput(home, v)
	if f.started > maxIngredients || input == tileir.NoValue || !f.provide(input) {
		return false
	}
	f.add(Ingredient{At: def, Result: v, FirstInput: input})
	return true
}

func (f *forecaster) repeat(at tileir.Position) bool {
	in := f.Func.At(at)
	f.started++
	if f.started > maxIngredients || in.Op != tileir.Pure {
		return false
	}
	for _, arg := range in.Args {
		if !f.provide(arg) {
			return false
		}
	}
	// The flags come last, so that nothing changes them in between.
	if in.FlagsFrom != 0 && !f.repeat(tileir.Position{Block: at.Block, Index: at.Index - in.FlagsFrom}) {
		return false
	}
	f.add(Ingredient{At: at, Result: in.Result})
	return true
}

// firstInput returns the value with which a phi starts a loop that lies ahead.
func (f *forecaster) firstInput(header int32, phi tileir.Value) tileir.Value {
	const mostParams = 256 // bounds the search for the phi
	preds, params := f.Blocks[header].Preds, f.Input(header).Params
	if !f.IsHeader(header) || f.InLoop(f.block, f.Blocks[header].Loop) || len(preds) > maxIngredients || len(params) > mostParams {
		return tileir.NoValue
	}
	param, input := slices.Index(params, phi), tileir.NoValue
	for _, e := range preds {
		edge := &f.Edges[e]
		if edge.IsBack() {
			continue
		}
		arg := edge.Input.Args[param]
		if arg == tileir.NoValue || input != tileir.NoValue && input != arg {
			return tileir.NoValue
		}
		input = arg
	}
	return input
}

// AreTwins reports whether two shapes are computed alike, and so are likely to be equal at run time.
// Compilers compute a value again in each branch that needs it.
func (p *Program) AreTwins(a, b ShapeID) bool {
	for half, x := range p.Shapes[a] {
		y := p.Shapes[b][half]
		if x != y && (x.IsConstant() || y.IsConstant() || p.formula(x) == 0 || p.formula(x) != p.formula(y)) {
			return false
		}
	}
	return true
}

// formula hashes the arithmetic behind a Dim, as far back as a few instructions.
func (p *Program) formula(d Dim) uint64 {
	const depth = 3
	info := p.Dim(d)
	if info.Kind == InRegister && info.formula == 0 {
		info.formula = p.hashValue(info.Value, depth)
	}
	return info.formula
}

func (p *Program) hashValue(v tileir.Value, depth int) uint64 {
	const golden = 0x9e3779b97f4a7c15
	info := &p.Func.Values[v]
	if info.Def.Index == tileir.BeforeBlock && info.Kind == tileir.Constant {
		return ^uint64(info.Number)
	}
	if depth == 0 || info.Def.Index == tileir.BeforeBlock || p.Func.At(info.Def).Formula == 0 {
		return uint64(v)
	}
	in := p.Func.At(info.Def)
	hash := uint64(in.Formula) * golden
	for _, arg := range in.Args {
		hash = (hash ^ hash>>29 + p.hashValue(arg, depth-1)) * golden
	}
	return hash
}
