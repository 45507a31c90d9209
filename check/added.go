package check

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

// factKind says what an added instruction computes.
type factKind uint8

const (
	nothing     factKind = iota
	plain                // value
	decremented          // value - 1
	inRange              // the carry flag, or 1, if the tested symbols are valid; else 0
	allOnes              // 255 if they are valid; else 0
	clamped              // value if they are valid; else 0
	differences          // 0, or the zero flag, exactly if the config had all the compared bytes
	savedFlags
)

// fact is the meaning of an added register, or of $eflags.
type fact struct {
	kind   factKind
	value  symbol
	tested [2]symbol // as rows and as colsb; noSymbol if not tested

	first, end int32 // in comparisons
	lastConfig int32 // the config event after which they were made
}

type comparison struct {
	offset int32
	with   fact
}

// scratchCode is what is known about the integer code that the output has added.
type scratchCode struct {
	facts       []fact
	factFor     []int32 // by register: 1 + its index in facts, or 0
	comparisons []comparison
	operands    []mir.Operand
	reread      []bool // by register: added code reads it

	condition    fact    // of $eflags, if added code has set them
	flagsChanged bool    // since the last instruction of the input
	flagsIn      mir.Reg // 1 + the register that holds them from before that
}

// busy returns the physical registers that the input has live at the point being matched.
func (c *checker) busy() x86.Busy {
	if c.entry != none {
		return c.phys.Entering(c.entry)
	}
	return c.phys.Before(c.next)
}

func (c *checker) checkFlagsKept() {
	if c.flagsChanged && c.busy()&x86.Flags != 0 {
		c.fail(c.at, "comes after added code that has changed $eflags, which are live")
	}
	c.flagsChanged, c.flagsIn, c.condition.kind = false, 0, nothing
}

// isAvailable reports whether an operand is a register whose definition dominates a position.
func (c *checker) isAvailable(operand mir.Operand, at mir.Position) bool {
	if !operand.HasLowByte() || operand.IsUndef() {
		return false
	}
	def, ok := c.out.Def(operand.Reg())
	return ok && (def.Block == at.Block && def.Index < at.Index || def.Block != at.Block && c.flow.Dominates(def.Block, at.Block))
}

func (c *checker) isNewReg(r mir.Reg) bool {
	if r == mir.NoReg {
		return false
	}
	old := c.in.Counterpart(c.out, r)
	if old == mir.NoReg {
		return true
	}
	_, defined := c.in.Def(old)
	return !defined
}

// factOf returns the meaning of a register of the output.
func (c *checker) factOf(r mir.Reg) fact {
	origin := c.origins.Of(r)
	if origin.Root == mir.NoReg {
		return fact{kind: plain, value: makeSymbol(constant, origin.Constant&0xffff)}
	}
	if c.factFor != nil && c.factFor[origin.Root] != 0 {
		return c.facts[c.factFor[origin.Root]-1]
	}
	return fact{kind: plain, value: makeSymbol(register, int32(origin.Root))}
}

func (c *checker) operandFact(operand mir.Operand) fact {
	if operand.Kind == mir.Immediate {
		return fact{kind: plain, value: makeSymbol(constant, operand.Value&0xff)}
	}
	if !c.isAvailable(operand, c.at) {
		return fact{}
	}
	c.noteRead(operand.Reg())
	return c.factOf(operand.Reg())
}

// matchNew takes an instruction that the input does not have here.
func (c *checker) matchNew(got, want *mir.Instr) {
	var accepted bool
	if got.Kind.IsTile() {
		accepted = c.matchNewTileOp(got)
	} else if c.operands = c.out.ReadOperands(c.operands[:0], got); got.Def == mir.NoReg {
		accepted = c.matchEffect(got, c.operands)
	} else {
		accepted = c.isNewReg(got.Def) && c.matchComputation(got, c.operands)
	}
	switch {
	case accepted, c.matchPure(got):
	case want != nil:
		c.fail(c.at, "is neither spill nor config code, and stands where %s should", quote(want))
	default:
		c.fail(c.at, "is neither spill nor config code, and is not in the input")
	}
}

// matchPure takes any harmless arithmetic. Nothing is known about its result, so that can enter a config only clamped.
func (c *checker) matchPure(got *mir.Instr) bool {
	if !x86.IsPure(c.out, got) || got.Def != mir.NoReg && !c.isNewReg(got.Def) {
		return false
	}
	for r := range c.out.Mentions(got) {
		if r != got.Def && !c.isAvailable(mir.Operand{Kind: mir.Virtual, Value: int32(r)}, c.at) {
			return false
		}
		c.noteRead(r)
	}
	if x86.SetsFlags(got) {
		c.setFlags(fact{})
	}
	return true
}

func (c *checker) setFlags(condition fact) { c.condition, c.flagsChanged = condition, true }

