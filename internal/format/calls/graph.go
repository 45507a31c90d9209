package calls

// The risks of a function are its own and those of all that it calls. A question reads the functions that it
// needs, breadth first, and then passes risks from callees to callers until nothing changes. Each function
// is read once, and gains each risk once. What lies below a function that runs unknown code is not read.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// node is a function in the call graph.
type node struct {
	read          bool
	risks, denied risks
	callees       []int32
	callers       []int32 // only while its risks are being found
}

func (s *Summaries) risksOf(index int32) risks {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.nodes == nil {
		s.nodes = make([]node, len(s.module.Functions))
	}
	if !s.nodes[index].read {
		s.solve(index)
	}
	return s.nodes[index].risks
}

// solve finds the final risks of a function, and of all that it reads on the way.
func (s *Summaries) solve(root int32) {
	s.nodes[root].read = true
	reached, work := []int32{root}, []int32(nil)
	for i := 0; i < len(reached); i++ {
		n := &s.nodes[reached[i]]
		s.readNode(reached[i], n)
		if work = append(work, reached[i]); n.risks&unknownCode != 0 {
			continue
		}
		for _, index := range n.callees {
			callee := &s.nodes[index]
			if callee.callers = append(callee.callers, reached[i]); !callee.read {
				callee.read, reached = true, append(reached, index)
			} else if len(callee.callers) == 1 {
				work = append(work, index)
			}
		}
	}
	touched := slices.Clone(work)
	for len(work) > 0 {
		n := &s.nodes[work[len(work)-1]]
		work = work[:len(work)-1]
		for _, index := range n.callers {
			caller := &s.nodes[index]
			if gained := n.risks &^ caller.denied &^ caller.risks; gained != 0 {
				caller.risks, work = caller.risks|gained, append(work, index)
			}
		}
	}
	for _, index := range touched {
		s.nodes[index].callers = nil
	}
}

func (s *Summaries) readNode(index int32, n *node) {
	symbol, h := s.module.Functions[index], s.header(int(index))
	if n.denied = h.denied(); h.has(promised) || s.promises().cover(symbol.Name) {
		n.denied |= unknownCode
	}
	if h.replaceable || h.hooked {
		n.risks = unknown
	}
	if !h.defined || s.module.Read(symbol, &s.reader) != nil {
		n.risks = unknown
	} else {
		s.In(&s.reader).addBody(n)
	}
	if n.risks&unknownCode != 0 {
		n.risks |= unknown
	}
	n.risks &^= n.denied
}

// addBody notes the risks and the callees of the function's own instructions.
func (f *Function) addBody(n *node) {
	ir := f.IR
	for i := range ir.Instrs {
		in := &ir.Instrs[i]
		b := f.describe(int32(i))
		n.risks, n.callees = n.risks|b.risks, append(n.callees, b.runs...)
		if in.Op == llvmir.Pad { // the unwinder has run
			n.risks |= unknown
		}
		if in.Op == llvmir.Call || in.Op == llvmir.Invoke {
			// Assembly in a callee may switch stacks or rely on a frame, in ways that its words do not show.
			if site, _ := ir.CallSite(in); site.Asm {
				n.risks |= unknown
			}
		}
	}
	slices.Sort(n.callees)
	n.callees = slices.Compact(n.callees)
	if ir.HasTiles() {
		n.risks |= tileCode
	}
	if mayLoopForever(ir, n.risks&syncing != 0 || len(n.callees) > 0 && f.callsWaiter()) {
		n.risks |= stopping
	}
}

// callsWaiter reports whether the function calls a definition that may synchronize, as far as its header says.
func (f *Function) callsWaiter() bool {
	for _, b := range f.sites {
		if len(b.runs) > 0 && b.denied&syncing == 0 {
			return true
		}
	}
	return false
}

// mayLoopForever reports whether a function has a loop without a way out, or one that may wait for another thread.
// Any other loop is taken to end, as C and C++ do.
func mayLoopForever(f *llvmir.Function, waits bool) bool {
	g := f.Graph
	leaves := make([]bool, g.Len())
	var work []int32
	for _, block := range g.Postorder() {
		if len(g.Succs(block)) == 0 {
			leaves[block], work = true, append(work, block)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, pred := range g.Preds(work[i]) {
			if !leaves[pred] && g.Reachable(pred) {
				leaves[pred], work = true, append(work, pred)
			}
		}
	}
	if len(work) < len(g.Postorder()) || !waits {
		return len(work) < len(g.Postorder())
	}
	nest, err := g.Nest()
	return err != nil || len(nest.Loops) > 0
}

// RunsOnlyItsBody reports whether a call by this name runs the source of a definition in the module, and no hook beside it.
func (s *Summaries) RunsOnlyItsBody(name string) bool {
	index, ok := s.module.FindFunction(name)
	return ok && !s.header(index).replaceable && !s.header(index).hooked
}
