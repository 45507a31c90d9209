package check

// The life of the tile unit is followed forwards. A state is six facts, and a point has the set of states that some path
// gives it. A guard on the palette or on the byte that notes use lets through only the states that agree with it.
//
//	event                  needs                                  does
//	any AMX edit           -                                      sets inDebt, unless touched
//	touch                  -                                      sets touched, clears inDebt
//	stop, call, back edge  not inDebt                             -
//	loadConfig             marked                                 sets ours
//	release, own config    -                                      clears ours
//	saveConfig             -                                      sets saved unless ours
//	restoreConfig          saved                                  clears ours
//	call under Restore     not ours                               clears saved
//	shared call            ours only if used                      nothing, or all that its callee may do
//	exit                   not inDebt, and what the border says   -

import (
	"math/bits"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

type state uint8

const (
	ours    state = 1 << iota // the unit may have a config that added code has loaded
	saved                     // the config that other code left is at SavedOffset
	marked                    // the palette byte is 1
	used                      // the byte at UsedOffset is 1
	touched                   // the input has run a tile instruction
	inDebt                    // added code has run an AMX instruction, and the input has not yet
)

// states has a bit for each state.
type states uint64

func (s state) only() states { return 1 << s }

// orAny returns the state with some facts in every combination.
func (s state) orAny(facts state) (all states) {
	for subset := facts; ; subset = (subset - 1) & facts {
		if all |= (s&^facts | subset).only(); subset == 0 {
			return all
		}
	}
}

// with returns the states in which a fact holds, or does not.
func (all states) with(fact state, holds bool) states {
	having := fact.orAny((inDebt<<1 - 1) &^ fact)
	if holds {
		return all & having
	}
	return all &^ having
}

var untouchedStates = (^states(0)).with(touched, false)

func (p *prover) followLifecycle() {
	before := scratch.Make[states](p.memory, len(p.nodes))
	stale := scratch.Make[bool](p.memory, len(p.nodes))
	firstOut, outgoing := p.groupLinks()
	before[0], stale[0] = state(0).orAny(marked|used), true
	if p.f.Border == tileir.SharedConfig {
		before[0] |= (ours | used).orAny(marked)
	}
	if p.given {
		before[0] = touched.orAny(marked) // the input has placed the configs, on idle paths too
	}
	for again := true; again && p.err == nil; {
		again = false
		for n := range nodeID(len(p.nodes)) {
			if !stale[n] {
				continue
			}
			stale[n] = false
			all, index := before[n], p.nodes[n].firstEvent
			for _, l := range outgoing[firstOut[n]:firstOut[n+1]] {
				all, index = p.passEvents(all, index, l.endEvent), l.endEvent
				if news := p.cross(l, all) &^ before[l.to]; news != 0 {
					before[l.to], stale[l.to], again = before[l.to]|news, true, again || l.to <= n
				}
			}
			all = p.passEvents(all, index, p.nodes[n].endEvent)
			if firstOut[n] == firstOut[n+1] && all.with(inDebt, true) != 0 {
				p.failAt(nil, tileir.Position{Block: p.nodes[n].block, Index: tileir.BeforeBlock}, debtMessage)
			}
		}
	}
}

// groupLinks lists the links by the node that they leave. They were made in the order of their points.
func (p *prover) groupLinks() (first []int32, outgoing []*link) {
	first, outgoing = scratch.Make[int32](p.memory, len(p.nodes)+2), scratch.Make[*link](p.memory, len(p.links))
	for i := range p.links {
		first[p.links[i].from.node+2]++
	}
	for i := 2; i < len(first); i++ {
		first[i] += first[i-1]
	}
	for i := range p.links {
		next := &first[p.links[i].from.node+1]
		outgoing[*next] = &p.links[i]
		*next++
	}
	return first, outgoing
}

const debtMessage = "may come after an AMX instruction in a call in which the input executes no tile instruction"

// cross returns the states that go along a link.
func (p *prover) cross(l *link, all states) states {
	if l.to <= l.from.node && all.with(inDebt, true) != 0 {
		p.failAt(nil, tileir.Position{Block: l.edge.To, Index: tileir.BeforeBlock}, debtMessage)
	}
	for i := 0; i < len(l.expected) && (!l.cold || len(l.expected) == 1); i++ {
		expect := &l.expected[i]
		value, isConstant := expect.Sizes[0].Constant()
		if !isConstant || value > 1 || !p.isFlag(expect.Offset) {
			continue
		}
		fact := marked
		if expect.Offset == tileir.UsedOffset {
			fact = used
		}
		all = all.with(fact, (value == 1) != l.cold)
	}
	return all
}

func (p *prover) passEvents(all states, first, end int32) states {
	for i := first; i < end; i++ {
		e := &p.events[i]
		if e.kind <= touch && all&untouchedStates == 0 || e.kind == setEntry {
			continue
		}
		var after states
		for ; all != 0; all &= all - 1 {
			after |= p.step(e, state(bits.TrailingZeros64(uint64(all))))
		}
		all = after
	}
	return all
}

// step returns the states that an event may turn one into.
func (p *prover) step(e *event, s state) states {
	sets := func(fact state, holds bool) state {
		if holds {
			return s | fact
		}
		return s &^ fact
	}
	if e.edit != nil && e.edit.Kind.IsAMX() && s&touched == 0 {
		s |= inDebt
	}
	switch e.kind {
	case touch:
		s = s&^inDebt | touched
	case clearConfig:
		s &^= marked
	case setPalette:
		s = sets(marked, e.edit.Sizes[0] == tileir.ConstantSize(1))
	case markUse:
		s = sets(used, e.edit.Sizes[0] == tileir.ConstantSize(1))
	case readConfig:
		return s.orAny(marked)
	case saveConfig:
		s = sets(saved, s&ours == 0)
	case loadConfig, loadConstant:
		if e.kind == loadConfig && s&marked == 0 {
			p.fail(e, "does not follow a store of palette 1")
		}
		s |= ours
	case restoreConfig:
		if s&saved == 0 {
			p.fail(e, "restores a config that has not been saved since other code last ran")
		}
		s &^= ours
	case release:
		s &^= ours
	case stop, exit, call, sharedCall, ownConfig, ownTileOp:
		return p.meetOtherCode(e, s)
	}
	return s.only()
}

func (p *prover) meetOtherCode(e *event, s state) states {
	border := p.f.Border
	switch {
	case s&inDebt != 0:
		p.fail(e, debtMessage)
	case e.kind == stop:
		return s.only()
	case s&ours == 0:
	case border == tileir.RestoreConfig:
		p.fail(e, "needs the config that the function found to be restored")
	case border == tileir.ReleaseConfig && e.kind == exit:
		p.fail(e, "needs the tile unit to be released")
	case s&used == 0 && (e.kind == sharedCall || border == tileir.SharedConfig):
		p.fail(e, "needs the config memory to note that a config has been loaded")
	}
	switch s &^= saved; e.kind {
	case ownConfig:
		s &^= ours
	case sharedCall:
		return s.only() | (s &^ marked).only() | (s | ours | used | touched).orAny(marked)
	}
	return s.only()
}
