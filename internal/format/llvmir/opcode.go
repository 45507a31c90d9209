package llvmir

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

func opcodeOf(word string) Opcode {
	switch word {
	case "getelementptr", "fneg", "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue",
		"fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "ptrtoaddr", "inttoptr", "addrspacecast":
		return Other
	case "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
		"fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp":
		return Binary
	case "trunc", "zext", "sext":
		return Resize
	case "bitcast":
		return Bitcast
	case "freeze":
		return Freeze
	case "phi":
		return Phi
	case "select":
		return Select
	case "alloca":
		return Alloca
	case "load":
		return Load
	case "store":
		return Store
	case "fence":
		return Fence
	case "atomicrmw", "cmpxchg", "va_arg":
		return Update
	case "call", "tail", "musttail", "notail":
		return Call
	case "landingpad", "catchpad", "cleanuppad":
		return Pad
	case "uselistorder":
		return UseListOrder
	case "invoke", "callbr":
		return Invoke
	case "catchswitch":
		return CatchSwitch
	case "br", "switch", "indirectbr", "catchret", "cleanupret":
		return Branch
	case "ret", "resume", "unreachable":
		return Exit
	}
	return notAnOpcode
}

// isModifier reports whether word can stand between an opcode and its first operand.
func isModifier(word string) bool {
	switch word {
	case "call", "volatile", "atomic", "inbounds", "inrange", "nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "samesign",
		"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc":
		return true
	}
	return false
}
