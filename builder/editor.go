package builder

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// An editor copies the draft with the edits of an allocation in place of its tile instructions.
//
// The draft's blocks and registers keep their numbers, and the integers of the edits are numbered after those, so blocks
// can be written in any order. The code is naive: the simplifier folds its moves and constants afterwards.
type editor struct {
	code
	model      *model
	allocation *tileir.Allocation

	current      blockID
	layout, cold []blockID

	// expected is the comparison of the Expect edits since the last Guard.
	expected [2]Arg
	// rest is where the open guard and its cold block meet, or 0.
	rest blockID
}

func newEditor(m *model, allocation *tileir.Allocation, memory *scratch.Arena) *editor {
	const usualAdded = 4
	e := &editor{code: code{memory: memory}, model: m, allocation: allocation}
	e.regs = m.draft.regs + max(allocation.Values, len(m.Values))
	e.blocks = scratch.Make[block](memory, len(m.Blocks)+usualAdded)[:len(m.Blocks)]
	e.layout = scratch.Reserve[blockID](memory, cap(e.blocks))
	return e
}

// edit returns the layout, in which what guards skip comes last.
func (e *editor) edit() []blockID {
	for _, id := range e.model.draft.layout {
		if !e.model.draft.blocks[id].isDead {
			e.editBlock(id)
		}
	}
	return append(e.layout, e.cold...)
}

func (e *editor) start(id blockID) { e.current, e.layout = id, append(e.layout, id) }

func (e *editor) emit(in instr, args ...Arg) { e.append(e.current, in, args...) }

// argOf takes an integer of the function or of the edits.
func (e *editor) argOf(v tileir.Value) Arg {
	switch {
	case v == tileir.NoValue:
		return immediate(0)
	case int(v) < len(e.model.Values):
		return e.model.args[v]
	}
	return Arg{IntReg, int64(e.model.draft.regs) + int64(v)}
}

// withoutTiles returns the phis or the args of the draft that remain, and then those of the edits.
func (e *editor) withoutTiles(args, phis []Arg, added []tileir.Value) []Arg {
	kept := e.newArgs(len(args) + len(added))[:0]
	for i, arg := range args {
		if phis[i].Kind != virtualTile {
			kept = append(kept, arg)
		}
	}
	for _, v := range added {
		kept = append(kept, e.argOf(v))
	}
	return kept
}

func (e *editor) editBlock(id blockID) {
	from, edits := &e.model.draft.blocks[id], &e.allocation.Blocks[id]
	e.blocks[id] = block{number: id, params: e.withoutTiles(from.params, from.params, edits.Params)}
	e.blocks[id].instrs = scratch.Reserve[instr](e.memory, len(from.instrs)+4*len(edits.Edits))
	e.start(id)
	if id == 0 {
		for _, param := range e.model.draft.params {
			e.emit(param, param.args...)
		}
	}
	for index, edit := range e.allocation.Code(&e.model.Func, tileir.BlockID(id)) {
		if edit != nil {
			e.apply(edit, id)
			continue
		}
		e.closeGuard()
		in := from.instrs[index]
		if in.code != OpJump {
			e.emit(in, in.args...)
		}
	}

	last, succs := e.current, scratch.AppendAll(e.memory, nil, from.succs)
	for i := range succs {
		var added tileir.EdgeEdits
		if i < len(edits.Succs) {
			added = edits.Succs[i]
		}
		succ := &succs[i]
		succ.args = e.withoutTiles(succ.args, e.model.draft.blocks[succ.to].params, added.Args)
		if len(succs) == 1 {
			e.writeEdge(*succ, added.Edits, id)
			return
		}
		if len(added.Edits) > 0 {
			split := e.addBlock(id)
			e.start(split)
			e.writeEdge(*succ, added.Edits, id)
			*succ = edge{to: split}
		}
	}
	e.blocks[last].succs = succs
}

func (e *editor) writeEdge(succ edge, edits []tileir.Edit, from blockID) {
	for i := range edits {
		e.apply(&edits[i], from)
	}
	e.closeGuard()
	e.jump(e.current, succ)
}

func (e *editor) openGuard() {
	guarded := e.current
	cold, rest := e.addBlock(guarded), e.addBlock(guarded)
	e.emit(instr{code: OpBranch, relation: NotEqual, guard: true}, e.expected[:]...)
	e.blocks[guarded].succs = []edge{{to: cold}, {to: rest}}
	e.current, e.rest, e.cold, e.expected = cold, rest, append(e.cold, cold), [2]Arg{}
}

func (e *editor) closeGuard() {
	if e.rest != 0 {
		e.jump(e.current, edge{to: e.rest})
		e.start(e.rest)
		e.rest = 0
	}
}
