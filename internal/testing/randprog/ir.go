package randprog

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/palette"
)

const vectorType = "<256 x i32>"

var (
	irParams     = []string{"%in", "%out", "%m", "%n", "%k"}
	irTypes      = [...]string{wordKind: "i32", shapeKind: "i16", strideKind: "i64", pointerKind: "ptr", tileKind: "x86_amx", exceptionKind: "{ ptr, i32 }"}
	irPredicates = [...]string{below: "ult", equal: "eq", notEqual: "ne", above: "ugt"}
	irArithmetic = [...]string{opAdd: "add", opMultiply: "mul", opAnd: "and", opShiftLeft: "shl", opShiftRight: "lshr"}
	irLoads      = []string{"tileloadd64", "tileloaddt164"}
)

type irWriter struct {
	text
	casts       bool
	temporaries int
	symbol      string
	tables      text // of the function's computed gotos
}

func (w *irWriter) body(f *function, symbol string) {
	w.casts, w.temporaries, w.symbol = f.features.Has(VectorCasts), 0, symbol
	for _, b := range f.blocks {
		w.line("b%d:", b.id)
		for _, phi := range b.phis {
			w.phi(phi)
		}
		for _, v := range b.code {
			w.instruction(v)
		}
	}
	w.line("}")
	w.WriteString(w.tables.String())
	w.tables.Reset()
}

func (w *irWriter) phi(v *value) {
	var inputs []string
	for i, pred := range v.block.preds {
		for _, succ := range pred.succs { // IR wants an entry for each case of a switch
			if succ == v.block {
				inputs = append(inputs, fmt.Sprintf("[ %s, %%b%d ]", w.name(v.args[i]), pred.id))
			}
		}
	}
	w.define(v, "phi %s %s", w.typeOf(v), strings.Join(inputs, ", "))
}

func (w *irWriter) instruction(v *value) {
	arg := func(i int) string { return w.typed(v.args[i]) }
	switch v.op {
	case opSum, opVectorSum:
		w.define(v, "add %s, %s", arg(0), w.name(v.args[1]))
	case opAdd, opMultiply, opAnd, opShiftLeft, opShiftRight:
		w.define(v, "%s %s, %d", irArithmetic[v.op], arg(0), v.imm)
	case opNarrow:
		w.define(v, "trunc %s to i16", arg(0))
	case opWiden:
		w.define(v, "zext %s to i32", arg(0))
	case opOffset:
		w.define(v, "getelementptr i8, %s, %s", arg(0), arg(1))
	case opLoadByte:
		w.define(v, "zext i8 %s to i32", w.temporary("load i8, %s", w.address(v, 0)))
	case opSelect:
		w.define(v, "select i1 %s, %s, %s", w.condition(v), arg(1), arg(2))

	case opTileLoad:
		w.defineTile(v, irLoads[v.variant], arg(0), arg(1), w.address(v, 2), arg(3))
	case opTileZero:
		w.defineTile(v, "tilezero", arg(0), arg(1))
	case opDot:
		n, k := v.args[1], v.args[2]
		w.defineTile(v, dots[v.variant], arg(0), arg(1), arg(2),
			w.tile(v.args[3], arg(0), n), w.tile(v.args[4], arg(0), k), w.tile(v.args[5], w.quarter(v.args[5], k), n))
	case opTileStore:
		w.line("  call void @llvm.x86.tilestored64.internal(%s, %s, %s, %s, %s)",
			arg(0), arg(1), w.address(v, 2), arg(3), w.tile(v.args[4], arg(0), v.args[1]))
	case opVectorLoad:
		w.define(v, "load %s, %s, align 4", vectorType, w.address(v, 0))
	case opVectorStore, opWordStore:
		w.line("  store %s, %s, align 4", arg(1), w.address(v, 0))
	case opElementStore:
		w.line("  store i32 %s, %s", w.temporary("extractelement %s, i32 0", arg(1)), w.address(v, 0))

	case opFill:
		w.temporary("call ptr @memset(%s, i32 %d, i64 %d)", w.address(v, 0), fillByte, fillLength)
	case opCall:
		w.line("  call void @opaque()")
	case opAsmClobber:
		w.line(`  call void asm sideeffect "tilerelease", "%s~{memory}"()`, forEachTile("~{tmm%d},"))
	case opByteAssembly:
		w.line(`  call void asm sideeffect "%s", "~{memory}"()`, releaseAsData[v.variant])
	case opStackSave:
		w.define(v, "call ptr @llvm.stacksave.p0()")
	case opAllocate:
		w.define(v, "alloca i8, i32 %s, align 16", w.temporary("add %s, %d", arg(0), arrayBytes))
	case opStackRestore:
		w.line("  call void @llvm.stackrestore.p0(%s)", arg(0))
	case opSetKeys:
		w.line("  call void @llvm.x86.wrpkru(i32 %d)", v.imm)
	case opClearLine:
		w.line("  call void @llvm.x86.clzero(%s)", w.address(v, 0))
	case opPureIR, opEffectIR, opInvoke, opExitIR:
		w.fillIn(v)
	case opJump, opBranch, opSwitch, opReturn, opTailCall, opComputedGoto:
		w.terminator(v, v.block.succs)
	}
}

