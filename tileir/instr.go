package tileir

// Instr is an instruction of the client. One that has nothing to do with tiles, shapes or writes to memory may be left out.
type Instr struct {
	Op Op
	// Mnemonic names a tile instruction in reports. It may be left out.
	Mnemonic Mnemonic
	Effects  Effects
	// Busy is about the place just before the instruction.
	Busy   Busy
	Result Value
	Args   []Value

	// Reads is the part of memory that a Load reads.
	Reads MemoryClass
	// Spares has the parts of memory that the instruction is known not to write.
	Spares MemoryClasses
	// Setup counts the instructions just before a call that prepare it. Added code goes before those.
	Setup int32
	// FlagsFrom counts back to the Pure instruction whose flags a Pure one reads, or is 0.
	FlagsFrom int32
	// Formula is equal for Pure instructions that do the same to their Args, or 0. It only guides choices.
	Formula uint32
	// Handle is the client's own, to find its instruction by.
	Handle Handle
}

// Handle means something only to the client.
type Handle int32

// Op says what an instruction means to tile allocation. The comments give its Args.
type Op uint8

const (
	// Opaque is any instruction that leaves the tile unit alone. Its Effects say what else it does.
	Opaque Op = iota
	// Nop has no effect on the generated code, like a debug record.
	Nop
	// Marker must stay at the top of its block, like a landing pad.
	Marker
	// Pure is integer arithmetic on its Args that cannot fault. It may be done again, earlier, to learn a shape.
	Pure
	// Branch ends a block. Its Args, which may be left out, are all that its condition depends on.
	Branch
	// Return leaves the function.
	Return

	// Copy gives a tile another name: tile. Of NoValue it makes an undefined tile.
	Copy
	// Zero makes a tile of zeros: rows, colsb.
	Zero
	// Load loads a tile: rows, colsb.
	Load
	// Dot adds a product to a copy of C: M, N, K, C, A, B.
	Dot
	// Store stores a tile: rows, colsb, tile.
	Store
	// Row moves a row to a vector: rows, colsb, tile.
	Row

	// FixedTile uses tile registers that the program has numbered itself, under a config of its own.
	FixedTile
	// FixedConfig is the program's own ldtilecfg or tilerelease.
	FixedConfig
)

// Effects says what an instruction does besides computing its result.
type Effects uint8

const (
	// WritesMemory means that memory may differ afterwards, or may have ended. A Store has it without saying so.
	WritesMemory Effects = 1 << iota
	// MayNotReturn means that the next instruction might never run.
	MayNotReturn
	// WipesTiles means that the tiles and the config are lost.
	WipesTiles
	// SharesConfig marks a call that is given the config memory, to a function with the border [SharedConfig].
	// The tiles are lost. The memory still says which config is loaded, if any.
	SharesConfig
	// Once marks a Load that must be neither moved nor done again.
	Once

	// Call is what the ABI lets any call do.
	Call = WritesMemory | MayNotReturn | WipesTiles
	// SharedCall is a call to a microkernel.
	SharedCall = WritesMemory | MayNotReturn | SharesConfig
)

// MemoryClass is a part of memory, below MaxMemoryClasses. Parts may overlap. A client without alias analysis uses only part 0.
type MemoryClass uint8

// MemoryClasses has a bit for each MemoryClass.
type MemoryClasses uint32

// MaxMemoryClasses bounds the parts of memory that the loads of one function can tell apart.
const MaxMemoryClasses = 32

// Changes returns the parts of memory that the instruction may change.
func (in *Instr) Changes() MemoryClasses {
	if in.Effects&WritesMemory != 0 || in.Op == Store || in.Op.IsFixed() {
		return ^in.Spares
	}
	return 0
}

// LosesTiles reports whether no tile survives the instruction.
func (in *Instr) LosesTiles() bool {
	return in.Effects&(WipesTiles|SharesConfig) != 0 || in.Op.IsFixed()
}

// MayStop reports whether the next instruction might never run.
func (in *Instr) MayStop() bool { return in.Effects&(MayNotReturn|WipesTiles|SharesConfig) != 0 }

var ops = [...]struct {
	name         string
	sizes, tiles int
}{
	Opaque: {name: "opaque"}, Nop: {name: "nop"}, Marker: {name: "marker"}, Pure: {name: "pure"},
	Branch: {name: "branch"}, Return: {name: "return"},
	Copy: {"copy", 0, 1}, Zero: {"zero", 2, 0}, Load: {"load", 2, 0}, Dot: {"dot", 3, 3}, Store: {"store", 2, 1}, Row: {"row", 2, 1},
	FixedTile: {name: "fixed-tile"}, FixedConfig: {name: "fixed-config"},
}

// String returns the op's name in lower case.
func (op Op) String() string {
	if int(op) < len(ops) {
		return ops[op].name
	}
	return "invalid"
}

// IsTerminator reports whether the op ends a block.
func (op Op) IsTerminator() bool { return op == Branch || op == Return }

// HasShape reports whether the op is a tile instruction on virtual tiles, which names their shapes.
func (op Op) HasShape() bool { return Zero <= op && op <= Row }

// MakesTile reports whether the op's result is a tile.
func (op Op) MakesTile() bool { return Copy <= op && op <= Dot }

// IsFixed reports whether the op is the program's own use of the tile unit.
func (op Op) IsFixed() bool { return op == FixedTile || op == FixedConfig }

// Arity returns how many sizes and how many tiles a tile op takes. The sizes come first.
func (op Op) Arity() (sizes, tiles int) {
	if int(op) >= len(ops) {
		return 0, 0
	}
	return ops[op].sizes, ops[op].tiles
}

// Sizes returns the Args of a tile instruction that are sizes.
func (in *Instr) Sizes() []Value { return in.Args[:ops[in.Op].sizes] }

// Tiles returns the tiles that an instruction reads.
func (in *Instr) Tiles() []Value { return in.Args[ops[in.Op].sizes:][:ops[in.Op].tiles] }

// OperandShape returns the rows and the colsb of an instruction's i-th tile, given its sizes in any form.
// The first tile, and the result, is M x N. A is M x K, and B is K/4 x N.
func OperandShape[Size any](i int, size func(index int) Size, quarter func(Size) Size) [2]Size {
	const m, n, k = 0, 1, 2
	switch i {
	case 1:
		return [2]Size{size(m), size(k)}
	case 2:
		return [2]Size{quarter(size(k)), size(n)}
	}
	return [2]Size{size(m), size(n)}
}
