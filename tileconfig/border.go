package tileconfig

// The border is where the function meets other code: its entry, its calls and its exits. What happens there follows
// from the status of the unit, which a forward analysis finds for each block.
//
//	                 before our config          before a call        at an exit
//	ReleaseConfig    -                          -                    release, if any config may have been loaded
//	RestoreConfig    save the unit's config     restore it           restore it
//	KeepConfig       read it, and compare       -                    -
//	SharedConfig     compare                    -                    -
//
// Where paths of different status meet, a byte of the config memory decides at run time. So a path that
// has loaded no config executes no AMX instruction.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// status is the set of states that the unit may be in at a point.
type status uint8

const (
	lost    status = 1 << iota // it has no config of ours
	ours                       // it has the last config that this function loaded
	foreign                    // the config memory says what it has, and somebody else may have written that
)

type borders struct {
	sharesConfig  bool // with a caller or a callee
	usesConstants bool
	marksLoss     bool // the palette byte is cleared whenever the config is lost
	marksUse      bool // the byte at UsedOffset is set before each config

	statusIn   []status // by block
	unreleased []bool   // by block: one of our configs may be loaded at its end

	status   status
	nextOp   int32 // the first op of the block at hand whose calls have not all been passed
	nextCall int32 // the first instruction of that block that has not been passed
}

func (w *writer) findBorders() {
	border := w.Func.Border
	w.sharesConfig = border == tileir.SharedConfig || w.HasSharedCalls
	w.usesConstants = w.canUseConstants()
	w.marksLoss = w.sharesConfig || border != tileir.ReleaseConfig ||
		slices.ContainsFunc(w.Configs, func(config decision.Config) bool { return config.MayBeUnloaded })
	w.marksUse = w.sharesConfig
	if w.marksLoss {
		w.findStatus()
	}
	if border == tileir.ReleaseConfig {
		w.findUnreleased()
	}
	switch {
	case w.Unfilled && len(w.Configs) > 0:
		w.result.ConfigBytes = palette.ConfigSize
	case len(w.Configs) == 0 && !w.sharesConfig:
	case border == tileir.RestoreConfig:
		w.result.ConfigBytes = int(tileir.SavedOffset) + palette.ConfigSize
	case w.marksUse:
		w.result.ConfigBytes = int(tileir.UsedOffset) + 1
	case w.marksLoss || !w.usesConstants:
		w.result.ConfigBytes = palette.ConfigSize
	}
}

func statusAfter(in *tileir.Instr) status {
	if in.Effects&(tileir.SharesConfig|tileir.WipesTiles) == tileir.SharesConfig {
		return foreign
	}
	return lost
}

// lastConfig returns the index at which a node loads its last config, or none.
func (w *writer) lastConfig(n decision.Node) int32 {
	for i := len(w.Code[n]) - 1; i >= 0; i-- {
		if step := &w.Code[n][i]; step.Kind == decision.Configure {
			return step.At
		}
	}
	return none
}

// statusAtEnd takes the status at the start of a block.
func (w *writer) statusAtEnd(b int32, s status) status {
	config := w.lastConfig(b)
	for op := w.Blocks[b].EndOp - 1; op >= w.Blocks[b].FirstOp && w.Ops[op].At >= config; op-- {
		for i := w.Ops[op].After - 1; w.Ops[op].Kind == program.Wipe && i >= w.Ops[op].At; i-- {
			if in := &w.Instrs(b)[i]; in.LosesTiles() {
				return statusAfter(in)
			}
		}
	}
	if config != none {
		return ours
	}
	return s
}

// statusOn takes the status at the end of an edge's source, and returns that at the start of the edge.
func (w *writer) statusOn(edge *program.Edge, s status) status {
	if edge.Input.Kind == tileir.Early {
		if exit := &w.Instrs(edge.From)[edge.Input.Exit]; exit.LosesTiles() {
			return statusAfter(exit)
		}
	}
	return s
}

func (w *writer) findStatus() {
	w.statusIn = scratch.Make[status](w.Memory, len(w.Blocks))
	w.statusIn[0] = lost
	if w.Func.Border == tileir.SharedConfig {
		w.statusIn[0] = foreign
	}
	// A block's status grows at most three times.
	for work := append(scratch.Reserve[int32](w.Memory, 3*len(w.Blocks)), 0); len(work) > 0; work = work[1:] {
		atEnd := w.statusAtEnd(work[0], w.statusIn[work[0]])
		for _, e := range w.Blocks[work[0]].Succs {
			to, s := w.Edges[e].To, w.statusOn(&w.Edges[e], atEnd)
			if w.lastConfig(w.EdgeNode(e)) != none {
				s = ours
			}
			if s&^w.statusIn[to] != 0 && to != 0 {
				w.statusIn[to], work = w.statusIn[to]|s, append(work, to)
			}
		}
	}
}

