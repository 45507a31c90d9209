package x86

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
)

// General is a physical general register, by its encoding.
type General int32

const (
	// RAX holds $al.
	RAX General = 0
	// Generals counts the registers, with those of APX.
	Generals General = 32

	firstExtended General = 16
)

var lowBytes, generalNamed = nameGenerals()

func nameGenerals() (low [Generals]string, byName map[string]General) {
	byName = map[string]General{}
	legacy := [...]string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}
	for r := range Generals {
		name := fmt.Sprint("r", r)
		names := [...]string{name + "b", name + "w", name + "d", name}
		if int(r) < len(legacy) {
			name = legacy[r]
			names = [...]string{strings.TrimSuffix(name, "x") + "l", name, "e" + name, "r" + name}
		}
		low[r] = "$" + names[0]
		for _, name := range names {
			byName[name] = r
		}
	}
	return low, byName
}

// GeneralNamed returns the register whose low byte is part of a name such as $esi. The dollar sign may be left out.
func GeneralNamed(name string) (General, bool) {
	r, ok := generalNamed[strings.TrimPrefix(name, "$")]
	return r, ok
}

// LowByte returns a name such as $sil.
func (r General) LowByte() string { return lowBytes[r] }

// NeedsEVEX reports whether a tile instruction has a register of APX in its address.
func NeedsEVEX(in *machine.Instr, operands []machine.Operand) bool {
	for i := 0; i < len(operands) && in.Kind != machine.TileRow; i++ {
		if operands[i].Kind == machine.Physical && generalNamed[in.Text(operands[i])[1:]] >= firstExtended {
			return true
		}
	}
	return false
}

var moveOpcode = regexp.MustCompile(`^MOV(?:[ZS]X)?(?:8|16|32|64)(r[rim0]|m[ri])(?:8|16|32|64)?(?:_NOREX)?$`)

// MoveForm returns the form of an instruction that passes a low byte on, such as "rm" for a load, or "".
func MoveForm(in *machine.Instr) string {
	if in.Kind == machine.Copy {
		return "rr"
	}
	if match := moveOpcode.FindStringSubmatch(in.Opcode()); match != nil {
		return match[1]
	}
	return ""
}

// LiveAL reports, for each instruction of a block, whether $al is live before it.
func LiveAL(f *machine.Function, b machine.BlockID) []bool {
	isRAX := func(name string) bool {
		r, ok := GeneralNamed(name)
		return ok && r == RAX
	}
	block := &f.Blocks[b]
	live := make([]bool, len(block.Instrs)+1)
	for _, succ := range block.Succs {
		for name := range strings.SplitSeq(f.Blocks[succ.Block].LiveIns(), "$") {
			live[len(block.Instrs)] = live[len(block.Instrs)] || isRAX(registerName(name))
		}
	}
	for i := len(block.Instrs) - 1; i >= 0; i-- {
		read, defined := false, false
		for mention := range Mentions(&block.Instrs[i]) {
			if isRAX(mention.Name) && block.Instrs[i].Kind != machine.Debug {
				read, defined = read || !mention.Defines, defined || mention.Defines
			}
		}
		live[i] = read || live[i+1] && !defined
	}
	return live
}
