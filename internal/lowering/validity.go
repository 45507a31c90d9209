package lowering

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/tileir"
)

// searchBudget bounds the instructions that one search for a proof looks at.
const searchBudget = 400

// safeShape returns a shape that is valid at a place, and equals s whenever s is valid.
// A run-time size may be 0 or too large on a path that never uses it, and a tile of that size would fault.
func (fn *function) safeShape(s shape, at int32) shape {
	for a := range axis(len(s)) {
		if !fn.certainlyValid(s[a], a, at) {
			s[a] = fn.dims.wrapped(s[a], a)
		}
	}
	return s
}

// wrapped maps every size to a valid one, and each valid one to itself.
func (t *dimTable) wrapped(d dim, a axis) dim {
	if _, isConstant := t.value(d); !isConstant {
		d = t.operation("freeze", "i16", "", d, noDim)
	}
	step := axisStep[a]
	return t.arithmetic("add", t.arithmetic("and", t.arithmetic("add", d, -step), axisLimit[a]-step), step)
}

// isWrapped recognises a result of wrapped, which alone has a freeze in it.
func (t *dimTable) isWrapped(d dim) bool {
	for t.exprs[d].op != "" && t.exprs[d].op != "freeze" {
		d = t.exprs[d].args[0]
	}
	return t.exprs[d].op == "freeze"
}

func (fn *function) isValidShape(s shape, at int32) bool {
	return fn.certainlyValid(s[rows], rows, at) && fn.certainlyValid(s[colsb], colsb, at)
}

func (fn *function) certainlyValid(d dim, a axis, at int32) bool {
	if n, ok := fn.dims.value(d); ok {
		return n > 0 && n <= axisLimit[a] && n%axisStep[a] == 0
	}
	return fn.dims.isWrapped(d) || fn.usedBefore(d, a, at) || fn.usedAfter(d, a, at)
}

// uses reports whether an instruction has a tile of size d along an axis.
func (fn *function) uses(instr int32, d dim, a axis) bool {
	if fn.facts[instr].role != amxCall {
		return false
	}
	call := &fn.calls[fn.facts[instr].call]
	for i := range max(call.count, 1) {
		if call.shapes[i][a] == d {
			return true
		}
	}
	return false
}

// usedBefore looks for a use that dominates the place.
func (fn *function) usedBefore(d dim, a axis, at int32) bool {
	block := fn.blockOf(at)
	for budget := searchBudget; budget > 0; {
		if at == fn.Blocks[block].First {
			if block = fn.Graph.Idom(block); block == graph.None {
				return false
			}
			at = fn.Blocks[block].End
		}
		if at--; fn.uses(at, d, a) {
			return true
		}
		if fn.facts[at].role != debugInfo {
			budget--
		}
	}
	return false
}

// usedAfter reports whether every path from the place comes to a use before it comes to a call,
// an exit, a loop without a use, or a new value of d.
func (fn *function) usedAfter(d dim, a axis, at int32) bool {
	budget := searchBudget
	var onPath, proven []graph.Node
	var search func(at int32) bool // each level spends some of the budget
	search = func(at int32) bool {
		block := fn.blockOf(at)
		for ; at < fn.Blocks[block].End; at++ {
			if fn.uses(at, d, a) {
				return true
			}
			if fn.facts[at].role != debugInfo {
				budget--
			}
			if budget <= 0 || fn.does(at, tileir.MayNotReturn) {
				return false
			}
		}
		onPath = append(onPath, block)
		succs := fn.Graph.Succs(block)
		for _, next := range succs {
			if budget--; slices.Contains(proven, next) && budget > 0 {
				continue
			}
			first := fn.Blocks[next].First
			if budget <= 0 || slices.Contains(onPath, next) || !fn.dims.available(d, first) || !search(first) {
				return false
			}
			proven = append(proven, next)
		}
		onPath = onPath[:len(onPath)-1]
		return len(succs) > 0
	}
	return search(at)
}
