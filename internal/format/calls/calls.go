// Package calls says what each instruction of LLVM IR does to the tile unit, to memory and to control flow.
//
// Every answer errs on the safe side: an instruction, an intrinsic or a callee that no table and no definition
// in the module vouches for wipes the tiles, writes memory and may not return.
package calls

import (
	"sync"
	"sync/atomic"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// Summaries holds what is known of a module's functions. It reads them only when asked.
// Any number of goroutines may use it.
type Summaries struct {
	module *llvmir.Module

	promises    func() promises
	preemptible func() bool
	survey      func() survey
	uses        func() []uses
	headers     []atomic.Pointer[header] // like module.Functions

	mutex  sync.Mutex // guards the rest
	nodes  []node     // like module.Functions
	reader llvmir.Function
}

// New returns the summaries of a module in which the named functions are promised to be tile-free.
func New(module *llvmir.Module, tileFree []string) *Summaries {
	s := &Summaries{module: module, headers: make([]atomic.Pointer[header], len(module.Functions))}
	s.promises = sync.OnceValue(func() promises { return findPromises(module, tileFree) })
	s.preemptible = sync.OnceValue(func() bool { return allowsPreemption(module) })
	s.survey = sync.OnceValue(func() survey { return surveyModule(module) })
	s.uses = sync.OnceValue(func() []uses { return findUses(module) })
	return s
}

// risks is what running some code may involve.
type risks uint8

const (
	unknownCode risks = 1 << iota
	tileCode          // in a callee, or on fixed registers; no promise denies it
	stopping          // it may not return
	syncing           // it may synchronize with another thread, or free memory

	wiping  = unknownCode | tileCode
	unknown = unknownCode | stopping | syncing
)

// behavior is what an instruction does.
type behavior struct {
	risks risks
	// runs are the definitions that it may run. Their risks, less those that are denied, are its own too.
	runs   []int32
	denied risks
	access
	returnsTwice bool
	callee       *header // or nil
}

// Function answers for the instructions of one parsed function, until that is edited. It serves one goroutine.
type Function struct {
	IR        *llvmir.Function
	summaries *Summaries
	sites     map[siteKey]*behavior
	pointers  []Pointer
}

// In returns the view of a function of the module. The function may have been edited.
func (s *Summaries) In(f *llvmir.Function) *Function { return &Function{IR: f, summaries: s} }

// Effects returns what an instruction does besides computing its result.
func (f *Function) Effects(instr int32) tileir.Effects {
	b := f.resolve(instr)
	var effects tileir.Effects
	if b.risks&wiping != 0 {
		effects |= tileir.WipesTiles | tileir.MayNotReturn
	}
	if b.risks&stopping != 0 {
		effects |= tileir.MayNotReturn
	}
	if (b.arguments|b.elsewhere)&Write != 0 || b.errno || b.order != Unordered {
		effects |= tileir.WritesMemory
	}
	return effects
}

// ReturnsTwice reports whether the function calls something like setjmp.
func (f *Function) ReturnsTwice() bool {
	for i := range f.IR.Instrs {
		if f.describe(int32(i)).returnsTwice {
			return true
		}
	}
	return false
}

// resolve is describe, with the risks of the callees added.
func (f *Function) resolve(instr int32) *behavior {
	b := f.describe(instr)
	if len(b.runs) > 0 { // then b is this function's own
		for _, callee := range b.runs {
			b.risks |= f.summaries.risksOf(callee) &^ b.denied
		}
		if b.runs = nil; b.risks&syncing != 0 && (b.arguments|b.elsewhere)&Write != 0 {
			b.order = max(b.order, Synchronizes)
		}
	}
	return b
}

var (
	inert    = &behavior{}
	reading  = &behavior{access: access{arguments: Read}}
	writing  = &behavior{access: access{arguments: Write}}
	ordering = &behavior{risks: syncing, access: access{arguments: Read | Write, order: Synchronizes}}
	trapping = &behavior{risks: syncing | stopping, access: ordering.access} // a volatile access may be meant to fault
	vaArg    = &behavior{access: access{arguments: Read | Write, elsewhere: Read}}
	anything = &behavior{risks: unknown, access: access{arguments: Read | Write, elsewhere: Read | Write, order: Barrier}}
)

// describe returns the behavior of an instruction, which must not be changed unless it runs definitions.
func (f *Function) describe(instr int32) *behavior {
	ir := f.IR
	in := &ir.Instrs[instr]
	switch in.Op {
	case llvmir.Load, llvmir.Store, llvmir.Update:
		return f.describeAccess(in)
	case llvmir.Fence:
		return ordering
	case llvmir.Call, llvmir.Invoke:
		return f.describeCall(in)
	case llvmir.Binary:
		return f.describeArithmetic(in)
	case llvmir.CatchSwitch:
		return anything
	case llvmir.Branch:
		if keyword := ir.Text(in.Keyword); keyword == "catchret" || keyword == "cleanupret" {
			return anything // these go through the run-time library
		}
	}
	return inert
}

func (f *Function) describeAccess(in *llvmir.Instr) *behavior {
	plain := in.Operands.First == in.Keyword+1
	switch {
	case f.IR.Text(in.Keyword) == "va_arg":
		return vaArg
	case f.isVolatile(in):
		return trapping
	case !plain || in.Op == llvmir.Update:
		return ordering
	case in.Op == llvmir.Load:
		return reading
	}
	return writing
}

func (f *Function) isVolatile(in *llvmir.Instr) bool {
	for at := in.Keyword + 1; at < in.Operands.End && at <= in.Keyword+2; at++ {
		if f.IR.Text(at) == "volatile" {
			return true
		}
	}
	return false
}

// describeArithmetic finds the calls that code generation will add.
func (f *Function) describeArithmetic(in *llvmir.Instr) *behavior {
	switch keyword := f.IR.Text(in.Keyword); keyword {
	case "frem":
		return f.cached(siteKey{name: " frem"}, func() behavior { return f.callsMath("fmod") })
	case "udiv", "sdiv", "urem", "srem":
		if f.IR.SizeOfType(in.Operands) == 0 {
			return f.cached(siteKey{name: " div"}, func() behavior { return f.callsHidden("__divti3", "__udivti3", "__modti3", "__umodti3") })
		}
	}
	return inert
}
