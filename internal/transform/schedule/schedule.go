// Package schedule reorders the tile instructions within the blocks of textual LLVM IR.
//
// It only chooses an order for the dot products. Everything else follows on demand: a load or a zero comes just
// before its first use, with the arithmetic for its address, and a store as soon as it can. Invariants:
//
//   - Nothing leaves its run, which ends at any call that may wipe the tile unit or may not return.
//   - Instructions that touch memory or have effects, other than tile loads, keep their order. These are pinned.
//   - A tile load passes only pinned instructions that leave its memory alone, and at most maxPassed of them.
//   - No instruction changes, so every sum adds its products in the order written.
//   - Debug info takes part in no decision.
package schedule

import (
	"slices"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = llvmir.None

// Facts tells what the instructions of a function do. They are given by their index.
type Facts interface {
	Effects(instr int32) tileir.Effects
	// MustOrder reports whether either of two instructions of a block may write memory that the other touches.
	MustOrder(x, y int32) bool
}

// Order gives, for each place in a function, the index of the instruction that goes there.
type Order []int32

// Block is a block to schedule, with the number of registers that it can count on: three or more.
type Block struct {
	Node      graph.Node
	Registers int
}

// Choose returns a better order for some blocks, or nil if it finds none.
// The function must leave no name implicit and shadow no type.
func Choose(f *llvmir.Function, facts Facts, costs *tileir.Costs, blocks []Block) (order Order) {
	r := &run{f: f, facts: facts, costs: costs, uses: countTileUses(f)}
	for _, block := range blocks {
		r.registers = block.Registers
		for first, end := f.Blocks[block.Node].First, f.Terminator(block.Node); first < end; {
			next := r.read(first, end)
			better := r.choose()
			if better != nil && order == nil {
				order = make(Order, len(f.Instrs))
				for i := range order {
					order[i] = int32(i)
				}
			}
			for i, n := range better {
				order[first+int32(i)] = first + n
			}
			first = max(next, first+1)
		}
	}
	return order
}

// countTileUses counts the uses of each tile. A use in a loop that does not define the tile counts twice, as it never is the last.
func countTileUses(f *llvmir.Function) []int32 {
	uses := make([]int32, len(f.Instrs))
	nest, err := f.Graph.Nest()
	for i := range f.Instrs {
		in := &f.Instrs[i]
		if in.Op != llvmir.Call && in.Op != llvmir.Phi || f.IsDebugInfo(in) {
			continue
		}
		for _, definition := range f.Mentions(in.Operands) {
			if definition.Instr == none {
				continue
			}
			uses[definition.Instr]++
			if err == nil && nest.LoopOf[in.Block] != none && nest.Index[definition.Block] < nest.Loops[nest.LoopOf[in.Block]].First {
				uses[definition.Instr]++
			}
		}
	}
	return uses
}

// Apply returns a version of a function that is in the order. Numbered values must ascend, so those that move get names.
func (o Order) Apply(f *llvmir.Function) (*llvmir.Function, error) {
	var revision llvmir.Revision
	prefix := f.UnusedPrefix("moved")
	name := func(instr int32) string {
		old := f.Instrs[instr].Name
		if o[instr] != instr {
			if _, err := strconv.Atoi(old[1:]); err == nil {
				return llvmir.Prefixed(prefix, old)
			}
		}
		return old
	}
	var text []byte
	for place, instr := range o {
		in := &f.Instrs[instr]
		text = f.Respell(text[:0], in.Range, func(token int32, definition llvmir.Definition) string {
			if definition.Instr == none {
				return f.Text(token)
			}
			return name(definition.Instr)
		})
		if old := f.Instrs[place].Range; string(text) != f.Source(old) {
			revision.Put(f.Span(old), string(text), f.Tokens[in.First].Start)
		}
	}
	return f.Revised(revision)
}

// choose returns a better order for the nodes of the run, or nil.
func (r *run) choose() []int32 {
	if len(r.dots) == 0 {
		return nil
	}
	written := make([]int32, len(r.nodes))
	for n := range written {
		written[n] = int32(n)
	}
	var best []int32
	least := r.overhead(written)
	if onDemand := r.arrange(r.dots, false); !slices.Equal(r.loadsOf(onDemand), r.loadsOf(written)) {
		// The load pipe works in order, so a load that is needed late holds up those that are needed soon.
		if cost := r.overhead(onDemand); cost <= least {
			best, least = onDemand, cost
		}
	}
	for dots := range r.dotOrders {
		if least == 0 {
			break
		}
		order := r.arrange(dots, true)
		if cost := r.overhead(order); cost < least {
			best, least = order, cost
		}
	}
	return best
}

func (r *run) loadsOf(order []int32) (loads []int32) {
	for _, n := range order {
		if r.nodes[n].kind == load {
			loads = append(loads, n)
		}
	}
	return loads
}
