package lowering

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// forms are the names of the values that stand for a value in the output. They are made on demand,
// so whatever nothing asks for disappears.
type forms struct {
	tile, vector string
	sizes        operands
	replaced     bool // a branch has taken the place of its select
}

// rewriter replaces each use of a web by a tile or a vector, as the user needs.
type rewriter struct {
	*webs
	tiles     made[tileKey]
	vectors   made[vectorKey]
	scratch   string // the one slot that all conversions share
	pending   []newMerge
	lastParts map[graph.Node]lastPart
	busyEdges map[graph.Edge]string // with the labels of their new blocks
}

// rewrite edits the function. If it finds that edges need blocks first, it only adds those, and must be run again.
func rewrite(w *webs) (again bool, err error) {
	r := &rewriter{webs: w, tiles: made[tileKey]{}, vectors: made[vectorKey]{}, lastParts: map[graph.Node]lastPart{}, busyEdges: map[graph.Edge]string{}}
	for instr := range w.inOrder {
		if err := r.rewriteUser(instr); err != nil {
			return false, err
		}
	}
	if err := r.writeMerges(); err != nil {
		return false, err
	}
	if len(r.busyEdges) > 0 {
		return true, r.splitEdges()
	}
	for instr := range int32(len(w.Instrs)) {
		if v := w.values[instr]; r.isGone(instr) && (v.kind == cast || !v.replaced) {
			r.remove(instr)
		}
	}
	r.forgetInDebugInfo(func(def int32) bool {
		v := w.values[def]
		return r.isGone(def) && (v.kind == cast || v.tile != w.Instrs[def].Name && v.vector != w.Instrs[def].Name)
	})
	return false, nil
}

// isGone reports whether the text of an instruction goes. A merge that is still needed is written anew.
func (r *rewriter) isGone(instr int32) bool {
	switch v := r.values[instr]; {
	case v == nil || v.kind == tileDef:
		return false
	case v.kind == data:
		_, isLoad := r.loadAddress(v)
		return isLoad && v.vector == ""
	}
	return true
}

func (r *rewriter) rewriteUser(instr int32) error {
	in := &r.Instrs[instr]
	switch facts, v := r.facts[instr], r.values[instr]; {
	case facts.role == debugInfo:
	case facts.role == amxCall:
		r.rewriteIntrinsic(facts.call)
	case v != nil && v.kind != data:
	case in.Op == llvmir.Store && r.storeAsTile(instr):
	default:
		for operand, def := range r.namedOperands(in) {
			if from := r.values[def]; from != nil {
				if from.typ.isTile() {
					return r.Errorf(operand.First, "%s is a tile, but is used as another type; cast it to a vector first", r.Source(operand))
				}
				if r.reachable(instr) && from.kind != data && (in.Op == llvmir.Phi || !r.Precedes(def, instr)) && r.reachable(def) {
					return r.notDominated(operand)
				}
				r.because(instr, UsedAsVector)
				r.replace(operand, r.vectorOf(from, from.typ, instr))
			}
		}
	}
	return nil
}

// storeAsTile replaces the store of a vector by that of the tile that it was cast from.
// The store stays where it is, so no other access can come between.
func (r *rewriter) storeAsTile(instr int32) bool {
	in := &r.Instrs[instr]
	pointer, ok := r.address(in)
	stored, _ := r.Cut(in.Operands)
	if !ok || stored.Empty() || !r.reachable(instr) {
		return false
	}
	def := definition(r.Function, r.Value(stored))
	if def == none || r.values[def] == nil || !r.Precedes(def, instr) {
		return false
	}
	v := r.values[def]
	from := v.origin
	if v.kind == repacked {
		from = v.inputs[0].origin
	}
	if v.typ.isTile() || !from.isWholeTile() || from.holds.padded || !r.fits(from.holds.shape, v.typ, v.layout) {
		return false
	}
	r.because(instr, InVariable)
	r.storeTile(instr, r.sizesOf(from, instr), pointer, v.layout, r.tileOf(from))
	r.remove(instr)
	return true
}
