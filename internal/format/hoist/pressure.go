package hoist

// Under one config a register has one shape, so code needs, for each shape, as many registers as it has tiles of that
// shape live at once. A tile is taken to be live over one interval of the tile instructions in the order of the
// loop nest. That is an estimate, on the high side. It decides only what pays: any move that passes the check is right.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// maxShapes is how many shapes of one function are told apart.
const maxShapes = 32

// demand counts tiles by shape.
type demand [maxShapes]int32

func (d *demand) total() (sum int32) {
	for _, n := range d {
		sum += n
	}
	return sum
}

func (d *demand) raiseTo(other *demand) {
	for shape, n := range other {
		d[shape] = max(d[shape], n)
	}
}

// interval is the tile instructions from first on, and before end.
type interval struct{ first, end int32 }

type tileValue struct {
	interval
	shape uint8
	// isZero tiles are made anew for each use, so they hold no register.
	isZero bool
	// overwritten says that a use needs a register that it may change: a phi, or an accumulator.
	overwritten bool
	isUsed      bool
}

type tiles struct {
	ir     *llvmir.Function
	nest   *graph.Nest
	values map[int32]*tileValue // by instruction
	starts []int32              // by index in the nest's order, and one more: the block's first tile instruction
	live   []demand             // by tile instruction
	peaks  []demand             // by loop + 1, after the whole function
	shapes map[[2]string]uint8
}

func opOf(f *llvmir.Function, in *llvmir.Instr) tileir.Op {
	name, _, _ := f.Callee(in)
	if intrinsic, ok := llvmir.FindIntrinsic(name); ok && intrinsic.Form == llvmir.Virtual {
		return intrinsic.Mnemonic.Op()
	}
	return tileir.Opaque
}

func readTiles(f *llvmir.Function, nest *graph.Nest) *tiles {
	t := &tiles{ir: f, nest: nest, values: map[int32]*tileValue{}, shapes: map[[2]string]uint8{}}
	var instrs, phis []int32
	for _, block := range nest.Order {
		t.starts = append(t.starts, int32(len(instrs)))
		for i := f.Blocks[block].First; i < f.Blocks[block].End; i++ {
			if in := &f.Instrs[i]; in.Op == llvmir.Phi && f.Text(in.Operands.First) == llvmir.TileType {
				phis, t.values[i] = append(phis, i), &tileValue{interval: interval{int32(len(instrs)), int32(len(instrs))}}
			} else if opOf(f, in).HasShape() {
				instrs = append(instrs, i)
			}
		}
	}
	t.starts = append(t.starts, int32(len(instrs)))
	for at, instr := range instrs {
		t.readInstr(int32(at), instr)
	}
	for _, phi := range phis {
		t.readPhi(phi)
	}
	t.count(len(instrs))
	return t
}

func (t *tiles) readInstr(at, instr int32) {
	f, in := t.ir, &t.ir.Instrs[instr]
	op := opOf(f, in)
	result := &tileValue{interval: interval{at, at + 1}, isZero: op == tileir.Zero}
	var sizes [2]string
	_, _, args := f.Callee(in)
	for i, tile := 0, 0; !args.Empty(); i++ {
		var arg llvmir.Range
		if arg, args = f.Cut(args); i < len(sizes) {
			sizes[i] = f.Source(f.Value(arg))
		}
		if arg.Empty() || f.Text(arg.First) != llvmir.TileType {
			continue
		}
		if used := t.use(f.Value(arg), in.Block, at+1); used != nil && op == tileir.Dot && tile == 0 && !used.isZero {
			used.overwritten, result.first = true, at+1 // the result takes over its register
		}
		tile++
	}
	if _, seen := t.shapes[sizes]; !seen {
		t.shapes[sizes] = uint8(len(t.shapes) % maxShapes)
	}
	if result.shape = t.shapes[sizes]; op.MakesTile() {
		t.values[instr] = result
	}
}

func (t *tiles) readPhi(phi int32) {
	inputs, _ := t.ir.AppendIncoming(nil, &t.ir.Instrs[phi]) // the lift reports a broken one
	for _, input := range inputs {
		if !t.ir.Graph.Reachable(input.From) {
			continue
		}
		from := t.nest.Index[input.From]
		if used := t.use(input.Value, input.From, t.starts[from+1]); used != nil {
			if used.overwritten = true; from < t.nest.Index[t.ir.Instrs[phi].Block] {
				t.values[phi].shape = used.shape
			}
		}
	}
}

// use keeps a tile live up to end, and through each loop round a block that it comes into from outside.
func (t *tiles) use(operand llvmir.Range, block graph.Node, end int32) *tileValue {
	if operand.Empty() || t.ir.Tokens[operand.First].Kind != llvmir.Local {
		return nil
	}
	definition, ok := t.ir.Lookup(t.ir.Text(operand.First))
	value := t.values[definition.Instr]
	if !ok || value == nil {
		return nil
	}
	for loop := t.nest.LoopOf[block]; loop != graph.None && !contains(t.nest, loop, definition.Block); loop = t.nest.Loops[loop].Parent {
		end = t.span(loop).end
	}
	value.end, value.isUsed = max(value.end, end), true
	return value
}

func (t *tiles) span(loop int32) interval {
	return interval{t.starts[t.nest.Loops[loop].First], t.starts[t.nest.Loops[loop].End]}
}

func (t *tiles) count(instrs int) {
	t.live, t.peaks = make([]demand, instrs+1), make([]demand, len(t.nest.Loops)+1)
	for _, value := range t.values {
		if !value.isZero {
			t.live[value.first][value.shape]++
			t.live[value.end][value.shape]--
		}
	}
	for at := 1; at < instrs; at++ {
		for shape, n := range &t.live[at-1] {
			t.live[at][shape] += n
		}
	}
	for index, block := range t.nest.Order {
		for at := t.starts[index]; at < t.starts[index+1]; at++ {
			t.peaks[t.nest.LoopOf[block]+1].raiseTo(&t.live[at])
		}
	}
	for loop := len(t.nest.Loops) - 1; loop >= 0; loop-- {
		t.peaks[t.nest.Loops[loop].Parent+1].raiseTo(&t.peaks[loop+1])
	}
}

// reserve keeps a register of some shape for a whole loop, in exchange for the freed intervals.
// It refuses if the loop, or any code round it that one config could serve, would then need too many.
func (t *tiles) reserve(loop int32, shape uint8, freed []interval) bool {
	span := t.span(loop)
	change := make([]int32, span.end-span.first+1)
	change[0] = 1
	for _, part := range freed {
		change[max(part.first, span.first)-span.first]--
		change[min(part.end, span.end)-span.first]++
	}
	peak := int32(0)
	for i := range span.end - span.first {
		change[i+1] += change[i]
		peak = max(peak, t.live[span.first+i][shape]+change[i])
	}
	around := []*demand{&t.peaks[loop+1]}
	for outer := loop; outer != graph.None; {
		outer = t.nest.Loops[outer].Parent
		around = append(around, &t.peaks[outer+1])
	}
	for i, needed := range around {
		if before := needed.total(); (i == 0 || before <= palette.Tiles) && before+max(peak-needed[shape], 0) > palette.Tiles {
			return false
		}
	}
	for i := range span.end - span.first {
		t.live[span.first+i][shape] += change[i]
	}
	for _, needed := range around {
		needed[shape] = max(needed[shape], peak)
	}
	return true
}
