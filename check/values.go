package check

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/mir"
)

// A value is the tile register of the input that defines it, or one of these.
const (
	undefined mir.Reg = -2 // any contents will do, under any valid constant shape
	anything  mir.Reg = -3 // something was put there under the current config
	unknown   mir.Reg = -4
)

// inputValues is what the input says about its tiles.
type inputValues struct {
	tiles []tile    // by register
	phis  []mir.Reg // those that merge different values

	inPhis, outPhis phiIndex
}

type tile struct {
	value mir.Reg // what the register is a name for
	// shapeFrom is the phi that has its shape, or the instruction's result that names it.
	shapeFrom  mir.Reg
	shape      [2]symbol    // the named one, once it has been asked for
	def        mir.Position // in the output: no earlier instruction can have this value
	kind       mir.Kind
	isZero     bool // or undefined, on every path
	mayBeUndef bool
	isLoaded   bool // some load of the output is proved to make it
}

func (c *checker) isTile(r mir.Reg) bool { return r != mir.NoReg && c.in.Class(r) == mir.Tile }

func (c *checker) valueOf(operand mir.Operand) mir.Reg {
	if operand.IsUndef() {
		return undefined
	}
	return c.tiles[operand.Reg()].value
}

func (c *checker) definition(v mir.Reg) *mir.Instr {
	def, _ := c.in.Def(v)
	return c.in.At(def)
}

func (c *checker) findValues() {
	c.tiles = scratch.Repeat(c.in.Scratch, tile{value: unknown}, c.in.NumRegs())
	var dots []mir.Reg
	var operands []mir.Operand
	for _, b := range slices.Backward(c.in.Graph().Postorder()) {
		instrs := c.in.Blocks[b].Instrs
		for i := range instrs {
			in := &instrs[i]
			if !c.isTile(in.Def) {
				continue
			}
			t := tile{value: in.Def, shapeFrom: in.Def, kind: in.Kind, isZero: in.Kind == mir.TileZero}
			switch in.Kind {
			case mir.Copy:
				operands = c.in.ReadOperands(operands[:0], in)
				t.value = c.valueOf(operands[0])
			case mir.ImplicitDef:
				t.value = undefined
			case mir.TileDot:
				dots = append(dots, in.Def)
			case mir.Phi:
				if t.value, t.isZero = c.simplifyPhi(in); t.value == in.Def {
					c.phis = append(c.phis, in.Def)
				}
			}
			c.tiles[in.Def] = t
		}
	}
	c.spreadUndefined()
	for _, v := range dots {
		if acc := c.valueOf(c.in.Operands(c.definition(v))[3]); !c.mayBeUndefined(acc) {
			c.tiles[v].shapeFrom = c.tiles[acc].shapeFrom
		}
	}
}

func (c *checker) mayBeUndefined(v mir.Reg) bool { return v == undefined || c.tiles[v].mayBeUndef }

func (c *checker) eachPhiInput(phi *mir.Instr, visit func(input mir.Operand)) {
	operands := c.in.Operands(phi)
	for i := 0; i < len(operands); i += 2 {
		if pred, _ := c.in.BlockNumbered(operands[i+1].Value); c.in.Graph().Reachable(pred) {
			visit(operands[i])
		}
	}
}

func (c *checker) simplifyPhi(phi *mir.Instr) (value mir.Reg, isZero bool) {
	value, isZero = unknown, true
	c.eachPhiInput(phi, func(input mir.Operand) {
		if input.Reg() == phi.Def && !input.IsUndef() {
			return
		}
		v := c.valueOf(input)
		isZero = isZero && (v == undefined || v != unknown && c.tiles[v].isZero)
		if v == unknown || value != unknown && value != v {
			v = phi.Def
		}
		value = v
	})
	return value, isZero
}

func (c *checker) spreadUndefined() {
	var work []mir.Reg
	for _, phi := range c.phis {
		c.eachPhiInput(c.definition(phi), func(input mir.Operand) {
			if c.valueOf(input) == undefined {
				work = append(work, phi)
			}
		})
	}
	if work == nil {
		return
	}
	users := map[mir.Reg][]mir.Reg{}
	for _, phi := range c.phis {
		c.eachPhiInput(c.definition(phi), func(input mir.Operand) { users[c.valueOf(input)] = append(users[c.valueOf(input)], phi) })
	}
	for ; len(work) > 0; work = work[1:] {
		if t := &c.tiles[work[0]]; !t.mayBeUndef {
			t.mayBeUndef, work = true, append(work, users[work[0]]...)
		}
	}
}

// phiIndex finds the inputs of a function's phis.
type phiIndex map[mir.Reg]map[int32]mir.Operand

// input returns the operand that a phi takes from a block. A long phi is indexed, so that a walk over all its edges stays linear.
func (index *phiIndex) input(f *mir.Function, phi *mir.Instr, pred mir.BlockID) (mir.Operand, bool) {
	const long = 32
	operands, number := f.Operands(phi), f.Blocks[pred].Number
	if len(operands) <= long {
		for i := 0; i < len(operands); i += 2 {
			if operands[i+1].Value == number {
				return operands[i], true
			}
		}
		return mir.Operand{}, false
	}
	if *index == nil {
		*index = phiIndex{}
	}
	if (*index)[phi.Def] == nil {
		inputs := make(map[int32]mir.Operand, len(operands)/2)
		for i := 0; i < len(operands); i += 2 {
			inputs[operands[i+1].Value] = operands[i]
		}
		(*index)[phi.Def] = inputs
	}
	operand, ok := (*index)[phi.Def][number]
	return operand, ok
}

// inputFrom returns the value that a tile phi takes from a block of the output.
func (c *checker) inputFrom(phi mir.Reg, pred mir.BlockID) mir.Reg {
	operand, _ := c.inPhis.input(c.in, c.definition(phi), c.blocks[pred].owner)
	return c.valueOf(operand)
}

func (c *checker) valueName(v mir.Reg) string {
	switch v {
	case undefined:
		return "an undefined tile"
	case anything:
		return "a tile"
	}
	return c.in.RegName(v)
}
