// Package alias says which instructions of a function in LLVM IR may touch the same memory.
//
// Two accesses are told apart in three ways, and else taken to overlap:
//   - by their objects, whatever their offsets, strides and shapes (objects.go);
//   - by their bytes, if they are at constant offsets from one pointer (area.go);
//   - by the scopes that LLVM leaves where it inlines restrict parameters (scopes.go).
//
// A name in a loop is another address on each trip. So the last two hold only while the pointer is not computed
// again, and the scope not entered again. Each query says why that is so for it, or does without.
//
// The analysis takes linear time, and a query constant time.
package alias

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// Analysis answers for one parsed function, until that is edited. It serves one goroutine.
// Instructions are indexes in its Instrs.
type Analysis struct {
	calls *calls.Function
	ir    *llvmir.Function
	ready bool

	values  values
	instrs  []access
	touches []touch
	scopes  scopes
	loads   []int32 // of tiles
	classes *classes
}

// access is what one instruction does to memory.
type access struct {
	first, end int32 // in touches
	order      calls.Order
	class      uint8 // of a tile load
	scoped     scoped
}

// touch is the use of one stretch of memory.
type touch struct {
	// pointer is the value that it goes through, or none. Once the analysis is ready, it stands for all of that value's objects.
	pointer value
	kinds   kinds
	mode    calls.Mode
	isErrno bool
	place
}

// New returns the analysis of a function. The first query does the work.
func New(f *calls.Function) *Analysis { return &Analysis{calls: f, ir: f.IR} }

func (a *Analysis) prepare() {
	if a.ready {
		return
	}
	a.ready, a.instrs = true, make([]access, len(a.ir.Instrs))
	a.touches = make([]touch, 0, len(a.ir.Instrs)/4)
	a.values.start(a.ir)
	// Definitions come before their uses in this order, phis apart.
	g := a.ir.Graph
	order := g.Postorder()
	for i := len(order) - 1; i >= 0; i-- {
		a.readBlock(order[i])
	}
	for block := range graph.Node(g.Len()) {
		if !g.Reachable(block) {
			a.readBlock(block)
		}
	}
	a.values.finish()
	for i := range a.touches {
		if t := &a.touches[i]; t.pointer != none {
			t.pointer, t.kinds = a.values.objectsOf(t.pointer)
		}
	}
	a.readScopes()
}

func (a *Analysis) readBlock(block graph.Node) {
	for i := a.ir.Blocks[block].First; i < a.ir.Blocks[block].End; i++ {
		switch in := &a.ir.Instrs[i]; in.Op {
		case llvmir.Load, llvmir.Store, llvmir.Update, llvmir.Fence, llvmir.Call, llvmir.Invoke, llvmir.CatchSwitch, llvmir.Branch:
			a.readAccess(i, in)
		default:
			a.values.define(i, in)
		}
	}
}

func (a *Analysis) readAccess(i int32, in *llvmir.Instr) {
	memory := a.calls.Memory(i)
	first := int32(len(a.touches))
	for _, p := range memory.Pointers {
		v := a.values.find(p.Value)
		if p.Escapes {
			a.values.escape(v)
		}
		if p.Mode != 0 {
			a.touches = append(a.touches, touch{pointer: v, mode: p.Mode, place: place{a.values.all[v].address, p.Area}})
		}
	}
	nowhere := place{address: address{root: none}}
	if memory.Elsewhere != 0 {
		a.touches = append(a.touches, touch{pointer: none, kinds: loaded, mode: memory.Elsewhere, place: nowhere})
	}
	if memory.SetsErrno {
		a.touches = append(a.touches, touch{pointer: none, kinds: outside, mode: calls.Write, isErrno: true, place: nowhere})
	}
	a.instrs[i] = access{first: first, end: int32(len(a.touches)), order: memory.Order}
	if !memory.Complete && in.Op != llvmir.Branch {
		a.values.escapeAll(in.Operands)
	}
	if memory.LoadsTile {
		a.loads = append(a.loads, i)
	}
	if memory.Allocates {
		a.values.all[i].kinds = restricted
	}
}

func (a *Analysis) touchesOf(instr int32) []touch {
	return a.touches[a.instrs[instr].first:a.instrs[instr].end]
}

// MayOverwrite reports whether any run of writer may change, or end, memory that any run of reader reads.
func (a *Analysis) MayOverwrite(writer, reader int32) bool {
	a.prepare()
	for _, read := range a.touchesOf(reader) {
		if read.mode&calls.Read != 0 && a.changes(writer, &read, a.instrs[reader].scoped, anyTrips) {
			return true
		}
	}
	return false
}

// MustOrder reports whether it matters to memory which of two instructions comes first, in one run of their block.
// Whether one of them may not return is a question for [calls.Function.Effects].
func (a *Analysis) MustOrder(x, y int32) bool {
	a.prepare()
	first, second := a.instrs[x], a.instrs[y]
	if first.order != calls.Unordered || second.order != calls.Unordered {
		return (first.order != calls.Unordered || first.end > first.first) && (second.order != calls.Unordered || second.end > second.first)
	}
	if a.scopes.separate(first.scoped, second.scoped, oneTrip) {
		return false
	}
	for _, t := range a.touchesOf(x) {
		for _, u := range a.touchesOf(y) {
			if (t.mode|u.mode)&calls.Write != 0 && a.overlap(&t, &u, t.pointer == u.pointer, oneTrip) {
				return true
			}
		}
	}
	return false
}

// trips says which runs of two instructions a query is about.
type trips bool

const (
	anyTrips trips = false
	// oneTrip is two runs between which nothing runs that dominates both instructions.
	oneTrip trips = true
)

func (a *Analysis) changes(writer int32, read *touch, readScopes scoped, when trips) bool {
	if disturbs(a.instrs[writer].order, read.kinds) {
		return true
	}
	for _, t := range a.touchesOf(writer) {
		if t.mode&calls.Write != 0 && a.overlap(&t, read, t.pointer == read.pointer, when) {
			return !a.scopes.separate(a.instrs[writer].scoped, readScopes, when)
		}
	}
	return false
}

func disturbs(order calls.Order, k kinds) bool {
	return order == calls.Barrier || order == calls.Synchronizes && k&^local != 0
}

// errnoBytes is the size of errno. An access that is wider cannot be to it.
const errnoBytes = 4

func (a *Analysis) overlap(t, u *touch, shareObjects bool, when trips) bool {
	switch {
	case t.kinds == 0 || u.kinds == 0:
		return false
	case t.isErrno && u.area.AtLeast > errnoBytes, u.isErrno && t.area.AtLeast > errnoBytes:
		return false
	case t.root == u.root && t.root != none && (when == oneTrip || !a.repeats(t.root)):
		return t.meets(u.place)
	}
	return shareObjects || t.kinds.reach()&u.kinds != 0
}

// repeats reports whether a value may be computed more than once in a call.
func (a *Analysis) repeats(v value) bool {
	if int(v) >= len(a.ir.Instrs) {
		return false
	}
	nest, err := a.ir.Graph.Nest()
	return err != nil || nest.LoopOf[a.ir.Instrs[v].Block] != graph.None
}
