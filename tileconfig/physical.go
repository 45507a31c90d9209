package tileconfig

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
)

const (
	registerCount = 32 // with APX
	firstExtended = 16
	rax           = 0
)

// lowBytes names the low byte of each general register, and generalRegisters gives the register of each name that includes it.
var lowBytes, generalRegisters = nameRegisters()

func nameRegisters() (low [registerCount]string, byName map[string]int32) {
	byName = map[string]int32{}
	legacy := [...]string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}
	for r := range int32(registerCount) {
		name := fmt.Sprint("$r", r)
		names := [...]string{name + "b", name + "w", name + "d", name}
		if int(r) < len(legacy) {
			name = legacy[r]
			names = [...]string{"$" + strings.TrimSuffix(name, "x") + "l", "$" + name, "$e" + name, "$r" + name}
		}
		low[r] = names[0]
		for _, name := range names {
			byName[name] = r
		}
	}
	return low, byName
}

// mentions yields each general register that an instruction names, and whether it defines it there.
func mentions(in *machine.Instr) iter.Seq2[int32, bool] {
	return func(yield func(int32, bool) bool) {
		code := in.String()
		opcode := strings.Index(code, in.Opcode())
		for _, span := range registerName.FindAllStringIndex(code, -1) {
			flags := code[strings.LastIndexByte(code[:span[0]], ',')+1 : span[0]]
			defines := span[0] < opcode || strings.Contains(flags, "-def ") || strings.Contains(flags, " def ")
			r, ok := generalRegisters[code[span[0]:span[1]]]
			if ok && (defines || !strings.Contains(flags, "undef ")) && !yield(r, defines) {
				return
			}
		}
	}
}

var (
	registerName = regexp.MustCompile(`\$\w+`)
	slotName     = regexp.MustCompile(`%stack\.(\d+)`)
	moveOpcode   = regexp.MustCompile(`^MOV(?:[ZS]X)?(?:8|16|32|64)(r[rim0]|m[ri])(?:8|16|32|64)?(?:_NOREX)?$`)
)

// moveForm returns the form of an instruction that passes a low byte on, such as "rm" for a load, or "".
func moveForm(in *machine.Instr) string {
	if in.Kind == machine.Copy {
		return "rr"
	}
	if match := moveOpcode.FindStringSubmatch(in.Opcode()); match != nil {
		return match[1]
	}
	return ""
}

func isSlotStart(operands []machine.Operand) bool {
	return len(operands) >= machine.AddressOperands && operands[0].Kind == machine.StackRef && operands[2].Kind == machine.NoRegister && operands[3].Is(machine.Immediate, 0)
}

// privateSlots finds the stack slots that are only ever moved to and from, like those of spills: no pointer can change them.
func privateSlots(f *machine.Function) map[int32]bool {
	private := map[int32]bool{}
	for _, object := range f.StackObjects() {
		private[object.ID] = true
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			if in.Kind == machine.Debug || strings.Contains(moveForm(in), "m") && isSlotStart(f.ReadOperands(nil, in)) {
				continue
			}
			for _, match := range slotName.FindAllStringSubmatch(in.String(), -1) {
				if id, err := strconv.ParseInt(match[1], 10, 32); err == nil {
					delete(private, int32(id))
				}
			}
		}
	}
	return private
}

// registers follows the values in physical registers and private slots through one block.
type registers struct {
	f       *machine.Function
	block   machine.BlockID
	private map[int32]bool
	values  [registerCount]storedValue
	stored  map[int32]storedValue
	latest  *holders
}

type storedValue struct {
	value
	index int32 // of the instruction that put it there, or -1
}

// holders says where values are at a config. It lists only the places that
// are read later, since llc takes other registers to be dead there.
type holders struct {
	index     int32
	registers [registerCount]value
	slots     map[value]int32
}

func (h *holders) has(v value) bool {
	if h == nil || v.kind == unknown {
		return false
	}
	_, inSlot := h.slots[v.whole()]
	return inSlot || slices.Contains(h.registers[:], v.whole())
}

func newRegisters(f *machine.Function, b machine.BlockID, private map[int32]bool) *registers {
	s := &registers{f: f, block: b, private: private, stored: map[int32]storedValue{}}
	for r := range s.values {
		s.values[r] = storedValue{value{kind: entryRegister, n: int32(r), at: machine.Position{Block: b}}, -1}
	}
	return s
}

func (s *registers) snapshot(index int32) *holders {
	s.latest = &holders{index: index, slots: map[value]int32{}}
	return s.latest
}

func (s *registers) read(name string) value {
	if r, ok := generalRegisters[name]; ok {
		return s.register(r)
	}
	return value{}
}

func (s *registers) register(r int32) value {
	held := s.values[r]
	if s.latest != nil && held.index < s.latest.index {
		s.latest.registers[r] = held.value
	}
	return held.value
}

func (s *registers) load(slot int32) value {
	held, ok := s.stored[slot]
	if !ok {
		held = storedValue{value{kind: entrySlot, n: slot, at: machine.Position{Block: s.block}}, -1}
	}
	if s.latest != nil && held.index < s.latest.index {
		s.latest.slots[held.value] = slot
	}
	return held.value
}

func (s *registers) step(at machine.Position) {
	in := s.f.At(at)
	if in.Kind == machine.Debug {
		return
	}
	form, moved := moveForm(in), value{}
	var operands []machine.Operand
	if form != "" {
		operands = s.f.ReadOperands(nil, in)
	}
	usesSlot := isSlotStart(operands) && s.private[operands[0].Value]
	switch {
	case form == "r0":
		moved = constantValue(0)
	case len(operands) == 0:
	case form == "rm":
		if usesSlot {
			moved = s.load(operands[0].Value)
		}
	case operands[len(operands)-1].Kind == machine.Immediate:
		moved = constantValue(operands[len(operands)-1].Value)
	default:
		moved = s.read(in.Text(operands[len(operands)-1]))
	}
	result := func(r int32) value {
		if moved.kind == unknown {
			return value{kind: computed, n: r, at: at}
		}
		return moved
	}
	if usesSlot && form[0] == 'm' {
		s.stored[operands[0].Value] = storedValue{result(registerCount), at.Index}
	}
	if in.Kind == machine.Call {
		for r := range int32(registerCount) {
			s.values[r] = storedValue{result(r), at.Index}
		}
	}
	for r, defines := range mentions(in) {
		if defines {
			s.values[r] = storedValue{result(r), at.Index}
		}
	}
}

// liveAL reports, for each instruction of a block, whether $al is live before it.
func liveAL(f *machine.Function, b machine.BlockID) []bool {
	block := &f.Blocks[b]
	live := make([]bool, len(block.Instrs)+1)
	for _, succ := range block.Succs {
		for _, name := range registerName.FindAllString(f.Blocks[succ.Block].LiveIns(), -1) {
			if r, ok := generalRegisters[name]; ok && r == rax {
				live[len(block.Instrs)] = true
			}
		}
	}
	for i := len(block.Instrs) - 1; i >= 0; i-- {
		read, defined := false, false
		for r, defines := range mentions(&block.Instrs[i]) {
			if r == rax && block.Instrs[i].Kind != machine.Debug {
				read, defined = read || !defines, defined || defines
			}
		}
		live[i] = read || live[i+1] && !defined
	}
	return live
}
