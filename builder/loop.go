package builder

import (
	"math"
	"slices"
)

// Variable is a Go variable that a loop carries from trip to trip: a pointer to an [Int], a [Vector] or a [Tile], or [Tiles].
type Variable interface {
	// carry makes the variable a phi of the current block, and returns what hands that phi its next value.
	carry(d *draft, before blockID) (loopBack func(from blockID))
}

// Tiles is a [Variable] for each element of a slice.
type Tiles []Tile

// usualTrips is the guess for a loop about which nothing is known.
const usualTrips = 32

// For builds the loop `for i := from; i < to; i += step`, and leaves the block after it as the current one.
// It calls body once, and returns the loop's header.
//
// What the body assigns to a carried variable is its value in the next trip, and after the loop. A carried tile keeps its shape.
// Unless from and to are constants, or SetTrips says otherwise, the loop is expected to make about 32 trips.
func (b *Builder[T]) For(from, to Int, step int32, body func(i Int), carried ...Variable) BasicBlock {
	b.enter("For")
	if step <= 0 || body == nil {
		b.fail("this loop has no body or never ends", "pass a function and a step above 0")
		return b.Block()
	}
	call, before := b.serving, b.current
	header, first, after := b.newBlock(), b.newBlock(), b.newBlock()
	b.blocks[header].loop = &countedLoop{b.use(from.value, "from"), b.use(to.value, "to"), step}
	b.jump(header)

	b.setBlock(header)
	i := from
	countBack, loopBack := i.carry(&b.draft, before), carryAll(&b.draft, before, carried, func(v *Variable) Variable { return *v })
	b.end(instr{code: OpBranch, relation: Less}, []Arg{i.arg, to.arg}, edge{to: first, weight: usualTrips}, edge{to: after, weight: 1})

	const usualInstrs = 12
	b.setBlock(first)
	b.blocks[first].instrs = make([]instr, 0, usualInstrs)
	body(i)
	b.serving = call
	i = b.arithmetic(OpAdd, i, b.Const(int64(step)))
	countBack(b.current)
	loopBack(b.current)
	b.jump(header)
	b.setBlock(after)
	return BasicBlock{&b.draft, header}
}

// SetTrips says how many trips a loop is expected to make each time it is entered. It changes only what the code costs.
// The header is the result of For, or the block to which a loop of your own jumps back.
func (b *Builder[T]) SetTrips(header BasicBlock, trips int) {
	b.enter("SetTrips")
	if trips < 1 {
		b.fail("the number of trips is below 1", "pass 1 for a loop that seldom repeats")
	}
	b.blocks[b.idOf(header)].trips = tripCount(uint64(trips))
}

func tripCount(n uint64) uint32 { return uint32(min(n, math.MaxInt32)) }

func (d *draft) carryNil() func(blockID) {
	d.fail("a carried variable is nil", "pass the address of an Int, a Vector or a Tile")
	return func(blockID) {}
}

func carryAll[V any](d *draft, before blockID, all []V, variable func(*V) Variable) func(blockID) {
	steps := make([]func(blockID), len(all))
	for n := range all {
		v := variable(&all[n])
		if v == nil {
			return d.carryNil()
		}
		steps[n] = v.carry(d, before)
	}
	return func(from blockID) {
		for _, loopBack := range steps {
			loopBack(from)
		}
	}
}

func (tiles Tiles) carry(d *draft, before blockID) func(blockID) {
	d.inputs = slices.Grow(d.inputs, 2*len(tiles)+1)
	return carryAll(d, before, tiles, func(t *Tile) Variable { return t })
}

func (x *Int) carry(d *draft, before blockID) func(blockID) {
	if x == nil {
		return d.carryNil()
	}
	return d.carryValue(&x.value, IntReg, before)
}

func (x *Vector) carry(d *draft, before blockID) func(blockID) {
	if x == nil {
		return d.carryNil()
	}
	return d.carryValue(&x.value, VectorReg, before)
}

func (d *draft) carryValue(v *value, kind ArgKind, before blockID) func(blockID) {
	phi := d.loopPhi(*v, kind, before)
	*v = phi
	return func(from blockID) {
		d.incoming(phi, *v, from)
		*v = phi
	}
}

func (t *Tile) carry(d *draft, before blockID) func(blockID) {
	if t == nil {
		return d.carryNil()
	}
	t.value = d.loopPhi(t.value, virtualTile, before)
	phi := *t
	return func(from blockID) {
		d.tileIncoming(phi, *t, from)
		*t = phi
	}
}

func (d *draft) loopPhi(initial value, kind ArgKind, before blockID) value {
	arg := d.use(initial, "a carried variable")
	if arg.isVirtual() && d.defs[arg.Value].block == d.current {
		d.fail("a variable is carried twice", "pass each once")
	}
	phi := d.phi(kind)
	d.incoming(phi, initial, before)
	return phi
}
