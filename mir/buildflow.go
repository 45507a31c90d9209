package mir

import (
	"cmp"
	"fmt"
)

// BasicBlock is a block of a function that is being built.
type BasicBlock struct {
	owner  *draft
	number int32
}

// Number returns N in bb.N, which the block keeps through allocation.
func (b BasicBlock) Number() int { return int(b.number) }

// Edge is one way out of a branch. Allocation keeps its overhead off the edges of greater Weight; 0 counts as 1.
type Edge struct {
	To     BasicBlock
	Weight uint32
}

// Relation compares two integers. Its values are x86 condition codes.
type Relation uint8

// The relations. Below and Above are unsigned, and Less and Greater signed.
const (
	Below          Relation = 2
	AboveOrEqual   Relation = 3
	Equal          Relation = 4
	NotEqual       Relation = 5
	BelowOrEqual   Relation = 6
	Above          Relation = 7
	Less           Relation = 12
	GreaterOrEqual Relation = 13
	LessOrEqual    Relation = 14
	Greater        Relation = 15
)

var relationNames = map[Relation]string{
	Below: "<u", AboveOrEqual: ">=u", Equal: "==", NotEqual: "!=", BelowOrEqual: "<=u", Above: ">u",
	Less: "<", GreaterOrEqual: ">=", LessOrEqual: "<=", Greater: ">",
}

// String returns the operator, with a u after it if it is unsigned.
func (r Relation) String() string {
	if name, ok := relationNames[r]; ok {
		return name
	}
	return fmt.Sprintf("Relation(%d)", uint8(r))
}

type draftBlock struct {
	site  callSite
	rank  int32 // from 1, in the order of SetBlock; 0 before that
	ended bool
	succs []Successor
	phis  []int32
}

type draftPhi struct {
	result Value
	site   callSite
	inputs []draftInput
}

type draftInput struct{ value, from int32 }

// NewBlock makes a block, to be filled after SetBlock. Blocks are laid out in the order in which they first become current.
func (b *Builder[T]) NewBlock() BasicBlock {
	b.enter()
	return b.newBlock()
}

func (d *draft) newBlock() BasicBlock {
	d.blocks = append(d.blocks, draftBlock{site: d.site})
	return BasicBlock{d, int32(len(d.blocks) - 1)}
}

// Block returns the current block.
func (b *Builder[T]) Block() BasicBlock {
	b.enter()
	return BasicBlock{&b.draft, b.current}
}

// SetBlock makes a block the current one.
func (b *Builder[T]) SetBlock(block BasicBlock) {
	b.enter()
	b.setBlock(block)
}

func (d *draft) setBlock(block BasicBlock) {
	if d.current = d.numberOf(block); d.blocks[d.current].rank == 0 {
		d.started++
		d.blocks[d.current].rank = d.started
	}
}

func (d *draft) numberOf(block BasicBlock) int32 {
	if block.owner != d {
		d.fail("this is not a block of this function", "use the result of this builder's NewBlock")
		return 0
	}
	return block.number
}

func (d *draft) target(block BasicBlock) int32 {
	number := d.numberOf(block)
	if number == 0 {
		d.fail("nothing may jump to the entry block", "start the loop in a new block")
	}
	return number
}

func (d *draft) endBlock(succs ...Successor) {
	d.blocks[d.current].ended, d.blocks[d.current].succs = true, succs
}

// Return ends the current block and the function. Results leave through memory.
func (b *Builder[T]) Return() {
	b.enter()
	b.emit("RET 0")
	b.endBlock()
}

// Jump ends the current block.
func (b *Builder[T]) Jump(to BasicBlock) {
	b.enter()
	b.jump(to)
}

func (d *draft) jump(to BasicBlock) {
	number := d.target(to)
	d.emit("JMP_1 %bb.#", number)
	d.endBlock(Successor{number, 1})
}

// Branch ends the current block. It takes the edge then if the relation holds between x and y.
func (b *Builder[T]) Branch(x Value, relation Relation, y Value, then, otherwise Edge) {
	b.enter()
	b.branch(x, relation, y, then, otherwise)
}

