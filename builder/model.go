package builder

import (
	"fmt"
	"math"
	"slices"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/tileir"
)

// Compile is Finish, a checked allocation, and List. Beside a [*tilecfg.OverheadError] it still returns the listing.
func (b *Builder[T]) Compile(options tilecfg.Options) (*Listing[T], error) {
	if b.model == nil && b.err == nil {
		b.enter("Compile")
		b.finish(options.TileFree)
	}
	if b.err != nil {
		return nil, b.err
	}
	result, refusal := new(tilecfg.Allocator).Allocate(&b.model.Func, options)
	if result == nil {
		return nil, refusal
	}
	listing, err := b.List(result)
	if err != nil {
		return nil, err
	}
	return listing, refusal
}

// Finish ends the building. It returns the function, for a [tilecfg.Allocator] or for package tiletest, or the first mistake as a [*tileir.Error].
func (b *Builder[T]) Finish() (*tileir.Func, error) {
	if b.model == nil && b.err == nil {
		b.enter("Finish")
		b.finish(nil)
	}
	if b.err != nil {
		return nil, b.err
	}
	return &b.model.Func, nil
}

// model is the draft as the allocator sees it. Each block that can be reached has the same index in both, and so has each of its instructions.
type model struct {
	tileir.Func
	draft *draft
	flow  *graph.Graph

	values    []tileir.Value // by register; a vector has none
	args      []Arg          // by value
	constants map[int64]tileir.Value
	operands  []tileir.Value // of the instruction or the edge at hand
}

func (d *draft) finish(tileFree []string) {
	flow := d.verify()
	if flow == nil {
		return
	}
	m := &model{draft: d, flow: d.simplify(flow), values: make([]tileir.Value, d.regs), constants: map[int64]tileir.Value{}}
	const usualConstants = 16
	m.Name, m.Origin, d.model = d.name, (*origin)(m), m
	m.Blocks, m.Values = make([]tileir.Block, 0, len(d.blocks)), make([]tileir.ValueInfo, 0, d.regs+usualConstants)
	m.args = make([]Arg, 0, cap(m.Values))
	for id := range blockID(len(d.blocks)) {
		m.startBlock(id)
	}
	for _, param := range d.params {
		if param.result.Kind == IntReg {
			m.bind(param.result, m.AddInput())
		}
	}
	for _, id := range slices.Backward(m.flow.Postorder()) {
		m.addBlock(id, tileFree)
	}
}

func (m *model) bind(arg Arg, v tileir.Value) {
	m.args = append(m.args, make([]Arg, len(m.Values)-len(m.args))...)
	m.args[v] = arg
	if arg.isVirtual() {
		m.values[arg.Value] = v
	}
}

// valuesOf leaves out vectors. Its result lasts until the next call.
func (m *model) valuesOf(lists ...[]Arg) []tileir.Value {
	m.operands = m.operands[:0]
	for _, args := range lists {
		for _, arg := range args {
			switch arg.Kind {
			case Immediate:
				m.operands = append(m.operands, m.constant(arg.Value))
			case IntReg, virtualTile:
				m.operands = append(m.operands, m.values[arg.Value])
			}
		}
	}
	return m.operands
}

func isSize(n int64) bool { return 0 <= n && n <= math.MaxUint8 }

// constant passes a number that cannot be a size as one that the allocator does not know.
func (m *model) constant(n int64) tileir.Value {
	v, known := m.constants[n]
	switch {
	case known:
		return v
	case isSize(n):
		v = m.AddConstant(uint16(n))
	default:
		v = m.AddInput()
	}
	m.constants[n] = v
	m.bind(immediate(n), v)
	return v
}

func (m *model) startBlock(id blockID) {
	to, b := m.AddBlock(), &m.draft.blocks[id]
	if !m.flow.Reachable(id) {
		m.Add(to, tileir.Instr{Op: tileir.Return})
		return
	}
	m.Blocks[to].Instrs, m.Blocks[to].Trips = make([]tileir.Instr, 0, len(b.instrs)), b.trips
	for _, phi := range b.params {
		switch phi.Kind {
		case IntReg:
			m.bind(phi, m.AddParam(to, tileir.Integer))
		case virtualTile:
			m.bind(phi, m.AddParam(to, tileir.Tile))
		}
	}
}

func (m *model) addBlock(id blockID, tileFree []string) {
	b := &m.draft.blocks[id]
	for i := range b.instrs {
		in := &b.instrs[i]
		if in.code == OpCall && slices.Contains(tileFree, m.draft.symbols[in.detail]) {
			in.effects &^= WipesTiles
		}
		described, operands := m.describe(in)
		result := m.Add(tileir.BlockID(id), described, operands...)
		if in.result.Kind == IntReg || in.result.Kind == virtualTile {
			m.bind(in.result, result)
		}
	}
	if b.loop != nil && b.trips > 0 {
		b.succs[0].weight = b.trips
	}
	for _, e := range b.succs {
		m.AddEdge(tileir.BlockID(id), tileir.Edge{To: tileir.BlockID(e.to), Weight: e.weight}, m.valuesOf(e.args)...)
	}
}

func (m *model) describe(in *instr) (tileir.Instr, []tileir.Value) {
	switch {
	case in.code.isArithmetic():
		return tileir.Instr{Op: tileir.Pure, Formula: uint32(in.code)<<8 | uint32(in.relation)}, m.valuesOf(in.args)
	case in.code == OpJump, in.code == OpBranch:
		return tileir.Instr{Op: tileir.Branch}, m.valuesOf(in.args)
	case in.code == OpReturn:
		return tileir.Instr{Op: tileir.Return}, nil
	case in.code == opUndefined:
		return tileir.Instr{Op: tileir.Copy}, []tileir.Value{tileir.NoValue}
	case in.mnemonic == 0:
		return tileir.Instr{Op: tileir.Opaque, Effects: in.effects}, nil
	}
	op := in.mnemonic.Op()
	sizes, tiles := op.Arity()
	shape := in.args[len(in.args)-sizes:]
	for _, size := range shape {
		if size.Kind == Immediate && !isSize(size.Value) {
			m.draft.failAt(in.call, fmt.Sprintf("no tile has %d rows or bytes", size.Value), shapeAdvice)
		}
	}
	return tileir.Instr{Op: op, Mnemonic: in.mnemonic}, m.valuesOf(shape, in.args[in.code.addressArgs():][:tiles])
}

// origin names the parts of a model by the calls that made them.
type origin model

func (o *origin) ValueName(v tileir.Value) string {
	if int(v) >= len(o.args) || o.args[v] == (Arg{}) {
		return "an unused result"
	}
	return o.draft.nameOf(o.args[v])
}

func (o *origin) BlockName(b tileir.BlockID) string { return o.draft.blockName(blockID(b)) }

func (o *origin) instrAt(at tileir.Position) *instr {
	instrs := o.draft.blocks[at.Block].instrs
	if at.Index == tileir.BeforeBlock {
		return &instr{call: o.draft.blocks[at.Block].call}
	}
	return &instrs[min(int(at.Index), len(instrs)-1)]
}

func (o *origin) Describe(at tileir.Position) string {
	in := o.instrAt(at)
	if in.code == OpCall {
		return "call to " + o.draft.symbols[in.detail]
	}
	return o.draft.calls[in.call].method
}

func (o *origin) Locate(at tileir.Position) tileir.Place {
	return o.draft.calls[o.instrAt(at).call].place()
}
