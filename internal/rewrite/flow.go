package rewrite

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/mir"
)

// flow is the change to the control flow. A guard splits its block, and its cold
// part becomes a block of its own; so does the code of an edge from a block with several.
// New blocks go to the end of the function, where they break no fall-through.
type flow struct {
	// parts holds the numbers of the blocks that continue a node after each of its guards.
	parts        [][]int32
	partsUsed    int // of the node that is being written
	splits       map[[2]mir.BlockID]split
	splitOrder   []int32 // edges
	coldBlocks   []coldBlock
	renamesPreds bool
	inColdBlocks bool // their guards have saved the flags already
}

type split struct{ edge, number int32 }

type coldBlock struct {
	node         plan.Node
	number, next int32
	steps        []*plan.Step
	origin       *mir.Instr
}

type openGuard struct {
	isOpen bool
	flags  mir.Reg
}

const (
	always uint32 = 1 << 31 // LLVM's probability 1
	seldom        = uint32(float64(always) * plan.MissRate)
)

func (w *rewriter) planFlow() {
	w.parts, w.splits = scratch.Make[[]int32](w.Func.Scratch, len(w.Code)), map[[2]mir.BlockID]split{}
	tables := map[mir.TableEntry]int32{}
	for n, steps := range w.Code {
		if edge := w.EdgeOf(plan.Node(n)); edge != nil && len(steps) > 0 && len(w.Blocks[edge.From].Succs) > 1 {
			from, to := w.Blocks[edge.From].ID, w.Blocks[edge.To].ID
			s := split{int32(n - len(w.Blocks)), w.edit.NewBlockNumber()}
			w.splits[[2]mir.BlockID{from, to}], w.splitOrder = s, append(w.splitOrder, s.edge)
			if w.Func.Blocks[from].JumpsIndirectly() {
				tables[mir.TableEntry{Table: w.JumpTables[from], Target: w.Func.Blocks[to].Number}] = s.number
			}
		}
		for i := range steps {
			if steps[i].Kind == plan.Guard && w.form == Final {
				w.parts[n], w.renamesPreds = append(w.parts[n], w.edit.NewBlockNumber()), true
			}
		}
	}
	w.renamesPreds = w.renamesPreds || len(w.splits) > 0
	if len(tables) > 0 {
		w.edit.RedirectJumpTables(tables)
	}
}

// lastPart returns the number of the block in which a node ends, or otherwise if it has no guard.
func (w *rewriter) lastPart(n plan.Node, otherwise int32) int32 {
	if parts := w.parts[n]; len(parts) > 0 {
		return parts[len(parts)-1]
	}
	return otherwise
}

// predecessor returns the number of the block from which an edge now enters its target.
func (w *rewriter) predecessor(from, to mir.BlockID) int32 {
	number, b := w.Func.Blocks[from].Number, w.Index[from]
	if s, ok := w.splits[[2]mir.BlockID{from, to}]; ok {
		return w.lastPart(w.EdgeNode(s.edge), s.number)
	}
	if b == none {
		return number
	}
	if number = w.lastPart(b, number); len(w.Blocks[b].Succs) == 1 {
		return w.lastPart(w.EdgeNode(w.Blocks[b].Succs[0]), number)
	}
	return number
}

// successor returns the number of the block to which an edge now leads from its source.
func (w *rewriter) successor(from, to mir.BlockID) int32 {
	if s, ok := w.splits[[2]mir.BlockID{from, to}]; ok {
		return s.number
	}
	return w.Func.Blocks[to].Number
}

// renameBlock returns the new text for a block that a phi or a jump names.
func (w *rewriter) renameBlock(at mir.Position, number int32) (string, bool) {
	other, ok := w.Func.BlockNumbered(number)
	renamed := number
	if kind := w.Func.At(at).Kind; ok && kind == mir.Phi {
		renamed = w.predecessor(other, at.Block)
	} else if ok && kind.IsTerminator() {
		renamed = w.successor(at.Block, other)
	}
	if renamed == number {
		return "", false
	}
	return "%bb." + strconv.Itoa(int(renamed)), true
}

