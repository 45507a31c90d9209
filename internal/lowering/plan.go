package lowering

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// decisions is what planning finds out about a value.
type decisions struct {
	sources sources
	// want is the shape that its users need, in terms of sizes that are known where it is defined.
	want shape
	// wantedBy is one of those users.
	wantedBy int32
	claims   []*claim
	// inMemory marks a merge that stays a vector, and so is data to its users.
	inMemory bool
	holds    holding
}

// sources describes what can flow into a value.
type sources struct {
	constants             shape // the constant sizes among its tiles
	tiles, loads, vectors bool  // intrinsics, vector loads, other data
	zeros                 bool
}

func (s sources) join(other sources) sources {
	return sources{
		s.constants.join(other.constants),
		s.tiles || other.tiles, s.loads || other.loads, s.vectors || other.vectors, s.zeros || other.zeros,
	}
}

// holding describes the tile that stands for a value.
type holding struct {
	shape shape // manyDim where it depends on the path taken
	// partial is set if the vector may have bytes that the tile lacks, or the tile may have no shape.
	partial bool
	// padded is set if the vector may have zeros that the tile lacks.
	padded bool
}

// isTile reports whether the origin v is in a tile register without further work.
func (v *value) isTile() bool { return v.kind == tileDef || v.kind == merge && !v.inMemory }

// isWholeTile reports whether the vector can be had from that tile.
func (v *value) isWholeTile() bool { return v.isTile() && !v.holds.partial }

// plan decides which merges become phis of tiles, and the shapes of the tiles to make for their inputs.
func (w *webs) plan() {
	w.findSources()
	w.findHiddenConstants()
	w.findWants()
	w.remakeZeros()
	w.settle(w.keepInMemoryIfShapeless)
	w.findHoldings()
	w.proveShapes()
}

// settle applies update to the merges until it reports no more changes. Each can change only a few times.
func (w *webs) settle(update func(m *value, in *input) (changed bool)) {
	type use struct {
		merge *value
		input *input
	}
	uses := map[*value][]use{}
	var work []*value
	for _, m := range w.merges {
		for i := range m.inputs {
			if in := &m.inputs[i]; m.kind == merge && w.reachable(in.at) {
				if in.origin.kind == merge {
					uses[in.origin] = append(uses[in.origin], use{m, in})
				}
				if update(m, in) {
					work = append(work, m)
				}
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, u := range uses[work[0]] {
			if update(u.merge, u.input) {
				work = append(work, u.merge)
			}
		}
	}
}

func (w *webs) findSources() {
	for c := range w.calls {
		if call := &w.calls[c]; call.makesTile() {
			v := w.values[call.instr]
			v.sources.tiles, v.holds.shape = true, call.shapes[0]
			for a, d := range call.shapes[0] {
				if _, ok := w.dims.value(d); ok {
					v.sources.constants[a] = d
				}
			}
		}
	}
	w.settle(func(m *value, in *input) bool {
		from, before := in.origin.sources, m.sources
		switch in.origin.kind {
		case zero:
			from.zeros = true
		case data, repacked:
			_, from.loads = w.loadAddress(in.origin)
			from.vectors = !from.loads
		}
		m.sources = before.join(from)
		return m.sources != before
	})
	for _, m := range w.merges {
		switch s := m.sources; {
		case m.web.keepsCasts() && !m.typ.isTile():
			m.inMemory = true
		case (s.tiles || s.loads || s.vectors) && w.touchesCatchSwitch(m.instr):
			m.inMemory = true
		case s.tiles || s.loads && !s.vectors:
		case s.vectors:
			// No tile flows in, so one conversion after the merge is better than one for each input.
			m.inMemory = !m.typ.isTile()
		case s.zeros || m.typ.isTile():
			m.kind, m.name = zero, "zeroinitializer"
		default:
			m.kind, m.name = undefined, "undef"
		}
	}
}

// loadAddress returns the pointer that v is loaded from, if a tile load may do that instead.
func (w *webs) loadAddress(v *value) (pointer string, ok bool) {
	if v.kind != data || v.instr == none {
		return "", false
	}
	return w.address(&w.Instrs[v.instr])
}

// reshapes reports whether casts provably give the bytes of a tile another shape on the way to a use.
func (w *webs) reshapes(operand *value, use shape) bool {
	if !operand.mayReshape() {
		return false
	}
	for a, has := range operand.origin.sources.constants {
		if _, isConstant := w.dims.value(use[a]); isConstant && has.join(use[a]) == manyDim {
			return true
		}
	}
	return false
}

// findWants carries the shapes of uses back through the merges.
func (w *webs) findWants() {
	var work []*value
	want := func(v *value, s shape, by int32) {
		if v.want == (shape{}) {
			v.wantedBy = by
		}
		if joined := v.want.join(s); joined != v.want {
			if v.want = joined; v.kind == merge && !v.inMemory {
				work = append(work, v)
			}
		}
	}
	for use := range w.tileUses {
		if !w.reshapes(use.value, use.shape) {
			want(use.value.origin, use.shape, use.instr)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		m := work[0]
		for i := range m.inputs {
			if in := &m.inputs[i]; w.reachable(in.at) {
				want(in.origin, w.wantOf(m, in), m.wantedBy)
			}
		}
	}
}

// wantOf restates the shape that a merge wants in terms of what is known at one of its inputs.
func (w *webs) wantOf(m *value, in *input) shape {
	return shape{w.sizeAt(m, in, m.want[rows]), w.sizeAt(m, in, m.want[colsb])}
}

// sizeAt does that for any size. A size that is chosen together with the merge becomes the one that goes with the input.
func (w *webs) sizeAt(m *value, in *input, size dim) dim {
	isPhi := in.label != none
	size = w.dims.substitute(size, func(d dim, def int32) dim {
		switch chooser := &w.Instrs[def]; {
		case isPhi && chooser.Op == llvmir.Phi && chooser.Block == w.blockOf(m.instr):
			return w.sizeFrom(def, w.blockOf(in.at))
		case !isPhi && chooser.Op == llvmir.Select && w.condition(chooser) == w.condition(&w.Instrs[m.instr]):
			_, choices := w.Cut(chooser.Operands)
			choice, second := w.Cut(choices)
			if in != &m.inputs[0] {
				choice = second
			}
			if !choice.Empty() {
				return w.dims.number(w.Value(choice))
			}
		case w.Precedes(def, m.instr):
			return d
		}
		return manyDim
	})
	if size.known() && !w.dims.available(size, in.at) {
		return manyDim
	}
	return size
}

func (w *webs) condition(sel *llvmir.Instr) string {
	condition, _ := w.Cut(sel.Operands)
	return w.Source(condition)
}

// sizeFrom returns the input that a phi of sizes has from one predecessor.
func (w *webs) sizeFrom(phi int32, from graph.Node) dim {
	inputs, ok := w.shapeInputs[phi]
	if !ok {
		// A malformed phi has no inputs here, and is left for LLVM to report.
		list, _ := w.AppendIncoming(nil, &w.Instrs[phi])
		inputs = make(map[graph.Node]llvmir.Range, len(list))
		for _, in := range list {
			inputs[in.From] = in.Value
		}
		w.shapeInputs[phi] = inputs
	}
	if operand, ok := inputs[from]; ok {
		return w.dims.number(operand)
	}
	return manyDim
}
