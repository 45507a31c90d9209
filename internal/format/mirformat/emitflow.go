package mirformat

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/tileir"
)

// flow is the change to the control flow. A guard splits its block, and its cold
// part becomes a block of its own; so does the code of an edge from a block with several.
// New blocks go to the end of the function, where they break no fall-through.
type flow struct {
	// partsOf and edgeParts hold the numbers of the blocks in which a block or an edge goes on after each of its guards.
	partsOf   [][]int32
	edgeParts map[edgeKey][]int32
	parts     []int32 // those that are left of the one being written

	splits       map[edgeKey]int32 // the number of an edge's block
	splitOrder   []splitEdge
	coldBlocks   []coldBlock
	phiInputs    map[tileir.Value][]phiInput
	renamesPreds bool
}

type edgeKey struct{ from, to machine.BlockID }

type splitEdge struct {
	edgeKey
	succ int
}

type coldBlock struct {
	number, next int32
	edits        []tileir.Edit
	at           machine.Position
}

const (
	always uint32 = 1 << 31 // LLVM's probability 1
	seldom        = always / 16
)

func (e *emitter) planFlow() error {
	nest, err := e.Source.Graph().Nest()
	if err != nil {
		return err
	}
	e.partsOf, e.edgeParts, e.splits = scratch.Make[[]int32](e.Source.Scratch, len(e.Source.Blocks)), map[edgeKey][]int32{}, map[edgeKey]int32{}
	for _, b := range nest.Order {
		e.partsOf[b] = e.numberParts(e.code.Blocks[b].Edits)
	}
	tables := map[machine.TableEntry]int32{}
	for _, from := range nest.Order {
		block := &e.Source.Blocks[from]
		for i, edge := range e.code.Blocks[from].Succs {
			key := edgeKey{from, block.Succs[i].Block}
			if len(edge.Edits) > 0 && len(block.Succs) > 1 {
				e.splits[key], e.splitOrder, e.renamesPreds = e.edit.NewBlockNumber(), append(e.splitOrder, splitEdge{key, i}), true
				if block.JumpsIndirectly() {
					tables[machine.TableEntry{Table: e.jumpTables[from], Target: e.Source.Blocks[key.to].Number}] = e.splits[key]
				}
			}
			if parts := e.numberParts(edge.Edits); parts != nil {
				e.edgeParts[key] = parts
			}
		}
	}
	if len(tables) > 0 {
		e.edit.RedirectJumpTables(tables)
	}
	return nil
}

func (e *emitter) numberParts(edits []tileir.Edit) (parts []int32) {
	for i := range edits {
		if edits[i].Kind == tileir.Guard {
			parts, e.renamesPreds = append(parts, e.edit.NewBlockNumber()), true
		}
	}
	return parts
}

// lastOf returns the number of the block in which some code ends, or otherwise if it has no guard.
func lastOf(parts []int32, otherwise int32) int32 {
	if len(parts) > 0 {
		return parts[len(parts)-1]
	}
	return otherwise
}

// predecessor returns the number of the block from which an edge now enters its target.
func (e *emitter) predecessor(from, to machine.BlockID) int32 {
	key := edgeKey{from, to}
	number, isSplit := e.splits[key]
	if !isSplit {
		number = lastOf(e.partsOf[from], e.Source.Blocks[from].Number)
	}
	return lastOf(e.edgeParts[key], number)
}

// successor returns the number of the block to which an edge now leads from its source.
func (e *emitter) successor(from, to machine.BlockID) int32 {
	if number, isSplit := e.splits[edgeKey{from, to}]; isSplit {
		return number
	}
	return e.Source.Blocks[to].Number
}

// renameBlock returns the new text for a block that a phi or a jump names.
func (e *emitter) renameBlock(at machine.Position, number int32) (string, bool) {
	other, ok := e.Source.BlockNumbered(number)
	renamed := number
	if kind := e.Source.At(at).Kind; ok && kind == machine.Phi {
		renamed = e.predecessor(other, at.Block)
	} else if ok && kind.IsTerminator() {
		renamed = e.successor(at.Block, other)
	}
	if renamed == number {
		return "", false
	}
	return "%bb." + strconv.Itoa(int(renamed)), true
}

func (e *emitter) jump(number int32) { e.edit.Add().Text("JMP_1 %bb.").Int(int(number)).End() }

