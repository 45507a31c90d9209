package builder

import (
	"fmt"
	"math"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// model is the draft as the allocator sees it. Each block that can be reached has the same index in both, and so has each of its instructions.
type model struct {
	tileir.Func
	draft *draft
	args  []Arg // by value
}

type modeller struct {
	*model
	flow   *graph.Graph
	memory *scratch.Arena

	values    []tileir.Value // by register; a vector has none
	constants scratch.Map[int64, tileir.Value]
	operands  []tileir.Value // of the instruction or the edge at hand
}

func (d *draft) finish(tileFree []string) {
	w := borrowWorkspace()
	defer w.giveBack()
	flow := d.verify(&w.memory)
	if flow == nil {
		return
	}
	flow = d.simplify(flow, &w.memory)
	m := &modeller{model: &model{draft: d}, flow: flow, memory: &w.memory, values: scratch.Make[tileir.Value](&w.memory, d.regs)}
	const usualConstants = 16
	m.Name, m.Origin, d.model = d.name, (*origin)(m.model), m.model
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

func (m *modeller) bind(arg Arg, v tileir.Value) {
	m.args = append(m.args, make([]Arg, len(m.Values)-len(m.args))...)
	m.args[v] = arg
	if arg.isVirtual() {
		m.values[arg.Value] = v
	}
}

// valuesOf leaves out vectors. Its result lasts until the next call.
func (m *modeller) valuesOf(lists ...[]Arg) []tileir.Value {
	m.operands = m.operands[:0]
	for _, args := range lists {
		for _, arg := range args {
			switch arg.Kind {
			case Immediate:
				m.operands = scratch.Append(m.memory, m.operands, m.constant(arg.Value))
			case IntReg, virtualTile:
				m.operands = scratch.Append(m.memory, m.operands, m.values[arg.Value])
			}
		}
	}
	return m.operands
}

func isSize(n int64) bool { return 0 <= n && n <= math.MaxUint8 }

// constant passes a number that cannot be a size as one that the allocator does not know.
func (m *modeller) constant(n int64) tileir.Value {
	v, known := m.constants.Get(n)
	switch {
	case known:
		return v
	case isSize(n):
		v = m.AddConstant(uint16(n))
	default:
		v = m.AddInput()
	}
	m.constants.Put(m.memory, n, v)
	m.bind(immediate(n), v)
	return v
}

func (m *modeller) startBlock(id blockID) {
	to, b := m.AddBlock(), &m.draft.blocks[id]
	b.isDead = !m.flow.Reachable(id)
	if b.isDead {
		m.Add(to, tileir.Instr{Op: tileir.Return})
		return
	}
	m.Blocks[to].Instrs, m.Blocks[to].Trips = make([]tileir.Instr, 0, len(b.instrs)), b.trips
	m.Blocks[to].Params, m.Blocks[to].Succs = make([]tileir.Value, 0, len(b.params)), make([]tileir.Edge, 0, len(b.succs))
	for _, phi := range b.params {
		switch phi.Kind {
		case IntReg:
			m.bind(phi, m.AddParam(to, tileir.Integer))
		case virtualTile:
			m.bind(phi, m.AddParam(to, tileir.Tile))
		}
	}
}

func (m *modeller) addBlock(id blockID, tileFree []string) {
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

func (m *modeller) describe(in *instr) (tileir.Instr, []tileir.Value) {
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

// isOriginOf also knows the shallow copy on which a plan works.
func (m *model) isOriginOf(f *tileir.Func) bool {
	o, _ := f.Origin.(*origin)
	return o == (*origin)(m)
}
