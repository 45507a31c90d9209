package program

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
)

// Ingredient is one instruction of a Forecast. A phi stands for a copy of Input.
type Ingredient struct {
	At    mir.Position
	Input mir.Reg
}

// maxIngredients bounds the code of a forecast, and with it the depth of the search.
const maxIngredients = 16

// Forecast returns a Dim that computes, before the instruction at an index of a block, what d is
// going to be. It repeats the arithmetic that leads to d; for a loop that lies ahead, that of its first trip.
func (p *Program) Forecast(d Dim, b, at int32) (Dim, bool) {
	info := p.Dim(d)
	f := forecaster{Program: p, block: b, at: at}
	if info.Kind != InRegister || !f.provide(info.Reg) {
		return None, false
	}
	p.dims = append(p.dims, DimInfo{Kind: Forecast, Reg: info.Reg, Block: b, At: at - 1, Recipe: f.recipe})
	return firstVariable + Dim(len(p.dims)-1), true
}

type forecaster struct {
	*Program
	block, at int32
	recipe    []Ingredient
	started   int
}

// provide makes sure that a register is defined already, or that the recipe makes it.
func (f *forecaster) provide(r mir.Reg) bool {
	def, ok := f.Func.Def(r)
	if !ok {
		return false
	}
	if home := f.Index[def.Block]; home == f.block && def.Index < f.at || home != f.block && f.Graph.Dominates(def.Block, f.Blocks[f.block].ID) {
		return true
	}
	return slices.ContainsFunc(f.recipe, func(i Ingredient) bool { return i.At == def }) || f.repeat(def)
}

func (f *forecaster) repeat(at mir.Position) bool {
	in := f.Func.At(at)
	if f.started++; f.started > maxIngredients || in.Def != mir.NoReg && ClassOf(in) == "" {
		return false
	}
	if in.Kind == mir.Phi {
		input := f.firstInput(f.Index[at.Block], in)
		if input == mir.NoReg || !f.provide(input) {
			return false
		}
		f.recipe = append(f.recipe, Ingredient{at, input})
		return true
	}
	if !x86.IsPure(f.Func, in) {
		return false
	}
	for r := range f.Func.Mentions(in) {
		if r != in.Def && (!f.Func.Class(r).IsGeneral() || !f.provide(r)) {
			return false
		}
	}
	// The flags come last, so that nothing changes them in between.
	if x86.ReadsFlags(in) {
		if setter, ok := x86.FlagsSetter(f.Func, at); !ok || !f.repeat(setter) {
			return false
		}
	}
	f.recipe = append(f.recipe, Ingredient{at, mir.NoReg})
	return true
}

// firstInput returns the register with which a phi starts a loop that lies ahead.
func (f *forecaster) firstInput(header int32, phi *mir.Instr) mir.Reg {
	operands, input := f.Func.Operands(phi), mir.NoReg
	if !f.IsHeader(header) || f.InLoop(f.block, f.Blocks[header].Loop) || len(operands) > 2*maxIngredients {
		return mir.NoReg
	}
	for i := 0; i < len(operands); i += 2 {
		pred, _ := f.Func.BlockNumbered(operands[i+1].Value)
		if from := f.Index[pred]; from == None || from >= header {
			continue
		}
		if input != mir.NoReg && input != operands[i].Reg() || operands[i].IsUndef() || strings.Contains(phi.Text(operands[i]), ".") {
			return mir.NoReg
		}
		input = operands[i].Reg()
	}
	return input
}

// AreTwins reports whether two shapes are computed alike, and so are likely to be equal at run time.
// Compilers compute a value again in each branch that needs it.
func (p *Program) AreTwins(a, b ShapeID) bool {
	for half, x := range p.Shapes[a] {
		y := p.Shapes[b][half]
		if x != y && (x.IsConstant() || y.IsConstant() || p.formula(x) == "" || p.formula(x) != p.formula(y)) {
			return false
		}
	}
	return true
}

// formula spells out the arithmetic behind a Dim, as far back as a few instructions.
func (p *Program) formula(d Dim) string {
	const depth = 3
	info := p.Dim(d)
	if info.Kind == InRegister && info.formula == "" {
		info.formula = string(p.appendFormula(nil, info.Reg, depth))
	}
	return info.formula
}

func (p *Program) appendFormula(text []byte, r mir.Reg, depth int) []byte {
	def, ok := p.Func.Def(r)
	if !ok || depth == 0 || !x86.IsPure(p.Func, p.Func.At(def)) {
		return append(text, p.Func.RegName(r)...)
	}
	in := p.Func.At(def)
	text = append(append(text, in.Opcode()...), '(')
	for _, operand := range p.Func.ReadOperands(nil, in) {
		if operand.Kind == mir.Virtual {
			text = p.appendFormula(text, operand.Reg(), depth-1)
		} else {
			text = append(text, in.Text(operand)...)
		}
		text = append(text, ',')
	}
	return append(text, ')')
}

// ClassOf returns the name of the class that an instruction gives its result, or "" if it does not spell it out.
func ClassOf(in *mir.Instr) string {
	result, _, _ := strings.Cut(in.String(), "=")
	_, class, _ := strings.Cut(result, ":")
	return strings.TrimSpace(class)
}
