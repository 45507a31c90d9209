package builder

import (
	"fmt"
	"slices"
)

// BasicBlock is a block of a function that is being built.
type BasicBlock struct {
	owner *draft
	id    blockID
}

// Number returns the number by which the block is known in the listing, in reports and in package tiletest.
func (b BasicBlock) Number() int { return int(b.id) }

// Edge is one way out of a branch. Allocation keeps its overhead off the edges of greater Weight; 0 counts as 1.
type Edge struct {
	To     BasicBlock
	Weight uint32
}

// NewBlock makes a block, to be filled after SetBlock. Blocks are laid out in the order in which they first become current.
func (b *Builder[T]) NewBlock() BasicBlock {
	b.enter("NewBlock")
	return BasicBlock{&b.draft, b.newBlock()}
}

func (d *draft) newBlock() blockID {
	id := blockID(len(d.blocks))
	d.blocks = append(d.blocks, block{number: id, call: d.serving})
	return id
}

// Block returns the current block.
func (b *Builder[T]) Block() BasicBlock { return BasicBlock{&b.draft, b.current} }

// SetBlock makes a block the current one.
func (b *Builder[T]) SetBlock(block BasicBlock) {
	b.enter("SetBlock")
	b.setBlock(b.idOf(block))
}

func (d *draft) setBlock(id blockID) {
	d.current = id
	if !d.blocks[id].placed {
		d.blocks[id].placed, d.layout = true, append(d.layout, id)
	}
}

func (d *draft) idOf(block BasicBlock) blockID {
	if block.owner != d {
		d.fail("this is not a block of this function", "use the result of this builder's NewBlock")
		return 0
	}
	return block.id
}

func (d *draft) end(in instr, args []Arg, succs ...edge) {
	for _, e := range succs {
		if e.to == 0 {
			d.fail("nothing may jump to the entry block", "start the loop in a new block")
		}
	}
	d.emit(in, args...)
	if d.err == nil {
		d.blocks[d.current].succs = slices.Clone(succs)
	}
}

// Return ends the current block and the function. Every Return must give the same kinds of result.
func (b *Builder[T]) Return(results ...Operand) {
	b.enter("Return")
	args, bits := b.useAll(results, "a result"), make([]int, len(results))
	for i, arg := range args {
		bits[i] = arg.bits()
	}
	if b.returned && !slices.Equal(bits, b.results) {
		b.fail("these results differ in number or in type from those of an earlier Return", "return the same kinds of value everywhere")
	}
	b.returned, b.results = true, bits
	b.end(instr{code: OpReturn, args: args}, nil)
}

// Jump ends the current block.
func (b *Builder[T]) Jump(to BasicBlock) {
	b.enter("Jump")
	b.jump(b.idOf(to))
}

func (d *draft) jump(to blockID) { d.end(instr{code: OpJump}, nil, edge{to: to, weight: 1}) }

// Branch ends the current block. It takes the edge then if the relation holds between x and y.
func (b *Builder[T]) Branch(x Int, relation Relation, y Int, then, otherwise Edge) {
	b.enter("Branch")
	in, args := b.comparing(OpBranch, relation), []Arg{b.use(x.value, "x"), b.use(y.value, "y")}
	taken, other := b.idOf(then.To), b.idOf(otherwise.To)
	if taken == other {
		b.jump(taken)
		return
	}
	b.end(in, args, edge{to: taken, weight: max(then.Weight, 1)}, edge{to: other, weight: max(otherwise.Weight, 1)})
}

type phiInput struct {
	phi, value Arg
	from       blockID
	call       callID
}

// Phi adds an integer phi to the top of the current block. Incoming gives it its inputs.
func (b *Builder[T]) Phi() Int {
	b.enter("Phi")
	return Int{b.phi(IntReg)}
}

// VectorPhi is Phi for vectors.
func (b *Builder[T]) VectorPhi() Vector {
	b.enter("VectorPhi")
	return Vector{b.phi(VectorReg)}
}

// TilePhi is Phi for tiles. If its inputs differ in shape, make its own from phis of their sizes.
func (b *Builder[T]) TilePhi(shape Shape) Tile {
	b.enter("TilePhi")
	t := b.shaped(shape)
	t.value = b.phi(virtualTile)
	return t
}

func (d *draft) phi(kind ArgKind) value {
	if d.current == 0 {
		d.fail("the entry block cannot have a phi", "start a new block with SetBlock first")
	}
	v, block := d.newValue(kind, d.current), &d.blocks[d.current]
	if d.err == nil {
		block.params = append(block.params, v.arg)
	}
	d.defs[v.arg.Value].param = int32(len(block.params))
	return v
}

// Incoming says which value a phi takes when control comes from a block.
func (b *Builder[T]) Incoming(phi, x Int, from BasicBlock) {
	b.enter("Incoming")
	b.incoming(phi.value, x.value, b.idOf(from))
}

// VectorIncoming is Incoming for vectors.
func (b *Builder[T]) VectorIncoming(phi, x Vector, from BasicBlock) {
	b.enter("VectorIncoming")
	b.incoming(phi.value, x.value, b.idOf(from))
}

// TileIncoming is Incoming for tiles.
func (b *Builder[T]) TileIncoming(phi, x Tile, from BasicBlock) {
	b.enter("TileIncoming")
	b.tileIncoming(phi, x, b.idOf(from))
}

func (d *draft) incoming(phi, x value, from blockID) {
	input := phiInput{d.use(phi, "the phi"), d.use(x, "the incoming value"), from, d.serving}
	if !input.phi.isVirtual() || d.defs[input.phi.Value].param == 0 {
		d.fail("the first argument is not a phi", "pass the result of Phi, VectorPhi or TilePhi")
	}
	d.inputs = append(d.inputs, input)
}

func (d *draft) tileIncoming(phi, x Tile, from blockID) {
	d.incoming(phi.value, x.value, from)
	differ := func(a, b Arg) bool { return a.Kind == Immediate && b.Kind == Immediate && a != b }
	if d.err == nil && (differ(phi.rows, x.rows) || differ(phi.colsb, x.colsb)) {
		d.fail(fmt.Sprintf("a tile of %sx%s flows into a phi of %sx%s", d.nameOf(x.rows), d.nameOf(x.colsb), d.nameOf(phi.rows), d.nameOf(phi.colsb)),
			"give both one shape")
	}
}
