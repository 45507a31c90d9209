package lowering

// A guard that reshapes an accumulator gives every later phi of it two shapes, which costs the hot path too, and
// a guard in a loop stands in the way of scheduling. So sizes that are in doubt are compared as soon as both are known,
// and all that this place dominates gets a cold copy. In the original the sizes are then provably equal. The copy has the guards.
//
// What a place dominates is used elsewhere only by phis, so the copy needs no new phi, only new inputs.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// These bound the growth of a function. Further doubts are left to guards.
const (
	maxVersions    = 4
	maxComparisons = 16
)

// mismatch is a pair of sizes that could not be proved equal at a place.
type mismatch struct {
	has, wanted dim
	axis        axis
	at          int32
	// isLocal says that a guard would put no tile of a new shape into a phi.
	isLocal bool
	// unless is a claim that makes the proof needless, if it holds.
	unless *claim
}

// version is a test, and the copy of what follows it.
type version struct {
	*webs
	start int32
	tests []equality
	hot   string // the label of what is left of the block after the tests

	values map[int32]string // the names in the copy
	labels map[graph.Node]string
}

// addVersions reports whether it has edited the function, which must then be read again.
func (w *webs) addVersions() (added bool, err error) {
	byBlock := w.chooseVersions()
	if len(byBlock) == 0 || !w.mayBeCopied() {
		return false, nil
	}
	for _, block := range slices.Sorted(maps.Keys(byBlock)) {
		if err := byBlock[block].write(); err != nil {
			return false, err
		}
	}
	return true, w.relabelPhis(func(_ int32, from graph.Node) string {
		if v := byBlock[from]; v != nil {
			return v.hot
		}
		return ""
	})
}

func (w *webs) chooseVersions() map[graph.Node]*version {
	byBlock := map[graph.Node]*version{}
	var assumed []mismatch
	for _, m := range w.mismatches {
		test := equality{m.has, m.wanted}
		if w.dims.exprs[test.value].isConstant {
			test = equality{m.wanted, m.has}
		}
		if m.unless != nil && !m.unless.failed || w.dims.exprs[test.value].isConstant || !w.dims.shapeAvailable(shape{m.has, m.wanted}, m.at) {
			continue
		}
		start := w.firstPlaceWith(m.has, w.firstPlaceWith(m.wanted, 0))
		block := w.blockOf(start)
		v := byBlock[block]
		switch {
		case m.isLocal && w.nest.LoopOf[block] == w.nest.LoopOf[w.blockOf(m.at)], !w.dims.shapeAvailable(shape{m.has, m.wanted}, start):
			continue
		case v == nil && len(byBlock) == maxVersions, v != nil && (len(v.tests) == maxComparisons || slices.Contains(v.tests, test)):
			continue
		case w.contradicts(assumed, m):
			continue
		case v == nil:
			v = &version{webs: w}
			byBlock[block] = v
		}
		v.start, v.tests, assumed = max(v.start, start), append(v.tests, test), append(assumed, m)
	}
	return byBlock
}

// contradicts reports whether taking one more pair of sizes as equal would make two constants equal.
// The hot code could never run then, and the allocator would refuse its shapes.
func (w *webs) contradicts(assumed []mismatch, m mismatch) bool {
	class, constant := []dim{m.has, m.wanted}, noDim
	for i := 0; i < len(class); i++ {
		d := class[i]
		if w.dims.exprs[d].isConstant {
			if constant = constant.join(d); constant == manyDim {
				return true
			}
		}
		for _, other := range assumed {
			sides := [...]dim{other.has, other.wanted}
			for side, size := range sides {
				if other.axis == m.axis && !slices.Contains(class, sides[1-side]) && w.dims.satisfies(size, need{size: d, axis: m.axis}) {
					class = append(class, sides[1-side])
				}
			}
		}
	}
	return false
}

// firstPlaceWith returns the first place from a given one on where d can be computed. One of them must dominate the other.
func (w *webs) firstPlaceWith(d dim, from int32) int32 {
	switch e := &w.dims.exprs[d]; {
	case e.op != "":
		return w.firstPlaceWith(e.args[0], w.firstPlaceWith(e.args[1], from))
	case d.known() && e.instr != none && !w.Instrs[e.instr].Op.IsTerminator() && !w.Precedes(e.instr, from):
		return w.After(e.instr)
	}
	return from
}

// mayBeCopied is false of functions with code that has an identity.
func (w *webs) mayBeCopied() bool {
	_, isCoroutine := w.Attribute(w.Attributes(), "presplitcoroutine")
	if isCoroutine || w.pads != nil || w.Volatile || w.ShadowsType() || w.module.forbidsCopies() {
		return false
	}
	for block := range graph.Node(len(w.Blocks)) {
		if keyword := w.Text(w.Instrs[w.Terminator(block)].Keyword); keyword == "indirectbr" || keyword == "callbr" {
			return false
		}
	}
	return true
}