// endBlock gives the last part of a block its successors.
func (e *emitter) endBlock(b machine.BlockID) {
	if !e.renamesPreds {
		return
	}
	if next, falls := e.Source.FallsTo(b); falls && e.successor(b, next) != e.Source.Blocks[next].Number {
		e.jump(e.successor(b, next))
	}
	succs := e.Source.Blocks[b].Succs
	changed := int(b) == len(e.Source.Blocks)-1 || len(e.partsOf[b]) > 0
	for i, edge := range e.code.Blocks[b].Succs {
		changed = changed || len(edge.Edits) > 0 && (len(succs) > 1 || len(e.edgeParts[edgeKey{b, succs[i].Block}]) > 0)
	}
	if changed {
		e.keepSuccessors(b)
	}
}

// keepSuccessors spells out the successors of a block, lest llc guess others.
func (e *emitter) keepSuccessors(b machine.BlockID) {
	old := &e.Source.Blocks[b]
	if !e.renamesPreds || len(old.Succs) == 0 && old.FirstTerminator() < len(old.Instrs) {
		return
	}
	succs := make([]machine.Successor, len(old.Succs))
	for i, succ := range old.Succs {
		succs[i] = machine.Successor{Block: e.successor(b, succ.Block), Weight: succ.Weight}
	}
	e.edit.SetSuccessors(succs...)
}

// writeGuard takes edits that start with the arithmetic and the comparisons of the guard at an index. It returns those after its cold ones.
func (e *emitter) writeGuard(edits []tileir.Edit, guard int, at machine.Position) []tileir.Edit {
	const notEqual = ", 5, implicit $eflags"
	end := guard + 1
	for end < len(edits) && edits[end].Cold {
		end++
	}
	cold := coldBlock{number: e.edit.NewBlockNumber(), next: e.parts[0], edits: edits[guard+1 : end], at: at}
	e.parts, e.coldBlocks = e.parts[1:], append(e.coldBlocks, cold)
	saved := e.saveFlagsIf(true)
	expected := make([]x86.Expectation, 0, 8)
	for i := range edits[:guard] {
		if edit := &edits[i]; edit.Kind == tileir.Expect {
			expected = append(expected, x86.Expectation{Offset: edit.Offset, Value: e.byteOf(edit.Sizes[0])})
		} else {
			e.writeArithmetic(edit)
		}
	}
	e.config.Compare(expected)
	e.edit.Add().Text("JCC_1 %bb.").Int(int(cold.number)).Text(notEqual).End()
	e.jump(cold.next)
	e.edit.SetSuccessors(machine.Successor{Block: cold.number, Weight: seldom}, machine.Successor{Block: cold.next, Weight: always - seldom})
	e.edit.AddBlock(cold.next)
	e.restoreFlags(saved)
	e.stride = machine.NoReg
	return edits[end:]
}

// locateAt makes new code stand for the instruction at a position, or for the last of its block.
func (e *emitter) locateAt(at machine.Position) {
	if instrs := e.Source.Blocks[at.Block].Instrs; len(instrs) > 0 {
		e.edit.For(&instrs[min(int(at.Index), len(instrs)-1)])
	}
}

func (e *emitter) writeNewBlocks() {
	for _, split := range e.splitOrder {
		end := machine.Position{Block: split.from, Index: int32(len(e.Source.Blocks[split.from].Instrs))}
		e.locateAt(end)
		e.edit.AddBlockBefore(e.splits[split.edgeKey], split.to)
		e.stride, e.busy, e.parts = machine.NoReg, e.Model.Blocks[split.from].Succs[split.succ].Busy, e.edgeParts[split.edgeKey]
		e.writeEdits(e.code.Blocks[split.from].Succs[split.succ].Edits, end)
		e.leaveFor(e.Source.Blocks[split.to].Number)
	}
	e.busy = 0 // the guards have saved the flags already
	for _, cold := range e.coldBlocks {
		e.locateAt(cold.at)
		e.edit.AddBlock(cold.number)
		e.stride = machine.NoReg
		e.writeEdits(cold.edits, cold.at)
		e.leaveFor(cold.next)
	}
}

func (e *emitter) leaveFor(number int32) {
	e.jump(number)
	e.edit.SetSuccessors(machine.Successor{Block: number, Weight: always})
}