// findUnreleased marks the blocks that one of our configs can reach. Calls do not
// stop it, as most of them leave the unit alone; the function's own configs do.
func (w *writer) findUnreleased() {
	w.unreleased = scratch.Make[bool](w.Memory, len(w.Blocks))
	entered := scratch.Make[bool](w.Memory, len(w.Blocks))
	work := scratch.Reserve[int32](w.Memory, len(w.Blocks))
	enter := func(b int32) {
		if !entered[b] && b != 0 {
			entered[b], work = true, append(work, b)
		}
	}
	// leave takes the index from which on a config is loaded.
	leave := func(b, from int32) {
		takeover := w.ownConfigFrom(b, from)
		w.unreleased[b] = w.unreleased[b] || takeover == none
		w.marksUse = w.marksUse || takeover == none && w.Blocks[b].Untouched && w.leavesFunction(b)
		for _, e := range w.Blocks[b].Succs {
			if edge := &w.Edges[e]; takeover == none || edge.Input.Kind == tileir.Early && edge.Input.Exit < takeover {
				enter(edge.To)
			}
		}
	}
	for n := range decision.Node(len(w.Code)) {
		last, edge := w.lastConfig(n), w.EdgeOf(n)
		if edge == nil && w.HasSharedCalls {
			last = max(last, w.lastSharedCall(n))
		}
		switch {
		case last == none:
		case edge != nil:
			enter(edge.To)
		default:
			leave(n, last)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		leave(work[0], 0)
	}
}

// ownConfigFrom returns where a block first loads or releases a config of its own from an index on, or none.
func (w *writer) ownConfigFrom(b, from int32) int32 {
	for i, instrs := from, w.Instrs(b); w.HasFixedTiles && int(i) < len(instrs); i++ {
		if instrs[i].Op == tileir.FixedConfig {
			return i
		}
	}
	return none
}

func (w *writer) lastSharedCall(b int32) int32 {
	instrs := w.Instrs(b)
	for i := int32(len(instrs)) - 1; w.HasSharedCalls && i >= 0; i-- {
		if instrs[i].Effects&tileir.SharesConfig != 0 {
			return i
		}
	}
	return none
}

// leavesFunction reports whether a block returns, or goes back to the entry, which starts afresh.
func (w *writer) leavesFunction(b int32) bool {
	return w.Instrs(b)[w.Input(b).FirstTerminator()].Op == tileir.Return ||
		slices.ContainsFunc(w.Blocks[b].Succs, func(e int32) bool { return w.Edges[e].To == 0 })
}

func (w *writer) startBlock(b int32) {
	w.node, w.at, w.cold = b, w.Input(b).FirstOrdinary(), false
	w.nextOp, w.nextCall, w.status = w.Blocks[b].FirstOp, 0, 0
	if w.statusIn != nil {
		w.status = w.statusIn[b]
	}
	if b != 0 || w.result.ConfigBytes == 0 || w.Func.Border == tileir.SharedConfig {
		return
	}
	if !w.usesConstants {
		w.add(tileir.Edit{Kind: tileir.ClearConfig})
	} else if w.marksLoss {
		w.setByte(tileir.PaletteOffset, 0)
	}
	if w.Unfilled {
		w.setByte(tileir.PaletteOffset, uint16(palette.AMX))
		return
	}
	if w.marksUse {
		w.setByte(tileir.UsedOffset, 0)
	}
	foreseen := w.Foreseen
	if w.HasSharedCalls {
		// The first microkernel's config then also serves a later one that needs more registers.
		foreseen = decision.AllRegs
	}
	for r := range foreseen.All() {
		w.add(tileir.Edit{Kind: tileir.SetEntry, Dst: r, Sizes: w.sizesOf(program.Largest)})
	}
}

func (w *writer) startEdge(e int32) {
	edge := &w.Edges[e]
	if w.node = w.EdgeNode(e); w.statusIn != nil && len(w.Code[w.node]) > 0 {
		w.status = w.statusOn(edge, w.statusAtEnd(edge.From, w.statusIn[edge.From]))
	}
}

// passCalls writes what the calls of the block at hand need, for those that start before an index.
func (w *writer) passCalls(before int32) {
	block := &w.Blocks[w.node]
	for ; w.marksLoss && !w.Unfilled && w.nextOp < block.EndOp && w.Ops[w.nextOp].At < before; w.nextOp++ {
		wipe := &w.Ops[w.nextOp]
		for i := max(wipe.At, w.nextCall); wipe.Kind == program.Wipe && i < wipe.After; i++ {
			in := &w.Instrs(w.node)[i]
			if !in.LosesTiles() {
				continue
			}
			if i-in.Setup >= before {
				return
			}
			if statusAfter(in) == lost && w.status != lost {
				w.giveUp(i-in.Setup, true)
			}
			w.status, w.nextCall = statusAfter(in), i+1
		}
	}
}

// giveUp hands the unit to other code, which may come back.
func (w *writer) giveUp(at int32, comesBack bool) {
	w.at, w.cold = at, false
	if w.Func.Border == tileir.RestoreConfig {
		if w.status != ours {
			w.guardOn(tileir.PaletteOffset, 0)
		}
		w.add(tileir.Edit{Kind: tileir.LoadConfig, Offset: tileir.SavedOffset})
	}
	if comesBack {
		w.setByte(tileir.PaletteOffset, 0)
	}
}

// mayFindItLoaded reports whether a config that the passes take to be missing may be there.
func (w *writer) mayFindItLoaded() bool {
	return w.status&foreign != 0 || w.Func.Border == tileir.KeepConfig && w.status&lost != 0
}

// takeOver looks at the config that other code has left, if the border asks for that.
func (w *writer) takeOver() {
	border := w.Func.Border
	if w.status&lost == 0 || border != tileir.RestoreConfig && border != tileir.KeepConfig {
		return
	}
	at := w.at
	if w.status != lost {
		w.stayAfterStops()
		w.guardOn(tileir.PaletteOffset, uint16(palette.AMX))
	}
	if border == tileir.RestoreConfig {
		w.add(tileir.Edit{Kind: tileir.StoreConfig, Offset: tileir.SavedOffset})
	} else {
		w.add(tileir.Edit{Kind: tileir.StoreConfig})
		w.status |= foreign
	}
	w.at, w.cold = at, false
}

// stayAfterStops keeps the next guard from moving above an instruction that may not return, where no tile work is certain yet.
func (w *writer) stayAfterStops() {
	for i := w.at; w.EdgeOf(w.node) == nil && i > w.nextCall && w.busy(i)&tileir.NoGuard != 0; i-- {
		if w.Instrs(w.node)[i-1].MayStop() {
			w.nextCall = i
		}
	}
}

func (w *writer) endBlock(b int32) {
	end, goesOn := w.Input(b).FirstTerminator(), len(w.Blocks[b].Succs) > 1
	switch border := w.Func.Border; {
	case w.Unfilled || !w.leavesFunction(b):
	case border == tileir.RestoreConfig && w.status&ours != 0:
		w.giveUp(end, goesOn)
	case border == tileir.ReleaseConfig && w.unreleased[b]:
		w.at, w.cold = end, false
		if w.Blocks[b].Untouched {
			w.nextCall = w.lastSharedCall(b) + 1
			w.guardOn(tileir.UsedOffset, 0)
		}
		if w.add(tileir.Edit{Kind: tileir.Release}); goesOn && w.marksLoss {
			w.setByte(tileir.PaletteOffset, 0)
		}
	case border == tileir.KeepConfig && goesOn && len(w.Configs) > 0:
		w.giveUp(end, true) // the passes take the config for lost on the other edges too
	}
}

// busy returns what is busy at an index of the node at hand.
func (w *writer) busy(index int32) tileir.Busy {
	edge := w.EdgeOf(w.node)
	switch {
	case edge == nil:
		return w.Instrs(w.node)[index].Busy
	case len(w.Blocks[edge.From].Succs) > 1:
		return edge.Input.Busy
	}
	return w.Instrs(edge.From)[w.Input(edge.From).FirstTerminator()].Busy
}

// guardOn makes the next edits run only if a byte differs from a value. It moves up to a place where code can branch.
func (w *writer) guardOn(offset tileir.ConfigOffset, value uint16) {
	earliest, block := w.at, w.BlockOf(w.node)
	if block == w.node {
		earliest = max(w.Input(block).FirstOrdinary(), w.nextCall)
		if len(w.edits) > w.first {
			earliest = max(earliest, w.edits[len(w.edits)-1].At+1)
		}
	}
	for w.at > earliest && w.busy(w.at)&tileir.NoGuard != 0 {
		w.at--
	}
	if w.busy(w.at)&tileir.NoGuard != 0 && w.err == nil {
		w.err = w.Func.Errorf(w.Position(block, min(w.at, w.Input(block).FirstTerminator())),
			"only some paths have used the tile unit here, and no test of that fits in while physical registers are live; copy them to virtual ones")
	}
	w.expect(offset, tileir.ConstantSize(value))
	w.add(tileir.Edit{Kind: tileir.Guard})
	w.cold = true
}
