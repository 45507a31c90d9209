package randprog

import (
	"strconv"
	"strings"
)

var (
	mirParams     = []string{"$rdi", "$rsi", "$edx", "$ecx", "$r8d"}
	mirClasses    = [...]string{wordKind: "gr32", shapeKind: "gr16", strideKind: "gr64_nosp", pointerKind: "gr64", tileKind: "tile"}
	mirConstants  = [...]string{wordKind: "MOV32ri", shapeKind: "MOV16ri", strideKind: "MOV32ri64"}
	mirConditions = [...]int{below: 2, equal: 4, notEqual: 5, above: 7}
	mirArithmetic = [...]string{opAdd: "ADD32ri", opMultiply: "IMUL32rri", opAnd: "AND32ri", opShiftLeft: "SHL32ri", opShiftRight: "SHR16ri"}
	mirLoads      = []string{"PTILELOADDV", "PTILELOADDT1V"}
	// widenings are the ways from a valid shape to a word, by variant.
	widenings = []string{"MOVZX32rr16", "MOVSX32rr16", "MOVZX32rr8", "MOVSX32rr8"}
)

const (
	clobbersFlags = "implicit-def dead $eflags"
	adjustsStack  = "implicit-def dead $rsp, implicit-def dead $eflags, implicit-def dead $ssp, implicit $rsp, implicit $ssp"
	callOperands  = "csr_64, implicit $rsp, implicit $ssp"
)

// mirWriter writes the body of one function.
type mirWriter struct {
	*function
	text
	classes       []string // by register number
	registers     []string // by value ID
	killer        []*value // by value ID: the last use, if all are in the value's own block
	jumpTables    [][]*block
	debugOperands string // of a DBG_VALUE, after its register; empty for none
}

func newMIRWriter(f *function) *mirWriter {
	w := &mirWriter{function: f, registers: make([]string, f.values), killer: make([]*value, f.values)}
	escapes := make([]bool, f.values)
	for v := range f.all {
		if v.kind != noKind && v.kind != flagsKind {
			w.registers[v.id] = w.newRegister(mirClasses[v.kind])
		}
		for _, arg := range v.args {
			w.killer[arg.id] = v
			if escapes[arg.id] = escapes[arg.id] || v.op == opPhi || v.block != arg.block; escapes[arg.id] {
				w.killer[arg.id] = nil
			}
		}
	}
	return w
}

func (w *mirWriter) newRegister(class string) string {
	w.classes = append(w.classes, class)
	return "%" + strconv.Itoa(len(w.classes)-1)
}

func (w *mirWriter) body() {
	for _, b := range w.blocks {
		w.blockHeader(b)
		for _, phi := range b.phis {
			inputs := make([]string, len(b.preds))
			for i, pred := range b.preds {
				inputs[i] = w.use(phi, i) + ", " + blockName(pred)
			}
			w.define(phi, "PHI", inputs...)
		}
		for _, phi := range b.phis {
			w.debugValue(phi)
		}
		last := len(b.code) - 1
		for i, v := range b.code[:last] {
			w.instruction(v)
			// The second may describe a value that is dead by now.
			w.debugValue(v)
			w.debugValue(b.code[i/2])
		}
		w.terminator(b.code[last], b.succs)
	}
}

func (w *mirWriter) debugValue(v *value) {
	if w.debugOperands != "" && (v.kind == tileKind || v.kind == shapeKind) {
		w.write("DBG_VALUE", w.registers[v.id], w.debugOperands)
	}
}

func (w *mirWriter) instruction(v *value) {
	use := func(i int) string { return w.use(v, i) }
	switch v.op {
	case opParam:
		w.define(v, "COPY", mirParams[v.imm])
	case opConst:
		w.define(v, mirConstants[v.kind], strconv.Itoa(v.imm))
	case opUndefined:
		w.define(v, "IMPLICIT_DEF")
	case opSum:
		w.define(v, "ADD32rr", use(0), use(1), clobbersFlags)
	case opAdd, opMultiply, opAnd, opShiftLeft, opShiftRight:
		w.define(v, mirArithmetic[v.op], use(0), strconv.Itoa(v.imm), clobbersFlags)
	case opNarrow:
		w.define(v, "COPY", use(0)+".sub_16bit")
	case opWiden:
		source := use(0)
		if strings.HasSuffix(widenings[v.variant], "8") {
			source = w.temporary("gr8", "COPY", source+".sub_8bit")
		}
		w.define(v, widenings[v.variant], source)
	case opOffset:
		w.define(v, "LEA64r", use(0), "1", w.temporary("gr64_nosp", "MOVSX64rr32", use(1)), "0, $noreg")
	case opLoadByte:
		w.define(v, "MOVZX32rm8", memoryOperands(v, use(0), "$noreg")+" :: (load (s8))")
	case opCompare:
		if len(v.args) == 2 {
			w.write("CMP32rr", use(0), use(1), "implicit-def $eflags")
		} else {
			w.write("CMP32ri", use(0), strconv.Itoa(v.imm), "implicit-def $eflags")
		}
	case opSelect:
		w.define(v, "CMOV32rr", use(2), use(1), readFlags(v))

	case opTileLoad:
		w.define(v, mirLoads[v.variant], use(0), use(1), memoryOperands(v, use(2), use(3)))
	case opTileZero:
		w.define(v, "PTILEZEROV", use(0), use(1))
	case opDot:
		w.define(v, "P"+strings.ToUpper(dots[v.variant])+"V", use(0), use(1), use(2), use(3), use(4), use(5))
	case opTileCopy:
		w.define(v, "COPY", use(0))
	case opTileStore:
		w.write("PTILESTOREDV", use(0), use(1), memoryOperands(v, use(2), use(3)), use(4))
	case opWordStore:
		w.write("MOV32mr", memoryOperands(v, use(0), "$noreg"), use(1)+" :: (store (s32))")

	case opFill:
		w.fill(v)
	case opCall:
		w.write("ADJCALLSTACKDOWN64 0, 0, 0,", adjustsStack)
		w.call("@opaque", "", "")
	case opAsmClobber:
		w.write("INLINEASM &tilerelease, 25 /* sideeffect mayload maystore attdialect */" +
			forEachTile(", 12 /* clobber */, implicit-def early-clobber $tmm%d"))
	case opByteAssembly:
		w.write(`INLINEASM &"` + releaseAsData[v.variant] + `", 25 /* sideeffect mayload maystore attdialect */`)
	default:
		w.endingMemory(v)
	}
}

