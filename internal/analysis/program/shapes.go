package program

// Invariant: on every edge, the shape of a phi is that of its input. Where inputs differ, it is a phi of sizes:
// one of the function's own if that has the same inputs, or else a new one.

import (
	"math/bits"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// solveShapes gives shapes to dot products and phis, and makes zeros of undefined phi inputs.
func (b *builder) solveShapes() {
	for v := range Value(len(b.Values)) {
		switch info := &b.Values[v]; info.Kind {
		case Merged:
			b.shapeSource[v] = v
		case Computed:
			in := b.Func.At(b.Func.Values[info.Input].Def)
			if acc := b.valueOf[in.Tiles()[0]]; acc == undefined || b.mayBeUndef[acc] {
				info.Shape = b.shapeID(b.namedShape(in, 0))
			} else {
				info.Shape, b.shapeSource[v] = b.Values[acc].Shape, b.shapeSource[acc]
			}
		}
	}
	rows, colsb := b.solveHalf(0), b.solveHalf(1)
	for v, source := range b.shapeSource {
		if source != None {
			b.Values[v].Shape = b.shapeID(Shape{rows.dims[source], colsb.dims[source]})
		}
	}
	for block := range b.Blocks {
		for _, phi := range b.Blocks[block].Phis {
			for slot, input := range phi.Inputs {
				if input == undefined {
					phi.Inputs[slot] = b.zero(Shape{rows.input(phi, input), colsb.input(phi, input)})
				}
			}
		}
	}
}

// phiSolver finds one half of the shape of every phi.
type phiSolver struct {
	*builder
	half   int
	dims   []Dim  // by phi
	varies []bool // by phi: it was wrong to assume that the loop keeps its shape
	// merges has the phis of the current block, by the hash of their inputs, once it is listed.
	merges scratch.Map[uint64, merge]
	listed bool
	// wholeZeros makes each undefined input as large as can be. Otherwise it takes the constant of its phi's other inputs.
	wholeZeros bool
}

type merge struct {
	inputs []Dim
	dim    Dim
}

// solveHalf lets undefined inputs take the constants of their phis, unless a use may then read beyond their zeros.
func (b *builder) solveHalf(half int) *phiSolver {
	s := b.solvePhiDims(half, false)
	if s.shrinksUndefined() && s.readsUndefinedInAnotherSize() {
		return b.solvePhiDims(half, true)
	}
	return s
}

func (s *phiSolver) shrinksUndefined() bool {
	for block := range s.Blocks {
		for _, phi := range s.Blocks[block].Phis {
			if slices.Contains(phi.Inputs, undefined) && s.input(phi, undefined) != Largest[s.half] {
				return true
			}
		}
	}
	return false
}

func (s *phiSolver) readsUndefinedInAnotherSize() bool {
	for block := range int32(len(s.Blocks)) {
		instrs := s.Instrs(block)
		for i := range instrs {
			if !instrs[i].Op.HasShape() {
				continue
			}
			for operand, tile := range instrs[i].Tiles() {
				if v := s.valueOf[tile]; v != undefined && s.mayBeUndef[v] && s.input(Phi{}, v) != s.namedShape(&instrs[i], operand)[s.half] {
					return true
				}
			}
		}
	}
	return false
}

// solvePhiDims assumes that loops keep their shapes, and retracts that until it holds.
func (b *builder) solvePhiDims(half int, wholeZeros bool) *phiSolver {
	const patientRounds = 16
	s := scratch.New(b.Memory, phiSolver{builder: b, half: half, wholeZeros: wholeZeros, dims: scratch.Make[Dim](b.Memory, len(b.Values)), varies: scratch.Make[bool](b.Memory, len(b.Values))})
	for round, settled := 0, false; !settled; round++ {
		for block := range int32(len(b.Blocks)) {
			s.merges, s.listed = scratch.Map[uint64, merge]{}, false
			for _, phi := range b.Blocks[block].Phis {
				s.dims[phi.Def] = s.guess(block, phi)
			}
		}
		settled = true
		for block := range int32(len(b.Blocks)) {
			for _, phi := range b.Blocks[block].Phis {
				if !s.confirm(block, phi) || round == patientRounds {
					s.varies[phi.Def], settled = true, false
				}
			}
		}
	}
	return s
}

// input returns the Dim of a phi's input. An undefined input gets a valid constant.
func (s *phiSolver) input(phi Phi, v Value) Dim {
	switch {
	case v == undefined && s.dims[phi.Def].IsConstant() && !s.wholeZeros:
		return s.dims[phi.Def]
	case v == undefined:
		return Largest[s.half]
	case s.shapeSource[v] != None:
		return s.dims[s.shapeSource[v]]
	}
	return s.Shapes[s.Values[v].Shape][s.half]
}

func (s *phiSolver) guess(block int32, phi Phi) Dim {
	only, differ, hasUndefined, complete := Dim(None), s.varies[phi.Def], false, true
	for _, v := range phi.Inputs {
		switch {
		case v == undefined && !s.wholeZeros:
			hasUndefined = true
		case v != undefined && s.shapeSource[v] != None && s.Values[s.shapeSource[v]].Block >= block:
			complete = false
		default:
			d := s.input(phi, v)
			differ, only = differ || only != None && d != only, d
		}
	}
	switch {
	case !differ && only == None:
		return Largest[s.half]
	case !differ && (only.IsConstant() || !hasUndefined && s.Dim(only).Block < block):
		return only
	}
	info := DimInfo{Kind: MergedDim, Block: block, At: None, Inputs: scratch.Make[Dim](s.Memory, len(phi.Inputs))}
	if !complete {
		return s.addDim(info)
	}
	s.dims[phi.Def] = firstVariable // so that undefined inputs see a run-time phi
	for slot, v := range phi.Inputs {
		info.Inputs[slot] = s.input(phi, v)
	}
	if !s.listed {
		s.listIntegerPhis(block)
	}
	key := hashDims(info.Inputs)
	known, _ := s.merges.Get(key)
	if !slices.Equal(known.inputs, info.Inputs) {
		known = merge{info.Inputs, s.addDim(info)}
		s.merges.Put(s.Memory, key, known)
	}
	return known.dim
}

// confirm checks the guess for a phi, and completes the inputs of a MergedDim.
func (s *phiSolver) confirm(block int32, phi Phi) bool {
	d := s.dims[phi.Def]
	merged := !d.IsConstant() && s.Dim(d).Block == block && s.Dim(d).At == None
	for slot, v := range phi.Inputs {
		switch {
		case merged && s.Dim(d).Kind == MergedDim:
			s.Dim(d).Inputs[slot] = s.input(phi, v)
		case !merged && s.input(phi, v) != d:
			return false
		}
	}
	return true
}

// listIntegerPhis offers the block's own phis as shapes, since its tile instructions will name those.
func (s *phiSolver) listIntegerPhis(block int32) {
	s.listed = true
	params, preds := s.Input(block).Params, s.Blocks[block].Preds
	inputs := scratch.Make[Dim](s.Memory, len(preds))
	for i, param := range slices.Backward(params) {
		usable := !s.Func.IsTile(param)
		for slot := 0; usable && slot < len(preds); slot++ {
			arg := s.Edges[preds[slot]].Input.Args[i]
			usable = arg != tileir.NoValue
			if usable {
				inputs[slot] = s.dimOf(arg)
			}
		}
		if usable {
			s.merges.Put(s.Memory, hashDims(inputs), merge{scratch.AppendAll(s.Memory, nil, inputs), s.dimOf(param)})
		}
	}
}

func hashDims(dims []Dim) (hash uint64) {
	const oddAndMixed = 0x9e3779b97f4a7c15
	for _, d := range dims {
		hash = bits.RotateLeft64(hash^uint64(d), 29) * oddAndMixed
	}
	return hash
}
