package check

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// symbol stands for a row count or a byte count: a kind and a number.
type symbol int32

type symbolKind uint8

const (
	_         symbolKind = iota
	constant             // the number
	lowByte              // the low byte of that integer, old or new
	quarter              // a quarter of it
	phiShape             // the rows or colsb of that tile phi of the input
	someValid            // any valid constant: the shape of an undefined tile

	noSymbol symbol = 0
)

var limits = [2]int32{palette.MaxRows, palette.MaxColsb}

func makeSymbol(kind symbolKind, id int32) symbol { return symbol(id)<<3 | symbol(kind) }
func (s symbol) kind() symbolKind                 { return symbolKind(s & 7) }
func (s symbol) id() int32                        { return int32(s >> 3) }
func (s symbol) value() tileir.Value              { return tileir.Value(s.id()) }

func (s symbol) quartered() symbol {
	switch s.kind() {
	case constant:
		return makeSymbol(constant, s.id()/4)
	case lowByte:
		return makeSymbol(quarter, s.id())
	}
	return noSymbol
}

func (p *prover) symbolName(s symbol) string {
	switch s.kind() {
	case constant:
		return strconv.Itoa(int(s.id()))
	case lowByte:
		return p.f.ValueName(s.value())
	case quarter:
		return p.f.ValueName(s.value()) + "/4"
	case phiShape:
		return "that of " + p.f.ValueName(s.value())
	case someValid:
		return "a valid constant"
	}
	return "unknown"
}

// symbolOf takes an integer of the input.
func (p *prover) symbolOf(v tileir.Value) symbol {
	root := p.f.RootOf(v)
	if info := &p.f.Values[root]; info.Kind == tileir.Constant {
		return makeSymbol(constant, int32(info.Number))
	}
	if whole, isQuarter := p.quarters[int32(root)]; isQuarter {
		return makeSymbol(quarter, whole)
	}
	return makeSymbol(lowByte, int32(root))
}

// named returns the shape that an instruction of the input names for its result and first tile (0), for A (1) or for B (2).
func (p *prover) named(in *tileir.Instr, tile int) [2]symbol {
	return tileir.OperandShape(tile, func(i int) symbol { return p.symbolOf(in.Args[i]) }, symbol.quartered)
}

func (p *prover) shapeOf(v tileir.Value) [2]symbol {
	if v == undefined {
		return [2]symbol{symbol(someValid), symbol(someValid)}
	}
	from := p.tiles[v].shapeFrom
	if t := &p.tiles[from]; !p.isPhi(from) && t.shape[0] == noSymbol {
		t.shape = p.named(p.definition(from), 0)
	}
	return p.tiles[from].shape
}

// symbolDef returns where a symbol gets its value, and whether a phi there gives it.
func (p *prover) symbolDef(s symbol) (def point, isPhi bool) {
	switch s.kind() {
	case lowByte, quarter, phiShape:
		def = p.defOf(s.value())
		return def, def.index == none && def.node != 0 && s.kind() != quarter
	}
	return point{node: none}, false
}

// before restates a symbol at the start of a node as one at the start of a link into it.
func (p *prover) before(s symbol, half int, l *link) symbol {
	def, isPhi := p.symbolDef(s)
	switch {
	case def.node != l.to:
		return s
	case !isPhi:
		return noSymbol
	case s.kind() == phiShape:
		return p.shapeOf(p.inputFrom(s.value(), l))[half]
	}
	var input tileir.Value
	if known := p.newInteger(s.value()); known != nil {
		input = l.newArgs[known.param-1]
	} else if param := p.tiles[s.value()].param; param != 0 {
		input = l.edge.Args[param-1]
	}
	if f := p.factOf(tileir.SizeOf(input)); !f.clamped {
		return f.value
	}
	return noSymbol
}

type equation struct {
	a, b symbol
}

// provesEqual takes two symbols that are both defined at some point. Phis are
// equal if their inputs are, where the equation itself may be assumed. The
// assumptions stay, so the whole check must fail if this does.
func (p *prover) provesEqual(a, b symbol, half int) bool {
	if a == b {
		return a != noSymbol
	}
	for p.equations = scratch.Append(p.memory, p.equations[:0], equation{a, b}); len(p.equations) > 0; {
		e := p.equations[len(p.equations)-1]
		p.equations = p.equations[:len(p.equations)-1]
		switch {
		case e.a == noSymbol || e.b == noSymbol:
			return false
		case e.a == e.b, e.a.kind() == constant && e.b.kind() == constant && uint8(e.a.id()) == uint8(e.b.id()),
			e.a.kind() == constant && e.b.kind() == someValid && p.isUsableConstant(e.a, half):
			continue
		}
		defA, phiA := p.symbolDef(e.a)
		defB, phiB := p.symbolDef(e.b)
		// Expand whichever is defined later.
		n := defB.node
		if n == none || defA.node != none && p.flow.Dominates(n, defA.node) {
			n = defA.node
		}
		if n == none || defA.node == n && !phiA || defB.node == n && !phiB {
			return false
		}
		if !p.seen.add(&claim{kind: equal, half: uint8(half), shape: [2]symbol{e.a, e.b}}, n) {
			continue
		}
		for _, l := range p.linksInto(n) {
			p.equations = scratch.Append(p.memory, p.equations, equation{p.before(e.a, half, l), p.before(e.b, half, l)})
		}
	}
	return true
}

func (p *prover) isValidConstant(s symbol, half int) bool {
	value := s.id() & 0xff
	return s.kind() == constant && (p.options.AllowBadShapes || 1 <= value && value <= limits[half])
}

// isUsableConstant is stricter, as loads and stores are: they move whole words.
func (p *prover) isUsableConstant(s symbol, half int) bool {
	return p.isValidConstant(s, half) && (half == 0 || s.id()%4 == 0 || p.options.AllowBadShapes)
}
