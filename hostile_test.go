package tilecfg_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/tileir"
)

// describer makes functions that are mostly well formed, from every feature of tileir, with no regard for sense.
type describer struct {
	*rand.Rand
	f tileir.Func
	// The values that the current block can use.
	integers, tiles []tileir.Value
}

func (d *describer) rarely() bool { return d.IntN(8) == 0 }

func (d *describer) pick(values []tileir.Value) tileir.Value { return values[d.IntN(len(values))] }

func (d *describer) note(v tileir.Value) {
	if d.f.IsTile(v) {
		d.tiles = append(d.tiles, v)
	} else if v != tileir.NoValue {
		d.integers = append(d.integers, v)
	}
}

func (d *describer) describe() {
	f := &d.f
	f.Border, f.ReturnsTwice, f.ReadOnlyData = tileir.Border(d.IntN(7)%4), d.rarely(), d.IntN(2) == 0
	d.integers, d.tiles = []tileir.Value{f.AddConstant(16), f.AddConstant(64), f.AddInput()}, []tileir.Value{tileir.NoValue}
	f.AddBlock()
	for range d.IntN(6) {
		b := f.AddBlock()
		for range d.IntN(3) {
			f.AddParam(b, []tileir.ValueKind{tileir.Integer, tileir.Tile}[d.IntN(2)])
		}
	}
	var integers, tiles int // of the entry, which dominates all
	for b := range tileir.BlockID(len(f.Blocks)) {
		d.describeBlock(b)
		if b == 0 || d.IntN(20) == 0 {
			integers, tiles = len(d.integers), len(d.tiles)
		}
		d.integers, d.tiles = d.integers[:integers], d.tiles[:tiles]
	}
}

func (d *describer) describeBlock(b tileir.BlockID) {
	f := &d.f
	for _, param := range f.Blocks[b].Params {
		d.note(param)
	}
	if d.rarely() {
		f.Add(b, tileir.Instr{Op: tileir.Marker})
	}
	for range d.IntN(8) {
		d.describeInstr(b)
	}
	targets := d.Perm(len(f.Blocks) - 1)
	targets = targets[:min(len(targets), (1+d.IntN(5))/2)]
	end := tileir.Instr{Op: tileir.Branch, Busy: d.busy()}
	if len(targets) == 0 && !d.rarely() {
		end.Op = tileir.Return
	}
	if d.rarely() {
		end.Effects = tileir.Call
	}
	f.Add(b, end)
	for _, target := range targets {
		edge := tileir.Edge{To: tileir.BlockID(target + 1), Weight: uint32(d.IntN(20)), Busy: d.busy()}
		if d.rarely() {
			edge.Kind = tileir.EdgeKind(1 + d.IntN(2))
			edge.Exit = int32(slices.IndexFunc(f.Blocks[b].Instrs, func(in tileir.Instr) bool { return in.LosesTiles() || in.Op == tileir.Branch }))
		}
		for _, param := range f.Blocks[edge.To].Params {
			values := d.integers
			if f.IsTile(param) {
				values = d.tiles
			}
			edge.Args = append(edge.Args, d.pick(values))
		}
		f.AddEdge(b, edge)
	}
}

func (d *describer) busy() tileir.Busy {
	if d.rarely() && d.IntN(2) == 0 {
		return tileir.Busy(d.IntN(4))
	}
	return 0
}