func (w *mirWriter) endingMemory(v *value) {
	switch v.op {
	case opStackSave:
		w.define(v, "COPY", "$rsp")
	case opAllocate:
		w.write("ADJCALLSTACKDOWN64 0, 0, 0,", adjustsStack)
		w.define(v, "SUB64ri32", w.temporary("gr64", "COPY", "$rsp"), strconv.Itoa(arrayBytes), clobbersFlags)
		w.write("$rsp = COPY", w.registers[v.id])
		w.write("ADJCALLSTACKUP64 0, 0,", adjustsStack)
	case opStackRestore:
		w.write("$rsp = COPY", w.use(v, 0))
	case opKeyedPage:
		w.define(v, "MOV64ri", "@keyed_page")
	case opSetKeys:
		w.write("$eax = MOV32ri", strconv.Itoa(v.imm))
		w.write("$ecx = MOV32ri 0")
		w.write("$edx = MOV32ri 0")
		w.write("WRPKRUr implicit $eax, implicit $ecx, implicit $edx")
	case opClearLine:
		w.write("$rax = LEA64r", memoryOperands(v, w.use(v, 0), "$noreg"))
		w.write("CLZERO64r implicit $rax")
	}
}

func (w *mirWriter) fill(v *value) {
	w.write("ADJCALLSTACKDOWN64 0, 0, 0,", adjustsStack)
	start := w.temporary("gr64", "LEA64r", memoryOperands(v, w.use(v, 0), "$noreg"))
	content, length := w.temporary("gr32", "MOV32ri", strconv.Itoa(fillByte)), w.temporary("gr64", "MOV32ri64", strconv.Itoa(fillLength))
	w.write("$rdi = COPY", start)
	w.write("$esi = COPY", content)
	w.write("$rdx = COPY", length)
	w.call("@memset", ", implicit $rdi, implicit $esi, implicit $rdx", ", implicit-def $rax")
	w.temporary("gr64", "COPY", "$rax")
}

func (w *mirWriter) call(callee, arguments, results string) {
	w.write("CALL64pcrel32 target-flags(x86-plt)", callee, callOperands+arguments, "implicit-def $rsp, implicit-def $ssp"+results)
	w.write("ADJCALLSTACKUP64 0, 0,", adjustsStack)
}

func (w *mirWriter) terminator(v *value, succs []*block) {
	switch v.op {
	case opBranch:
		w.write("JCC_1", blockName(succs[0]), readFlags(v))
		fallthrough
	case opJump:
		if target := succs[len(succs)-1]; !v.block.fallsThrough || target.id != v.block.id+1 {
			w.write("JMP_1", blockName(target))
		}
	case opSwitch:
		index := w.temporary("gr64_nosp", "SUBREG_TO_REG", "0", w.use(v, 0), "%subreg.sub_32bit")
		w.write("JMP64m", "$noreg, 8", index, "%jump-table."+strconv.Itoa(len(w.jumpTables)), "$noreg :: (load (s64) from jump-table)")
		w.jumpTables = append(w.jumpTables, succs)
	case opTailCall:
		w.write("TCRETURNdi64 target-flags(x86-plt) @opaque, 0,", callOperands)
	default:
		w.write("RET 0")
	}
}

func (w *mirWriter) write(opcode string, operands ...string) {
	w.WriteString("    " + opcode)
	separator := " "
	for _, operand := range operands {
		w.WriteString(separator)
		w.WriteString(operand)
		separator = ", "
	}
	w.WriteByte('\n')
}

func (w *mirWriter) define(v *value, opcode string, operands ...string) {
	w.write(w.registers[v.id]+":"+mirClasses[v.kind]+" = "+opcode, operands...)
}

// temporary defines a register for a single use, and returns that use.
func (w *mirWriter) temporary(class, opcode string, operands ...string) string {
	register := w.newRegister(class)
	w.write(register+":"+class+" = "+opcode, operands...)
	return "killed " + register
}

func (w *mirWriter) use(user *value, i int) string {
	arg := user.args[i]
	if w.killer[arg.id] == user {
		return "killed " + w.registers[arg.id]
	}
	return w.registers[arg.id]
}

func memoryOperands(access *value, base, index string) string {
	return base + ", 1, " + index + ", " + strconv.Itoa(access.imm) + ", $noreg"
}

func readFlags(user *value) string {
	return strconv.Itoa(mirConditions[user.pred]) + ", implicit $eflags"
}

func blockName(b *block) string { return "%bb." + strconv.Itoa(b.id) }
