package irformat

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// fixedCall is a call of a fixed-register intrinsic: its registers, and then its other arguments.
type fixedCall struct {
	registers [3]tileir.Reg
	access
}

// fixedCall reads the next instruction of the output. It is asked twice about most, so it remembers the last answer.
func (m *matcher) fixedCall() (*fixedCall, bool) {
	if m.callAt != m.at {
		m.call, m.isCall = m.parseFixedCall()
		m.callAt = m.at
	}
	return &m.call, m.isCall
}

func (m *matcher) parseFixedCall() (call fixedCall, ok bool) {
	name, _, list := m.out.Callee(&m.out.Instrs[m.at])
	intrinsic, ok := llvmir.FindIntrinsic(name)
	if !ok || intrinsic.Form != llvmir.Fixed || keyword(m.out, m.at) != "call" {
		return call, false
	}
	call.mnemonic = intrinsic.Mnemonic
	registers, others := 1, 0
	switch op := call.mnemonic.Op(); {
	case op == tileir.Dot:
		registers = 3
	case op == tileir.Load, op == tileir.Store:
		others = 2
	case op == tileir.Row:
		others = 1
	case call.mnemonic == tileir.TILERELEASE:
		registers = 0
	case op.IsFixed():
		registers, others = 0, 1
	}
	args, count := arguments(m.out, list)
	for i := range registers {
		n, isNumber := llvmir.ParseInt(m.out.Source(args[i]))
		call.registers[i], ok = tileir.Reg(n), ok && isNumber && 0 <= n && n < palette.Tiles
	}
	call.first, call.second = m.out.Source(args[registers]), m.out.Source(args[registers+1])
	return call, ok && count == registers+others
}

// readRun notes the next instruction of the output if it does what a tile instruction of the input does.
func (m *matcher) readRun(want access) bool {
	call, ok := m.fixedCall()
	if !ok || call.access != want {
		return false
	}
	edit := tileir.Edit{Kind: tileir.Run, Srcs: call.registers}
	if want.mnemonic.Op() == tileir.Dot {
		edit.Dst = call.registers[0]
	}
	m.note(edit)
	return true
}

func (m *matcher) readIntrinsic() bool {
	call, ok := m.fixedCall()
	if !ok {
		return false
	}
	edit := tileir.Edit{Dst: call.registers[0]}
	slot, isSlot := m.slot(call.first)
	isSlot = isSlot && call.second == "64"
	switch op := call.mnemonic.Op(); {
	case op == tileir.Zero:
		edit.Kind = tileir.ZeroTile
	case op == tileir.Load && isSlot:
		edit.Kind, edit.From, ok = tileir.Reload, slot, call.mnemonic == tileir.TILELOADD
	case op == tileir.Load:
		edit.Kind = tileir.Repeat
		edit.Of, ok = m.findLoad(call.access)
	case op == tileir.Store:
		edit, ok = tileir.Edit{Kind: tileir.Spill, To: slot, Srcs: call.registers}, isSlot
	case call.mnemonic == tileir.TILERELEASE:
		edit.Kind = tileir.Release
	case call.mnemonic == tileir.STTILECFG:
		edit.Kind = tileir.StoreConfig
		edit.Offset, ok = m.offset(call.first, palette.ConfigSize)
	case call.mnemonic == tileir.LDTILECFG && strings.HasPrefix(call.first, "@"):
		var config palette.Config
		config, ok = m.constants(llvmir.Unquote(call.first[1:]))
		edit.Kind, edit.Constant = tileir.LoadConstantConfig, int32(len(m.found.Constants))
		m.found.Constants = append(m.found.Constants, config)
	case call.mnemonic == tileir.LDTILECFG:
		edit.Kind = tileir.LoadConfig
		edit.Offset, ok = m.offset(call.first, palette.ConfigSize)
	default:
		return false
	}
	if ok {
		m.note(edit)
		m.at++
	}
	return ok
}

// pass notes a load of the input, which the output is likely to do soon.
func (m *matcher) pass(instr int32) {
	const recent = 16
	if m.instrs[instr].mnemonic.Op() != tileir.Load {
		return
	}
	if len(m.pending) == recent {
		m.pending = append(m.pending[:0], m.pending[recent/2:]...)
	}
	m.pending = append(m.pending, instr)
}

// findLoad returns a load of the input with a spelling.
func (m *matcher) findLoad(spelling access) (at tileir.Position, found bool) {
	position := func(instr int32) tileir.Position {
		return tileir.Position{Block: tileir.BlockID(m.IR.Instrs[instr].Block), Index: m.instrs[instr].index}
	}
	for i, instr := range m.pending {
		if m.loads == nil && m.accessOf(instr) == spelling {
			m.pending = slices.Delete(m.pending, i, i+1)
			return position(instr), true
		}
	}
	if m.loads == nil {
		m.loads = map[access]tileir.Position{}
		for i := range int32(len(m.instrs)) {
			if m.instrs[i].mnemonic.Op() == tileir.Load {
				m.loads[m.accessOf(i)] = position(i)
			}
		}
	}
	at, found = m.loads[spelling]
	return at, found
}
