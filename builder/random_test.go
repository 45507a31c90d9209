package builder_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

var programs = flag.Int("programs", 300, "how many random programs to build and run")

// A random program assigns to a few variables. Each of its statements can be built, and also run directly.
const intVariables, tileVariables = 5, 9

type statement struct {
	build func(*building)
	run   func(*running)
}

type building struct {
	*builder.Builder[string]
	ints  [intVariables]builder.Int
	tiles [tileVariables]builder.Tile
	sizes [tileVariables][2]builder.Int
}

type running struct {
	memory []byte
	ints   [intVariables]int64
	tiles  [tileVariables]tileData
	shapes [tileVariables]palette.Shape
}

type generator struct{ *rand.Rand }

func (g generator) sequence(length, depth int, inLoop bool) statement {
	all := make([]statement, length)
	for i := range all {
		all[i] = g.statement(depth, inLoop)
	}
	return join(all...)
}

func join(all ...statement) statement {
	return statement{func(b *building) {
		for _, s := range all {
			s.build(b)
		}
	}, func(r *running) {
		for _, s := range all {
			s.run(r)
		}
	}}
}

func (g generator) statement(depth int, inLoop bool) statement {
	switch choice, tile := g.IntN(14), g.IntN(tileVariables); {
	case choice == 0 && depth > 0:
		return g.loop(g.sequence(1+g.IntN(6), depth-1, true))
	case choice == 1 && depth > 0:
		return g.branch(g.sequence(g.IntN(4), depth-1, inLoop), g.sequence(g.IntN(3), depth-1, inLoop), inLoop)
	case choice < 4:
		return g.newTile(tile, !inLoop)
	case choice < 6:
		return g.dot(tile)
	case choice < 7:
		return g.store(tile)
	case choice < 8:
		return g.effect()
	}
	return g.integer()
}

func (g generator) variables() (x, y, z int) {
	return g.IntN(intVariables), g.IntN(intVariables), g.IntN(intVariables)
}

func (g generator) integer() statement {
	to, x, y := g.variables()
	switch code := builder.OpParam + builder.OpCode(g.IntN(9)); code {
	case builder.OpParam:
		n := []int64{0, 0, 1, -1, 2, 15, 300, 1 << 40}[g.IntN(8)]
		return statement{func(b *building) { b.ints[to] = b.Const(n) }, func(r *running) { r.ints[to] = n }}
	case builder.OpShiftRight:
		return statement{func(b *building) { b.ints[to] = b.ShiftRight(b.ints[x], y) }, func(r *running) { r.ints[to] = arithmetic(code, r.ints[x], int64(y)) }}
	case builder.OpSelect:
		relation, then := relations[g.IntN(len(relations))], g.IntN(intVariables)
		return statement{func(b *building) { b.ints[to] = b.Select(b.ints[x], relation, b.ints[y], b.ints[then], b.ints[to]) }, func(r *running) {
			if holds(r.ints[x], relation, r.ints[y]) {
				r.ints[to] = r.ints[then]
			}
		}}
	default:
		return statement{func(b *building) {
			b.ints[to] = []func(x, y builder.Int) builder.Int{b.Add, b.Sub, b.Mul, b.And, b.Or, b.Xor}[code-builder.OpAdd](b.ints[x], b.ints[y])
		}, func(r *running) { r.ints[to] = arithmetic(code, r.ints[x], r.ints[y]) }}
	}
}

func (b *building) address(x int) builder.Int { return b.AddConst(b.And(b.ints[x], b.Const(4095)), 8) }
func (r *running) at(x int) []byte            { return r.memory[r.ints[x]&4095+8:] }

func (g generator) effect() statement {
	to, x, y := g.variables()
	double := func(r *running) { r.ints[to] = 2 * r.ints[x] }
	return []statement{
		{func(b *building) { b.ints[to] = b.Call("wipe", b.ints[x]) }, double},
		{func(b *building) { b.ints[to] = b.CallTileFree("double", b.ints[x]) }, double},
		{func(b *building) { b.ints[to] = b.Opaque("double", builder.ReadsOnly, b.ints[x]) }, double},
		{func(b *building) { b.ints[to] = b.LoadInt(b.address(x)) }, func(r *running) { r.ints[to] = int64(binary.LittleEndian.Uint64(r.at(x))) }},
		{func(b *building) { b.StoreInt(b.address(x), b.ints[y]) }, func(r *running) { binary.LittleEndian.PutUint64(r.at(x), uint64(r.ints[y])) }},
	}[g.IntN(5)]
}

