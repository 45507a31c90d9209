package regalloc

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// entries finds the registers that can be given one shape without another config.
//
// Two registers are alike in an epoch if each of its configs writes the same shape to both, or to neither, or leaves
// one of them with an entry that nothing needs. Registers that are alike can form a class, which every config and
// guard of the epoch treats as one. So their entries are equal wherever one of them is live, and a guard fails
// no more often than before.
type entries struct {
	*webs
	index  []int32 // by the representative of an epoch: 1 + its place in epochs
	epochs []epoch
}

type epoch struct {
	class   [palette.Tiles]decision.RegSet
	differs [palette.Tiles]decision.RegSet // from some member of the register's class
}

func findEntries(w *webs) entries {
	e := entries{webs: w, index: scratch.Make[int32](w.Memory, len(w.epochs)), epochs: scratch.Reserve[epoch](w.Memory, len(w.Configs)+1)}
	outlives := configOutlives(w.Func)
	for c := range w.Configs {
		config, live := &w.Configs[c], w.liveAfter[c]
		epoch := e.epochOf(int32(len(w.Blocks) + c))
		for r := range live.All() {
			for other := range live.All() {
				written := config.Writes.Has(r)
				if written != config.Writes.Has(other) || written && config.Shapes[r] != config.Shapes[other] {
					epoch.differs[r] |= decision.Only(other)
				}
			}
		}
		// Another function may find this config fit for its own use, unless the idle entries get shapes by chance.
		if outlives && live != 0 && epoch.differs[live.First()] != 0 {
			for r := range live.All() {
				epoch.differs[r] |= ^live
			}
		}
	}
	return e
}

// configOutlives reports whether the configs of a function are compared with those of others.
func configOutlives(f *tileir.Func) bool {
	sharesConfig := func(in tileir.Instr) bool { return in.Effects&tileir.SharesConfig != 0 }
	return f.Border == tileir.KeepConfig || f.Border == tileir.SharedConfig ||
		slices.ContainsFunc(f.Blocks, func(b tileir.Block) bool { return slices.ContainsFunc(b.Instrs, sharesConfig) })
}

func (e *entries) epochOf(member int32) *epoch {
	index := &e.index[e.webs.epochs.Find(member)]
	if *index == 0 {
		var fresh epoch
		for r := range decision.Reg(palette.Tiles) {
			fresh.class[r] = decision.Only(r)
		}
		e.epochs = append(e.epochs, fresh)
		*index = int32(len(e.epochs))
	}
	return &e.epochs[*index-1]
}

// alike returns the registers whose classes can be merged with that of r.
func (e *epoch) alike(r decision.Reg) decision.RegSet {
	regs := decision.AllRegs
	for other := range e.differs[r].All() {
		regs &^= e.class[other]
	}
	return regs | e.class[r]
}

func (e *epoch) merge(a, b decision.Reg) {
	class, differs := e.class[a]|e.class[b], e.differs[a]|e.differs[b]
	for r := range class.All() {
		e.class[r], e.differs[r] = class, differs
	}
}

// write makes the configs treat the registers of each class alike.
func (e *entries) write() {
	for c := range e.Configs {
		config, epoch := &e.Configs[c], e.epochOf(int32(len(e.Blocks)+c))
		for rest := e.liveAfter[c]; rest != 0; rest &^= epoch.class[rest.First()] {
			spread(config, epoch.class[rest.First()], e.liveAfter[c])
		}
	}
	for _, class := range e.epochOf(0).class {
		e.Foreseen = widen(e.Foreseen, class, class)
	}
}

// spread gives all of a class the entry that a config has for its live members.
func spread(config *decision.Config, class, live decision.RegSet) {
	members := class & live
	model := members.First()
	if kept := members & config.Kept; kept != 0 {
		model = kept.First()
	}
	for r := range class.All() {
		config.Shapes[r] = config.Shapes[model]
	}
	config.Writes, config.Kept = widen(config.Writes, class, members), widen(config.Kept, class, members)
	// If one member is sure to be used, the shape is valid.
	config.Clamped = ^widen(^config.Clamped, class, members)
	for half, compared := range config.Compared {
		config.Compared[half] = widen(compared, class, class)
	}
}

// widen puts a whole class in a set if one of some members is there, and else none of it.
func widen(set, class, members decision.RegSet) decision.RegSet {
	if set&members != 0 {
		return set | class
	}
	return set &^ class
}
