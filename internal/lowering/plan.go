package lowering

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
)

// decisions is what planning finds out about a value.
type decisions struct {
	sources sources
	// want is the shape that its users need, in terms of sizes that are known where it is defined.
	want shape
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
	w.findWants()
	w.settle(w.keepInMemoryIfShapeless)
	w.findHoldings()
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
	for _, call := range w.calls {
		if v := w.values[call.instr]; call.makes {
			v.sources.tiles, v.holds.shape = true, call.shape
			for a, d := range call.shape {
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
		case m.web.mixed() && !m.typ.isTile():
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
	if operand.kind == tileDef || !operand.origin.isTile() || !operand.web.hasCasts() || operand.web.mixed() {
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
	want := func(v *value, s shape) {
		if joined := v.want.join(s); joined != v.want {
			if v.want = joined; v.kind == merge && !v.inMemory {
				work = append(work, v)
			}
		}
	}
	for c := range w.calls {
		call := &w.calls[c]
		for i, operand := range w.tileOperands[c][:call.count] {
			if use := w.operandShape(call, i); w.reachable(call.instr) && !w.reshapes(operand, use) {
				want(operand.origin, use)
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		m := work[0]
		for i := range m.inputs {
			if in := &m.inputs[i]; w.reachable(in.at) {
				want(in.origin, w.wantOf(m, in))
			}
		}
	}
}

// wantOf restates the shape that a merge wants in terms of what is known at one of its inputs.
func (w *webs) wantOf(m *value, in *input) (s shape) {
	isPhi := in.label != none
	for a, d := range m.want {
		s[a] = w.dims.substitute(d, func(d dim, def int32) dim {
			switch {
			case isPhi && w.Instrs[def].Op == llvmir.Phi && w.blockOf(def) == w.blockOf(m.instr):
				return w.sizeFrom(def, w.blockOf(in.at))
			case w.Precedes(def, m.instr):
				return d
			}
			return manyDim
		})
		if s[a].known() && !w.dims.available(s[a], in.at) {
			s[a] = manyDim
		}
	}
	return s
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

// keepInMemoryIfShapeless gives up on a merge if no tile can be made for one of its inputs.
func (w *webs) keepInMemoryIfShapeless(m *value, in *input) (changed bool) {
	from := in.origin
	if m.inMemory || from.isTile() || from.kind == undefined || from.kind == zero && m.want == (shape{}) {
		return false
	}
	m.inMemory = !w.wantOf(m, in).known() || from.instr == in.at
	return m.inMemory
}

// findHoldings chooses the shapes of the tiles made for inputs, and works out what each tile phi holds.
func (w *webs) findHoldings() {
	for _, m := range w.merges {
		for i := range m.inputs {
			if in := &m.inputs[i]; m.isTile() && w.reachable(in.at) && !in.origin.isTile() {
				in.given = w.shapeToGive(m, in)
			}
		}
	}
	w.settle(func(m *value, in *input) bool {
		if !m.isTile() {
			return false
		}
		from, before := in.origin.holds, m.holds
		if !in.origin.isTile() {
			loses := !m.typ.isTile() && !w.covers(in.given, m.typ, m.layout)
			from = holding{
				shape:   in.given,
				partial: !in.given.known() || loses && in.origin.kind != zero && in.origin.kind != undefined,
				padded:  loses && in.origin.kind == zero,
			}
		}
		start := m.instr
		if in.label != none { // a size from another phi of the block is one round ahead of the input
			start = w.Blocks[w.blockOf(m.instr)].First
		}
		for a, d := range from.shape {
			if d.known() && !w.dims.available(d, start) {
				from.shape[a] = manyDim
			}
		}
		m.holds = holding{before.shape.join(from.shape), before.partial || from.partial, before.padded || from.padded}
		return m.holds != before
	})
}

// shapeToGive returns the shape of the tile to make for an input, or no shape to leave it undefined.
func (w *webs) shapeToGive(m *value, in *input) shape {
	want := w.wantOf(m, in)
	if m.want == (shape{}) { // the tile is only read as a vector, so any shape will do
		for a, d := range m.sources.constants {
			want[a] = w.dims.constant(w.dims.atMost(d, axis(a)))
		}
	}
	if !want.known() {
		return shape{}
	}
	return w.safeShape(want, in.at)
}

// covers reports whether a tile of shape s certainly holds every byte of a vector.
func (w *webs) covers(s shape, typ irType, l layout) bool {
	height, _ := w.dims.value(s[rows])
	width, _ := w.dims.value(s[colsb])
	return height*width >= int(typ.bytes) && (l == packed || width == palette.MaxColsb)
}

// fits reports whether a vector certainly has room for a tile of shape s.
func (w *webs) fits(s shape, typ irType, l layout) bool {
	height, width := w.dims.atMost(s[rows], rows), w.dims.atMost(s[colsb], colsb)
	stride := width
	if l == wide {
		stride = palette.MaxColsb
	}
	return (height-1)*stride+width <= int(typ.bytes)
}
