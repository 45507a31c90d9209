package preconfig

// This is a forward analysis of what the config holds, to a fixed point.
// Invariant: an entry is known only while its Dims stand for the values that were written. It is forgotten at a
// join that those do not dominate, since a loop may have defined them anew.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// status says on which of the paths to a point a config is loaded.
type status uint8

const (
	unreached status = 0
	unloaded  status = 1
	loaded    status = 2
	either           = unloaded | loaded
)

// knowledge is what is certain about the config at a point.
type knowledge struct {
	status status
	wiped  bool // on some path a call has wiped a config, which only serves to explain
	// entries hold on the paths where a config is loaded. An unknown half is none.
	// A clamped entry is empty instead if its shape is invalid, and then nothing uses it.
	entries [palette.Tiles]program.Shape
}

var unknownShape = program.Shape{none, none}

func (k *knowledge) forget() {
	for r := range k.entries {
		k.entries[r] = unknownShape
	}
}

func (k *knowledge) meet(other *knowledge) {
	switch {
	case k.status&loaded == 0:
		k.entries = other.entries
	case other.status&loaded != 0:
		for r := range k.entries {
			for half, d := range other.entries[r] {
				if k.entries[r][half] != d {
					k.entries[r][half] = none
				}
			}
		}
	}
	k.status, k.wiped = k.status|other.status, k.wiped || other.wiped
}

// decide finds what each point has to do, from what is known there at the fixed point.
func (p *placer) decide() {
	before := scratch.Make[knowledge](p.Memory, len(p.Blocks))
	stale := scratch.Make[bool](p.Memory, len(p.Blocks))
	before[0].status, stale[0] = unloaded, true
	for again := true; again; {
		again = false
		for b := range int32(len(p.Blocks)) {
			if !stale[b] {
				continue
			}
			stale[b] = false
			after := before[b]
			p.pass(b, &after)
			for _, e := range p.Blocks[b].Succs {
				edge, known := &p.Edges[e], after
				p.pass(p.EdgeNode(e), &known)
				p.arrive(edge, &known)
				merged := before[edge.To]
				if merged.meet(&known); merged != before[edge.To] {
					before[edge.To], stale[edge.To], again = merged, true, again || edge.IsBack()
				}
			}
		}
	}
}

// arrive restates what is known in the terms of the next block.
func (p *placer) arrive(edge *program.Edge, k *knowledge) {
	b := edge.To
	if edge.Input.Kind == tileir.Early && p.Instrs(edge.From)[edge.Input.Exit].LosesTiles() {
		k.status, k.wiped = unloaded, true
	}
	if k.status == unloaded {
		k.forget()
	}
	if k.status == unloaded || len(p.Blocks[b].Preds) == 1 {
		return
	}
	for r := range k.entries {
		for half, d := range k.entries[r] {
			if !p.DefinedBefore(d, b, none) {
				k.entries[r][half] = none
			}
		}
	}
	for r := range p.liveIn[b].All() {
		k.entries[r] = p.Shapes[p.Values[p.Entry[b].Values[r]].Shape]
	}
}

func (p *placer) pass(n decision.Node, k *knowledge) {
	steps, points := p.Code[n], p.pointsOf(n)
	for i := range steps {
		if len(points) > 0 && int(points[0].step) == i {
			k.satisfy(&points[0])
			points = points[1:]
		}
		if steps[i].Kind == decision.Wipe {
			k.status, k.wiped = unloaded, k.wiped || k.status != unloaded
		}
	}
}

// satisfy sets a point's action, and updates what is known.
func (k *knowledge) satisfy(at *point) {
	config := &at.config
	if k.status == unloaded {
		k.forget()
	}
	config.Compared, config.MayBeUnloaded, config.Why = [2]decision.RegSet{}, k.status != loaded, decision.OtherShape
	differs := k.status == unloaded
	for r := range at.needed.All() {
		for half, d := range config.Shapes[r] {
			if has := k.entries[r][half]; has != d {
				config.Compared[half] |= decision.Only(r)
				differs = differs || has != none && has.IsConstant() && d.IsConstant()
				if has == none && !d.IsConstant() {
					config.Why, config.Dim = decision.NewShape, d
				}
			}
		}
	}
	switch {
	case k.status != loaded && k.wiped:
		config.Why = decision.Call
	case k.status == unloaded, k.status == either && config.Why != decision.NewShape:
		config.Why = decision.FirstUse
	}
	switch {
	case differs:
		at.action = load
	case k.status == loaded && config.Compared == [2]decision.RegSet{}:
		at.action = skip
		return
	default:
		at.action = guard
	}
	for r := range decision.Reg(palette.Tiles) {
		switch {
		case at.needed.Has(r), config.Writes.Has(r) && differs:
			k.entries[r] = config.Shapes[r]
		case config.Writes.Has(r):
			// A clamp can empty the half that stays, so the entry is known only as a whole.
			if k.entries[r] != config.Shapes[r] {
				k.entries[r] = unknownShape
			}
		case k.status != loaded:
			k.entries[r] = unknownShape
		}
	}
	k.status, k.wiped = loaded, false
	config.Kept = 0
	for r := range (^config.Writes).All() {
		if known := k.entries[r]; known[0] != none && known[1] != none {
			config.Shapes[r], config.Kept = known, config.Kept|decision.Only(r)
		}
	}
}
