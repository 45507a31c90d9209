package check

import (
	"fmt"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/mir"
)

// symbol stands for a row count or a byte count: a kind and a number.
type symbol int32

type symbolKind uint8

const (
	_         symbolKind = iota
	constant             // the number
	register             // the low byte of that output register
	quarter              // a quarter of it
	phiShape             // the rows or colsb of that tile phi of the input
	someValid            // any valid constant: the shape of an undefined tile

	noSymbol symbol = 0
)

func makeSymbol(kind symbolKind, id int32) symbol { return symbol(id)<<3 | symbol(kind) }
func (s symbol) kind() symbolKind                 { return symbolKind(s & 7) }
func (s symbol) id() int32                        { return int32(s >> 3) }

func (s symbol) quartered() symbol {
	switch s.kind() {
	case constant:
		return makeSymbol(constant, s.id()/4)
	case register:
		return makeSymbol(quarter, s.id())
	}
	return noSymbol
}

func (c *checker) symbolName(s symbol) string {
	switch s.kind() {
	case constant:
		return strconv.Itoa(int(s.id()))
	case register:
		return c.out.RegName(mir.Reg(s.id()))
	case quarter:
		return c.out.RegName(mir.Reg(s.id())) + "/4"
	case phiShape:
		return fmt.Sprintf("that of %s", c.in.RegName(mir.Reg(s.id())))
	case someValid:
		return "a valid constant"
	}
	return "unknown"
}

// named returns the shape that a pseudo of the input names for its result and first tile (0), for A (1) or for B (2).
func (c *checker) named(in *mir.Instr, tile int) [2]symbol {
	operands := c.in.Operands(in)
	of := func(i int) symbol { return c.factOf(c.out.Counterpart(c.in, operands[i].Reg())).value }
	switch tile {
	case 1:
		return [2]symbol{of(0), of(2)}
	case 2:
		return [2]symbol{of(2).quartered(), of(1)}
	}
	return [2]symbol{of(0), of(1)}
}

func (c *checker) shapeOf(v mir.Reg) [2]symbol {
	if v == undefined {
		return [2]symbol{symbol(someValid), symbol(someValid)}
	}
	from := c.tiles[v].shapeFrom
	if t := &c.tiles[from]; t.kind != mir.Phi && t.shape[0] == noSymbol {
		t.shape = c.named(c.definition(from), 0)
	}
	return c.tiles[from].shape
}

