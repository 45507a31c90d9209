package tileir

import "slices"

// Reset empties the function and keeps its memory, so that describing the next one makes no garbage.
func (f *Func) Reset(name string) {
	*f = Func{Name: name, Blocks: f.Blocks[:0], Values: f.Values[:0], args: f.args[:0]}
}

// AddBlock adds an empty block. The first is the entry.
func (f *Func) AddBlock() BlockID {
	f.Blocks = slices.Grow(f.Blocks, 1)[:len(f.Blocks)+1]
	block := &f.Blocks[len(f.Blocks)-1]
	*block = Block{Params: block.Params[:0], Instrs: block.Instrs[:0], Succs: block.Succs[:0]}
	return BlockID(len(f.Blocks) - 1)
}

// AddValue adds a value. The other Add methods call it for you.
func (f *Func) AddValue(info ValueInfo) Value {
	if len(f.Values) == 0 {
		f.Values = append(f.Values, ValueInfo{})
	}
	f.Values = append(f.Values, info)
	return Value(len(f.Values) - 1)
}

// AddConstant adds a size that is known now. It can be used in every block.
func (f *Func) AddConstant(n uint16) Value {
	return f.AddValue(ValueInfo{Kind: Constant, Number: n, Def: Position{Index: BeforeBlock}})
}

// AddInput adds an integer that the function has from its start.
func (f *Func) AddInput() Value { return f.AddValue(ValueInfo{Def: Position{Index: BeforeBlock}}) }

// AddParam adds a phi to a block.
func (f *Func) AddParam(b BlockID, kind ValueKind) Value {
	v := f.AddValue(ValueInfo{Kind: kind, Def: Position{b, BeforeBlock}})
	if block := f.block(b); block != nil {
		block.Params = append(block.Params, v)
	}
	return v
}

// Add appends an instruction with some Args to a block. It returns the result: a tile if the op makes one,
// an integer for Opaque and Pure, and else NoValue.
func (f *Func) Add(b BlockID, in Instr, args ...Value) Value {
	block := f.block(b)
	if block == nil {
		return NoValue
	}
	if len(args) > 0 {
		in.Args = f.keep(args)
	}
	info := ValueInfo{Def: Position{b, int32(len(block.Instrs))}}
	switch {
	case in.Op.MakesTile():
		info.Kind = Tile
		in.Result = f.AddValue(info)
	case in.Op == Opaque || in.Op == Pure:
		in.Result = f.AddValue(info)
	}
	block.Instrs = append(block.Instrs, in)
	return in.Result
}

// AddEdge appends an edge with some Args to a block.
func (f *Func) AddEdge(from BlockID, edge Edge, args ...Value) {
	if len(args) > 0 {
		edge.Args = f.keep(args)
	}
	if block := f.block(from); block != nil {
		block.Succs = append(block.Succs, edge)
	}
}

// block notes a block that does not exist, for Verify to report.
func (f *Func) block(b BlockID) *Block {
	if b < 0 || int(b) >= len(f.Blocks) {
		f.misused = true
		return nil
	}
	return &f.Blocks[b]
}

func (f *Func) keep(args []Value) []Value {
	f.args = append(f.args, args...)
	return f.args[len(f.args)-len(args) : len(f.args) : len(f.args)]
}
