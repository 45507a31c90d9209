package check

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// A tile is named by the value of the input that defines it, or by one of these.
const (
	undefined              = tileir.NoValue // zeros, under any valid constant shape
	anything  tileir.Value = -1             // something was put there under the current config
	unknown   tileir.Value = -2
)

// inputValues is what the input says about its tiles.
type inputValues struct {
	tiles []tile         // by value
	phis  []tileir.Value // those that merge different values
}

type tile struct {
	value tileir.Value // what it is a name for
	// shapeFrom is the phi that has its shape, or the instruction's result that names it.
	shapeFrom  tileir.Value
	shape      [2]symbol // the named one, once it has been asked for
	param      int32     // 1 + its index among the phis of its block, or 0; also for an integer
	isZero     bool      // or undefined, on every path
	mayBeUndef bool
	isLoaded   bool // some load of the output is proved to make it
}

func (p *prover) valueOf(v tileir.Value) tileir.Value { return p.tiles[v].value }

func (p *prover) isPhi(v tileir.Value) bool { return v > 0 && p.tiles[v].param != 0 }

func (p *prover) definition(v tileir.Value) *tileir.Instr { return p.f.At(p.f.Values[v].Def) }

// inputsOf returns the links on which a phi gets its inputs.
func (p *prover) inputsOf(phi tileir.Value) []*link {
	return p.linksInto(p.heads[p.f.Values[phi].Def.Block])
}

// inputFrom returns the value that a tile phi takes on a link.
func (p *prover) inputFrom(phi tileir.Value, l *link) tileir.Value {
	return p.valueOf(l.edge.Args[p.tiles[phi].param-1])
}

func (p *prover) findValues() {
	p.tiles = scratch.Repeat(p.memory, tile{value: unknown}, max(len(p.f.Values), 1))
	p.tiles[undefined] = tile{value: undefined, isZero: true, mayBeUndef: true}
	var dots []tileir.Value
	for _, b := range slices.Backward(p.input.Postorder()) {
		block := &p.f.Blocks[b]
		for i, param := range block.Params {
			p.tiles[param].param = int32(i) + 1
			if p.f.IsTile(param) {
				p.findPhi(param)
			}
		}
		for i := range block.Instrs {
			in := &block.Instrs[i]
			if !in.Op.MakesTile() || p.given {
				continue
			}
			t := tile{value: in.Result, shapeFrom: in.Result, isZero: in.Op == tileir.Zero}
			switch in.Op {
			case tileir.Copy:
				t.value = p.valueOf(in.Args[0])
			case tileir.Dot:
				dots = scratch.Append(p.memory, dots, in.Result)
			}
			p.tiles[in.Result] = t
		}
	}
	p.spreadUndefined()
	for _, v := range dots {
		if acc := &p.tiles[p.valueOf(p.definition(v).Tiles()[0])]; !acc.mayBeUndef {
			p.tiles[v].shapeFrom = acc.shapeFrom
		}
	}
	p.findPhiShapes()
}

// findPhi makes a phi another name for its input if it has only one.
func (p *prover) findPhi(phi tileir.Value) {
	t := &p.tiles[phi]
	value, isZero := unknown, true
	for _, l := range p.inputsOf(phi) {
		if l.edge.Args[t.param-1] == phi {
			continue
		}
		v := p.inputFrom(phi, l)
		isZero = isZero && v != unknown && p.tiles[v].isZero
		if v == unknown || value != unknown && value != v {
			v = phi
		}
		value = v
	}
	t.value, t.shapeFrom, t.isZero = value, phi, isZero
	if value == phi {
		p.phis = scratch.Append(p.memory, p.phis, phi)
	}
}

// phiUsers lists the phis that each tile flows into.
type phiUsers struct {
	first []int32 // by value: an index into uses, or 0
	uses  []phiUse
}

type phiUse struct {
	phi  tileir.Value
	next int32
}

func (p *prover) newPhiUsers() phiUsers {
	return phiUsers{scratch.Make[int32](p.memory, len(p.tiles)), scratch.Make[phiUse](p.memory, 2*len(p.phis)+1)[:1]}
}

func (p *prover) addUser(users *phiUsers, of, phi tileir.Value) {
	users.uses = scratch.Append(p.memory, users.uses, phiUse{phi, users.first[of]})
	users.first[of] = int32(len(users.uses) - 1)
}

func (p *prover) spreadUndefined() {
	takesUndefined := func(phi tileir.Value) bool {
		return slices.ContainsFunc(p.inputsOf(phi), func(l *link) bool { return p.inputFrom(phi, l) == undefined })
	}
	if !slices.ContainsFunc(p.phis, takesUndefined) {
		return
	}
	users := p.newPhiUsers()
	for _, phi := range p.phis {
		for _, l := range p.inputsOf(phi) {
			p.addUser(&users, p.inputFrom(phi, l), phi)
		}
	}
	for work := append(scratch.Reserve[tileir.Value](p.memory, len(p.phis)+1), undefined); len(work) > 0; work = work[1:] {
		for i := users.first[work[0]]; i != 0; i = users.uses[i].next {
			if phi := users.uses[i].phi; !p.tiles[phi].mayBeUndef {
				p.tiles[phi].mayBeUndef, work = true, append(work, phi)
			}
		}
	}
}

// findPhiShapes gives a phi a symbol of its own, unless all the tiles that can flow into it have the same one.
// That changes nothing that can be proved, but lets claims that are alike be followed once.
func (p *prover) findPhiShapes() {
	if len(p.phis) == 0 {
		return
	}
	users, work := p.newPhiUsers(), scratch.Reserve[tileir.Value](p.memory, 4*len(p.phis))
	merge := func(phi tileir.Value, shape [2]symbol) {
		t, own := &p.tiles[phi], makeSymbol(phiShape, int32(phi))
		before := t.shape
		for half, s := range shape {
			if s.kind() == phiShape || s.kind() == someValid || t.shape[half] != noSymbol && t.shape[half] != s {
				s = own
			}
			t.shape[half] = s
		}
		if t.shape != before {
			work = append(work, phi)
		}
	}
	for _, phi := range p.phis {
		for _, l := range p.inputsOf(phi) {
			if v := p.inputFrom(phi, l); v == undefined || !p.isPhi(p.tiles[v].shapeFrom) {
				merge(phi, p.shapeOf(v))
			} else {
				p.addUser(&users, p.tiles[v].shapeFrom, phi)
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for i := users.first[work[0]]; i != 0; i = users.uses[i].next {
			merge(users.uses[i].phi, p.tiles[work[0]].shape)
		}
	}
}

func (p *prover) valueName(v tileir.Value) string {
	switch v {
	case undefined:
		return "an undefined tile"
	case anything:
		return "a tile"
	}
	return p.f.ValueName(v)
}