func (w *irWriter) terminator(v *value, succs []*block) {
	switch v.op {
	case opJump:
		w.line("  br label %%b%d", succs[0].id)
	case opBranch:
		w.line(`  br i1 %s, label %%b%d, label %%b%d, !prof !{!"branch_weights", i32 %d, i32 %d}`,
			w.condition(v), succs[0].id, succs[1].id, v.imm, 256-v.imm)
	case opSwitch:
		last := len(succs) - 1
		w.line("  switch %s, label %%b%d [", w.typed(v.args[0]), succs[last].id)
		for i, succ := range succs[:last] {
			w.line("    i32 %d, label %%b%d", i, succ.id)
		}
		w.line("  ]")
	case opComputedGoto:
		w.computedGoto(v, succs)
	case opTailCall:
		w.line("  tail call void @opaque()\n  ret void")
	default:
		w.line("  ret void")
	}
}

func (w *irWriter) computedGoto(v *value, succs []*block) {
	var entries, labels []string
	for _, succ := range succs {
		entries = append(entries, fmt.Sprintf("ptr blockaddress(@%s, %%b%d)", w.symbol, succ.id))
		labels = append(labels, fmt.Sprintf("label %%b%d", succ.id))
	}
	table := fmt.Sprintf("@%s.table%d", w.symbol, v.id)
	w.tables.line("%s = internal constant [%d x ptr] [%s]", table, len(succs), strings.Join(entries, ", "))
	entry := w.temporary("getelementptr ptr, ptr %s, %s", table, w.typed(v.args[0]))
	w.line("  indirectbr ptr %s, [%s]", w.temporary("load ptr, ptr %s", entry), strings.Join(labels, ", "))
}

func (w *irWriter) fillIn(v *value) {
	line := v.template
	for i, arg := range v.args {
		line = strings.ReplaceAll(line, fmt.Sprintf("{%d}", i), w.typed(arg))
		line = strings.ReplaceAll(line, fmt.Sprintf("{name%d}", i), w.name(arg))
	}
	for i, succ := range v.block.succs {
		line = strings.ReplaceAll(line, fmt.Sprintf("{to%d}", i), fmt.Sprintf("label %%b%d", succ.id))
	}
	if v.kind == noKind {
		w.line("  %s", line)
	} else {
		w.define(v, "%s", line)
	}
}

func (w *irWriter) define(v *value, format string, args ...any) {
	w.line("  %s = %s", w.name(v), fmt.Sprintf(format, args...))
}

func (w *irWriter) temporary(format string, args ...any) string {
	w.temporaries++
	name := "%t" + strconv.Itoa(w.temporaries)
	w.line("  %s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (w *irWriter) defineTile(v *value, intrinsic string, args ...string) {
	call := fmt.Sprintf("call x86_amx @llvm.x86.%s.internal(%s)", intrinsic, strings.Join(args, ", "))
	switch {
	case !w.casts:
		w.define(v, "%s", call)
	case usesBitcast(v, v.args[1]):
		w.define(v, "bitcast x86_amx %s to %s", w.temporary("%s", call), vectorType)
	default:
		w.define(v, "call %s @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %s)", vectorType, w.temporary("%s", call))
	}
}

// tile returns v as an operand of an intrinsic.
func (w *irWriter) tile(v *value, rows string, colsb *value) string {
	switch {
	case w.casts && usesBitcast(v, colsb):
		return "x86_amx " + w.temporary("bitcast %s to x86_amx", w.typed(v))
	case w.casts:
		return "x86_amx " + w.temporary("call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(%s)", w.typed(v))
	case v.op == opUndefined: // LLVM allows a constant tile only in a phi
		return "x86_amx " + w.temporary("call x86_amx @llvm.x86.tilezero.internal(%s, %s)", rows, w.typed(colsb))
	}
	return w.typed(v)
}

// quarter returns the rows of a dot product's second factor, if tile is going to need them.
func (w *irWriter) quarter(factor, k *value) string {
	switch {
	case factor.op != opUndefined:
		return ""
	case k.op == opConst:
		return "i16 " + strconv.Itoa(k.imm/4)
	}
	return "i16 " + w.temporary("lshr %s, 2", w.typed(k))
}

// usesBitcast picks some of the casts for which both spellings mean the same.
func usesBitcast(v, colsb *value) bool {
	return colsb.op == opConst && colsb.imm == palette.MaxColsb && v.id%4 == 0
}

func (w *irWriter) address(access *value, pointer int) string {
	return "ptr " + w.temporary("getelementptr i8, %s, i64 %d", w.typed(access.args[pointer]), access.imm)
}

func (w *irWriter) condition(user *value) string {
	compare := user.args[0]
	right := strconv.Itoa(compare.imm)
	if len(compare.args) == 2 {
		right = w.name(compare.args[1])
	}
	return w.temporary("icmp %s %s, %s", irPredicates[user.pred], w.typed(compare.args[0]), right)
}

func (w *irWriter) typed(v *value) string { return w.typeOf(v) + " " + w.name(v) }

func (w *irWriter) typeOf(v *value) string {
	if v.kind == tileKind && w.casts {
		return vectorType
	}
	return irTypes[v.kind]
}

// name returns v as an operand. Parameters, constants and copies have no instruction of their own.
func (w *irWriter) name(v *value) string {
	switch v.op {
	case opParam:
		return irParams[v.imm]
	case opConst:
		return strconv.Itoa(v.imm)
	case opUndefined:
		return []string{"undef", "poison"}[v.id%2]
	case opKeyedPage:
		return "@keyed_page"
	case opVectorZero:
		return "zeroinitializer"
	case opTileCopy:
		return w.name(v.args[0])
	}
	return "%v" + strconv.Itoa(v.id)
}
