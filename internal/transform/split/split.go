// Package split divides a loop with more sums than registers into several loops, each with some of the sums.
//
// It takes only a loop of one block that does nothing but compute. Each part runs all its trips, with all its scalar
// code, and with the tile instructions that its sums depend on. Memory does not change in between, so every value
// comes out as before, and each sum adds its products in the order written. The last part is the old block.
package split

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/transform/schedule"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = llvmir.None

const (
	// SumsPerPart leaves half the registers for factors.
	SumsPerPart = 4
	mostParts   = 8
)

// Loop is a way to divide one loop.
type Loop struct {
	Block graph.Node
	Parts int
	// partsOf has, for each instruction of the block, a bit for each part that it is in.
	partsOf []uint8
}

// Divide returns a way to split the loop that is one block, if it has too many sums and can be split.
// The caller must know that the block may be copied.
func Divide(f *llvmir.Function, block graph.Node) (loop Loop, ok bool) {
	first, last := f.Blocks[block].First, f.Terminator(block)
	body := f.Instrs[first:last]
	hasEffect := func(in llvmir.Instr) bool { return !f.IsRepeatable(&in) && !f.IsDebugInfo(&in) }
	if !hasOneOther(f.Graph.Preds(block), block) || !hasOneOther(f.Graph.Succs(block), block) || slices.ContainsFunc(body, hasEffect) {
		return loop, false
	}
	sums, dotsOf, factors := findSums(f, block)
	parts := (len(sums) + SumsPerPart - 1) / SumsPerPart
	if parts < 2 || parts > mostParts {
		return loop, false
	}
	loop = Loop{Block: block, Parts: parts, partsOf: make([]uint8, len(body)+1)}
	all, lastPart := uint8(1<<parts-1), uint8(1<<(parts-1))
	for sum, part := range schedule.Group(sums, factors, SumsPerPart) {
		for _, dot := range dotsOf[sum] {
			loop.include(f, dot, 1<<part)
		}
	}
	for i := first; i <= last; i++ {
		switch in := &f.Instrs[i]; {
		case f.IsDebugInfo(in):
			loop.partsOf[i-first] = lastPart
		case !isTile(f, in):
			loop.include(f, i, all)
		}
	}
	for i := first; i < last; i++ {
		if loop.partsOf[i-first] == 0 {
			loop.include(f, i, lastPart)
		}
	}
	return loop, true
}

func hasOneOther(blocks []graph.Node, block graph.Node) bool {
	return len(blocks) == 2 && (blocks[0] == block) != (blocks[1] == block)
}

func isTile(f *llvmir.Function, in *llvmir.Instr) bool {
	return f.TileOp(in).MakesTile() || in.Op == llvmir.Phi && f.Text(in.Operands.First) == llvmir.TileType
}

// findSums gathers the dot products of a block that accumulate onto each other, and numbers their factors.
func findSums(f *llvmir.Function, block graph.Node) (sums []schedule.Sum, dotsOf [][]int32, factors int) {
	sumOf, numbers := map[int32]int{}, map[int32]int32{}
	number := func(instr int32) int32 {
		if _, known := numbers[instr]; !known {
			numbers[instr] = int32(len(numbers))
		}
		return numbers[instr]
	}
	for i := f.Blocks[block].First; i < f.Blocks[block].End; i++ {
		if f.TileOp(&f.Instrs[i]) != tileir.Dot {
			continue
		}
		tiles := slices.Collect(f.TileArguments(&f.Instrs[i]))
		sum, known := sumOf[tiles[0]]
		if !known {
			sum, sums, dotsOf = len(sums), append(sums, nil), append(dotsOf, nil)
		}
		sumOf[i], sums[sum], dotsOf[sum] = sum, append(sums[sum], [2]int32{number(tiles[1]), number(tiles[2])}), append(dotsOf[sum], i)
	}
	return sums, dotsOf, len(numbers)
}

// include puts an instruction in some parts, with all in the block that it depends on.
func (l *Loop) include(f *llvmir.Function, instr int32, parts uint8) {
	first := f.Blocks[l.Block].First
	for work := []int32{instr}; len(work) > 0; {
		instr, work = work[len(work)-1], work[:len(work)-1]
		if l.partsOf[instr-first]&parts == parts {
			continue
		}
		l.partsOf[instr-first] |= parts
		for _, definition := range f.Mentions(f.Instrs[instr].Operands) {
			if definition.Instr != none && definition.Block == l.Block {
				work = append(work, definition.Instr)
			}
		}
	}
}

// Apply returns a version of a function with some loops split.
func Apply(f *llvmir.Function, loops []Loop) (*llvmir.Function, error) {
	w := writer{f: f, prefix: f.UnusedPrefix("part") + ".", loopOf: map[graph.Node]*Loop{}}
	for i := range loops {
		w.loopOf[loops[i].Block] = &loops[i]
	}
	for block := range graph.Node(len(f.Blocks)) {
		loop := w.loopOf[block]
		if loop == nil {
			w.writePart(block, nil, 0)
			continue
		}
		for part := range loop.Parts {
			w.writePart(block, loop, part)
		}
	}
	return f.Revised(w.revision)
}