func (d *draft) compare(x Value, relation Relation, y Value) {
	if relationNames[relation] == "" {
		d.fail("there is no "+relation.String(), "use a constant such as mir.Less")
	}
	d.emit("CMP64rr %#, %#, implicit-def $eflags", d.use(x, integerValue, "x"), d.use(y, integerValue, "y"))
}

func (d *draft) branch(x Value, relation Relation, y Value, then, otherwise Edge) {
	if d.compare(x, relation, y); then.To == otherwise.To {
		d.jump(then.To)
		return
	}
	const certain = 1 << 31 // LLVM's probability 1
	weight, other := uint64(cmp.Or(then.Weight, 1)), uint64(cmp.Or(otherwise.Weight, 1))
	share := uint32(max(certain*weight/(weight+other), 1))
	taken, next := d.target(then.To), d.target(otherwise.To)
	d.emit("JCC_1 %bb.#, #, implicit $eflags", taken, int32(relation))
	d.emit("JMP_1 %bb.#", next)
	d.endBlock(Successor{taken, share}, Successor{next, certain - share})
}

// Phi adds an integer phi to the top of the current block. Incoming gives it its inputs.
func (b *Builder[T]) Phi() Value {
	b.enter()
	return b.phi(valueInfo{kind: integerValue})
}

// TilePhi is Phi for tiles. If its inputs differ in shape, make its own from phis of their sizes.
func (b *Builder[T]) TilePhi(shape Shape) Value {
	b.enter()
	return b.phi(valueInfo{kind: tileValue, shape: b.regsOf(shape)})
}

func (d *draft) phi(info valueInfo) Value {
	block := &d.blocks[d.current]
	block.phis, info.phi = append(block.phis, int32(len(d.phis))), int32(len(d.phis))+1
	result := d.newValue(info)
	d.phis = append(d.phis, draftPhi{result, d.site, make([]draftInput, 0, 2)})
	return result
}

// Incoming says which value a phi takes when control comes from a block.
func (b *Builder[T]) Incoming(phi, value Value, from BasicBlock) {
	b.enter()
	b.incoming(phi, value, b.numberOf(from))
}

func (d *draft) incoming(phi, value Value, from int32) {
	info := d.info(phi, "the phi")
	if info.phi == 0 {
		d.fail("the first argument is not a phi", "pass the result of Phi or TilePhi")
		return
	}
	input := draftInput{d.use(value, info.kind, "the incoming value"), from}
	if shape := d.info(value, "the incoming value").shape; shape.contradicts(info.shape) {
		d.fail(fmt.Sprintf("a tile of %v flows into a phi of %v", shape, info.shape), "give both one shape")
	}
	d.phis[info.phi-1].inputs = append(d.phis[info.phi-1].inputs, input)
}

// For builds the loop `for i := from; i < to; i += step`, and leaves the block after it as the current one.
//
// The loop carries values from trip to trip, starting with initial. The body gets
// those of its trip, and replaces the elements of carried with those for the next.
// A carried tile keeps its shape. For returns the last values.
// The loop is expected to make about 32 trips.
func (b *Builder[T]) For(from, to Value, step int32, initial []Value, body func(i Value, carried []Value)) []Value {
	const usualTrips = 32
	b.enter()
	if step <= 0 || body == nil {
		b.fail("this loop has no body or never ends", "pass a function and a step above 0")
		body = func(Value, []Value) {}
	}
	site, before := b.site, b.current
	header, first, after := b.newBlock(), b.newBlock(), b.newBlock()
	b.jump(header)
	b.setBlock(header)
	i, phis := b.phi(valueInfo{kind: integerValue}), make([]Value, len(initial))
	b.incoming(i, from, before)
	for n, value := range initial {
		phis[n] = b.phi(b.info(value, "an initial value"))
		b.incoming(phis[n], value, before)
	}
	b.branch(i, Less, to, Edge{first, usualTrips}, Edge{after, 1})
	b.setBlock(first)
	carried := append([]Value(nil), phis...)
	body(i, carried)
	b.site = site
	b.incoming(i, b.addConst(i, step), b.current)
	for n, value := range carried {
		b.incoming(phis[n], value, b.current)
	}
	b.jump(header)
	b.setBlock(after)
	return phis
}
