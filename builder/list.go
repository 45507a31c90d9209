package builder

import (
	"errors"
	"slices"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// List applies an allocation of the function that Finish has returned.
// Apart from its Report and its Warnings, the listing shares no memory with the allocator.
func (b *Builder[T]) List(result *tilecfg.Result) (*Listing[T], error) {
	if b.err != nil {
		return nil, b.err
	}
	if b.model == nil || result == nil || result.Model == nil || !b.model.isOriginOf(result.Model) || result.Allocation == nil {
		return nil, errors.New("builder: this is not an allocation of the function; pass List the result of allocating what Finish has returned")
	}
	w := borrowWorkspace()
	defer w.giveBack()
	return b.list(result, &w.memory), nil
}

func (b *Builder[T]) list(result *tilecfg.Result, memory *scratch.Arena) *Listing[T] {
	e := newEditor(b.model, result.Allocation, memory)
	layout := e.edit()
	flow := e.simplify(e.flow(memory), memory)
	layout = e.arrange(flow, layout)

	listing := &Listing[T]{
		Name: b.name, Params: make([]int, len(b.params)), Results: b.results, FrameBytes: e.frameBytes(),
		Stats: result.Stats, Warnings: result.Warnings, Report: result.Report,
	}
	for i, param := range b.params {
		listing.Params[i] = int(param.bits)
	}
	b.publish(listing, &e.code, layout)
	return listing
}

// arrange drops the blocks that cannot be reached, and gives each edge of a branch that has args a block of its own.
func (c *code) arrange(flow *graph.Graph, layout []blockID) []blockID {
	arranged := scratch.Reserve[blockID](c.memory, len(layout))
	for _, id := range layout {
		if !flow.Reachable(id) {
			continue
		}
		arranged = append(arranged, id)
		for i, e := range c.blocks[id].succs {
			if len(e.args) > 0 && len(c.blocks[id].succs) > 1 {
				split := c.addBlock(id)
				c.jump(split, e)
				c.blocks[id].succs[i], arranged = edge{to: split}, append(arranged, split)
			}
		}
	}
	return arranged
}

func (c *code) addBlock(of blockID) blockID {
	c.blocks = append(c.blocks, block{number: c.blocks[of].number, added: true})
	return blockID(len(c.blocks) - 1)
}

func (c *code) jump(from blockID, e edge) {
	c.append(from, instr{code: OpJump})
	c.blocks[from].succs = scratch.Append(c.memory, nil, e)
}

// publish numbers the blocks and the registers in the order of the layout, without gaps.
func (b *Builder[T]) publish(listing *Listing[T], c *code, layout []blockID) {
	numbers, count, argCount := scratch.Make[int32](c.memory, len(c.blocks)+c.regs), 0, 0
	blockNumbers, regNumbers := numbers[:len(c.blocks)], numbers[len(c.blocks):]
	for i, id := range layout {
		from := &c.blocks[id]
		last := &from.instrs[len(from.instrs)-1]
		if last.code == OpJump {
			last.args = from.succs[0].args
		}
		blockNumbers[id], count, argCount = int32(i), count+len(from.instrs), argCount+len(from.params)
		for n := range from.instrs {
			argCount += len(from.instrs[n].args) - from.instrs[n].code.addressArgs()
		}
	}
	renumber := func(arg *Arg) {
		if !arg.isVirtual() {
			return
		}
		if regNumbers[arg.Value] == 0 {
			listing.Regs++
			regNumbers[arg.Value] = int32(listing.Regs)
		}
		arg.Value = int64(regNumbers[arg.Value] - 1)
	}
	renumberAll := func(args []Arg) []Arg {
		for i := range args {
			renumber(&args[i])
		}
		return args
	}

	ops, kept := make([]Op[T], count), make([]Arg, 0, argCount)
	keep := func(args []Arg) []Arg {
		kept = append(kept, args...)
		return slices.Clip(kept[len(kept)-len(args):])
	}
	listing.Blocks = make([]Block[T], len(layout))
	for n, id := range layout {
		from := &c.blocks[id]
		to := Block[T]{Number: int(from.number), Added: from.added, Params: keep(renumberAll(from.params)), Ops: ops[:len(from.instrs):len(from.instrs)]}
		for i := range from.instrs {
			in := &from.instrs[i]
			renumberAll(in.args)
			renumber(&in.result)
			b.fill(&to.Ops[i], in)
			to.Ops[i].Args = keep(to.Ops[i].Args)
		}
		for i, e := range from.succs {
			to.Ops[len(to.Ops)-1].To[i] = int(blockNumbers[e.to])
		}
		listing.Blocks[n], ops = to, ops[len(to.Ops):]
	}
}

func (b *Builder[T]) fill(op *Op[T], in *instr) {
	op.Code, op.Relation, op.Mnemonic, op.Guard, op.Bits, op.Result = in.code, in.relation, in.mnemonic, in.guard, int(in.bits), in.result
	address := in.args[:in.code.addressArgs()]
	op.Args = in.args[len(address):]
	switch {
	case len(address) == 2:
		op.Address = Address{Base: address[0], Stride: address[1], Offset: in.offset}
	case len(address) == 1:
		op.Address = Address{Base: address[0], Offset: in.offset}
	case in.code == OpCall:
		op.Symbol = b.symbols[in.detail]
	case in.code == OpOpaque:
		op.Tag = b.tags[in.detail]
	}
}