func (d *describer) describeInstr(b tileir.BlockID) {
	in := tileir.Instr{Op: tileir.Copy + tileir.Op(d.IntN(6)), Busy: d.busy(), Reads: tileir.MemoryClass(d.IntN(2)), Spares: tileir.MemoryClasses(d.IntN(4))}
	switch d.IntN(12) {
	case 0, 1:
		in.Op, in.Effects = tileir.Opaque, []tileir.Effects{0, tileir.WritesMemory, tileir.MayNotReturn, tileir.Call, tileir.SharedCall}[d.IntN(5)]
	case 2:
		in.Op, in.Args, in.Formula = tileir.Pure, []tileir.Value{d.pick(d.integers)}, uint32(d.IntN(3))
	case 3:
		if d.rarely() {
			in.Op = []tileir.Op{tileir.Nop, tileir.FixedTile, tileir.FixedConfig}[d.IntN(3)]
		}
	}
	sizes, tiles := in.Op.Arity()
	for i := range sizes {
		size := d.integers[min(i, 1)]
		if d.rarely() {
			size = d.pick(d.integers[2:])
		}
		in.Args = append(in.Args, size)
	}
	for range tiles {
		in.Args = append(in.Args, d.pick(d.tiles))
	}
	d.note(d.f.Add(b, in))
}

// damage changes some number or list, anywhere in the exported fields.
func (d *describer) damage(v reflect.Value) {
	number := []int64{0, 1, 2, -1, int64(d.IntN(16)), int64(d.IntN(40)), math.MaxInt32, math.MinInt32}[d.IntN(8)]
	switch {
	case !v.CanSet():
	case v.Kind() == reflect.Struct:
		d.damage(v.Field(d.IntN(v.NumField())))
	case v.Kind() == reflect.Slice && (v.Len() == 0 || d.IntN(16) == 0):
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
	case v.Kind() == reflect.Slice && d.IntN(16) == 0:
		v.SetLen(d.IntN(v.Len()))
	case v.Kind() == reflect.Slice:
		d.damage(v.Index(d.IntN(v.Len())))
	case v.CanInt():
		v.SetInt(number)
	case v.CanUint():
		v.SetUint(uint64(number))
	}
}

func TestAnyDescriptionIsAllocatedOrRefused(t *testing.T) {
	const functionsPerCheck = 100
	var allocator tilecfg.Allocator
	allocated, refused := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		d := describer{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
		for range functionsPerCheck {
			d.f = tileir.Func{}
			d.describe()
			for range d.IntN(8) - 3 {
				d.damage(reflect.ValueOf([]any{&d.f.Blocks, &d.f.Blocks, &d.f.Values}[d.IntN(3)]).Elem())
			}
			options := tilecfg.Options{Strategy: tilecfg.Strategy(d.IntN(4) % 3), AllowBadShapes: d.rarely(), Explain: d.rarely()}
			var err error
			require.NotPanics(t, func() { _, err = allocator.Allocate(&d.f, options) }, "%+v\n%v", options, &d.f)
			_, isBug := errors.AsType[*tilecfg.BugError](err)
			require.False(t, isBug, "%v\n%+v\n%v", err, options, &d.f)
			require.NotEmpty(t, d.f.String())
			if err == nil {
				allocated++
			} else {
				refused++
			}
		}
	})
	require.Greater(t, min(allocated, refused), functionsPerCheck)
}

func TestCheckerSurvivesAnyEdits(t *testing.T) {
	const functionsPerCheck = 50
	var allocator tilecfg.Allocator
	refused := 0
	rapid.Check(t, func(t *rapid.T) {
		d := describer{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
		for range functionsPerCheck {
			d.f = tileir.Func{}
			d.describe()
			result, err := allocator.Allocate(&d.f, tilecfg.Options{Strategy: tilecfg.Strategy(d.IntN(2)), NoCheck: true})
			if err != nil {
				continue
			}
			code := result.Allocation
			for range 1 + d.IntN(4) {
				d.damage(reflect.ValueOf([]any{code, &code.Blocks, &code.Blocks}[d.IntN(3)]).Elem())
			}
			require.NotPanics(t, func() { err = check.Allocation(&d.f, code, check.Options{}) }, "%v\n%+v", &d.f, code)
			require.NotPanics(t, func() { _ = code.String() })
			if err != nil {
				refused++
			}
		}
	})
	require.Greater(t, refused, functionsPerCheck)
}
