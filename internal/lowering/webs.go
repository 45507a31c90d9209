package lowering

import (
	"cmp"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// kind says where a value comes from.
type kind uint8

const (
	data      kind = iota // an ordinary vector
	zero                  // a constant without a shape
	undefined             // likewise
	tileDef               // the result of an intrinsic
	cast                  // in either direction; a freeze of a tile is one too
	merge                 // a phi or a select, of tiles or of vectors
	repacked              // a cast to a vector that cannot cancel, since its web keeps its casts
)

// value is a tile, or a vector that is cast to or from one. Casts and merges join values into webs.
type value struct {
	kind   kind
	layout layout
	// retypes marks a cast that is a bitcast between two vectors of the size of a tile.
	retypes bool
	typ     irType
	instr   int32  // none for a parameter or a constant
	name    string // as an operand
	inputs  []input
	// origin is the value that a chain of casts starts from. Any other value is its own origin.
	origin *value
	web    *web

	*state // nil for a cast, which only stands for its origin
}

type state struct {
	decisions
	forms
}

// input is an operand of a cast or a merge.
type input struct {
	*value
	at    int32 // where it must be ready
	label int32 // for a phi, the token that names the predecessor
	// given is the shape of the tile that is made here, if the input is not one already.
	given shape
	// absent says that no tile is made after all. The input is left undefined.
	absent bool
}

// web holds what is true of a set of connected values.
type web struct {
	layouts  [2]bool // of its casts
	narrow   bool    // some row may be shorter than 64 bytes, so that the layouts differ
	tiles    bool
	suspends bool // as its function does
}

func (w *web) hasCasts() bool { return w.layouts[packed] || w.layouts[wide] }

// keepsCasts reports whether each cast to a vector must really make one.
func (w *web) keepsCasts() bool {
	return w.layouts[packed] && w.layouts[wide] && w.narrow || w.suspends
}

// webs is the flow of tiles through one function.
type webs struct {
	*function
	values          []*value // by instruction
	literals        map[literal]*value
	merges          []*value
	tileOperands    [][maxOperands]*value // by call
	needLowering    bool
	stage           stage
	pool            []value
	statePool       []state
	inputPool       []input
	incoming        []llvmir.Incoming
	shapeInputs     map[int32]map[graph.Node]llvmir.Range // by phi of sizes and predecessor
	hidesConstants  [2]bool                               // by axis
	mismatches      []mismatch
	nearestEquality map[graph.Node]graph.Node
	equalities      map[graph.Node]equality
}

type literal struct {
	typ  irType
	text string
}

// find makes w describe fn, and reuses its memory.
func (w *webs) find(fn *function, s stage) error {
	*w = webs{
		function: fn, stage: s, values: zeroed(w.values, len(fn.Instrs)), tileOperands: zeroed(w.tileOperands, len(fn.calls)),
		merges: w.merges[:0], incoming: w.incoming, pool: w.pool[:0], statePool: w.statePool[:0], inputPool: w.inputPool[:0],
		literals: map[literal]*value{}, shapeInputs: map[int32]map[graph.Node]llvmir.Range{}, equalities: map[graph.Node]equality{},
		nearestEquality: map[graph.Node]graph.Node{},
	}
	// One pass, since the tokens of a huge function do not stay in the cache. Only these can name what comes later.
	waits := func(instr int32) bool { return fn.Instrs[instr].Op == llvmir.Phi || !fn.reachable(instr) }
	for instr := range fn.inOrder {
		err := w.findValue(instr)
		if err == nil && !waits(instr) {
			err = w.findInputs(instr)
		}
		if err != nil {
			return err
		}
	}
	for instr := range int32(len(fn.Instrs)) {
		if waits(instr) {
			if err := w.findInputs(instr); err != nil {
				return err
			}
		}
	}
	w.connect()
	return nil
}

func zeroed[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// take returns n more elements of a pool. A full pool is replaced, not moved, since its elements are in use.
func take[T any](pool *[]T, n int) []T {
	if len(*pool)+n > cap(*pool) {
		*pool = make([]T, 0, max(n, 1024))
	}
	start := len(*pool)
	*pool = append(*pool, make([]T, n)...)
	return (*pool)[start : start+n : start+n]
}

func (w *webs) newValue(k kind, typ irType, instr int32, name string) *value {
	v := &take(&w.pool, 1)[0]
	if k != cast {
		v.state = &take(&w.statePool, 1)[0]
	}
	v.kind, v.typ, v.instr, v.name, v.origin = k, typ, instr, name, v
	if instr != none {
		w.values[instr] = v
	}
	return v
}

// tileUse is an operand of an intrinsic.
type tileUse struct {
	instr   int32
	operand int
	value   *value
	shape   shape
}

// tileUses yields those that can be reached.
func (w *webs) tileUses(yield func(tileUse) bool) {
	for c := range w.calls {
		call := &w.calls[c]
		for i, v := range w.tileOperands[c][:call.count] {
			if w.reachable(call.instr) && !yield(tileUse{call.instr, i, v, call.shapes[i]}) {
				return
			}
		}
	}
}

func (w *webs) isAccumulator(use tileUse) bool {
	return use.operand == 0 && w.calls[w.facts[use.instr].call].makesTile()
}

func (w *webs) isZeroTile(v *value) bool {
	return v.kind == tileDef && w.calls[w.facts[v.instr].call].mnemonic == tileir.TILEZERO
}

// flows reports whether tiles pass from v to its users, as opposed to being made from it.
func (v *value) flows() bool { return v.kind == tileDef || v.kind == cast || v.kind == merge }

// connect groups the values into webs, and finds their origins.
func (w *webs) connect() {
	sets := graph.NewUnionFind(len(w.Instrs))
	for _, v := range w.values {
		for i := 0; v != nil && i < len(v.inputs); i++ {
			if v.inputs[i].flows() {
				sets.Attach(v.inputs[i].instr, v.instr)
			}
		}
	}
	all := make([]web, len(w.Instrs))
	for instr, v := range w.values {
		if v == nil || !v.flows() {
			continue
		}
		v.web = &all[sets.Find(int32(instr))]
		v.web.tiles = v.web.tiles || v.typ.isTile() || v.kind == cast && !v.retypes
		if v.kind == cast && !v.retypes && v.typ != v.inputs[0].typ {
			v.web.layouts[v.layout] = true
		}
	}
	fullRow := w.dims.constant(palette.MaxColsb)
	for c := range w.calls {
		call := &w.calls[c]
		if call.makesTile() && call.shapes[0][colsb] != fullRow {
			w.values[call.instr].web.narrow = true
		}
		for i, v := range w.tileOperands[c][:call.count] {
			if v.flows() && call.shapes[i][colsb] != fullRow {
				v.web.narrow = true
			}
		}
	}
	for instr := range w.inOrder {
		if v := w.values[instr]; v != nil && v.flows() {
			w.place(v)
		}
	}
}

// place settles the kind, layout and origin of v, once those of the values that dominate it are settled.
func (w *webs) place(v *value) {
	v.web.suspends = w.suspends
	keepsCasts := v.web.keepsCasts()
	if !keepsCasts && v.web.layouts[wide] {
		v.layout = wide
	}
	switch {
	case !v.web.tiles:
		v.kind, v.inputs, v.state = data, nil, cmp.Or(v.state, &state{})
	case v.retypes:
		v.origin = v.inputs[0].origin
	case v.kind == merge:
		w.merges = append(w.merges, v)
	case v.kind == cast && keepsCasts && !v.typ.isTile():
		v.kind, v.state = repacked, &state{}
	case v.kind == cast:
		if v.origin = v.inputs[0].origin; v.typ == v.inputs[0].typ {
			v.layout = v.inputs[0].layout
		}
	}
}
