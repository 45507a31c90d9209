package encode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// GPR is a general register, or the instruction pointer. They are in the hardware's order, so register N is RAX + N.
type GPR uint8

// The registers. APX adds R16 to R31.
const (
	NoGPR GPR = iota
	RAX
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	R16
	R31 = R16 + 15
	// RIP can be the base of a config's address. The offset then counts from the end of the instruction, and is its last four bytes.
	RIP = R31 + 1
)

func (r GPR) number() uint8 { return uint8(r - RAX) }

// Segment is a segment whose base is added to an address.
type Segment uint8

// The segments that count in 64-bit mode.
const (
	NoSegment Segment = iota
	FS
	GS
)

// Address is Base + Index*Scale + Offset. For a tile, Index*Scale is the stride instead: row r is at Base + Offset + r*Index*Scale.
type Address struct {
	Base, Index GPR
	// Scale is 1, 2, 4 or 8. 0 counts as 1.
	Scale   uint8
	Offset  int32
	Segment Segment
	// Narrow computes the address in 32 bits.
	Narrow bool
}

func (a Address) validate(isTile bool) error {
	switch {
	case a.Base > RIP || a.Index > RIP || a.Segment > GS:
		return errors.New("the address has a register or a segment that does not exist")
	case a.Index == RSP || a.Index == RIP:
		return errors.New("neither RSP nor RIP can be an index or a stride")
	case a.Base == RIP && (isTile || a.Index != NoGPR):
		return errors.New("RIP can be the base only of a config, without an index; put the address in a register")
	case a.Scale > 8 || bits.OnesCount8(a.Scale) > 1:
		return fmt.Errorf("there is no scale %d; use 1, 2, 4 or 8", a.Scale)
	}
	return nil
}

// Values of ModRM and SIB fields that do not mean the register with that number.
const (
	sibFollows, noIndex = 4, 4
	offsetOnly          = 5
)

// The modes of ModRM, by the size of the offset.
const noOffset, byteOffset, wordOffset = 0, 1, 2

// appendAccess appends a whole instruction with a memory operand. That of a tile always has a SIB byte.
func (a Address) appendAccess(code []byte, op opcode, reg uint8, isTile bool) ([]byte, error) {
	if err := a.validate(isTile); err != nil {
		return nil, err
	}
	if a.Segment != NoSegment {
		code = append(code, [...]byte{FS: 0x64, GS: 0x65}[a.Segment])
	}
	if a.Narrow {
		code = append(code, 0x67)
	}

	hasBase := a.Base != NoGPR && a.Base != RIP
	e, scale, mode := extension{index: noIndex, base: offsetOnly}, uint8(0), uint8(noOffset)
	if a.Index != NoGPR {
		e.index, scale = a.Index.number(), uint8(bits.TrailingZeros8(max(a.Scale, 1)))
	}
	if hasBase {
		e.base, mode = a.Base.number(), a.mode()
	}
	if max(e.index, e.base) >= R16.number() {
		code = op.appendEVEX(code, e, length128)
	} else {
		code = op.appendVEX(code, e)
	}
	if isTile || a.Index != NoGPR || a.Base == NoGPR || e.base&7 == sibFollows {
		code = append(code, fields(mode, reg, sibFollows), fields(scale, e.index, e.base))
	} else {
		code = append(code, fields(mode, reg, e.base))
	}

	switch {
	case mode == wordOffset || !hasBase:
		code = binary.LittleEndian.AppendUint32(code, uint32(a.Offset))
	case mode == byteOffset:
		code = append(code, byte(a.Offset))
	}
	return code, nil
}

func (a Address) mode() uint8 {
	switch {
	case a.Offset == 0 && a.Base.number()&7 != offsetOnly:
		return noOffset
	case a.Offset == int32(int8(a.Offset)):
		return byteOffset
	}
	return wordOffset
}
