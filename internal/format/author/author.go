// Package author describes a lifted function in the terms of the one who wrote its source: variables, callees and loops.
// It reads debug information where there is some, and names in the IR otherwise. Nothing that it says affects the code.
package author

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/format/irformat"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/internal/lowering"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = llvmir.None

// IR implements reason.Terms for a function of LLVM IR. It serves one goroutine.
type IR struct {
	reason.PlainTerms
	Lines *locate.IR

	lifted *irformat.Function
	ir     *llvmir.Function
	names  *variables
	memory *memory
	// Lowering drops what debug records say of tiles, so that is read from the function as it stands in the file.
	input       *llvmir.Function // nil if the file has no such function
	inputNames  *variables
	inputStarts []int32  // by instruction of input: its offset in the file
	inputTrips  []uint32 // by block of input; made on demand
	// stored has the variables that tiles are stored to.
	stored map[tileir.Value]reason.Variable
}

// OfIR returns the terms of a lifted function.
func OfIR(f *irformat.Function) *IR {
	a := &IR{
		PlainTerms: reason.PlainTerms{Func: &f.Model}, Lines: locate.NewIR(f.IR),
		lifted: f, ir: f.IR, names: findVariables(f.IR), stored: map[tileir.Value]reason.Variable{},
	}
	a.memory = findMemory(a.names)
	a.readInput()
	for b := range tileir.BlockID(len(f.Model.Blocks)) {
		for i, in := range f.Model.Blocks[b].Instrs {
			if in.Op != tileir.Store {
				continue
			}
			if move, ok := a.Move(tileir.Position{Block: b, Index: int32(i)}); ok {
				a.stored[in.Tiles()[0]] = move.Variable
			}
		}
	}
	return a
}

func (a *IR) readInput() {
	module, offset := a.ir.Module, a.ir.InputOffset(a.ir.Instrs[0].First)
	after, _ := slices.BinarySearchFunc(module.Functions, offset+1, func(s llvmir.Symbol, offset int32) int { return cmp.Compare(s.Start, offset) })
	input := new(llvmir.Function)
	if after == 0 || !module.Functions[after-1].IsDefinition() || module.Read(module.Functions[after-1], input) != nil {
		return
	}
	a.input, a.inputNames, a.inputStarts = input, findVariables(input), make([]int32, len(input.Instrs))
	for i := range input.Instrs {
		a.inputStarts[i] = input.InputOffset(input.Instrs[i].First)
	}
}

// inputOf returns the instruction in the file that an instruction is, or is a copy of, or none.
func (a *IR) inputOf(instr int32) int32 {
	in := &a.ir.Instrs[instr]
	after, _ := slices.BinarySearch(a.inputStarts, a.ir.InputOffset(in.Keyword)+1)
	if after == 0 || lowering.ReasonOf(a.ir, in) != "" {
		return none
	}
	original := &a.input.Instrs[after-1]
	callee, _, _ := a.ir.Callee(in)
	if name, _, _ := a.input.Callee(original); name != callee || original.Op != in.Op {
		return none
	}
	return int32(after - 1)
}

// Function implements reason.Terms. Debug information gives the name where the symbol is of no use, as in Microsoft's C++.
func (a *IR) Function() string {
	name := a.PlainTerms.Function()
	if strings.HasPrefix(name, "?") {
		name = cmp.Or(a.Lines.Subprogram().String("name"), name)
	}
	// The entry of a microkernel has its name, but none of its tiles.
	if a.input != nil && a.input.HasTiles() && !a.ir.HasTiles() && a.Func.Border != tileir.SharedConfig && len(a.ir.Blocks) == 1 {
		name += " (entry)"
	}
	return name
}

// Variable implements reason.Terms.
func (a *IR) Variable(tile tileir.Value) reason.Variable {
	def := a.Func.Values[tile].Def
	if def.Index == tileir.BeforeBlock {
		return a.stored[tile]
	}
	if move, ok := a.Move(def); ok {
		return move.Variable
	}
	instr := a.inputOf(a.lifted.Instr(def))
	if instr == none {
		return a.stored[tile]
	}
	name := a.input.Instrs[instr].Name
	if variable := a.inputNames.ofValue(name, aTile); variable.Key != "" {
		return variable
	}
	return cmp.Or(a.stored[tile], reason.Variable{Name: cmp.Or(a.inputNames.labels[name], name)})
}

// Size implements reason.Terms. A size that has a line but no name is called after its line.
func (a *IR) Size(v tileir.Value) (name, place string) {
	spelled := a.Func.ValueName(v)
	instr := definition(a.ir, spelled)
	if instr != none {
		if at, ok := a.Lines.Near(instr); ok {
			place = "line " + strconv.Itoa(at.Line)
		}
		// A copy that unrolling has made has no debug record of its own.
		if original := a.inputOf(instr); original != none && a.ir.Instrs[instr].Op != llvmir.Phi {
			name = a.inputNames.ofValue(a.input.Instrs[original].Name, aSize).Name
		}
	}
	name = cmp.Or(a.names.ofValue(spelled, aSize).Name, name, a.memory.loadedVariable(instr), place, spelled)
	switch {
	case instr == none:
		return name, "by the caller"
	case place != "":
		return name, "at " + place
	}
	return name, ""
}

// Describe implements reason.Terms. It names an intrinsic after the routine that it becomes.
func (a *IR) Describe(at tileir.Position) string {
	if callee := a.Microkernel(at); callee != "" {
		return "call to " + reason.ShortName(callee)
	}
	words := a.PlainTerms.Describe(at)
	if intrinsic, ok := strings.CutPrefix(words, "call to llvm."); ok && !strings.HasPrefix(intrinsic, "coro.") {
		routine, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(intrinsic, "experimental."), "constrained."), ".")
		return "call to " + routine
	}
	return words
}

// Microkernel implements reason.Terms. A microkernel that has an entry has moved to a new name, which ends in its own.
func (a *IR) Microkernel(at tileir.Position) string {
	if a.Func.At(at).Effects&tileir.SharesConfig == 0 {
		return ""
	}
	site, _ := a.ir.CallSite(&a.ir.Instrs[a.lifted.Instr(at)])
	if _, isOwn := a.ir.Module.FindFunction(site.Name); isOwn {
		return site.Name
	}
	_, own, _ := strings.Cut(site.Name, "shared.")
	return own
}

// definition returns the instruction that defines a name, or none.
func definition(f *llvmir.Function, name string) int32 {
	if !strings.HasPrefix(name, "%") {
		return none
	}
	if def, ok := f.Lookup(name); ok {
		return def.Instr
	}
	return none
}

// items splits a list at its commas.
func items(f *llvmir.Function, list llvmir.Range) (all []llvmir.Range) {
	for !list.Empty() {
		var item llvmir.Range
		item, list = f.Cut(list)
		all = append(all, item)
	}
	return all
}

// operands returns the values of an instruction's operands, or of a call's arguments. An operand that is missing is "".
func operands(f *llvmir.Function, instr int32) []string {
	const usual = 4
	in := &f.Instrs[instr]
	list := in.Operands
	if site, isCall := f.CallSite(in); isCall {
		list = site.Args
	} else if in.Op == llvmir.Resize || in.Op == llvmir.Bitcast {
		list, _ = f.CutTo(list)
	}
	var values []string
	for _, item := range items(f, list) {
		values = append(values, f.Source(f.Value(item)))
	}
	return append(values, make([]string, max(usual-len(values), 0))...)
}

func keyword(f *llvmir.Function, instr int32) string { return f.Text(f.Instrs[instr].Keyword) }
