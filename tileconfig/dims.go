package tileconfig

// Run has no program.Program to describe its Dims, so they describe themselves: above the constants, each integer
// has two, its low byte and a quarter of that. Those of NoValue stand for a size that has not been computed yet.

import (
	"math"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/tileir"
)

const unknown program.Dim = math.MaxUint16 + 1

func lowByteOf(v tileir.Value) program.Dim { return unknown + 2*program.Dim(v) }
func integerIn(d program.Dim) tileir.Value { return tileir.Value(d-unknown) / 2 }
func isQuarter(d program.Dim) bool         { return !d.IsConstant() && d%2 == 1 }

func quartered(d program.Dim) program.Dim {
	switch {
	case d.IsConstant():
		return d / 4
	case d == unknown || isQuarter(d):
		return unknown
	}
	return d + 1
}

type givenDims struct{}

func (givenDims) integerOf(d program.Dim) (tileir.Value, program.DimKind) {
	if isQuarter(d) {
		return integerIn(d), program.Quarter
	}
	return integerIn(d), program.InRegister
}

func (p *pass) dimOf(v tileir.Value) program.Dim {
	root := p.f.RootOf(v)
	if info := &p.f.Values[root]; info.Kind == tileir.Constant {
		return program.Dim(info.Number)
	}
	if whole := p.QuarterOf(root); whole != tileir.NoValue {
		return quartered(lowByteOf(whole))
	}
	return lowByteOf(root)
}

// before returns a shape as it is known just before a position, which lies above its use.
func (p *pass) before(shape program.Shape, at tileir.Position) program.Shape {
	for half, d := range shape {
		if d > unknown {
			if def := p.f.Values[integerIn(d)].Def; def.Block == at.Block && def.Index >= at.Index {
				shape[half] = unknown
			}
		}
	}
	return shape
}

// across returns a Dim of the start of a block as it is known on an edge into it.
func (p *pass) across(d program.Dim, edge *tileir.Edge) program.Dim {
	if d <= unknown || p.f.Values[integerIn(d)].Def.Block != edge.To {
		return d
	}
	earlier := p.dimOf(p.Input(integerIn(d), edge))
	if isQuarter(d) {
		return quartered(earlier)
	}
	return earlier
}

// named returns the shape that an instruction names for its result and its first tile (0), for A (1) or for B (2).
func (p *pass) named(in *tileir.Instr, tile int) program.Shape {
	return tileir.OperandShape(tile, func(i int) program.Dim { return p.dimOf(in.Args[i]) }, quartered)
}

// shapeName spells the shape of a demand as its instruction names it.
func (p *pass) shapeName(d demand) string {
	names := tileir.OperandShape(d.tile, func(i int) string { return p.SizeText(d.by.at, i) }, func(k string) string { return "(" + k + "/4)" })
	for half, size := range p.named(d.by.in, d.tile) {
		if size.IsConstant() {
			names[half] = strconv.Itoa(int(size))
		}
	}
	return names[0] + "x" + names[1]
}
