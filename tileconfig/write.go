package tileconfig

// Write walks each block's steps in order, and turns each into edits. It decides nothing about registers or
// about where configs go. It adds what follows from those decisions: the arithmetic of sizes, phis of sizes,
// slots, and the code at the function's borders (border.go).
//
// Invariants: the config memory always holds a config that loads without a fault, and, if any guard looks at the
// palette byte, that byte is 1 only while the unit has that config.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/plan"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = program.None

// Options adjusts Write.
type Options struct {
	// Unfilled stops short of this pass's own work, to show what the earlier ones did: configs are loaded but have no
	// entries, there is no guard and no release, and each ZeroTile, Spill and Reload has its shape in Sizes.
	Unfilled bool
}

// Write turns a complete plan into code. The result is not checked yet: see check.Allocation.
func Write(handle *plan.Plan, options Options) (*tileir.Allocation, error) {
	p, err := decision.Advance(handle, decision.Complete, decision.Complete)
	if err != nil {
		return nil, err
	}
	w := &scratch.Make[writer](p.Memory, 1)[0]
	w.Plan, w.Options, w.editor = p, options, newEditor(p.Memory, p.Func, w, estimateEdits(p))
	w.assignSlots()
	w.findSizePhis()
	w.findBorders()
	for b := range int32(len(p.Blocks)) {
		w.writeBlock(b)
	}
	if w.err != nil {
		return nil, w.err
	}
	return w.result, nil
}

type writer struct {
	*decision.Plan
	Options
	editor
	node decision.Node
	err  error

	slotOf []tileir.Slot // by slotIndex
	sizePhis
	borders
}

// estimateEdits errs on the high side: room that is never touched costs less than a copy.
func estimateEdits(p *decision.Plan) int {
	const fixed, perConfig, perEntry, perComparison = 16, 3, 3, 3
	count := fixed
	for _, steps := range p.Code {
		count += len(steps)
	}
	for i := range p.Configs {
		config := &p.Configs[i]
		count += perConfig + perEntry*config.Writes.Len() + perComparison*(config.Compared[0]|config.Compared[1]).Len()
	}
	return count
}

func (w *writer) writeBlock(b int32) {
	block, out := &w.Blocks[b], &w.result.Blocks[w.Blocks[b].ID]
	w.startBlock(b)
	inputs := w.inputsFrom(b)
	// Calls and the inputs of phis come after all the steps at their index.
	catchUp := func(before int32) {
		for ; len(inputs) > 0 && inputs[0].at < before; inputs = inputs[1:] {
			w.passCalls(inputs[0].at + 1)
			w.writePhiInput(&inputs[0])
		}
		w.passCalls(before)
	}
	for i := range w.Code[b] {
		catchUp(w.Code[b][i].At)
		w.writeStep(&w.Code[b][i])
	}
	catchUp(int32(len(w.Instrs(b))))
	w.endBlock(b)
	out.Edits = w.take()
	for i, e := range block.Succs {
		w.startEdge(e)
		steps := w.Code[w.node]
		for j := range steps {
			w.writeStep(&steps[j])
		}
		out.Succs[i].Edits = w.take()
	}
}

func (w *writer) writeStep(step *decision.Step) {
	w.at, w.cold = step.At, step.Cold && !w.Unfilled
	edit := tileir.Edit{Dst: step.Reg}
	switch step.Kind {
	case decision.Run:
		edit.Kind, edit.Srcs = tileir.Run, step.Srcs
	case decision.Repeat:
		load := &w.Ops[w.Values[step.Value].Op]
		edit.Kind, edit.Of = tileir.Repeat, w.Position(load.Block, load.At)
	case decision.Zero:
		edit.Kind, edit.Sizes = tileir.ZeroTile, w.shapeIfUnfilled(step)
	case decision.Reload:
		edit.Kind, edit.From, edit.Sizes = tileir.Reload, w.slot(step.Slot), w.shapeIfUnfilled(step)
	case decision.Spill:
		edit = tileir.Edit{Kind: tileir.Spill, Srcs: [3]tileir.Reg{step.Reg}, To: w.slot(step.Slot), Sizes: w.shapeIfUnfilled(step)}
	case decision.ClearSlot:
		edit = tileir.Edit{Kind: tileir.ClearSlot, To: w.slot(step.Slot)}
	case decision.CopySlot:
		edit = tileir.Edit{Kind: tileir.CopySlot, From: w.slot(step.From), To: w.slot(step.Slot)}
	case decision.Guard:
		w.writeGuard(&w.Configs[step.Config])
		return
	case decision.Configure:
		w.writeConfig(&w.Configs[step.Config])
		step.Edit = w.count
		return
	default:
		return
	}
	w.add(edit)
	step.Edit = w.count
}

func (w *writer) shapeIfUnfilled(step *decision.Step) (sizes [2]tileir.Size) {
	if w.Unfilled {
		w.known.count = 0
		sizes = w.sizesOf(w.Shapes[step.Shape])
	}
	return sizes
}

func (w *writer) expect(offset tileir.ConfigOffset, size tileir.Size) {
	w.add(tileir.Edit{Kind: tileir.Expect, Offset: offset, Sizes: [2]tileir.Size{size}})
}

// writeGuard compares the bytes that are in doubt.
func (w *writer) writeGuard(config *decision.Config) {
	if w.Unfilled {
		return
	}
	compared, mayBeUnloaded := config.Compared, config.MayBeUnloaded
	if w.takeOver(); w.status&foreign != 0 {
		// The passes know only the configs of this function.
		compared, mayBeUnloaded = [2]decision.RegSet{config.Writes, config.Writes}, true
	}
	entries := w.entries(config, compared[0]|compared[1])
	if mayBeUnloaded {
		w.expect(tileir.PaletteOffset, tileir.ConstantSize(uint16(palette.AMX)))
	}
	for half, regs := range compared {
		for r := range regs.All() {
			w.expect(tileir.EntryOffsets(r)[half], entries[r][half])
		}
	}
	w.add(tileir.Edit{Kind: tileir.Guard})
}

func (w *writer) writeConfig(config *decision.Config) {
	switch {
	case w.Unfilled:
		w.add(tileir.Edit{Kind: tileir.LoadConfig})
		return
	case w.cold:
	case w.mayFindItLoaded() && w.busy(w.at)&tileir.NoGuard == 0:
		w.writeGuard(config)
		w.cold = true
	case w.Func.Border == tileir.RestoreConfig:
		w.takeOver()
	}
	w.status = ours
	if w.marksUse {
		w.setByte(tileir.UsedOffset, 1)
	}
	if w.usesConstants {
		w.loadConstant(config)
		return
	}
	w.fillAndLoad(config)
}
