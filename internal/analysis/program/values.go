package program

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
)

const (
	undefined  Value = -2
	unresolved Value = -3
)

// builder holds what is needed only while a Program is made.
type builder struct {
	*Program
	origins *x86.Origins

	valueOf     []Value // by register
	mayBeUndef  []bool  // by value
	shapeSource []Value // by value: the phi whose shape it has, or None if Shape is final
	slotOf      []int32 // by mir.BlockID: scratch space for eachInput
	phis        int
	operands    []mir.Operand
	inputs      []Value

	regDim    []Dim
	quarters  map[Dim]Dim
	shapeIDs  map[Shape]ShapeID
	lastShape ShapeID
	zeros     []Value // by shape
}

func newBuilder(p *Program) *builder {
	regs, tiles := p.Func.NumRegs(), 2
	b := &builder{
		Program: p, origins: x86.NewOrigins(p.Func),
		valueOf: scratch.Make[Value](p.Func.Scratch, regs), regDim: scratch.Make[Dim](p.Func.Scratch, regs), slotOf: scratch.Make[int32](p.Func.Scratch, len(p.Func.Blocks)),
		quarters: map[Dim]Dim{}, shapeIDs: map[Shape]ShapeID{},
	}
	for r := range b.valueOf {
		if b.valueOf[r] = unresolved; p.Func.Class(mir.Reg(r)) == mir.Tile {
			tiles++
		}
	}
	p.Values, p.Ops = scratch.Reserve[ValueInfo](p.Func.Scratch, tiles), scratch.Reserve[Op](p.Func.Scratch, tiles+tiles/4)
	b.mayBeUndef, b.shapeSource = scratch.Reserve[bool](p.Func.Scratch, tiles), scratch.Reserve[Value](p.Func.Scratch, tiles)
	return b
}

func (b *builder) addValue(info ValueInfo) Value {
	v := Value(len(b.Values))
	info.Op, info.Group = None, v
	b.Values, b.mayBeUndef, b.shapeSource = append(b.Values, info), append(b.mayBeUndef, false), append(b.shapeSource, None)
	return v
}

func (b *builder) zero(shape Shape) Value {
	id := b.shapeID(shape)
	if b.zeros[id] == None {
		b.zeros[id] = b.addValue(ValueInfo{Kind: Zero, Reg: mir.NoReg, Shape: id, Block: None})
	}
	return b.zeros[id]
}

func (b *builder) read(operand mir.Operand) Value {
	if operand.IsUndef() {
		return undefined
	}
	return b.valueOf[operand.Reg()]
}

// eachInput calls visit with the operand that a phi of a block takes from each reachable predecessor.
func (b *builder) eachInput(block int32, phi *mir.Instr, visit func(slot int32, operand mir.Operand)) {
	for slot, e := range b.Blocks[block].Preds {
		b.slotOf[b.Blocks[b.Edges[e].From].ID] = int32(slot)
	}
	operands := b.Func.Operands(phi)
	for i := 0; i < len(operands); i += 2 {
		if pred, _ := b.Func.BlockNumbered(operands[i+1].Value); b.Graph.Reachable(pred) {
			visit(b.slotOf[pred], operands[i])
		}
	}
}

func (b *builder) definition(v Value) *mir.Instr {
	def, _ := b.Func.Def(b.Values[v].Reg)
	return b.Func.At(def)
}

// defineValues gives every tile register its value.
func (b *builder) defineValues() {
	for block := range int32(len(b.Blocks)) {
		instrs := b.Instrs(block)
		for i := range instrs {
			in := &instrs[i]
			if in.Def == mir.NoReg || b.Func.Class(in.Def) != mir.Tile {
				continue
			}
			info := ValueInfo{Reg: in.Def, Block: block}
			switch in.Kind {
			case mir.Phi:
				b.valueOf[in.Def] = b.definePhi(block, in)
			case mir.Copy:
				b.operands = b.Func.ReadOperands(b.operands[:0], in)
				b.valueOf[in.Def] = b.read(b.operands[0])
			case mir.ImplicitDef:
				b.valueOf[in.Def] = undefined
			case mir.TileZero:
				b.valueOf[in.Def] = b.zero(b.namedShape(b.Func.Operands(in), 0))
			case mir.TileLoad:
				info.Kind, info.Shape = Loaded, b.shapeID(b.namedShape(b.Func.Operands(in), 0))
				fallthrough
			default:
				b.valueOf[in.Def] = b.addValue(info)
			}
		}
	}
	users := b.readPhiInputs()
	b.spreadUndefined(users)
}

func (b *builder) definePhi(block int32, in *mir.Instr) Value {
	only, differ := unresolved, false
	b.eachInput(block, in, func(_ int32, operand mir.Operand) {
		if operand.Reg() != in.Def || operand.IsUndef() {
			v := b.read(operand)
			differ = differ || v == unresolved || only != unresolved && v != only
			only = v
		}
	})
	if !differ {
		return only
	}
	b.phis++
	v := b.addValue(ValueInfo{Kind: Merged, Reg: in.Def, Block: block})
	b.Blocks[block].Phis = append(b.Blocks[block].Phis, Phi{Def: v})
	return v
}

// flow says that a value is an input of a phi.
type flow struct{ input, phi Value }

func (b *builder) readPhiInputs() (flows []flow) {
	for block := range int32(len(b.Blocks)) {
		for i := range b.Blocks[block].Phis {
			phi := &b.Blocks[block].Phis[i]
			count := len(b.Blocks[block].Preds)
			if len(b.inputs) < count {
				b.inputs = make([]Value, max(count, min(len(b.Values), 1024)))
			}
			phi.Inputs, b.inputs = b.inputs[:count:count], b.inputs[count:]
			b.eachInput(block, b.definition(phi.Def), func(slot int32, operand mir.Operand) {
				input := b.read(operand)
				if phi.Inputs[slot] = input; input == undefined || b.Values[input].Kind == Merged {
					flows = append(flows, flow{input, phi.Def})
				}
			})
		}
	}
	return flows
}

func (b *builder) spreadUndefined(flows []flow) {
	var work []Value
	for _, f := range flows {
		if f.input == undefined {
			work = append(work, f.phi)
		}
	}
	if work == nil {
		return
	}
	users := map[Value][]Value{}
	for _, f := range flows {
		users[f.input] = append(users[f.input], f.phi)
	}
	for ; len(work) > 0; work = work[1:] {
		if v := work[0]; !b.mayBeUndef[v] {
			b.mayBeUndef[v] = true
			work = append(work, users[v]...)
		}
	}
}
