// Package encode gives the machine code of every AMX instruction, for JITs and for assemblers that lack them, such as Go's.
package encode

import (
	"errors"
	"fmt"

	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Instr is an AMX instruction. Its Mnemonic says which other fields count.
type Instr struct {
	Mnemonic tileir.Mnemonic
	// Tile is the register that is loaded, stored, zeroed or added to, or whose row is moved.
	Tile tileir.Reg
	// A and B are the factors of a dot product.
	A, B tileir.Reg
	// Address is the memory of a load, a store or a config.
	Address Address
	// Vector is N in zmmN, the result of a row move.
	Vector uint8
	// RowIn holds the number of the row in its low 32 bits. If it is NoGPR, that number is Row.
	RowIn GPR
	Row   uint8
}

// Append appends the instruction's bytes, in 64-bit mode, to code. An address with a register from R16 on needs APX.
// If the hardware has no such instruction, Append returns code as it was, and an error.
func (in Instr) Append(code []byte) ([]byte, error) {
	if in.Mnemonic == 0 || int(in.Mnemonic) >= len(opcodes) {
		return code, fmt.Errorf("encode: there is no mnemonic %d; use a constant such as tileir.TILELOADD", in.Mnemonic)
	}
	longer, err := in.append(code, opcodes[in.Mnemonic])
	if err != nil {
		return code, fmt.Errorf("encode: %v: %w", in.Mnemonic, err)
	}
	return longer, nil
}

func (in *Instr) append(code []byte, op opcode) ([]byte, error) {
	switch in.Mnemonic {
	case tileir.TILERELEASE:
		return append(op.appendVEX(code, extension{}), registerForm(0, 0)), nil
	case tileir.LDTILECFG, tileir.STTILECFG:
		return in.Address.appendAccess(code, op, 0, false)
	}
	if in.Tile >= palette.Tiles {
		return nil, noTile(in.Tile)
	}
	switch in.Mnemonic.Op() {
	case tileir.Zero:
		return append(op.appendVEX(code, extension{}), registerForm(uint8(in.Tile), 0)), nil
	case tileir.Dot:
		return in.appendDot(code, op)
	case tileir.Row:
		return in.appendRow(code, op)
	}
	return in.Address.appendAccess(code, op, uint8(in.Tile), true)
}

func noTile(r tileir.Reg) error {
	return fmt.Errorf("there is no tmm%d; use 0 to %d", r, palette.Tiles-1)
}

func (in *Instr) appendDot(code []byte, op opcode) ([]byte, error) {
	if highest := max(in.A, in.B); highest >= palette.Tiles {
		return nil, noTile(highest)
	}
	if in.Tile == in.A || in.Tile == in.B || in.A == in.B {
		return nil, errors.New("a dot product faults unless its three registers differ")
	}
	return append(op.appendVEX(code, extension{second: uint8(in.B)}), registerForm(uint8(in.Tile), uint8(in.A))), nil
}

func (in *Instr) appendRow(code []byte, op opcode) ([]byte, error) {
	const vectors = 32
	operands := registerForm(in.Vector, uint8(in.Tile))
	switch {
	case in.Vector >= vectors:
		return nil, fmt.Errorf("there is no zmm%d; use 0 to %d", in.Vector, vectors-1)
	case in.RowIn == NoGPR:
		return append(immediateRows[in.Mnemonic].appendEVEX(code, extension{reg: in.Vector}, length512), operands, in.Row), nil
	case in.RowIn >= RIP:
		return nil, errors.New("the row must be in a general register")
	}
	return append(op.appendEVEX(code, extension{reg: in.Vector, second: in.RowIn.number()}, length512), operands), nil
}
