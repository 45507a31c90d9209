package author

import (
	"cmp"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/lowering"
	"github.com/tilecfg/tilecfg/tileir"
)

// IsMove reports whether a load or a store of LLVM IR is one that lowering has made.
func IsMove(f *llvmir.Function, instr int32) bool {
	return lowering.ReasonOf(f, &f.Instrs[instr]) != ""
}

// Move implements reason.Terms.
func (a *IR) Move(at tileir.Position) (reason.Move, bool) {
	const pointerArgument = 2
	instr := a.lifted.Instr(at)
	switch lowering.ReasonOf(a.ir, &a.ir.Instrs[instr]) {
	case lowering.InVariable:
		return a.memory.explain(operands(a.ir, instr)[pointerArgument]), true
	case lowering.UsedAsVector:
		return reason.Move{Cause: reason.VectorUse, Words: "the tile is also used as a vector, and only memory lies between the two"}, true
	case lowering.Reshaped:
		return reason.Move{Cause: reason.Reshape, Words: "the tile is used in another shape than it was made in"}, true
	case lowering.UnknownShape:
		return reason.Move{Cause: reason.UnknownShape, Words: "the tile waits in memory until its shape is known and AMX is in use"}, true
	}
	return reason.Move{}, false
}

// home is what a function does with an object that keeps it in memory.
type home struct {
	indexed bool
	// callee is a function that gets its address, and escapes says that any does, or that the address is stored.
	callee  string
	escapes bool
}

// explain says why the variable at a pointer is not in a register.
func (m *memory) explain(pointer string) reason.Move {
	move := reason.Move{Cause: reason.InMemory, Variable: m.variableAt(pointer), Indexed: m.resolve(pointer).indexed}
	object := m.resolve(pointer).object
	name, home := m.label(object), m.homeOf(object)
	subject := cmp.Or(name, "a local variable") + " stays in memory: "
	switch _, isUnoptimised := m.Attribute(m.Attributes(), "optnone"); {
	case isUnoptimised:
		move.Words, move.Advice = "every variable stays in memory: the function is not optimised", "Compile with -O1 or higher."
	case strings.HasPrefix(object, "@"):
		move.Words, move.Advice = subject+"it is a global variable", "Work on a local copy, and assign it back once."
	case !m.isLocal(object):
		move.Words = "the tiles behind the pointer " + cmp.Or(name, object) + " stay in memory: other code may use them there"
		move.Advice = "Let " + reason.ShortName(m.Name) + " be inlined where the tiles are declared, or move the loop into it and work on local copies."
	case home.indexed:
		move.Words = subject + "it is indexed with a value that is known only at run time"
		move.Advice = "Give the loops over it constant bounds and #pragma unroll, and test the run-time count inside them."
	case home.callee != "":
		move.Words, move.Advice = subject+"its address is passed to "+home.callee, "Let "+home.callee+" be inlined, or pass it a copy."
	case home.escapes:
		move.Words, move.Advice = subject+"its address is taken", "Take the address of a copy instead."
	default:
		move.Words = subject + "it is also accessed as plain memory"
		move.Advice = "Touch it only through the tile intrinsics; store it to a buffer to get at its elements."
	}
	return move
}

func (m *memory) homeOf(object string) *home {
	if m.homes == nil {
		m.homes = map[string]*home{}
		for i := range int32(len(m.Instrs)) {
			m.noteUses(i)
		}
	}
	if m.homes[object] == nil {
		m.homes[object] = new(home)
	}
	return m.homes[object]
}

func (m *memory) noteUses(instr int32) {
	in := &m.Instrs[instr]
	site, isCall := m.CallSite(in)
	switch {
	case keyword(m.Function, instr) == "getelementptr" || in.Op == llvmir.Select || in.Op == llvmir.Phi:
		if a := m.resolve(in.Name); a.indexed {
			m.homeOf(a.object).indexed = true
		}
	case in.Op == llvmir.Store:
		m.homeOf(m.resolve(operands(m.Function, instr)[0]).object).escapes = true
	case isCall && !strings.HasPrefix(site.Name, "llvm."):
		for _, argument := range operands(m.Function, instr) {
			home := m.homeOf(m.resolve(argument).object)
			home.escapes = true
			if home.callee == "" {
				home.callee = reason.ShortName(site.Name)
			}
		}
	}
}
