package unroll

import (
	"sort"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// A value that is used outside its region gets a phi in the exit of the region that dominates the use.
// No other is needed on the way to the use: a path through the region again would pass that exit again.

// value is an instruction of the function or, from len(Instrs) on, an exit phi.
type value int32

// exitPhi merges the copies of a value.
type exitPhi struct {
	exitKey
	typeName string
}

type exitKey struct {
	of    value
	block graph.Node
}

func (u *unroller) exitPhi(v value) *exitPhi {
	if index := int(v) - len(u.f.Instrs); index >= 0 {
		return &u.exitPhis[index]
	}
	return nil
}

func (u *unroller) blockOf(v value) graph.Node {
	if phi := u.exitPhi(v); phi != nil {
		return phi.block
	}
	return u.f.Instrs[v].Block
}

// leaves reports whether a use of v in a block is outside the region of v.
func (u *unroller) leaves(v value, use graph.Node) bool {
	return !u.contains(u.regionOf[u.blockOf(v)], use)
}

// findExitPhis makes all the phis that reach is going to ask for.
func (u *unroller) findExitPhis() error {
	f := u.f
	var inputs []llvmir.Incoming
	visit := func(in *llvmir.Instr, operands llvmir.Range, use graph.Node) {
		for token, definition := range f.Mentions(operands) {
			if v := value(definition.Instr); v != none && u.leaves(v, use) {
				u.reach(v, use, f.TypeOfUse(in, token))
			}
		}
	}
	for i := range f.Instrs {
		in := &f.Instrs[i]
		if in.Op != llvmir.Phi {
			if !f.IsDebugInfo(in) {
				visit(in, in.Operands, in.Block)
			}
			continue
		}
		var err error
		if inputs, err = f.AppendIncoming(inputs[:0], in); err != nil {
			return err
		}
		for _, input := range inputs {
			visit(in, input.Value, input.From)
		}
	}
	for i := 0; i < len(u.exitPhis); i++ {
		phi := u.exitPhis[i]
		for _, pred := range f.Graph.Preds(phi.block) {
			u.reach(phi.of, pred, phi.typeName)
		}
	}
	return nil
}

// reach returns what stands for v in a block.
func (u *unroller) reach(v value, use graph.Node, typeName string) value {
	g := u.f.Graph
	// A use that its definition does not dominate is never executed, or is a fault of the input that is left as it is.
	for u.leaves(v, use) && g.Reachable(use) && g.Dominates(u.blockOf(v), use) {
		exits := u.regions[u.regionOf[u.blockOf(v)]].exits
		after := sort.Search(len(exits), func(i int) bool { return u.domNumber(exits[i]) > u.domNumber(use) })
		key := exitKey{v, exits[after-1]}
		phi, exists := u.exitPhiOf[key]
		if !exists {
			phi = value(len(u.f.Instrs) + len(u.exitPhis))
			u.exitPhis, u.exitPhiOf[key] = append(u.exitPhis, exitPhi{key, typeName}), phi
			u.phisIn[key.block] = append(u.phisIn[key.block], phi)
		}
		v = phi
	}
	return v
}
