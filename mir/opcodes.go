package mir

import "strings"

// Kind says what an instruction means to tile allocation.
type Kind uint8

// The kinds of instruction. A tile kind covers both the pseudo and the real opcode.
const (
	Other        Kind = iota
	Phi               // value, block, value, block, ...
	Copy              // source
	ImplicitDef       // defines an undefined value
	Debug             // has no effect on the generated code
	Label             // EH_LABEL
	FrameSetup        // starts a call sequence
	FrameDestroy      // ends a call sequence
	Call              // anything that may use the tile unit itself
	Escape            // may leave the block along an edge that no operand can redirect
	Branch            // conditional jump
	Jump              // unconditional jump
	IndirectJump      // through a jump table or a block address
	Return            // return or tail call
	TileLoad          // rows, colsb, address
	TileStore         // rows, colsb, address, tile
	TileZero          // rows, colsb
	TileDot           // M, N, K, accumulator, A, B
	TileRow           // rows, colsb, tile, index
	LoadConfig        // address
	StoreConfig       // address
	Release           // tilerelease
)

// AddressOperands is the number of operands in an address: base, scale, index, displacement and segment.
const AddressOperands = 5

// IsTile reports whether the kind uses the tile unit.
func (k Kind) IsTile() bool { return k >= TileLoad }

// IsTerminator reports whether only other terminators may follow in the block.
func (k Kind) IsTerminator() bool { return Branch <= k && k <= Return }

// ShapeOperands returns how many shape registers lead the operands of the kind's pseudos.
// The real opcode has the operands that follow them.
func (k Kind) ShapeOperands() int {
	switch k {
	case TileLoad, TileStore, TileZero, TileRow:
		return 2
	case TileDot:
		return 3
	}
	return 0
}

// TileOperands returns where the tile sources lie among the operands of the kind's real opcodes.
func (k Kind) TileOperands() (first, count int) {
	switch k {
	case TileStore:
		return AddressOperands, 1
	case TileRow:
		return 0, 1
	case TileDot:
		return 0, 3
	}
	return 0, 0
}

// DefinesTile reports whether the kind's result is a tile.
func (k Kind) DefinesTile() bool { return k == TileLoad || k == TileZero || k == TileDot }

var realOperandCount = [...]int{
	TileLoad: AddressOperands, TileStore: AddressOperands + 1, TileDot: 3, TileRow: 2,
	LoadConfig: AddressOperands, StoreConfig: AddressOperands, Release: 0,
}

type amxOpcode struct {
	kind Kind
	real string
}

// amxOpcodes lists the real opcodes. The pseudo of X is PXV, and one that takes an address has a twin X_EVEX.
var amxOpcodes = [...]amxOpcode{
	{TileLoad, "TILELOADD"}, {TileLoad, "TILELOADDT1"}, {TileLoad, "TILELOADDRS"}, {TileLoad, "TILELOADDRST1"},
	{TileStore, "TILESTORED"},
	{TileZero, "TILEZERO"},
	{TileDot, "TDPBSSD"}, {TileDot, "TDPBSUD"}, {TileDot, "TDPBUSD"}, {TileDot, "TDPBUUD"},
	{TileDot, "TDPBF16PS"}, {TileDot, "TDPFP16PS"},
	{TileDot, "TCMMIMFP16PS"}, {TileDot, "TCMMRLFP16PS"},
	{TileDot, "TDPBF8PS"}, {TileDot, "TDPBHF8PS"}, {TileDot, "TDPHBF8PS"}, {TileDot, "TDPHF8PS"},
	{TileDot, "TMMULTF32PS"},
	{TileRow, "TILEMOVROWrte"}, {TileRow, "TILEMOVROWrti"},
	{TileRow, "TCVTROWD2PSrte"}, {TileRow, "TCVTROWD2PSrti"},
	{TileRow, "TCVTROWPS2BF16Hrte"}, {TileRow, "TCVTROWPS2BF16Hrti"},
	{TileRow, "TCVTROWPS2BF16Lrte"}, {TileRow, "TCVTROWPS2BF16Lrti"},
	{TileRow, "TCVTROWPS2PHHrte"}, {TileRow, "TCVTROWPS2PHHrti"},
	{TileRow, "TCVTROWPS2PHLrte"}, {TileRow, "TCVTROWPS2PHLrti"},
	{LoadConfig, "LDTILECFG"}, {StoreConfig, "STTILECFG"}, {Release, "TILERELEASE"},
}

// IsPseudo reports whether the instruction is a tile pseudo, which names its shapes.
func (in *Instr) IsPseudo() bool { return in.amx != 0 && in.amx%2 == 0 }

// RealOpcode returns the real opcode of a tile instruction, or "" for any other.
func (in *Instr) RealOpcode() string {
	if in.amx == 0 {
		return ""
	}
	return amxOpcodes[(in.amx-1)/2].real
}

// PseudoOpcode returns LLVM 22's pseudo for a real tile opcode.
func PseudoOpcode(real string) string { return "P" + strings.Replace(real, "rt", "rr", 1) + "V" }

type opcodeInfo struct {
	kind Kind
	amx  uint8
}

var namedOpcodes = indexOpcodes()

