// Package hoist moves invariant tile loads out of loops, in LLVM IR whose casts have been lowered.
//
// A load moves to the edge into its loop if
//   - the loop computes none of its operands, changes none of its memory and keeps the tiles;
//   - the first trip is sure to run it, so that no load runs where the input has none;
//   - no use overwrites the tile, and a register is free for it all through the loop.
//
// Loads in the loop that are spelled alike become one. Loops are taken from the inside out, so a load may leave several.
package hoist

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/alias"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// These keep the time linear.
const (
	maxDepth    = 16 // of a function's loops
	maxAttempts = 16 // to find a register, for each loop
)

// Loads returns another version of a function, or the function itself if no load moves. The new version has
// been checked, and an error means that the check failed.
func Loads(f *calls.Function) (*llvmir.Function, error) {
	nest, err := f.IR.Graph.Nest()
	if err != nil || len(nest.Loops) == 0 || slices.ContainsFunc(nest.Loops, func(l graph.Loop) bool { return l.Depth > maxDepth }) {
		return f.IR, nil //nolint:nilerr // allocation reports loops that are too deep
	}
	p := planner{calls: f, ir: f.IR, nest: nest, aliases: alias.New(f)}
	moves := p.plan()
	if len(moves) == 0 {
		return f.IR, nil
	}
	hoisted, err := f.IR.Revised(p.rewrite(moves))
	if err != nil {
		return nil, err
	}
	return hoisted, check(f, p.aliases, hoisted)
}

// move is some loads that are spelled alike, and where they now stand as one.
type move struct {
	loads []int32 // the first is the one that is sure to run
	key   string
	// at is the load itself or, once it has left a loop, the branch into that.
	at   int32
	left int32 // the outermost such loop, or None
	// held is where its tile has a register, in the loop that it is in.
	held []interval
}

type planner struct {
	calls   *calls.Function
	ir      *llvmir.Function
	nest    *graph.Nest
	aliases *alias.Analysis
	tiles   *tiles
	blocks  []blockFacts
}

// blockFacts is what the instructions of a block do.
type blockFacts struct {
	known   bool
	changes tileir.MemoryClasses
	wipes   bool
	// stop is the first instruction that the next may never follow, or the block's end.
	stop int32
}

func (p *planner) plan() []*move {
	waiting := p.findInvariantLoads()
	if len(waiting) == 0 {
		return nil
	}
	p.tiles, p.blocks = readTiles(p.ir, p.nest), make([]blockFacts, len(p.ir.Blocks))
	var moved []*move
	for loop := int32(len(p.nest.Loops) - 1); loop >= 0; loop-- {
		for _, m := range p.hoistFrom(loop, waiting[loop]) {
			if m.left == loop && len(p.ir.Graph.Succs(p.blockOf(m.at))) == 1 {
				if outer := p.nest.LoopOf[p.blockOf(m.at)]; outer != graph.None && outer == p.nest.Loops[loop].Parent {
					waiting[outer] = append(waiting[outer], m)
					continue
				}
			}
			if m.left != graph.None {
				moved = append(moved, m)
			}
		}
	}
	return moved
}

// findInvariantLoads returns, by loop, the loads whose operands the loop that they stand in does not compute.
func (p *planner) findInvariantLoads() map[int32][]*move {
	found := map[int32][]*move{}
	for i := range int32(len(p.ir.Instrs)) {
		in := &p.ir.Instrs[i]
		loop := p.nest.LoopOf[in.Block]
		if loop == graph.None || in.First == in.Keyword || opOf(p.ir, in) != tileir.Load || !p.isInvariant(i, loop) {
			continue
		}
		found[loop] = append(found[loop], &move{loads: []int32{i}, key: spelling(p.ir, in), at: i, left: graph.None})
	}
	return found
}

func (p *planner) blockOf(instr int32) graph.Node { return p.ir.Instrs[instr].Block }

func (p *planner) isInvariant(load, loop int32) bool {
	for _, definition := range p.ir.Mentions(p.ir.Instrs[load].Operands) {
		if contains(p.nest, loop, definition.Block) {
			return false
		}
	}
	return true
}

// spelling returns the intrinsic and the operands of a load, without their attributes.
func spelling(f *llvmir.Function, in *llvmir.Instr) string {
	name, _, args := f.Callee(in)
	parts := []string{name}
	for !args.Empty() {
		var arg llvmir.Range
		arg, args = f.Cut(args)
		parts = append(parts, f.Source(f.Value(arg)))
	}
	return strings.Join(parts, ",")
}

// hoistFrom moves what it can out of a loop. It returns all the moves, of which it may have merged some.
func (p *planner) hoistFrom(loop int32, waiting []*move) []*move {
	if len(waiting) == 0 {
		return nil
	}
	facts, ok := p.readLoop(loop)
	if !ok {
		return waiting
	}
	slices.SortFunc(waiting, func(a, b *move) int { return p.compare(a.at, b.at) })
	var all []*move
	var groups [][]*move
	groupOf := map[string]int{}
	for _, m := range waiting {
		group, started := groupOf[m.key]
		switch {
		case !p.mayLeave(m, loop, facts):
			all = append(all, m)
		case started:
			groups[group] = append(groups[group], m)
		case len(groups) < maxAttempts && p.runsOnFirstTrip(m.at, facts):
			groupOf[m.key], groups = len(groups), append(groups, []*move{m})
		default:
			all = append(all, m)
		}
	}
	for _, group := range groups {
		merged := &move{key: group[0].key, at: facts.entry, left: loop, held: []interval{p.tiles.span(loop)}}
		var freed []interval
		for _, m := range group {
			if merged.loads, freed = append(merged.loads, m.loads...), append(freed, m.held...); m.left == graph.None {
				freed = append(freed, p.tiles.values[m.at].interval)
			}
		}
		if p.tiles.reserve(loop, p.tiles.values[merged.loads[0]].shape, freed) {
			group = []*move{merged}
		}
		all = append(all, group...)
	}
	return all
}

func (p *planner) mayLeave(m *move, loop int32, facts loopFacts) bool {
	return p.isInvariant(m.loads[0], loop) && !slices.ContainsFunc(m.loads, func(load int32) bool {
		tile := p.tiles.values[load]
		return !tile.isUsed || tile.overwritten || facts.changes>>p.aliases.Reads(load)&1 != 0
	})
}
