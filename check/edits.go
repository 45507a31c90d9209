package check

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// fact is what a size is known to be: value, or 0 if it is clamped and the tested symbols are not both valid.
type fact struct {
	value   symbol
	clamped bool
	tested  [2]symbol // as rows and as colsb; noSymbol if not tested
}

// integer is a value that the edits define.
type integer struct {
	fact
	def   point
	param int32 // 1 + its index among the new phis of its block, or 0
}

// integerRead is a use of an integer, whose definition must dominate it.
type integerRead struct {
	value tileir.Value
	at    point
	edit  *tileir.Edit
}

// newInteger returns the record of a value that the edits define, or nil.
func (p *prover) newInteger(v tileir.Value) *integer {
	if index := int(v) - len(p.f.Values); v > 0 && index >= 0 && index < len(p.integers) {
		return &p.integers[index]
	}
	return nil
}

func (p *prover) isOldInteger(v tileir.Value) bool {
	return v > 0 && int(v) < len(p.f.Values) && !p.f.IsTile(v)
}

func (p *prover) factOf(size tileir.Size) fact {
	if n, ok := size.Constant(); ok {
		return fact{value: makeSymbol(constant, int32(uint8(n)))}
	}
	if known := p.newInteger(size.Value()); known != nil {
		return known.fact
	}
	if !p.isOldInteger(size.Value()) {
		return fact{}
	}
	s := p.symbolOf(size.Value())
	if s.kind() == constant && !p.given { // a given config leaves out a constant that is too large, whatever its low byte
		s = makeSymbol(constant, int32(uint8(s.id())))
	}
	return fact{value: s}
}

// use returns the fact of an operand of an edit.
func (p *prover) use(size tileir.Size, edit *tileir.Edit) fact {
	f := p.factOf(size)
	if f.value == noSymbol {
		p.failAt(edit, p.next, "reads something that is no integer, or that is not defined yet")
	} else if v := size.Value(); v != tileir.NoValue {
		p.reads = scratch.Append(p.memory, p.reads, integerRead{v, p.here, edit})
	}
	return f
}

// usePlain is use for an operand that must not be the result of a clamp.
func (p *prover) usePlain(size tileir.Size, edit *tileir.Edit) symbol {
	f := p.use(size, edit)
	if f.clamped {
		p.failAt(edit, p.next, "computes with a clamped size")
	}
	return f.value
}

// define takes a fact without a value for an integer of which nothing is known. The edit is nil for a phi.
func (p *prover) define(v tileir.Value, f fact, edit *tileir.Edit) *integer {
	known := p.newInteger(v)
	if known == nil || known.value != noSymbol {
		p.failAt(edit, p.next, "defines an integer that is not new")
		return &integer{}
	}
	if f.value == noSymbol {
		f.value = makeSymbol(lowByte, int32(v))
	}
	known.fact, known.def = f, p.here
	return known
}

func (p *prover) definePhi(v tileir.Value, index int) {
	known := p.define(v, fact{}, nil)
	known.def.index, known.param = none, int32(index)+1
}

func (p *prover) defOf(v tileir.Value) point {
	if known := p.newInteger(v); known != nil {
		return known.def
	}
	return p.pointOf(p.f.Values[v].Def)
}

// reaches reports whether an integer is defined on every path to a point.
func (p *prover) reaches(v tileir.Value, at point) bool {
	if known := p.newInteger(v); known != nil && known.value == noSymbol ||
		known == nil && (!p.isOldInteger(v) || !p.input.Reachable(graph.Node(p.f.Values[v].Def.Block))) {
		return false
	}
	def := p.defOf(v)
	return def.node == at.node && def.index < at.index || def.node != at.node && p.flow.Dominates(def.node, at.node)
}

func (p *prover) checkIntegers() {
	for _, r := range p.reads {
		if !p.reaches(r.value, r.at) || p.isOldInteger(r.value) && !p.reaches(p.f.RootOf(r.value), r.at) {
			p.failAt(r.edit, tileir.Position{Block: p.nodes[r.at.node].block, Index: tileir.BeforeBlock}, "reads %s, which is not defined on every path to it", p.f.ValueName(r.value))
		}
	}
	for i := range p.links {
		l := &p.links[i]
		if l.edge == nil {
			continue
		}
		sound := len(l.newArgs) == len(p.code.Blocks[l.edge.To].Params) && (l.edge.To != 0 || len(l.newArgs) == 0)
		for _, arg := range l.newArgs {
			sound = sound && p.reaches(arg, l.from)
		}
		if !sound {
			p.failAt(nil, tileir.Position{Block: l.edge.To, Index: tileir.BeforeBlock}, "has a new phi without a sound input from %s", p.f.BlockName(p.nodes[l.from.node].block))
		}
	}
	if len(p.code.Blocks[0].Params) > 0 {
		p.failAt(nil, tileir.Position{Index: tileir.BeforeBlock}, "is the entry, and has a new phi")
	}
}

func (p *prover) hasRegisters(edit *tileir.Edit) bool {
	if max(edit.Dst, edit.Srcs[0], edit.Srcs[1], edit.Srcs[2]) >= palette.Tiles {
		p.failAt(edit, p.next, "names a register that does not exist")
	}
	return p.err == nil
}

func (p *prover) isOp(at tileir.Position, op tileir.Op) bool {
	return at.Block >= 0 && int(at.Block) < len(p.f.Blocks) && at.Index >= 0 && int(at.Index) < len(p.f.Blocks[at.Block].Instrs) && p.f.At(at).Op == op
}

