package irformat

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// frame writes the stack slots, and the addresses within the config memory.
func (e *Emitter) frame() {
	if e.allocation.Slots == 0 && e.allocation.ConfigBytes == 0 {
		return
	}
	alignment := " x i8], align " + strconv.Itoa(slotAlignment(e.IR))
	if e.config == "" && e.allocation.ConfigBytes > 0 {
		e.line(e.configName, " = alloca [", strconv.Itoa(e.allocation.ConfigBytes), alignment)
	}
	for slot := range tileir.Slot(e.allocation.Slots) {
		e.line(e.slot(slot), " = alloca [", strconv.Itoa(palette.TileBytes), alignment)
	}
	for offset, used := range e.offsets {
		if used && offset > 0 {
			e.line(e.configByte(tileir.ConfigOffset(offset)), " = getelementptr i8, ptr ", e.configName, ", i64 ", strconv.Itoa(offset))
		}
	}
}

// slotAlignment is that of a cache line, where the function can have it for nothing but a frame pointer.
// A coroutine's frame comes from the heap, and a realigned frame that also grows at run time takes a base register.
func slotAlignment(ir *llvmir.Function) int {
	const cacheLine, usual = 64, 16
	for _, attribute := range [...]string{"presplitcoroutine", `"no-realign-stack"`} {
		if _, has := ir.Attribute(ir.Attributes(), attribute); has {
			return usual
		}
	}
	for i := range ir.Instrs {
		in := &ir.Instrs[i]
		if in.Op != llvmir.Alloca {
			continue
		}
		_, rest := ir.Cut(in.Operands)
		count, _ := ir.Cut(rest)
		if in.Block != 0 || !count.Empty() && ir.Tokens[count.End-1].Kind == llvmir.Local {
			return usual
		}
	}
	return cacheLine
}

func (e *Emitter) slot(s tileir.Slot) string { return e.prefix + "slot" + strconv.Itoa(int(s)) }

func (e *Emitter) configByte(offset tileir.ConfigOffset) string {
	if offset == 0 {
		return e.configName
	}
	return e.prefix + "config." + strconv.Itoa(int(offset))
}

func (e *Emitter) name(v tileir.Value) string {
	if int(v) < len(e.Model.Values) {
		return e.values[v].text
	}
	return e.prefix + strconv.Itoa(int(v)-len(e.Model.Values))
}

// size returns an operand of type i8.
func (e *Emitter) size(s tileir.Size) string {
	n, isConstant := s.Constant()
	if v := s.Value(); !isConstant && int(v) < len(e.Model.Values) && e.Model.Values[v].Kind == tileir.Constant {
		n, isConstant = e.Model.Values[v].Number, true
	}
	if isConstant {
		return strconv.Itoa(int(int8(n)))
	}
	return e.name(s.Value())
}

func (e *Emitter) typeOf(s tileir.Size) string {
	v := int(s.Value())
	switch {
	case v >= len(e.Model.Values) && e.newTypes[v-len(e.Model.Values)] != "":
		return e.newTypes[v-len(e.Model.Values)]
	case v > 0 && v < len(e.Model.Values) && e.Model.Values[v].Kind != tileir.Constant:
		return e.values[v].typ
	}
	return "i8"
}

func (e *Emitter) newTest() string {
	e.tests++
	return e.prefix + "test" + strconv.Itoa(e.tests)
}

var registerOperands = [palette.Tiles]string{"i8 0", "i8 1", "i8 2", "i8 3", "i8 4", "i8 5", "i8 6", "i8 7"}

// call writes a call of a fixed-register intrinsic, after the name of its result, if any.
func (e *Emitter) call(result string, m tileir.Mnemonic, arguments ...string) {
	intrinsic := llvmir.Intrinsic{Mnemonic: m, Form: llvmir.Fixed}
	e.result.Intrinsics.Add(intrinsic)
	e.line()
	if result != "" {
		e.write(result, " = ")
	}
	e.write("call ", intrinsic.Result(), " @", intrinsic.Name(), "(")
	e.write(arguments...)
	e.write(")", e.bundle, e.location)
}

