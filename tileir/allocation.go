package tileir

import (
	"iter"

	"github.com/tilecfg/tilecfg/palette"
)

// Allocation is the code that takes the place of a function's tile instructions.
//
// A client emits each of its blocks in order, with the edits before the instructions that they name.
// It drops every instruction of its own from [Copy] to [Row], and its tile phis: the edits stand for them.
type Allocation struct {
	// Blocks is indexed by BlockID. A block that cannot be reached has no edits.
	Blocks []BlockEdits
	// Slots counts the stack slots for tiles, each of palette.TileBytes.
	Slots int
	// ConfigBytes is the size of the config memory, a stack slot unless the border is SharedConfig. It may be 0.
	ConfigBytes int
	// Constants are the configs that LoadConstantConfig loads.
	Constants []palette.Config
	// Values bounds the integers that the edits define. Theirs are numbered after the function's own.
	Values int
	// Operands holds the operands of all Recompute edits.
	Operands []Value

	// SameLoad reports whether two loads are spelled alike. It is set where the edits have been read back from
	// emitted code, in which such loads cannot be told apart.
	SameLoad func(a, b Position) bool
	// Locate gives the place in the emitted code of an edit that has been read back, for the prover's messages. It may be nil.
	Locate func(edit Handle) Place
}

// BlockEdits is the new code of a block.
type BlockEdits struct {
	// Params are new phis of sizes.
	Params []Value
	// Edits are sorted by At.
	Edits []Edit
	// Succs is in the order of the block's own.
	Succs []EdgeEdits
}

// EdgeEdits is the new code of an edge. If the block has no other edge, it can go just before the terminators.
type EdgeEdits struct {
	// Args are the values of the target's new Params. They are defined by the end of the block.
	Args  []Value
	Edits []Edit
}

// Unknown is the position of no instruction.
var Unknown = Position{Block: -1}

// Reg is N in tmmN.
type Reg uint8

// Slot is a stack slot for a tile, counted from 0. Its rows are palette.MaxColsb bytes apart.
type Slot int32

// ConfigOffset is a byte of the config memory. The first palette.ConfigSize are the config itself.
type ConfigOffset uint8

const (
	// PaletteOffset is the palette byte. It is 0 where a guard must not take the config for loaded.
	PaletteOffset ConfigOffset = palette.IDOffset
	// UsedOffset is a byte that says whether any config has been loaded during this call.
	UsedOffset ConfigOffset = palette.ConfigSize
	// SavedOffset is where the border RestoreConfig keeps the config that it found.
	SavedOffset ConfigOffset = palette.ConfigSize
)

// EntryOffsets returns where the rows and the colsb of a register lie.
// A valid colsb fits in its low byte, so the high one always stays zero.
func EntryOffsets(r Reg) [2]ConfigOffset {
	return [2]ConfigOffset{ConfigOffset(palette.RowsOffset(int(r))), ConfigOffset(palette.ColsbOffset(int(r)))}
}

// Size is an operand of an edit: a constant, or the low byte of an integer.
type Size int32

// ConstantSize returns a constant.
func ConstantSize(n uint16) Size { return ^Size(n) }

// SizeOf returns the low byte of v.
func SizeOf(v Value) Size { return Size(v) }

// Constant returns the size if it is a constant.
func (s Size) Constant() (n uint16, ok bool) { return uint16(^s), s < 0 }

// Value returns the integer whose low byte the size is, or NoValue for a constant.
func (s Size) Value() Value { return Value(max(s, 0)) }

// Edit is one step of new code. Its Kind says which fields count.
type Edit struct {
	Kind EditKind
	// Cold puts the edit behind the last Guard, which skips it if every Expect was met.
	Cold bool
	// Dst is the tile register that the edit writes or configures, and Srcs are those that it reads.
	Dst  Reg
	Srcs [3]Reg
	// Offset is where in the config memory the edit reads or writes.
	Offset ConfigOffset
	// At is the index of the instruction that the edit precedes or, for Run, replaces. Edits after a Run may have its At. On an edge it is not used.
	At int32
	// From and To are the slots that the edit reads and writes.
	From, To Slot
	// Of is the instruction of the function that the edit does again. In a Recompute that has been read back
	// it may be Unknown: the edit then stands for any arithmetic that cannot fault.
	Of Position
	// Results are the new integers that the edit defines.
	Results [2]Value
	Sizes   [2]Size
	// Original is the integer of the function that Results[0] is an early guess at.
	Original Value
	// FirstOperand is where the operands of a Recompute start in Allocation.Operands.
	FirstOperand int32
	// Constant indexes Allocation.Constants.
	Constant int32
	// Handle is for Allocation.Locate.
	Handle Handle
}