func (p *prover) isSlot(slot tileir.Slot) bool { return slot >= 0 && int(slot) < p.code.Slots }

// hasRoom reports whether the config memory has some bytes.
func (p *prover) hasRoom(offset tileir.ConfigOffset, count int) bool {
	return int(offset)+count <= p.code.ConfigBytes
}

// isFlag reports whether a byte is the palette, or the one that notes use.
func (p *prover) isFlag(offset tileir.ConfigOffset) bool {
	return offset == tileir.PaletteOffset || offset == tileir.UsedOffset && p.f.Border != tileir.RestoreConfig
}

func (p *prover) checkExpectation(edit *tileir.Edit) {
	p.use(edit.Sizes[0], edit)
	_, _, isEntry := entryHalf(edit.Offset)
	if !p.hasRoom(edit.Offset, 1) || !isEntry && !p.isFlag(edit.Offset) || isEntry && len(p.code.Constants) > 0 {
		p.failAt(edit, p.next, "compares a byte that says nothing about the config")
	}
}

// layOutEdit takes any edit but a Run and the parts of a guard.
func (p *prover) layOutEdit(edit *tileir.Edit, cold bool) {
	if !p.hasRegisters(edit) {
		return
	}
	if edit.Kind.Computes() && edit.Cold == cold {
		p.compute(edit)
	} else if kind, sound := p.eventOf(edit); sound && edit.Cold == cold {
		p.record(kind, edit)
	} else {
		p.failAt(edit, p.next, "cannot stand here, or has an operand that does not exist")
	}
	p.here.index++
}

func (p *prover) eventOf(edit *tileir.Edit) (kind eventKind, sound bool) {
	border := p.f.Border
	inMemory := p.hasRoom(0, palette.ConfigSize) && len(p.code.Constants) == 0
	isSaved := edit.Offset == tileir.SavedOffset && p.hasRoom(edit.Offset, palette.ConfigSize) && border == tileir.RestoreConfig
	switch edit.Kind {
	case tileir.Repeat:
		return load, p.isOp(edit.Of, tileir.Load)
	case tileir.ZeroTile:
		return zero, true
	case tileir.Spill:
		return spill, p.isSlot(edit.To)
	case tileir.Reload:
		return reload, p.isSlot(edit.From)
	case tileir.ClearSlot:
		return clearSlot, p.isSlot(edit.To)
	case tileir.CopySlot:
		return copySlot, p.isSlot(edit.From) && p.isSlot(edit.To)
	case tileir.ClearConfig:
		return clearConfig, inMemory
	case tileir.SetByte:
		value, isConstant := edit.Sizes[0].Constant()
		if kind = setPalette; edit.Offset != tileir.PaletteOffset {
			kind = markUse
		}
		return kind, isConstant && value <= 1 && p.isFlag(edit.Offset) && p.hasRoom(edit.Offset, 1)
	case tileir.SetEntry:
		p.use(edit.Sizes[0], edit)
		p.use(edit.Sizes[1], edit)
		return setEntry, inMemory
	case tileir.LoadConfig:
		if edit.Offset != 0 {
			return restoreConfig, isSaved
		}
		return loadConfig, inMemory
	case tileir.LoadConstantConfig:
		return loadConstant, p.f.ReadOnlyData && border != tileir.SharedConfig && edit.Constant >= 0 && int(edit.Constant) < len(p.code.Constants)
	case tileir.StoreConfig:
		if edit.Offset != 0 {
			return saveConfig, isSaved
		}
		return readConfig, inMemory && border == tileir.KeepConfig
	case tileir.Release:
		return release, border == tileir.ReleaseConfig
	}
	return 0, false
}

func (p *prover) compute(edit *tileir.Edit) {
	switch edit.Kind {
	case tileir.LowByte, tileir.Move:
		p.define(edit.Results[0], p.use(edit.Sizes[0], edit), edit)
	case tileir.Quarter:
		whole := p.usePlain(edit.Sizes[0], edit)
		if v := edit.Sizes[0].Value(); whole.kind() == quarter && p.isOldInteger(v) {
			whole = makeSymbol(lowByte, int32(p.f.RootOf(v))) // the input's own quarter has a name
		}
		p.define(edit.Results[0], fact{value: whole.quartered()}, edit)
	case tileir.Clamp:
		values := [2]symbol{p.usePlain(edit.Sizes[0], edit), p.usePlain(edit.Sizes[1], edit)}
		tested := values
		for half, size := range edit.Sizes {
			if _, isConstant := size.Constant(); isConstant {
				tested[half] = noSymbol
			}
		}
		for half, value := range values {
			p.define(edit.Results[half], fact{value, true, tested}, edit)
		}
	default:
		p.recompute(edit)
	}
}

// recompute takes arithmetic that is done early. Nothing is known about its result, so that can enter a config only clamped.
func (p *prover) recompute(edit *tileir.Edit) {
	count := 1
	switch {
	case edit.Kind == tileir.FirstTrip:
	case edit.Of == tileir.Unknown:
		count = 0
	case p.isOp(edit.Of, tileir.Pure):
		count = len(p.f.At(edit.Of).Args)
	default:
		count = none
	}
	if count == none || edit.FirstOperand < 0 || int(edit.FirstOperand)+count > len(p.code.Operands) {
		p.failAt(edit, p.next, "repeats what is not harmless arithmetic")
		return
	}
	for _, operand := range p.code.Operands[edit.FirstOperand:][:count] {
		p.use(tileir.SizeOf(max(operand, 0)), edit)
	}
	if edit.Results[0] != tileir.NoValue {
		p.define(edit.Results[0], fact{}, edit)
	}
}