// matchEffect takes a store to the config, a comparison, or the restoring of the flags.
func (c *checker) matchEffect(got *mir.Instr, operands []mir.Operand) bool {
	switch opcode := got.Opcode(); opcode {
	case "MOV64mi32":
		offset := c.configOffset(operands)
		c.record(event{kind: clearConfig, detail: offset})
		return len(operands) == 6 && offset%8 == 0 && operands[5].Is(mir.Immediate, 0)
	case "MOV8mi", "MOV8mr":
		if len(operands) != 6 || c.configOffset(operands) == none {
			return false
		}
		e, value := event{kind: setByte, detail: operands[3].Value}, c.operandFact(operands[5])
		if value.kind == plain && value.value.kind() == constant {
			e.constant = uint8(value.value.id())
		} else {
			c.facts = append(scratch.Grow(c.facts, 1), value)
			e.computed = int32(len(c.facts))
		}
		c.record(e)
		return value.kind == plain || value.kind == clamped
	case "CMP8ri":
		if len(operands) != 2 {
			return false
		}
		below, condition := c.operandFact(operands[0]), fact{kind: inRange}
		for half, limit := range limits {
			if operands[1].Is(mir.Immediate, limit) {
				condition.tested[half] = below.value
			}
		}
		c.setFlags(condition)
		return below.kind == decremented && condition.tested != [2]symbol{}
	case "COPY":
		restores := strings.HasPrefix(got.String(), "$eflags") && len(operands) == 1 && c.flagsIn != 0 &&
			operands[0].Reg() == c.flagsIn-1 && c.isAvailable(operands[0], c.at)
		c.condition, c.flagsChanged = fact{}, false
		return restores
	}
	return false
}

var limits = [2]int32{palette.MaxRows, palette.MaxColsb}

// matchComputation takes an instruction that defines a new register.
func (c *checker) matchComputation(got *mir.Instr, operands []mir.Operand) bool {
	const carry = 2
	if len(operands) == 0 {
		return false
	}
	if got.Kind == mir.Phi {
		return c.at.Block == c.head(c.next.Block) && int(c.at.Index) < c.out.Blocks[c.at.Block].FirstOrdinary()
	}
	opcode := got.Opcode()
	a, b, result := c.operandFact(operands[0]), fact{}, fact{}
	if len(operands) == 2 {
		b = c.operandFact(operands[1])
	}
	switch opcode {
	case "MOV8ri", "MOV32ri64":
		return operands[0].Kind == mir.Immediate
	case "COPY":
		if got.Text(operands[0]) != "$eflags" {
			return a.kind != nothing
		}
		if !c.flagsChanged {
			result.kind, c.flagsIn = savedFlags, got.Def+1
		}
	case "SHR8ri":
		if a.kind == plain && len(operands) == 2 && operands[1].Is(mir.Immediate, 2) {
			result = fact{kind: plain, value: a.value.quartered()}
		}
	case "DEC8r":
		if a.kind == plain {
			result = fact{kind: decremented, value: a.value}
		}
	case "SETCCr":
		if c.condition.kind == inRange && operands[0].Is(mir.Immediate, carry) {
			result = c.condition
		}
	case "NEG8r":
		if a.kind == inRange {
			result = fact{kind: allOnes, tested: a.tested}
		}
	case "AND8rr":
		result = and(a, b)
	case "XOR8rm":
		if offset := c.configOffset(operands[1:]); offset != none && (a.kind == plain || a.kind == clamped) {
			c.comparisons = append(c.comparisons, comparison{offset, a})
			result = fact{kind: differences, first: int32(len(c.comparisons)) - 1, end: int32(len(c.comparisons)), lastConfig: c.last.config}
		}
	case "OR8rr":
		if def, _ := c.out.Def(max(operands[0].Reg(), 0)); a.kind == differences && b.kind == differences && a.end == b.first && a.lastConfig == b.lastConfig && def.Block == c.at.Block {
			result, result.end = a, b.end
		}
	}
	if result.kind == nothing {
		return false
	}
	if c.factFor == nil {
		c.factFor = scratch.Make[int32](c.in.Scratch, c.out.NumRegs())
	}
	c.facts = append(scratch.Grow(c.facts, 1), result)
	c.factFor[got.Def] = int32(len(c.facts))
	switch {
	case result.kind == differences:
		c.setFlags(result)
	case opcode != "COPY" && opcode != "SETCCr":
		c.setFlags(fact{})
	}
	return true
}

func and(a, mask fact) fact {
	switch {
	case mask.kind != allOnes:
	case a.kind == plain:
		return fact{kind: clamped, value: a.value, tested: mask.tested}
	case a.kind == allOnes && a.tested[1] == noSymbol && mask.tested[0] == noSymbol:
		return fact{kind: allOnes, tested: [2]symbol{a.tested[0], mask.tested[1]}}
	}
	return fact{}
}

// byteOf returns what a setByte event writes.
func (c *checker) byteOf(index int32) fact {
	e := &c.events[index]
	if e.computed == 0 {
		return fact{kind: plain, value: makeSymbol(constant, int32(e.constant))}
	}
	return c.facts[e.computed-1]
}

func (c *checker) noteRead(r mir.Reg) {
	if r != mir.NoReg && !c.isNewReg(r) {
		if c.reread == nil {
			c.reread = make([]bool, c.out.NumRegs())
		}
		c.reread[r] = true
	}
}

// checkKills makes sure that llc is not told that a register is dead when added code may yet read it.
func (c *checker) checkKills() {
	for b := 0; b < len(c.out.Blocks) && c.reread != nil; b++ {
		for i := range c.out.Blocks[b].Instrs {
			for r := range c.out.Killed(&c.out.Blocks[b].Instrs[i]) {
				if c.reread[r] {
					c.fail(mir.Position{Block: mir.BlockID(b), Index: int32(i)}, "flags %s as killed, but added code reads it too", c.out.RegName(r))
				}
			}
		}
	}
}