func (w *rewriter) jump(number int32) { w.edit.Add().Text("JMP_1 %bb.").Int(int(number)).End() }

// endBlock gives the last part of a block its successors.
func (w *rewriter) endBlock(b int32) {
	id := w.Blocks[b].ID
	if !w.renamesPreds {
		return
	}
	if next, falls := w.Func.FallsTo(id); falls && w.successor(id, next) != w.Func.Blocks[next].Number {
		w.jump(w.successor(id, next))
	}
	changed := int(id) == len(w.Func.Blocks)-1 || len(w.parts[b]) > 0
	for _, e := range w.Blocks[b].Succs {
		changed = changed || len(w.Blocks[b].Succs) > 1 && len(w.Code[w.EdgeNode(e)]) > 0 || len(w.parts[w.EdgeNode(e)]) > 0
	}
	if changed {
		w.keepSuccessors(id)
	}
}

// keepSuccessors spells out the successors of a block, lest llc guess others.
func (w *rewriter) keepSuccessors(id mir.BlockID) {
	old := &w.Func.Blocks[id]
	if !w.renamesPreds || len(old.Succs) == 0 && old.FirstTerminator() < len(old.Instrs) {
		return
	}
	succs := make([]mir.Successor, len(old.Succs))
	for i, succ := range old.Succs {
		succs[i] = mir.Successor{Block: w.successor(id, succ.Block), Weight: succ.Weight}
	}
	w.edit.SetSuccessors(succs...)
}

func (w *rewriter) startGuard(n plan.Node, step *plan.Step) {
	const notEqual = ", 5, implicit $eflags"
	cold := coldBlock{node: n, number: w.edit.NewBlockNumber(), next: w.parts[n][w.partsUsed]}
	if instrs := w.Instrs(w.BlockOf(n)); len(instrs) > 0 {
		cold.origin = &instrs[min(int(step.At), len(instrs)-1)]
	}
	w.partsUsed = (w.partsUsed + 1) % len(w.parts[n])
	w.guard = openGuard{isOpen: true, flags: w.saveFlagsIf(true)}
	w.compareConfig(&w.Configs[step.Op])
	w.edit.Add().Text("JCC_1 %bb.").Int(int(cold.number)).Text(notEqual).End()
	w.jump(cold.next)
	w.edit.SetSuccessors(mir.Successor{Block: cold.number, Weight: seldom}, mir.Successor{Block: cold.next, Weight: always - seldom})
	w.coldBlocks = append(w.coldBlocks, cold)
}

func (w *rewriter) deferCold(step *plan.Step) {
	cold := &w.coldBlocks[len(w.coldBlocks)-1]
	cold.steps = append(cold.steps, step)
}

// endGuard goes on after a guard's cold steps, if there is one.
func (w *rewriter) endGuard() {
	if w.guard.isOpen {
		w.edit.AddBlock(w.coldBlocks[len(w.coldBlocks)-1].next)
		w.restoreFlags(w.guard.flags)
		w.guard, w.stride = openGuard{}, mir.NoReg
	}
}

func (w *rewriter) writeNewBlocks() {
	for _, e := range w.splitOrder {
		from, to := w.Blocks[w.Edges[e].From].ID, w.Blocks[w.Edges[e].To].ID
		if instrs := w.Func.Blocks[from].Instrs; len(instrs) > 0 {
			w.edit.For(&instrs[len(instrs)-1])
		}
		w.edit.AddBlockBefore(w.successor(from, to), to)
		w.stride, w.here = mir.NoReg, mir.Position{Block: to, Index: none}
		w.writeEdge(e)
		w.leaveFor(w.Func.Blocks[to].Number)
	}
	w.inColdBlocks = true
	for _, cold := range w.coldBlocks {
		if cold.origin != nil {
			w.edit.For(cold.origin)
		}
		w.edit.AddBlock(cold.number)
		w.stride = mir.NoReg
		for _, step := range cold.steps {
			w.writeInline(cold.node, step)
		}
		w.leaveFor(cold.next)
	}
}

func (w *rewriter) leaveFor(number int32) {
	w.jump(number)
	w.edit.SetSuccessors(mir.Successor{Block: number, Weight: always})
}
