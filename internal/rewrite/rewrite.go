// Package rewrite applies a plan to its function. It alone knows about phis, edge splitting, flags, slots and releases.
package rewrite

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileconfig"
)

const none = program.None

// Form says how much of the plan shows in the result.
type Form uint8

const (
	// Final is real opcodes on physical tiles, with the configs written.
	Final Form = iota
	// Pseudos is pseudos on physical tiles, and configs that are loaded but have no shapes yet.
	Pseudos
	// VirtualTiles is Pseudos with virtual tiles. It needs a plan that keeps nothing in registers between blocks.
	VirtualTiles
)

// Observer is told where in the result each step that makes an instruction has put it.
type Observer func(step *plan.Step, at mir.Position)

// Result is a rewritten function.
type Result struct {
	Func            *mir.Function
	Slots, Releases int
}

type rewriter struct {
	*plan.Plan
	form    Form
	observe Observer
	edit    *mir.Editor
	config  tileconfig.Slot
	slots   map[plan.Slot]int32 // N in %stack.N

	flow
	shapePhis
	extended   []bool // by register: new code reads it, so its killed flags are void
	configured []bool // by block: one of our configs may be loaded at its end
	releases   int

	here    mir.Position // the point being written, in the old function; an Index of none is the edges into the block
	stride  mir.Reg      // holds 64, if it was set since the last instruction that is not ours
	virtual [palette.Tiles]mir.Reg
	bytes   []knownByte
	guard   openGuard
}

// Apply returns the function with the plan carried out. The observer may be nil.
func Apply(p *plan.Plan, form Form, observe Observer) (Result, error) {
	if err := p.Advance(plan.Complete, plan.Complete); err != nil {
		return Result{}, err
	}
	w := &rewriter{Plan: p, form: form, observe: observe, edit: p.Func.Edit(estimateGrowth(p))}
	if len(p.Configs) > 0 {
		w.config = tileconfig.Slot{Editor: w.edit, ID: w.edit.NewStackObject(palette.ConfigSize)}
	}
	slots := w.assignSlots()
	w.planFlow()
	w.findReads()
	w.findConfigured()
	for id := range mir.BlockID(len(p.Func.Blocks)) {
		w.writeBlock(id)
	}
	w.writeNewBlocks()
	if form == Final {
		w.edit.MarkDirect()
	}
	f, err := w.edit.Finish()
	return Result{Func: f, Slots: slots, Releases: w.releases}, err
}

// estimateGrowth errs on the high side: room that is never touched costs less than a copy.
func estimateGrowth(p *plan.Plan) (instructions int) {
	const clearing, perStep, perEntry, perClamp, perComparison = 10, 2, 3, 12, 4
	instructions = clearing
	for _, steps := range p.Code {
		for i := range steps {
			if steps[i].Kind != plan.Run {
				instructions += perStep
			}
		}
	}
	for i := range p.Configs {
		config := &p.Configs[i]
		instructions += perEntry*config.Writes.Len() + perClamp*config.Clamped.Len() + perComparison*(config.Compared[0].Len()+config.Compared[1].Len())
	}
	return instructions
}

func (w *rewriter) writeBlock(id mir.BlockID) {
	old, b := &w.Func.Blocks[id], w.Index[id]
	w.edit.KeepBlock(id)
	w.stride = mir.NoReg
	if b == none {
		w.writeUnreachable(id)
		return
	}
	w.writeShapePhis(b)
	steps, inputs := w.Code[b], w.phiInputs[b]
	first, terminator := int32(old.FirstOrdinary()), int32(old.FirstTerminator())
	for w.here = (mir.Position{Block: id}); ; w.here.Index++ {
		i := w.here.Index
		if int(i) < len(old.Instrs) {
			w.edit.For(&old.Instrs[i])
		}
		if b == 0 && i == first {
			w.startConfig()
		}
		for ; len(steps) > 0 && steps[0].At == i; steps = steps[1:] {
			w.writeStep(b, &steps[0])
		}
		w.endGuard()
		for _, input := range inputs {
			if input.at == i {
				w.writePhiInput(input)
			}
		}
		if succs := w.Blocks[b].Succs; i == terminator && len(succs) == 1 {
			w.writeEdge(succs[0])
		}
		if int(i) == len(old.Instrs) {
			break
		}
		if old.Instrs[i].Kind == mir.Return && w.configured[b] && w.form == Final {
			w.edit.Add().Text("TILERELEASE " + tileconfig.AllTiles).End()
			w.releases++
		}
		w.carryOver(w.here)
	}
	w.endBlock(b)
}