// size is from 1 to 16: that if its variable is negative, and else what the variable's low bits say.
func (b *building) size(x int) builder.Int {
	if x < 0 {
		return b.Const(16)
	}
	return b.AddConst(b.And(b.ints[x], b.Const(15)), 1)
}

func (r *running) size(x int) int {
	if x < 0 {
		return 16
	}
	return int(r.ints[x]&15 + 1)
}

func (g generator) sizeVariable() int { return g.IntN(2*intVariables) - intVariables }

func (g generator) newTile(t int, reshape bool) statement {
	rows, columns, x, zero := g.sizeVariable(), g.sizeVariable(), g.IntN(intVariables), g.IntN(3) == 0
	return statement{func(b *building) {
		if reshape {
			b.sizes[t] = [2]builder.Int{b.size(rows), b.Mul(b.size(columns), b.Const(4))}
		}
		shape := b.ShapeOf(b.sizes[t][0], b.sizes[t][1])
		if zero {
			b.tiles[t] = b.Zero(shape)
		} else {
			b.tiles[t] = b.Load(shape, b.address(x), b.Const(70))
		}
	}, func(r *running) {
		if reshape {
			r.shapes[t] = palette.Shape{Rows: r.size(rows), Colsb: 4 * r.size(columns)}
		}
		r.tiles[t] = tileData{}
		if !zero {
			r.tiles[t].load(r.shapes[t], r.at(x), 70)
		}
	}}
}

func (g generator) store(t int) statement {
	x := g.IntN(intVariables)
	return statement{func(b *building) { b.Store(b.address(x), b.Const(64), b.tiles[t]) }, func(r *running) { r.tiles[t].store(r.shapes[t], r.at(x), 64) }}
}

func (g generator) dot(t int) statement {
	depth, x, y := g.sizeVariable(), g.IntN(intVariables), g.IntN(intVariables)
	return statement{func(b *building) {
		k, stride := b.size(depth), b.Const(64)
		left := b.Load(b.ShapeOf(b.sizes[t][0], b.Mul(k, b.Const(4))), b.address(x), stride)
		b.tiles[t] = b.Dot(tileir.TDPBSSD, b.tiles[t], left, b.Load(b.ShapeOf(k, b.sizes[t][1]), b.address(y), stride))
	}, func(r *running) {
		var left, right tileData
		left.load(palette.Shape{Rows: r.shapes[t].Rows, Colsb: 4 * r.size(depth)}, r.at(x), 64)
		right.load(palette.Shape{Rows: r.size(depth), Colsb: r.shapes[t].Colsb}, r.at(y), 64)
		r.tiles[t].dot(r.shapes[t], &left, &right)
	}}
}

func (g generator) loop(body statement) statement {
	index, x, _ := g.variables()
	return statement{func(b *building) {
		carried := []builder.Variable{builder.Tiles(b.tiles[:])}
		for i := range b.ints {
			carried = append(carried, &b.ints[i])
		}
		b.For(b.Const(0), b.And(b.ints[x], b.Const(7)), 2, func(i builder.Int) {
			b.ints[index] = i
			body.build(b)
		}, carried...)
	}, func(r *running) {
		for i, end := int64(0), r.ints[x]&7; i < end; i += 2 {
			r.ints[index] = i
			body.run(r)
		}
	}}
}