func indexOpcodes() map[string]opcodeInfo {
	index := map[string]opcodeInfo{}
	for kind, names := range map[Kind]string{
		Phi: "PHI", Copy: "COPY", ImplicitDef: "IMPLICIT_DEF", Label: "EH_LABEL",
		Debug:        "DBG_VALUE DBG_VALUE_LIST DBG_INSTR_REF DBG_PHI DBG_LABEL",
		FrameSetup:   "ADJCALLSTACKDOWN64 ADJCALLSTACKDOWN32",
		FrameDestroy: "ADJCALLSTACKUP64 ADJCALLSTACKUP32",
		Call: "TLS_addr64 TLS_addrX32 TLS_base_addr64 TLS_base_addrX32 TLS_desc64 TLSCall_64 STATEPOINT PATCHPOINT " +
			"XRSTOR XRSTOR64 XRSTORS XRSTORS64 PATCHABLE_EVENT_CALL PATCHABLE_TYPED_EVENT_CALL",
		Escape:       "INLINEASM_BR XBEGIN_4 EH_SjLj_Setup FAULTING_OP CATCHRET CLEANUPRET",
		Branch:       "JCC_1 JCC_2 JCC_4",
		Jump:         "JMP_1 JMP_2 JMP_4",
		IndirectJump: "JMP64r JMP64m JMP64r_NT JMP64m_NT JMP64r_REX JMP64m_REX",
		Return:       "RET RET64 RETQ RETI64 RET32 IRET IRET64 LRET64 EH_RETURN64 PATCHABLE_RET PATCHABLE_TAIL_CALL",
	} {
		for name := range strings.FieldsSeq(names) {
			index[name] = opcodeInfo{kind: kind}
		}
	}
	for row, opcode := range amxOpcodes {
		real, pseudo := opcodeInfo{opcode.kind, uint8(2*row + 1)}, opcodeInfo{opcode.kind, uint8(2*row + 2)}
		index[opcode.real] = real
		if realOperandCount[opcode.kind] >= AddressOperands {
			index[opcode.real+"_EVEX"] = real
		}
		if opcode.kind <= LoadConfig {
			index[PseudoOpcode(opcode.real)], index["P"+opcode.real+"V"] = pseudo, pseudo
		}
	}
	return index
}

// classify takes an instruction's text from its opcode on.
func classify(opcode, text string) opcodeInfo {
	// The bulk is ADD64rr and its like, which a glance tells from any opcode below.
	if opcode[len(opcode)-1] >= 'a' && strings.IndexByte("CEIJPT", opcode[0]) < 0 {
		return opcodeInfo{}
	}
	if info, ok := namedOpcodes[opcode]; ok {
		return info
	}
	switch {
	case strings.HasPrefix(opcode, "TCRETURN"), strings.HasPrefix(opcode, "TAILJMP"), strings.HasPrefix(opcode, "INDIRECT_THUNK_TCRETURN"):
		return opcodeInfo{kind: Return}
	case strings.HasPrefix(opcode, "CALL"):
		return opcodeInfo{kind: Call}
	case opcode == "INLINEASM":
		// Assembly that spells out tile instructions is believed even if it declares no clobber.
		if lower := strings.ToLower(text); strings.Contains(lower, "tmm") || strings.Contains(lower, "tile") {
			return opcodeInfo{kind: Call}
		}
	case opcode[len(opcode)-1] < 'a' || strings.Contains(opcode, "CALL"):
		if strings.Contains(text, "csr_") || strings.Contains(text, "CustomRegMask") {
			return opcodeInfo{kind: Call}
		}
	}
	return opcodeInfo{}
}

// MayWriteMemory reports whether memory may differ after the instruction. It errs towards true.
// A volatile or atomic load counts, since it may be how another thread's writes become visible.
func (in *Instr) MayWriteMemory() bool {
	switch in.Kind {
	case Phi, Copy, ImplicitDef, Debug, Label, FrameSetup, FrameDestroy, Branch, Jump, IndirectJump, TileLoad, TileZero, TileDot, TileRow:
		return false
	case Other:
	default:
		return true
	}
	opcode := in.Opcode()
	if _, access, ok := strings.Cut(in.raw[in.start:], ":: ("); ok {
		for _, effect := range [...]string{"store", "volatile", "monotonic", "acquire", "seq_cst"} {
			if strings.Contains(access, effect) {
				return true
			}
		}
	}
	for _, prefix := range [...]string{"CMP8", "CMP16", "CMP32", "CMP64", "TEST", "LEA16", "LEA32", "LEA64", "CMOV", "PREFETCH",
		"SUBREG_TO_REG", "INSERT_SUBREG", "EXTRACT_SUBREG", "REG_SEQUENCE", "KILL", "FAKE_USE", "CDQ", "CQO", "CWD", "SETB_C"} {
		if strings.HasPrefix(opcode, prefix) {
			return false
		}
	}
	for _, part := range [...]string{"XCHG", "XADD", "PUSH", "POP2", "MASKMOVDQU", "MOVDIR", "ENQCMD", "ASM"} {
		if strings.Contains(opcode, part) {
			return true
		}
	}
	// An x86 opcode's first lower-case letter says where its result goes: r or k for a register.
	if form := strings.IndexFunc(opcode, func(r rune) bool { return r >= 'a' }); form >= 0 {
		return opcode[form] != 'r' && opcode[form] != 'k'
	}
	return !strings.Contains(opcode, "SET0") && !strings.Contains(opcode, "SETALLONES")
}
