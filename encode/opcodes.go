package encode

import "github.com/tilecfg/tilecfg/tileir"

// opcode is what tells one instruction from another.
type opcode struct {
	opcodeMap, prefix, code uint8
}

// The opcode maps, and the implied prefixes, as VEX and EVEX number them.
const (
	map0F38, map0F3A, map5 = 2, 3, 5

	noPrefix, prefix66, prefixF3, prefixF2 = 0, 1, 2, 3
)

var opcodes = [...]opcode{
	tileir.LDTILECFG:       {map0F38, noPrefix, 0x49},
	tileir.STTILECFG:       {map0F38, prefix66, 0x49},
	tileir.TILERELEASE:     {map0F38, noPrefix, 0x49},
	tileir.TILEZERO:        {map0F38, prefixF2, 0x49},
	tileir.TILELOADD:       {map0F38, prefixF2, 0x4b},
	tileir.TILELOADDT1:     {map0F38, prefix66, 0x4b},
	tileir.TILELOADDRS:     {map0F38, prefixF2, 0x4a},
	tileir.TILELOADDRST1:   {map0F38, prefix66, 0x4a},
	tileir.TILESTORED:      {map0F38, prefixF3, 0x4b},
	tileir.TDPBSSD:         {map0F38, prefixF2, 0x5e},
	tileir.TDPBSUD:         {map0F38, prefixF3, 0x5e},
	tileir.TDPBUSD:         {map0F38, prefix66, 0x5e},
	tileir.TDPBUUD:         {map0F38, noPrefix, 0x5e},
	tileir.TDPBF16PS:       {map0F38, prefixF3, 0x5c},
	tileir.TDPFP16PS:       {map0F38, prefixF2, 0x5c},
	tileir.TCMMIMFP16PS:    {map0F38, prefix66, 0x6c},
	tileir.TCMMRLFP16PS:    {map0F38, noPrefix, 0x6c},
	tileir.TMMULTF32PS:     {map0F38, prefix66, 0x48},
	tileir.TDPBF8PS:        {map5, noPrefix, 0xfd},
	tileir.TDPBHF8PS:       {map5, prefixF2, 0xfd},
	tileir.TDPHBF8PS:       {map5, prefixF3, 0xfd},
	tileir.TDPHF8PS:        {map5, prefix66, 0xfd},
	tileir.TILEMOVROW:      {map0F38, prefix66, 0x4a},
	tileir.TCVTROWD2PS:     {map0F38, prefixF3, 0x4a},
	tileir.TCVTROWPS2BF16H: {map0F38, prefixF2, 0x6d},
	tileir.TCVTROWPS2BF16L: {map0F38, prefixF3, 0x6d},
	tileir.TCVTROWPS2PHH:   {map0F38, noPrefix, 0x6d},
	tileir.TCVTROWPS2PHL:   {map0F38, prefix66, 0x6d},
}

// immediateRows are the row moves whose row is a constant.
var immediateRows = [...]opcode{
	tileir.TILEMOVROW:      {map0F3A, prefix66, 0x07},
	tileir.TCVTROWD2PS:     {map0F3A, prefixF3, 0x07},
	tileir.TCVTROWPS2BF16H: {map0F3A, prefixF2, 0x07},
	tileir.TCVTROWPS2BF16L: {map0F3A, prefixF3, 0x77},
	tileir.TCVTROWPS2PHH:   {map0F3A, noPrefix, 0x07},
	tileir.TCVTROWPS2PHL:   {map0F3A, prefixF2, 0x77},
}

// extension has the registers of which a prefix holds some bits: the high ones, or all of the second source's.
type extension struct{ reg, second, index, base uint8 }

// The vector lengths of EVEX.
const length128, length512 = 0, 2

// bit moves one bit of a register's number to a place in a prefix byte.
func bit(number uint8, from, to int) byte { return number >> from & 1 << to }

// Both prefixes store most register bits inverted.
func (e extension) lowBits() (first, second byte) {
	return bit(^e.reg, 3, 7) | bit(^e.index, 3, 6) | bit(^e.base, 3, 5), ^e.second & 15 << 3
}

func (op opcode) appendVEX(code []byte, e extension) []byte {
	first, second := e.lowBits()
	return append(code, 0xc4, first|op.opcodeMap, second|op.prefix, op.code)
}

func (op opcode) appendEVEX(code []byte, e extension, length byte) []byte {
	first, second := e.lowBits()
	first |= bit(^e.reg, 4, 4) | bit(e.base, 4, 3)
	second |= bit(^e.index, 4, 2)
	return append(code, 0x62, first|op.opcodeMap, second|op.prefix, length<<5|bit(^e.second, 4, 3), op.code)
}

// fields packs a ModRM or a SIB byte.
func fields(top, middle, low uint8) byte { return top<<6 | middle&7<<3 | low&7 }

func registerForm(reg, rm uint8) byte { return fields(3, reg, rm) }
