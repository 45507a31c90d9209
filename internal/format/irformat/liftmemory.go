package irformat

import (
	"slices"

	"github.com/tilecfg/tilecfg/tileir"
)

// classifyMemory says which loads each write spares. It asks the alias analysis only if a write
// can come between a load and a use of it, as most loads are used at once.
func (l *lifter) classifyMemory() {
	if !l.loadOutlivesWrite() {
		return
	}
	for b := range l.Model.Blocks {
		for i := range l.Model.Blocks[b].Instrs {
			switch in := &l.Model.Blocks[b].Instrs[i]; {
			case in.Op == tileir.Load:
				in.Reads = l.facts.Reads(int32(in.Handle))
			case in.Changes() != 0 && !in.Op.IsFixed() && in.Effects&tileir.SharesConfig == 0:
				in.Spares = l.facts.Spares(int32(in.Handle))
			}
		}
	}
}

func (l *lifter) loadOutlivesWrite() bool {
	model := &l.Model
	for b := range tileir.BlockID(len(model.Blocks)) {
		block, lastWrite := &model.Blocks[b], int32(tileir.BeforeBlock)
		isStale := func(v tileir.Value) bool {
			def := model.Values[v].Def
			return model.IsTile(v) && (def.Block != b || def.Index < lastWrite) && def.Index != tileir.BeforeBlock && model.At(def).Op == tileir.Load
		}
		for i := range block.Instrs {
			in := &block.Instrs[i]
			if in.Op.HasShape() && slices.ContainsFunc(in.Tiles(), isStale) {
				return true
			}
			if in.Changes() != 0 {
				lastWrite = int32(i)
			}
		}
		for i := range block.Succs {
			if slices.ContainsFunc(block.Succs[i].Args, isStale) {
				return true
			}
		}
	}
	return false
}
