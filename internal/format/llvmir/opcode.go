package llvmir

import "strings"

// Opcode is an instruction, or a class of instructions that need not be told apart.
type Opcode uint8

// The opcodes. Those from Invoke on end a block.
const (
	notAnOpcode Opcode = iota
	Other              // has a result and leaves memory alone
	Binary             // arithmetic and comparisons, whose second operand has no type before it
	Resize             // trunc, zext, sext
	Bitcast
	Freeze
	Phi
	Select
	Alloca
	Load
	Store
	Fence
	Update // has a result and writes memory
	Call
	Pad         // starts an exception handler
	DebugRecord // #dbg_value and its kin
	UseListOrder
	Invoke // invoke, callbr
	CatchSwitch
	Branch
	Exit
)

// IsTerminator reports whether the instruction ends its block.
func (op Opcode) IsTerminator() bool { return op >= Invoke }

var keywords = [...]string{
	Other: "getelementptr fneg extractelement insertelement shufflevector extractvalue insertvalue " +
		"fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr addrspacecast",
	Binary:       "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem icmp fcmp",
	Resize:       "trunc zext sext",
	Bitcast:      "bitcast",
	Freeze:       "freeze",
	Phi:          "phi",
	Select:       "select",
	Alloca:       "alloca",
	Load:         "load",
	Store:        "store",
	Fence:        "fence",
	Update:       "atomicrmw cmpxchg va_arg",
	Call:         "call tail musttail notail",
	Pad:          "landingpad catchpad cleanuppad",
	UseListOrder: "uselistorder",
	Invoke:       "invoke callbr",
	CatchSwitch:  "catchswitch",
	Branch:       "br switch indirectbr catchret cleanupret",
	Exit:         "ret resume unreachable",
}

type keyword struct {
	word string
	op   Opcode
}

// keywordTable is a hash table with so much room that most other words, which are far more common, find an empty slot.
var keywordTable = func() (table [hashRange + 16]keyword) {
	for op, words := range keywords {
		for word := range strings.FieldsSeq(words) {
			at := hashKeyword(word)
			for table[at].op != notAnOpcode {
				at++
			}
			table[at] = keyword{word, Opcode(op)}
		}
	}
	return table
}()

// hashRange leaves room for collisions at the end of the table.
const hashRange = 1 << 10

func hashKeyword(word string) uint {
	return (uint(word[0])*97 + uint(word[len(word)-1])*13 + uint(len(word))*211) % hashRange
}

func opcodeOf(word string) Opcode {
	if len(word) < len("or") || word[0] < 'a' {
		return notAnOpcode
	}
	at := hashKeyword(word)
	for keywordTable[at].op != notAnOpcode && keywordTable[at].word != word {
		at++
	}
	return keywordTable[at].op
}

// isModifier reports whether word can stand between an opcode and its first operand.
func isModifier(word string) bool {
	switch word {
	case "call", "volatile", "atomic", "elementwise", "inbounds", "inrange", "nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "samesign",
		"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc":
		return true
	}
	return false
}