// EditKind says what an edit does.
type EditKind uint8

const (
	// Run does the tile instruction At, with its result in Dst and its tiles in Srcs.
	Run EditKind = iota
	// Repeat does the load Of, into Dst.
	Repeat
	// ZeroTile is tilezero of Dst.
	ZeroTile
	// Spill is tilestored of Srcs[0] to the slot To.
	Spill
	// Reload is tileloadd of the slot From into Dst.
	Reload
	// ClearSlot zeroes the slot To with ordinary stores, on a path where the CPU may have no tile unit.
	ClearSlot
	// CopySlot copies the slot From to the slot To in the same way.
	CopySlot

	// LowByte sets Results[0] to Sizes[0], an integer of any width. Only LowByte reads the function's own integers as sizes.
	LowByte
	// Move sets Results[0] to Sizes[0].
	Move
	// Quarter sets Results[0] to Sizes[0] / 4.
	Quarter
	// Clamp sets Results to Sizes if those are 1 to 16 and 1 to 64, and else to zeros. A constant among them is in range.
	Clamp
	// Recompute does the Pure instruction Of into Results[0], with an operand from FirstOperand on for each of its Args.
	Recompute
	// FirstTrip sets Results[0] to all of the one operand at FirstOperand, with which a loop's phi, Original, is going to start.
	FirstTrip

	// ClearConfig zeroes the first palette.ConfigSize bytes of the config memory.
	ClearConfig
	// SetByte stores Sizes[0] at Offset.
	SetByte
	// SetEntry stores Sizes at the EntryOffsets of Dst.
	SetEntry
	// Expect compares the byte at Offset with Sizes[0]. One or more come just before each Guard.
	Expect
	// Guard branches around the Cold edits that follow it if all those bytes were equal.
	Guard
	// LoadConfig is ldtilecfg of the config memory at Offset.
	LoadConfig
	// LoadConstantConfig is ldtilecfg of a Constant in read-only data.
	LoadConstantConfig
	// StoreConfig is sttilecfg to the config memory at Offset.
	StoreConfig
	// Release is tilerelease.
	Release
)

var editNames = [...]string{
	"run", "repeat", "zero", "spill", "reload", "clear-slot", "copy-slot",
	"low-byte", "move", "quarter", "clamp", "recompute", "first-trip",
	"clear-config", "set-byte", "set-entry", "expect", "guard", "load-config", "load-constant-config", "store-config", "release",
}

// String returns the kind's name in lower case.
func (k EditKind) String() string {
	if int(k) < len(editNames) {
		return editNames[k]
	}
	return "invalid"
}

// Computes reports whether the edit is integer arithmetic.
func (k EditKind) Computes() bool { return LowByte <= k && k <= FirstTrip }

// IsAMX reports whether the edit faults on a CPU without a tile unit.
func (k EditKind) IsAMX() bool { return k <= Reload || LoadConfig <= k && k <= Release }

// Border returns the border that the edits show, for checking code whose border is not known. It cannot tell SharedConfig.
func (a *Allocation) Border() Border {
	for _, edit := range a.All() {
		if edit.Kind == StoreConfig && edit.Offset == SavedOffset {
			return RestoreConfig
		}
		if edit.Kind == StoreConfig {
			return KeepConfig
		}
	}
	return ReleaseConfig
}

// All yields each edit with its block, or with the block that its edge leaves.
func (a *Allocation) All() iter.Seq2[BlockID, *Edit] {
	return func(yield func(BlockID, *Edit) bool) {
		for b := range BlockID(len(a.Blocks)) {
			block := &a.Blocks[b]
			for edits, succ := block.Edits, 0; ; edits, succ = block.Succs[succ].Edits, succ+1 {
				for i := range edits {
					if !yield(b, &edits[i]) {
						return
					}
				}
				if succ == len(block.Succs) {
					break
				}
			}
		}
	}
}