// findPhiShapes gives a phi a symbol of its own, unless all the tiles that can flow into it have the same one.
// That changes nothing that can be proved, but lets claims that are alike be followed once.
func (c *checker) findPhiShapes() {
	type flow struct{ to, next int32 }
	flows, firstFlow := scratch.Make[flow](c.in.Scratch, 2*len(c.phis)+1)[:1], make(map[mir.Reg]int32, len(c.phis))
	work := scratch.Reserve[mir.Reg](c.in.Scratch, 2*len(c.phis))
	merge := func(phi mir.Reg, shape [2]symbol) {
		t, own := &c.tiles[phi], makeSymbol(phiShape, int32(phi))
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
	for _, phi := range c.phis {
		c.eachPhiInput(c.definition(phi), func(input mir.Operand) {
			if v := c.valueOf(input); v == undefined || c.tiles[c.tiles[v].shapeFrom].kind != mir.Phi {
				merge(phi, c.shapeOf(v))
			} else {
				from := c.tiles[v].shapeFrom
				flows = append(flows, flow{int32(phi), firstFlow[from]})
				firstFlow[from] = int32(len(flows) - 1)
			}
		})
	}
	for ; len(work) > 0; work = work[1:] {
		for i := firstFlow[work[0]]; i != 0; i = flows[i].next {
			merge(mir.Reg(flows[i].to), c.tiles[work[0]].shape)
		}
	}
}

// symbolDef returns where in the output a symbol gets its value, and whether a phi there gives it.
func (c *checker) symbolDef(s symbol) (def mir.Position, isPhi bool) {
	switch s.kind() {
	case register, quarter:
		def, _ = c.out.Def(mir.Reg(s.id()))
		if c.out.At(def).Kind != mir.Phi {
			return def, false
		}
		return mir.Position{Block: def.Block, Index: none}, s.kind() == register
	case phiShape:
		return mir.Position{Block: c.tiles[s.id()].def.Block, Index: none}, true
	}
	return mir.Position{Block: none}, false
}

// before restates a symbol at the start of a block as one at the end of a predecessor.
func (c *checker) before(s symbol, half int, block, pred mir.BlockID) symbol {
	def, isPhi := c.symbolDef(s)
	switch {
	case def.Block != block:
		return s
	case !isPhi:
		return noSymbol
	case s.kind() == phiShape:
		return c.shapeOf(c.inputFrom(mir.Reg(s.id()), pred))[half]
	}
	def, _ = c.out.Def(mir.Reg(s.id()))
	input, ok := c.outPhis.input(c.out, c.out.At(def), pred)
	if !ok || !c.isAvailable(input, c.leaving(pred, block)) {
		return noSymbol
	}
	if f := c.factOf(input.Reg()); f.kind == plain {
		return f.value
	}
	return noSymbol
}

// leaving returns the position in pred at which its edge to a block is taken.
func (c *checker) leaving(pred, block mir.BlockID) mir.Position {
	if len(c.out.Blocks[pred].Succs) > 1 && c.blocks[pred].last.config != none {
		if at, early := c.out.EarlyExit(pred, block); early {
			return mir.Position{Block: pred, Index: int32(at) + 1}
		}
	}
	return mir.Position{Block: pred, Index: int32(len(c.out.Blocks[pred].Instrs))}
}

type equation struct {
	a, b symbol
}

// provesEqual takes two symbols that are both defined at some point. Phis are
// equal if their inputs are, where the equation itself may be assumed. The
// assumptions stay, so the whole check must fail if this does.
func (c *checker) provesEqual(a, b symbol, half int) bool {
	work := append(c.equations[:0], equation{a, b})
	for len(work) > 0 {
		e := work[len(work)-1]
		work = work[:len(work)-1]
		switch {
		case e.a == noSymbol || e.b == noSymbol:
			return false
		case e.a == e.b, e.a.kind() == constant && e.b.kind() == constant && uint8(e.a.id()) == uint8(e.b.id()),
			e.a.kind() == constant && e.b.kind() == someValid && c.isUsableConstant(e.a, half):
			continue
		}
		defA, phiA := c.symbolDef(e.a)
		defB, phiB := c.symbolDef(e.b)
		// Expand whichever is defined later.
		block := defB.Block
		if block == none || defA.Block != none && c.flow.Dominates(block, defA.Block) {
			block = defA.Block
		}
		if block == none || defA.Block == block && !phiA || defB.Block == block && !phiB {
			return false
		}
		if !c.seen.add(&claim{kind: equal, half: uint8(half), shape: [2]symbol{e.a, e.b}}, block) {
			continue
		}
		for _, pred := range c.flow.Preds(block) {
			if c.flow.Reachable(pred) {
				work = append(work, equation{c.before(e.a, half, block, pred), c.before(e.b, half, block, pred)})
			}
		}
	}
	c.equations = work
	return true
}

func (c *checker) isValidConstant(s symbol, half int) bool {
	value := s.id() & 0xff
	return s.kind() == constant && (c.options.AllowBadShapes || 1 <= value && value <= limits[half])
}

// isUsableConstant is stricter, as loads and stores are: they move whole words.
func (c *checker) isUsableConstant(s symbol, half int) bool {
	return c.isValidConstant(s, half) && (half == 0 || s.id()%4 == 0 || c.options.AllowBadShapes)
}
