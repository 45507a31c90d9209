package machine

import (
	"cmp"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/internal/format/tilefree"
	"github.com/tilecfg/tilecfg/tileir"
)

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

// amxOpcode is a real opcode. The pseudo of X is PXV, and one that takes an address has a twin X_EVEX.
type amxOpcode struct {
	kind     Kind
	mnemonic tileir.Mnemonic
	real     string
}

var amxOpcodes = listAMXOpcodes()

func listAMXOpcodes() (opcodes []amxOpcode) {
	kinds := [...]Kind{tileir.Load: TileLoad, tileir.Store: TileStore, tileir.Zero: TileZero, tileir.Dot: TileDot}
	for m := tileir.TILELOADD; m < tileir.LDTILECFG; m++ {
		if m.Op() == tileir.Row {
			opcodes = append(opcodes, amxOpcode{TileRow, m, m.String() + "rte"}, amxOpcode{TileRow, m, m.String() + "rti"})
		} else {
			opcodes = append(opcodes, amxOpcode{kinds[m.Op()], m, m.String()})
		}
	}
	return append(opcodes, amxOpcode{LoadConfig, tileir.LDTILECFG, "LDTILECFG"}, amxOpcode{StoreConfig, tileir.STTILECFG, "STTILECFG"},
		amxOpcode{Release, tileir.TILERELEASE, "TILERELEASE"})
}

// IsPseudo reports whether the instruction is a tile pseudo, which names its shapes.
func (in *Instr) IsPseudo() bool { return in.amx != 0 && in.amx%2 == 0 }

// Mnemonic returns the AMX instruction that an instruction is or stands for, or 0.
func (in *Instr) Mnemonic() tileir.Mnemonic {
	if in.amx == 0 {
		return 0
	}
	return amxOpcodes[(in.amx-1)/2].mnemonic
}

// SameOperation reports whether two tile instructions have one real opcode.
func (in *Instr) SameOperation(other *Instr) bool {
	return in.amx != 0 && (in.amx+1)/2 == (other.amx+1)/2
}

// RealOpcode returns the real opcode of one of f's tile instructions, as the LLVM that wrote f spells it.
func (f *Function) RealOpcode(in *Instr) string {
	opcode := amxOpcodes[(in.amx-1)/2].real
	if in.Kind == TileRow && f.doc.predatesLLVM22() {
		return olderSpelling(opcode)
	}
	return opcode
}

// olderSpelling ends a row instruction in rre or rri, as LLVM 20 and 21 do, and LLVM 22 does for its pseudos.
func olderSpelling(opcode string) string { return strings.Replace(opcode, "rt", "rr", 1) }

// PseudoOpcode returns LLVM 22's pseudo for a real tile opcode.
func PseudoOpcode(real string) string { return "P" + olderSpelling(real) + "V" }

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
		index[opcode.real], index[olderSpelling(opcode.real)] = real, real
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
		if mayUseTiles(text) {
			return opcodeInfo{kind: Call}
		}
	case opcode[len(opcode)-1] < 'a' || strings.Contains(opcode, "CALL"):
		if strings.Contains(text, "csr_") || strings.Contains(text, "CustomRegMask") {
			return opcodeInfo{kind: Call}
		}
	}
	return opcodeInfo{}
}

// mayUseTiles takes inline assembly from its opcode on. What spells out a tile instruction, or could hide one, is believed even if it declares no clobber.
func mayUseTiles(text string) bool {
	lower := strings.ToLower(text)
	return strings.Contains(lower, "tmm") || strings.Contains(lower, "tile") || tilefree.Assembly(symbolAt(text, '&'), "") != tilefree.Harmless
}

// symbolAt returns the name after the first sigil in a text, with its escapes undone, or "".
func symbolAt(text string, sigil byte) string {
	at := strings.IndexByte(text, sigil) + 1
	switch {
	case at == 0 || at == len(text):
		return ""
	case text[at] == '"':
		return source.Unescape(strings.Trim(text[at:skipQuoted(text, at)], `"`))
	}
	name, _, _ := strings.Cut(text[at:], ",")
	return strings.TrimSpace(name)
}

// Callee returns the symbol that a direct call names, or "".
func (f *Function) Callee(in *Instr) string {
	operands := f.ReadOperands(make([]Operand, 0, 8), in)
	if !strings.HasPrefix(in.Opcode(), "CALL") || len(operands) == 0 {
		return ""
	}
	target := in.Text(operands[0])
	if len(operands) >= AddressOperands && strings.Contains(in.Text(operands[3]), "x86-gotpcrel") {
		target = in.Text(operands[3]) // a call through the GOT, as -fno-plt makes it
	}
	return cmp.Or(symbolAt(target, '@'), symbolAt(target, '&'))
}

// Access is what the memory operands of an instruction say that it does besides loading.
type Access uint8

// The kinds of access.
const (
	Stores  Access = 1 << iota
	Ordered        // volatile or atomic
)

// Accesses reads the flags of each memory operand, which come before its size and its address.
func (in *Instr) Accesses() (found Access) {
	_, operands, more := strings.Cut(in.raw[in.start:], ":: (")
	for more {
		var operand string
		operand, operands, more = strings.Cut(operands, ", (")
		for flag := word(operand); flag != "" && flag != "from" && flag != "into" && flag != "on"; flag = word(operand) {
			switch flag {
			case "store":
				found |= Stores
			case "volatile", "syncscope", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst":
				found |= Ordered
			}
			operand = operand[skipBlanks(operand, len(flag)):]
		}
	}
	return found
}
