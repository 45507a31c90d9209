package tileir

import "strings"

// Mnemonic is an AMX instruction. A new dot product is a constant here, a row below, and its encoding.
type Mnemonic uint8

// The instructions. The zero Mnemonic is none.
const (
	TILELOADD Mnemonic = iota + 1
	TILELOADDT1
	TILELOADDRS
	TILELOADDRST1
	TILESTORED
	TILEZERO
	TDPBSSD
	TDPBSUD
	TDPBUSD
	TDPBUUD
	TDPBF16PS
	TDPFP16PS
	TCMMIMFP16PS
	TCMMRLFP16PS
	TDPBF8PS
	TDPBHF8PS
	TDPHBF8PS
	TDPHF8PS
	TMMULTF32PS
	TILEMOVROW
	TCVTROWD2PS
	TCVTROWPS2BF16H
	TCVTROWPS2BF16L
	TCVTROWPS2PHH
	TCVTROWPS2PHL
	LDTILECFG
	STTILECFG
	TILERELEASE
)

var mnemonics = [...]struct {
	name string
	op   Op
}{
	TILELOADD: {"TILELOADD", Load}, TILELOADDT1: {"TILELOADDT1", Load},
	TILELOADDRS: {"TILELOADDRS", Load}, TILELOADDRST1: {"TILELOADDRST1", Load},
	TILESTORED: {"TILESTORED", Store},
	TILEZERO:   {"TILEZERO", Zero},
	TDPBSSD:    {"TDPBSSD", Dot}, TDPBSUD: {"TDPBSUD", Dot}, TDPBUSD: {"TDPBUSD", Dot}, TDPBUUD: {"TDPBUUD", Dot},
	TDPBF16PS: {"TDPBF16PS", Dot}, TDPFP16PS: {"TDPFP16PS", Dot},
	TCMMIMFP16PS: {"TCMMIMFP16PS", Dot}, TCMMRLFP16PS: {"TCMMRLFP16PS", Dot},
	TDPBF8PS: {"TDPBF8PS", Dot}, TDPBHF8PS: {"TDPBHF8PS", Dot}, TDPHBF8PS: {"TDPHBF8PS", Dot}, TDPHF8PS: {"TDPHF8PS", Dot},
	TMMULTF32PS: {"TMMULTF32PS", Dot},
	TILEMOVROW:  {"TILEMOVROW", Row}, TCVTROWD2PS: {"TCVTROWD2PS", Row},
	TCVTROWPS2BF16H: {"TCVTROWPS2BF16H", Row}, TCVTROWPS2BF16L: {"TCVTROWPS2BF16L", Row},
	TCVTROWPS2PHH: {"TCVTROWPS2PHH", Row}, TCVTROWPS2PHL: {"TCVTROWPS2PHL", Row},
	LDTILECFG: {"LDTILECFG", FixedConfig}, STTILECFG: {"STTILECFG", FixedTile}, TILERELEASE: {"TILERELEASE", FixedConfig},
}

// String returns the name in upper case, or "" for no instruction.
func (m Mnemonic) String() string {
	if int(m) < len(mnemonics) {
		return mnemonics[m].name
	}
	return ""
}

// Op returns what the instruction means to allocation, or Opaque for no instruction.
func (m Mnemonic) Op() Op {
	if int(m) < len(mnemonics) {
		return mnemonics[m].op
	}
	return Opaque
}

// ParseMnemonic finds an instruction by its name, in either case.
func ParseMnemonic(name string) (Mnemonic, bool) {
	for m := TILELOADD; m <= TILERELEASE; m++ {
		if len(name) == len(mnemonics[m].name) && strings.EqualFold(name, mnemonics[m].name) {
			return m, true
		}
	}
	return 0, false
}