func (v *version) write() error {
	home := v.blockOf(v.start)
	for at := v.start; home == 0 && at < v.Blocks[0].End; at++ {
		if v.Instrs[at].Op == llvmir.Alloca { // outside the entry block, it would make the frame dynamic
			v.start = at + 1
		}
	}
	blocks := v.nameCopies()
	v.writeTests(v.labels[home])
	var code []byte
	for _, block := range blocks {
		code = append(code, "\n"+v.labels[block][1:]+":"...)
		for instr := v.firstIn(block); instr < v.Blocks[block].End; instr++ {
			var err error
			if code, err = v.appendCopy(append(code, newLine...), instr); err != nil {
				return err
			}
		}
	}
	v.edits.Insert(v.Span(v.Instrs[len(v.Instrs)-1].Range).End, string(code))
	return v.extendPhis()
}

func (v *version) firstIn(block graph.Node) int32 {
	if block == v.blockOf(v.start) {
		return v.start
	}
	return v.Blocks[block].First
}

func (v *version) nameCopies() (blocks []graph.Node) {
	v.values, v.labels = map[int32]string{}, map[graph.Node]string{}
	for _, block := range v.nest.Order {
		if !v.Graph.Dominates(v.blockOf(v.start), block) {
			continue
		}
		blocks, v.labels[block] = append(blocks, block), v.newName()
		for instr := v.firstIn(block); instr < v.Blocks[block].End; instr++ {
			if v.Instrs[instr].Name != "" {
				v.values[instr] = v.newName()
			}
		}
	}
	return blocks
}

func (v *version) writeTests(cold string) {
	v.because(none, "")
	// The copies are of the text as it was read, so no test may use what another has computed.
	clear(v.dims.holders)
	conditions := make([]string, len(v.tests))
	for i, test := range v.tests {
		differs := v.insertValue(v.start, "icmp ne i16 "+v.compute(test.value, v.start)+", "+v.compute(test.same, v.start))
		conditions[i] = v.insertValue(v.start, "freeze i1 "+differs) // a size may be poison where nothing uses it
	}
	for _, differs := range conditions {
		v.hot = v.newName()
		v.insert(v.start, "br i1 "+differs+", label "+cold+", label "+v.hot+rarely)
		v.edits.Insert(v.Tokens[v.Instrs[v.start].First].Start, v.hot[1:]+":"+newLine)
	}
}

// spell names a value or the target of a branch in the copy. A branch to the block of the test leaves the copy.
func (v *version) spell(token int32, d llvmir.Definition) string {
	if name := v.values[d.Instr]; name != "" {
		return name
	}
	if label := v.labels[d.Block]; d.Instr == none && label != "" && d.Block != v.blockOf(v.start) {
		return label
	}
	return v.Text(token)
}

func (v *version) appendCopy(code []byte, instr int32) ([]byte, error) {
	in := &v.Instrs[instr]
	if in.Name != "" {
		code = append(code, v.values[instr]+" = "...)
	}
	if in.Op != llvmir.Phi {
		return v.Respell(code, llvmir.Range{First: in.Keyword, End: in.End}, v.spell), nil
	}
	inputs, err := v.copiedInputs(in)
	if err != nil || inputs == "" {
		return nil, cmp.Or(err, v.Errorf(in.Keyword, "this phi has no input from its predecessors; add one for each"))
	}
	first, _ := v.Cut(in.Operands)
	head := llvmir.Range{First: in.Keyword, End: v.Tokens[first.End-1].Match}
	return append(code, v.Source(head)+inputs[1:]+v.Location(in)...), nil
}

// copiedInputs returns the inputs that a phi has from the copy, each after a comma.
func (v *version) copiedInputs(phi *llvmir.Instr) (string, error) {
	inputs, err := v.AppendIncoming(nil, phi)
	var text strings.Builder
	for _, input := range inputs {
		if label := v.labels[input.From]; label != "" {
			text.WriteString(", [ " + string(v.Respell(nil, input.Value, v.spell)) + ", " + label + " ]")
		}
	}
	return text.String(), err
}

// extendPhis gives the phis outside the copy their inputs from it.
func (v *version) extendPhis() error {
	for i := range v.Instrs {
		phi := &v.Instrs[i]
		if phi.Op != llvmir.Phi || phi.Operands.Empty() || v.values[int32(i)] != "" {
			continue
		}
		inputs, err := v.copiedInputs(phi)
		if err != nil {
			return err
		}
		if inputs != "" {
			v.edits.Insert(v.Span(phi.Operands).End, inputs)
		}
	}
	return nil
}
