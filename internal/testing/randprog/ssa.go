package randprog

// function is the abstract program that both writers translate: scalar and tile code in SSA form.
type function struct {
	symbol   string
	features Features
	blocks   []*block // in layout order
	values   int      // IDs are below this
	runs     [][3]int // arguments m, n and k

	linkage string // with a space after it, or empty
	unwinds bool   // it has landing pads
	resumes bool   // an exception may leave it
	escapes bool   // a global holds its address
	callees []*function
	support text // the IR of its globals and helpers
}

type block struct {
	id           int
	phis, code   []*value // code ends with a terminator
	preds        []*block // each once, in the order of a phi's arguments
	succs        []*block // a switch may name one several times
	flagsLiveIn  bool
	fallsThrough bool // if its last successor comes next in the layout
}

// value is an instruction and its result.
type value struct {
	op       op
	kind     kind
	args     []*value
	imm      int
	variant  int // which of several spellings or sibling instructions
	pred     predicate
	template string // IR, in which {0} is the first argument, {name0} that without its type, and {to0} the first successor

	id       int
	block    *block
	replaced *value // a phi that merges only one value is that value
	needed   bool
}

// kind is the type of a value.
type kind uint8

const (
	noKind      kind = iota
	wordKind         // 32 bits
	shapeKind        // 16 bits
	strideKind       // 64 bits
	pointerKind      // into one of the two buffers
	tileKind
	flagsKind
	exceptionKind
)

// op is what a value does. The comments list the arguments; imm is the displacement of every memory access.
type op uint8

const (
	opParam op = iota // number imm
	opConst           // imm
	opUndefined
	opPhi
	opSum        // a, b
	opAdd        // a, with imm
	opMultiply   // a, with imm
	opAnd        // a, with imm
	opShiftLeft  // a, by imm
	opShiftRight // shape, by imm
	opNarrow     // word
	opWiden      // shape
	opOffset     // pointer, word
	opLoadByte   // pointer
	opCompare    // a, and b or else imm
	opSelect     // flags, if pred holds, if not

	opTileLoad   // rows, colsb, pointer, stride
	opTileZero   // rows, colsb
	opDot        // m, n, k, c, a, b
	opTileCopy   // tile
	opVectorLoad // pointer
	opVectorZero
	opVectorSum // tile, tile
	opKeyedPage
	opPureIR // by template

	// From here on, instructions have effects.
	opTileStore    // rows, colsb, pointer, stride, tile
	opVectorStore  // pointer, tile
	opElementStore // pointer, tile: stores its first element
	opWordStore    // pointer, word
	opFill         // pointer: calls memset
	opCall
	opAsmClobber
	opByteAssembly
	opStackSave
	opAllocate     // a word that adds to the size
	opStackRestore // pointer
	opSetKeys      // to imm
	opClearLine    // pointer
	opEffectIR     // by template

	opJump
	opBranch // flags; to the first successor if pred holds, which has odds of imm in 256
	opSwitch // index of the successor
	opReturn
	opTailCall
	opComputedGoto // index of the successor
	opInvoke       // by template; the second successor is the landing pad
	opExitIR       // any other terminator, by template
)

func (o op) hasEffect() bool { return o >= opTileStore }

// predicate is an unsigned comparison.
type predicate uint8

const (
	below predicate = iota
	equal
	notEqual
	above
)

// dots are the dot products that the emulator executes, by variant.
var dots = []string{"tdpbssd", "tdpbsud", "tdpbusd", "tdpbuud", "tdpbf16ps", "tdpfp16ps"}

const (
	targetFeatures = "+avx2,+amx-tile,+amx-int8,+amx-bf16,+amx-fp16"
	fillByte       = 0xa7
	fillLength     = 200
)