// edits writes edits that stand together. The cold ones get a block of their own.
func (e *Emitter) edits(here *stretch, edits []tileir.Edit) {
	for i := range edits {
		edit, start := &edits[i], e.out.Len()
		if edit.Kind == tileir.Guard {
			here.guards++
			e.guard(e.label(*here), edits[i+1:])
		} else {
			e.edit(here.from, edit)
		}
		if e.KeepSpans {
			e.result.Spans[edit] = llvmir.Span{Start: int32(min(start+len("\n  "), e.out.Len())), End: int32(e.out.Len())}
		}
		if (edit.Cold || edit.Kind == tileir.Guard) && (i+1 == len(edits) || !edits[i+1].Cold) {
			e.line("br label ", e.label(*here))
			e.startBlock(e.label(*here))
		}
	}
}

func (e *Emitter) guard(next string, following []tileir.Edit) {
	e.line("br i1 ", e.miss, ", label ", next, ".miss, label ", next, e.location)
	for i := 0; i < len(following) && following[i].Cold; i++ {
		if kind := following[i].Kind; kind == tileir.LoadConfig || kind == tileir.LoadConstantConfig {
			e.write(`, !prof !{!"branch_weights", i32 1, i32 15}`)
			break
		}
	}
	e.startBlock(next + ".miss")
	e.miss = ""
}

// Slots and the config are cleared and copied as vectors, since llvm.memset and llvm.memcpy may become calls.
const (
	slotVector   = "<128 x i64>"
	configVector = "<8 x i64>"
	slotStride   = ", i64 64"
)

func (e *Emitter) edit(b graph.Node, edit *tileir.Edit) {
	dst := registerOperands[edit.Dst]
	switch edit.Kind {
	case tileir.Run:
		e.run(e.Instr(tileir.Position{Block: tileir.BlockID(b), Index: edit.At}), edit)
	case tileir.Repeat:
		e.run(e.Instr(edit.Of), edit)
	case tileir.ZeroTile:
		e.call("", tileir.TILEZERO, dst)
	case tileir.Spill:
		e.call("", tileir.TILESTORED, registerOperands[edit.Srcs[0]], ", ptr ", e.slot(edit.To), slotStride)
	case tileir.Reload:
		e.call("", tileir.TILELOADD, dst, ", ptr ", e.slot(edit.From), slotStride)
	case tileir.ClearSlot:
		e.line("store ", slotVector, " zeroinitializer, ptr ", e.slot(edit.To), ", align 16")
	case tileir.CopySlot:
		e.tests++
		bytes := e.prefix + "bytes" + strconv.Itoa(e.tests)
		e.line(bytes, " = load ", slotVector, ", ptr ", e.slot(edit.From), ", align 16")
		e.line("store ", slotVector, " ", bytes, ", ptr ", e.slot(edit.To), ", align 16")
	case tileir.ClearConfig:
		e.line("store ", configVector, " zeroinitializer, ptr ", e.configName, ", align 16")
	case tileir.SetByte:
		e.setByte(edit.Offset, edit.Sizes[0])
	case tileir.SetEntry:
		for i, offset := range tileir.EntryOffsets(edit.Dst) {
			e.setByte(offset, edit.Sizes[i])
		}
	case tileir.Expect:
		e.expect(edit)
	case tileir.LoadConfig:
		e.call("", tileir.LDTILECFG, "ptr ", e.configByte(edit.Offset))
	case tileir.LoadConstantConfig:
		e.call("", tileir.LDTILECFG, "ptr @", constantName(e.ConstantPrefix, &e.allocation.Constants[edit.Constant]))
	case tileir.StoreConfig:
		e.call("", tileir.STTILECFG, "ptr ", e.configByte(edit.Offset))
	case tileir.Release:
		e.call("", tileir.TILERELEASE)
	default:
		e.compute(edit)
	}
}

