package reason

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Zeroing says what a step that zeroes a register is for. Either part may be NoValue.
type Zeroing struct {
	// Starts is the sum or the phi that takes the zeros over or, if they are only read, the zero itself.
	Starts tileir.Value
	// Zero is the result of the instruction that the step stands for.
	Zero tileir.Value
}

// Zeroings returns the purpose of each Zero step of a node, by step.
func (f *Finder) Zeroings(n decision.Node) []Zeroing {
	steps := f.p.Code[n]
	if !slices.ContainsFunc(steps, func(s decision.Step) bool { return s.Kind == decision.Zero }) {
		return nil
	}
	var wanted [palette.Tiles]Zeroing
	edge := f.p.EdgeOf(n)
	if edge != nil && f.p.Entry != nil {
		for r := range f.p.Entry[edge.To].Used.All() {
			wanted[r] = f.intoPhi(edge, f.p.Values[f.p.Entry[edge.To].Values[r]].Input)
		}
	}
	found := make([]Zeroing, len(steps))
	for i := range slices.Backward(steps) {
		switch step := &steps[i]; step.Kind {
		case decision.Zero:
			found[i], wanted[step.Reg] = wanted[step.Reg], Zeroing{}
		case decision.Spill:
			if step.Slot >= 0 && f.p.Values[step.Slot].Kind != program.Zero {
				wanted[step.Reg] = f.intoPhi(edge, f.p.Values[step.Slot].Input)
			}
		case decision.Run:
			in := &f.p.Instrs(n)[step.At]
			for operand, tile := range in.Tiles() {
				zeroing := Zeroing{Starts: tile, Zero: f.Lives.zeros[tile]}
				if operand == 0 && in.Op == tileir.Dot {
					zeroing.Starts = in.Result
				}
				wanted[step.Srcs[operand]] = zeroing
			}
		}
	}
	return found
}

// intoPhi finds the zero that an edge, which may be nil, gives to a phi in the life of a value.
func (f *Finder) intoPhi(edge *program.Edge, v tileir.Value) Zeroing {
	if edge == nil {
		return Zeroing{Starts: v}
	}
	if f.zeroedEdge != edge {
		f.zeroedEdge, f.zeroedLives = edge, map[tileir.Value]Zeroing{}
		for i, param := range f.p.Input(edge.To).Params {
			if zero := f.Lives.zeros[edge.Input.Args[i]]; zero != tileir.NoValue {
				f.zeroedLives[f.Lives.Of(param)] = Zeroing{Starts: param, Zero: zero}
			}
		}
	}
	if zeroing, ok := f.zeroedLives[f.Lives.Of(v)]; ok {
		return zeroing
	}
	return Zeroing{Starts: v}
}