func (g generator) branch(then, otherwise statement, keepsShapes bool) statement {
	x, y, weight := g.variables()
	relation := relations[g.IntN(len(relations))]
	return statement{func(b *building) {
		arms, blocks, done := [2]building{*b, *b}, [2]builder.BasicBlock{b.NewBlock(), b.NewBlock()}, b.NewBlock()
		b.Branch(b.ints[x], relation, b.ints[y], builder.Edge{To: blocks[0], Weight: uint32(weight * weight)}, builder.Edge{To: blocks[1], Weight: 4})
		for i, arm := range []statement{then, otherwise} {
			b.SetBlock(blocks[i])
			arm.build(&arms[i])
			blocks[i] = b.Block()
			b.Jump(done)
		}
		b.SetBlock(done)
		merge := func(first, second builder.Int) builder.Int {
			phi := b.Phi()
			b.Incoming(phi, first, blocks[0])
			b.Incoming(phi, second, blocks[1])
			return phi
		}
		for i := range b.ints {
			b.ints[i] = merge(arms[0].ints[i], arms[1].ints[i])
		}
		for t := range b.tiles {
			for half := 0; half < 2 && !keepsShapes; half++ {
				b.sizes[t][half] = merge(arms[0].sizes[t][half], arms[1].sizes[t][half])
			}
			b.tiles[t] = b.TilePhi(b.ShapeOf(b.sizes[t][0], b.sizes[t][1]))
			b.TileIncoming(b.tiles[t], arms[0].tiles[t], blocks[0])
			b.TileIncoming(b.tiles[t], arms[1].tiles[t], blocks[1])
		}
	}, func(r *running) {
		if holds(r.ints[x], relation, r.ints[y]) {
			then.run(r)
		} else {
			otherwise.run(r)
		}
	}}
}

func (g generator) program() statement {
	var all []statement
	for t := range tileVariables {
		all = append(all, g.newTile(t, true))
	}
	all = append(all, g.sequence(5+g.IntN(25), 3, false))
	for t := range g.IntN(tileVariables + 1) {
		all = append(all, g.store(t))
	}
	return join(all...)
}

// requireTidy looks for what a backend should never have to clean up.
func requireTidy(t *testing.T, listing *builder.Listing[string]) {
	isConstant := func(arg builder.Arg) bool { return arg.Kind == builder.Immediate }
	used := map[builder.Arg]bool{}
	for _, block := range listing.Blocks {
		for _, op := range block.Ops {
			for _, arg := range append([]builder.Arg{op.Address.Base, op.Address.Stride}, op.Args...) {
				used[arg] = true
			}
		}
	}
	for _, block := range listing.Blocks {
		for _, op := range block.Ops {
			computes := builder.OpAdd <= op.Code && op.Code <= builder.OpSelect
			if computes && !used[op.Result] || (computes || op.Code == builder.OpBranch) && isConstant(op.Args[0]) && isConstant(op.Args[1]) {
				require.Failf(t, "unused or unfolded", "%v in\n%v", op, listing)
			}
			if op.Code == builder.OpBranch {
				require.Empty(t, slices.Concat(listing.Blocks[op.To[0]].Params, listing.Blocks[op.To[1]].Params))
			}
		}
	}
}

func TestListingsOfRandomProgramsRunRight(t *testing.T) {
	noise := make([]byte, frameAt)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for seed := range uint64(*programs) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		program, b := g.program(), &building{Builder: builder.New[string]("random")}
		for i := range b.ints {
			b.ints[i] = b.Param()
		}
		program.build(b)
		b.Return(b.ints[0], b.ints[1])
		options := tilecfg.Options{
			Strategy: []tilecfg.Strategy{tilecfg.Global, tilecfg.Global, tilecfg.Fast, tilecfg.Area}[g.IntN(4)],
			OnReturn: []tilecfg.OnReturn{tilecfg.Release, tilecfg.Release, tilecfg.Restore, tilecfg.Keep}[g.IntN(4)],
		}
		listing, err := b.Compile(options)
		require.NoError(t, err, "seed %d", seed)
		requireTidy(t, listing)

		for range 3 {
			want := &running{memory: bytes.Clone(noise)}
			for i := range want.ints {
				want.ints[i] = g.Int64() >> (4 * g.IntN(17))
			}
			m := &machine{params: slices.Clone(want.ints[:]), memory: bytes.Clone(noise)}
			program.run(want)
			var results []int64
			require.NotPanics(t, func() { results = m.run(listing) }, "seed %d:\n%v", seed, listing)
			require.Equal(t, want.ints[:2], results, "seed %d", seed)
			require.True(t, bytes.Equal(want.memory, m.memory[:frameAt]), "seed %d", seed)
			if options.OnReturn != tilecfg.Keep {
				require.Zero(t, m.config, "seed %d", seed)
			}
		}
	}
}