// run writes a tile instruction of the program, with its own debug location.
func (e *Emitter) run(instr int32, edit *tileir.Edit) {
	a, outer := e.accessOf(instr), e.location
	e.location = e.IR.Location(&e.IR.Instrs[instr])
	dst, source := registerOperands[edit.Dst], registerOperands[edit.Srcs[0]]
	switch a.mnemonic.Op() {
	case tileir.Zero:
		e.call("", a.mnemonic, dst)
	case tileir.Load:
		e.call("", a.mnemonic, dst, ", ptr ", a.first, ", i64 ", a.second)
	case tileir.Store:
		e.call("", a.mnemonic, source, ", ptr ", a.first, ", i64 ", a.second)
	case tileir.Dot:
		e.call("", a.mnemonic, dst, ", ", registerOperands[edit.Srcs[1]], ", ", registerOperands[edit.Srcs[2]])
	case tileir.Row:
		e.call(e.IR.Instrs[instr].Name, a.mnemonic, source, ", i32 ", a.first)
	}
	e.location = outer
}

func (e *Emitter) setByte(offset tileir.ConfigOffset, s tileir.Size) {
	e.line("store i8 ", e.size(s), ", ptr ", e.configByte(offset))
}

func (e *Emitter) expect(edit *tileir.Edit) {
	test := e.newTest()
	e.line(test, ".is = load i8, ptr ", e.configByte(edit.Offset))
	e.line(test, " = icmp ne i8 ", test, ".is, ", e.size(edit.Sizes[0]))
	if e.miss != "" {
		e.line(test, ".or = or i1 ", e.miss, ", ", test)
		test += ".or"
	}
	e.miss = test
}

func (e *Emitter) compute(edit *tileir.Edit) {
	result, x := e.name(edit.Results[0]), e.size(edit.Sizes[0])
	switch edit.Kind {
	case tileir.LowByte:
		// The value may be poison on a path that does not use it.
		if typ := e.typeOf(edit.Sizes[0]); typ != "i8" {
			e.line(result, ".low = trunc ", typ, " ", x, " to i8")
			x = result + ".low"
		}
		e.line(result, " = freeze i8 ", x)
	case tileir.Move:
		// A bitcast would say the same, but LLVM miscompiles a phi between two that change no type.
		e.line(result, " = or i8 ", x, ", 0")
	case tileir.Quarter:
		e.line(result, " = lshr i8 ", x, ", 2")
	case tileir.Clamp:
		for i, limit := range [...]int{palette.MaxRows, palette.MaxColsb} {
			name := e.name(edit.Results[i])
			e.line(name, ".less = add i8 ", e.size(edit.Sizes[i]), ", -1")
			e.line(name, ".fits = icmp ult i8 ", name, ".less, ", strconv.Itoa(limit))
		}
		e.line(result, ".valid = and i1 ", result, ".fits, ", e.name(edit.Results[1]), ".fits")
		for i, v := range edit.Results {
			e.line(e.name(v), " = select i1 ", result, ".valid, i8 ", e.size(edit.Sizes[i]), ", i8 0")
		}
	case tileir.FirstTrip:
		e.line(result, " = or ", e.values[edit.Original].typ, " ", e.name(e.allocation.Operands[edit.FirstOperand]), ", 0")
	case tileir.Recompute:
		f, operands := e.formulas[e.Model.At(edit.Of).Formula-1], e.allocation.Operands[edit.FirstOperand:]
		for i := range f.count {
			if f.operands[i] == "" {
				f.operands[i], operands = e.name(operands[0]), operands[1:]
			}
		}
		e.line(result, " = ")
		e.formula(&f)
	}
}

func (e *Emitter) formula(f *formula) {
	a, b := f.operands[0], f.operands[1]
	switch f.opcode {
	case "trunc", "zext", "sext":
		e.write(f.opcode, " ", f.typ, " ", a, " to ", f.result)
	case "freeze":
		e.write("freeze ", f.typ, " ", a)
	case "select":
		e.write("select i1 ", a, ", ", f.typ, " ", b, ", ", f.typ, " ", f.operands[2])
	case "call":
		e.write("call ", f.typ, " @", f.detail, "(", f.typ, " ", a, ", ", f.typ, " ", b, ")")
	case "icmp":
		e.write("icmp ", f.detail, " ", f.typ, " ", a, ", ", b)
	default:
		e.write(f.opcode, " ", f.typ, " ", a, ", ", b)
	}
}