func (w *rewriter) writeEdge(e int32) {
	n := w.EdgeNode(e)
	for i := range w.Code[n] {
		w.writeStep(n, &w.Code[n][i])
	}
	w.endGuard()
}

func (w *rewriter) isTile(r mir.Reg) bool { return r != mir.NoReg && w.Func.Class(r) == mir.Tile }

// carryOver keeps an instruction that no step stands for, unless it is about virtual tiles.
func (w *rewriter) carryOver(at mir.Position) {
	in := w.Func.At(at)
	if in.IsPseudo() || w.isTile(in.Def) {
		return
	}
	if in.Kind != mir.Debug {
		w.stride = mir.NoReg
	}
	switch {
	case in.Kind == mir.Debug:
		w.carryOverDebug(at)
	case in.Kind == mir.Phi && w.renamesPreds, (in.Kind == mir.Branch || in.Kind == mir.Jump) && len(w.splits) > 0,
		w.extended != nil && w.killsExtended(in):
		w.edit.Rewrite(at, func(operand mir.Operand) (string, bool) {
			if operand.Kind == mir.BlockRef {
				return w.renameBlock(at, operand.Value)
			}
			if w.extended != nil && w.extended[operand.Reg()] {
				return w.Func.RegName(operand.Reg()), true
			}
			return "", false
		})
	default:
		w.edit.Keep(at)
	}
}

func (w *rewriter) killsExtended(in *mir.Instr) bool {
	for r := range w.Func.Killed(in) {
		if w.extended[r] {
			return true
		}
	}
	return false
}

// carryOverDebug makes a variable that was in a tile unavailable: no debugger could read it there.
func (w *rewriter) carryOverDebug(at mir.Position) {
	if in := w.Func.At(at); in.Opcode() == "DBG_PHI" && slices.ContainsFunc(slices.Collect(w.Func.Mentions(in)), w.isTile) {
		return
	}
	w.edit.Rewrite(at, func(operand mir.Operand) (string, bool) { return "$noreg", w.isTile(operand.Reg()) })
}

// writeUnreachable drops the tile work of a block that never runs.
func (w *rewriter) writeUnreachable(id mir.BlockID) {
	instrs := w.Func.Blocks[id].Instrs
	for i := range instrs {
		if in := &instrs[i]; in.IsPseudo() && in.Kind == mir.TileRow && in.Def != mir.NoReg {
			w.edit.Add().Text(resultsOf(in)).Text("IMPLICIT_DEF").EndInPlaceOf(in)
		} else {
			w.carryOver(mir.Position{Block: id, Index: int32(i)})
		}
	}
	if int(id) == len(w.Func.Blocks)-1 {
		w.keepSuccessors(id)
	}
}

// findConfigured marks the blocks that one of our configs can reach. Calls do not
// stop it, as most of them leave the unit alone; the function's own configs do.
func (w *rewriter) findConfigured() {
	w.configured = scratch.Make[bool](w.Func.Scratch, len(w.Blocks))
	entered := scratch.Make[bool](w.Func.Scratch, len(w.Blocks))
	work := scratch.Reserve[int32](w.Func.Scratch, len(w.Blocks))
	enter := func(b int32) {
		if !entered[b] {
			entered[b], work = true, append(work, b)
		}
	}
	leave := func(b int32) {
		w.configured[b] = true
		for _, e := range w.Blocks[b].Succs {
			enter(w.Edges[e].To)
		}
	}
	for n, steps := range w.Code {
		last := int32(none)
		for i := range steps {
			if steps[i].Kind == plan.Configure {
				last = steps[i].At
			}
		}
		if edge := w.EdgeOf(plan.Node(n)); last != none && edge != nil {
			enter(edge.To)
		} else if last != none && !w.takesOver(int32(n), last) {
			leave(int32(n))
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if !w.takesOver(work[0], 0) {
			leave(work[0])
		}
	}
}

// takesOver reports whether a block loads or releases a config of its own from an index on.
func (w *rewriter) takesOver(b, from int32) bool {
	return w.HasFixedTiles && slices.ContainsFunc(w.Instrs(b)[from:], func(in mir.Instr) bool {
		return in.Kind == mir.LoadConfig || in.Kind == mir.Release
	})
}
