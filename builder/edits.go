package builder

import (
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// The frame holds the config memory, and then the slots. A size is a whole integer here, not its low byte: where it is
// used it is valid, and so equal to that byte, and an invalid one leaves its entry empty.

const wordBytes, byteBits = 8, 8

var frame = Arg{Kind: Frame}

func (e *editor) slotOffset(slot tileir.Slot) int {
	const line = 64
	return (e.allocation.ConfigBytes+line-1)/line*line + int(slot)*palette.TileBytes
}

func (e *editor) frameBytes() int { return e.slotOffset(tileir.Slot(e.allocation.Slots)) }

func tileArg(r tileir.Reg) Arg { return Arg{TileReg, int64(r)} }

func (e *editor) sizeArg(size tileir.Size) Arg {
	n, isConstant := size.Constant()
	if isConstant {
		return immediate(int64(uint8(n)))
	}
	return e.argOf(size.Value())
}

func (e *editor) apply(edit *tileir.Edit, in blockID) {
	if !edit.Cold {
		e.closeGuard()
	}
	switch {
	case edit.Kind == tileir.Run:
		e.run(&e.model.draft.blocks[in].instrs[edit.At], edit)
	case edit.Kind == tileir.Repeat:
		e.run(e.original(edit), edit)
	case edit.Kind.Computes():
		e.compute(edit)
	case edit.Kind < tileir.LowByte:
		e.moveTile(edit)
	default:
		e.configure(edit)
	}
}

func (e *editor) original(edit *tileir.Edit) *instr {
	return &e.model.draft.blocks[edit.Of.Block].instrs[edit.Of.Index]
}

func (e *editor) run(original *instr, edit *tileir.Edit) {
	in, dst, first := instr{code: original.code, mnemonic: original.mnemonic, offset: original.offset}, tileArg(edit.Dst), tileArg(edit.Srcs[0])
	switch args := original.args; in.code {
	case OpTileZero:
		in.result = dst
		e.emit(in)
	case OpTileLoad:
		in.result = dst
		e.emit(in, args[0], args[1])
	case OpTileStore:
		e.emit(in, args[0], args[1], first)
	case OpTileDot:
		in.result = dst
		e.emit(in, tileArg(edit.Srcs[1]), tileArg(edit.Srcs[2]))
	case OpTileRow:
		in.result = original.result
		e.emit(in, first, args[1])
	}
}

func (e *editor) moveTile(edit *tileir.Edit) {
	from, to, stride := e.slotOffset(edit.From), e.slotOffset(edit.To), immediate(palette.MaxColsb)
	switch edit.Kind {
	case tileir.ZeroTile:
		e.emit(instr{code: OpTileZero, mnemonic: tileir.TILEZERO, result: tileArg(edit.Dst)})
	case tileir.Spill:
		e.emit(instr{code: OpTileStore, mnemonic: tileir.TILESTORED, offset: int32(to)}, frame, stride, tileArg(edit.Srcs[0]))
	case tileir.Reload:
		e.emit(instr{code: OpTileLoad, mnemonic: tileir.TILELOADD, offset: int32(from), result: tileArg(edit.Dst)}, frame, stride)
	case tileir.ClearSlot:
		e.clear(to, palette.TileBytes)
	case tileir.CopySlot:
		for offset := 0; offset < palette.TileBytes; offset += wordBytes {
			e.store(integerBits, to+offset, e.load(integerBits, from+offset))
		}
	}
}

func (e *editor) define(in instr, args ...Arg) Arg {
	in.result = e.newReg(IntReg)
	e.emit(in, args...)
	return in.result
}

func (e *editor) load(bits int16, offset int) Arg {
	return e.define(instr{code: OpLoad, bits: bits, offset: int32(offset)}, frame)
}

func (e *editor) store(bits int16, offset int, x Arg) {
	e.emit(instr{code: OpStore, bits: bits, offset: int32(offset)}, frame, x)
}

func (e *editor) clear(start, bytes int) {
	for offset := 0; offset < bytes; offset += wordBytes {
		e.store(integerBits, start+offset, immediate(0))
	}
}

func (e *editor) move(to tileir.Value, x Arg) {
	if to != tileir.NoValue {
		e.emit(instr{code: opMove, result: e.argOf(to)}, x)
	}
}

func (e *editor) compute(edit *tileir.Edit) {
	switch result := edit.Results[0]; edit.Kind {
	case tileir.LowByte, tileir.Move:
		e.move(result, e.sizeArg(edit.Sizes[0]))
	case tileir.Quarter:
		e.emit(instr{code: OpShiftRight, result: e.argOf(result)}, e.sizeArg(edit.Sizes[0]), immediate(2))
	case tileir.Clamp:
		e.clamp(edit)
	case tileir.FirstTrip:
		e.move(result, e.argOf(e.allocation.Operands[edit.FirstOperand]))
	case tileir.Recompute:
		in := *e.original(edit)
		in.result, in.args = e.argOf(result), e.newArgs(len(in.args))
		for i := range in.args {
			in.args[i] = e.argOf(e.allocation.Operands[int(edit.FirstOperand)+i])
		}
		e.emit(in)
	}
}

func (e *editor) clamp(edit *tileir.Edit) {
	given := [2]Arg{e.sizeArg(edit.Sizes[0]), e.sizeArg(edit.Sizes[1])}
	sizes := given
	for half, limit := range [...]int64{palette.MaxRows, palette.MaxColsb} {
		fromZero := e.define(instr{code: OpAdd}, given[half], immediate(-1))
		for i, size := range sizes {
			sizes[i] = e.define(instr{code: OpSelect, relation: Below}, fromZero, immediate(limit), size, immediate(0))
		}
	}
	for i, size := range sizes {
		e.move(edit.Results[i], size)
	}
}

func (e *editor) configure(edit *tileir.Edit) {
	switch offset := int(edit.Offset); edit.Kind {
	case tileir.ClearConfig:
		e.clear(0, palette.ConfigSize)
	case tileir.SetByte:
		e.storeByte(offset, e.sizeArg(edit.Sizes[0]))
	case tileir.SetEntry:
		for half, entry := range tileir.EntryOffsets(edit.Dst) {
			e.storeByte(int(entry), e.sizeArg(edit.Sizes[half]))
		}
	case tileir.Expect:
		e.expect(e.load(byteBits, offset), e.sizeArg(edit.Sizes[0]))
	case tileir.Guard:
		e.openGuard()
	case tileir.LoadConfig:
		e.emit(instr{code: OpLoadConfig, mnemonic: tileir.LDTILECFG, offset: int32(offset)}, frame)
	case tileir.StoreConfig:
		e.emit(instr{code: OpStoreConfig, mnemonic: tileir.STTILECFG, offset: int32(offset)}, frame)
	case tileir.Release:
		e.emit(instr{code: OpRelease, mnemonic: tileir.TILERELEASE})
	}
}

func (e *editor) storeByte(offset int, x Arg) {
	if x.Kind != Immediate || !e.patchWord(offset, x.Value) {
		e.store(byteBits, offset, x)
		e.hoistStore()
	}
}

// patchWord puts a constant byte into the constant word that has just been stored around it, if there is one.
func (e *editor) patchWord(offset int, n int64) bool {
	const farthest = 32
	instrs := e.blocks[e.current].instrs
	for i := len(instrs) - 1; i >= max(len(instrs)-farthest, 0); i-- {
		in := &instrs[i]
		if in.code != OpStore || in.args[0] != frame {
			return false
		}
		shift := (offset - int(in.offset)) * byteBits
		if shift < 0 || shift >= int(in.bits) {
			continue
		}
		stored := &in.args[1]
		if stored.Kind == Immediate {
			stored.Value = stored.Value&^(0xff<<shift) | n<<shift
		}
		return stored.Kind == Immediate
	}
	return false
}

// hoistStore moves the latest store up to the arithmetic of its value. A config computes all its entries
// before it stores any, which would take up to 16 registers from a backend that may not be able to spill.
func (e *editor) hoistStore() {
	const farthest = 256
	instrs := e.blocks[e.current].instrs
	last := len(instrs) - 1
	store := instrs[last]
	for i := last - 1; i >= max(last-farthest, 0) && store.args[1].isVirtual(); i-- {
		switch in := &instrs[i]; {
		case in.result == store.args[1]:
			copy(instrs[i+2:], instrs[i+1:last])
			instrs[i+1] = store
			return
		case in.code.isArithmetic() || in.code == opMove:
		case in.code != OpStore || in.bits != byteBits || in.offset == store.offset:
			return
		}
	}
}

// expect joins several comparisons into one, of their differences with 0.
func (e *editor) expect(found, wanted Arg) {
	if e.expected[0] != (Arg{}) {
		earlier := e.define(instr{code: OpXor}, e.expected[:]...)
		found, wanted = e.define(instr{code: OpOr}, earlier, e.define(instr{code: OpXor}, found, wanted)), immediate(0)
	}
	e.expected = [2]Arg{found, wanted}
}
