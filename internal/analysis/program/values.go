package program

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

const (
	undefined  Value = -2
	unresolved Value = -3
)

// builder holds what is needed only while a Program is made.
type builder struct {
	*Program

	valueOf     []Value // by tileir.Value
	mayBeUndef  []bool  // by value
	shapeSource []Value // by value: the phi whose shape it has, or None if Shape is final
	phis        int
	reaching    []bool // by block; see reachesTiles

	dimOfRoot []Dim
	quarters  scratch.Map[Dim, Dim]
	shapeIDs  scratch.Map[Shape, ShapeID]
	lastShape ShapeID
	zeros     []Value // by shape
}

func newBuilder(p *Program) *builder {
	count, tiles := max(len(p.Func.Values), 1), 2
	b := scratch.New(p.Memory, builder{
		Program: p, valueOf: scratch.Repeat(p.Memory, unresolved, count), dimOfRoot: scratch.Make[Dim](p.Memory, count),
	})
	b.valueOf[tileir.NoValue] = undefined
	for v := range p.Func.Values {
		if p.Func.Values[v].Kind == tileir.Tile {
			tiles++
		}
	}
	p.Values, p.Ops = scratch.Reserve[ValueInfo](p.Memory, tiles), scratch.Reserve[Op](p.Memory, tiles+tiles/4)
	b.mayBeUndef, b.shapeSource = scratch.Reserve[bool](p.Memory, tiles), scratch.Reserve[Value](p.Memory, tiles)
	return b
}

func (b *builder) addValue(info ValueInfo) Value {
	v := Value(len(b.Values))
	info.Op, info.Group = None, v
	b.Values, b.mayBeUndef, b.shapeSource = scratch.Append(b.Memory, b.Values, info), scratch.Append(b.Memory, b.mayBeUndef, false), scratch.Append(b.Memory, b.shapeSource, None)
	return v
}

func (b *builder) zero(shape Shape) Value {
	id := b.shapeID(shape)
	if b.zeros[id] == None {
		b.zeros[id] = b.addValue(ValueInfo{Kind: Zero, Shape: id, Block: None})
	}
	return b.zeros[id]
}

// defineValues gives every tile of the input its value.
func (b *builder) defineValues() {
	for block := range int32(len(b.Blocks)) {
		for i, param := range b.Input(block).Params {
			if b.Func.IsTile(param) {
				b.valueOf[param] = b.definePhi(block, i)
			}
		}
		instrs := b.Instrs(block)
		for i := range instrs {
			switch in := &instrs[i]; in.Op {
			case tileir.Copy:
				b.valueOf[in.Result] = b.valueOf[in.Args[0]]
			case tileir.Zero:
				b.valueOf[in.Result] = b.zero(b.namedShape(in, 0))
			case tileir.Load:
				b.valueOf[in.Result] = b.addValue(ValueInfo{Kind: Loaded, Input: in.Result, Block: block, Shape: b.shapeID(b.namedShape(in, 0))})
			case tileir.Dot:
				b.valueOf[in.Result] = b.addValue(ValueInfo{Kind: Computed, Input: in.Result, Block: block})
			}
		}
	}
	b.spreadUndefined(b.readPhiInputs())
}

// definePhi returns a new phi, or the one value that a parameter gets on all edges.
func (b *builder) definePhi(block int32, param int) Value {
	self, only, differ := b.Input(block).Params[param], unresolved, false
	for _, e := range b.Blocks[block].Preds {
		if arg := b.Edges[e].Input.Args[param]; arg != self {
			v := b.valueOf[arg]
			differ = differ || v == unresolved || only != unresolved && v != only
			only = v
		}
	}
	if !differ {
		return only
	}
	b.phis++
	v := b.addValue(ValueInfo{Kind: Merged, Input: self, Block: block})
	b.Blocks[block].Phis = scratch.Append(b.Memory, b.Blocks[block].Phis, Phi{Def: v, param: param})
	return v
}

// flow says that a value is an input of a phi.
type flow struct{ input, phi Value }

func (b *builder) readPhiInputs() (flows []flow) {
	for block := range int32(len(b.Blocks)) {
		for i := range b.Blocks[block].Phis {
			phi := &b.Blocks[block].Phis[i]
			phi.Inputs = scratch.Make[Value](b.Memory, len(b.Blocks[block].Preds))
			for slot, e := range b.Blocks[block].Preds {
				input := b.valueOf[b.Edges[e].Input.Args[phi.param]]
				phi.Inputs[slot] = input
				if input == undefined || b.Values[input].Kind == Merged {
					flows = scratch.Append(b.Memory, flows, flow{input, phi.Def})
				}
			}
		}
	}
	return flows
}

func (b *builder) spreadUndefined(flows []flow) {
	var work []Value
	for _, f := range flows {
		if f.input == undefined {
			work = scratch.Append(b.Memory, work, f.phi)
		}
	}
	if work == nil {
		return
	}
	users := scratch.Make[[]Value](b.Memory, len(b.Values))
	for _, f := range flows {
		if f.input != undefined {
			users[f.input] = scratch.Append(b.Memory, users[f.input], f.phi)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if v := work[0]; !b.mayBeUndef[v] {
			b.mayBeUndef[v] = true
			work = scratch.AppendAll(b.Memory, work, users[v])
		}
	}
}
