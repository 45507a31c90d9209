package lowering

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

const newLine = "\n  "

// editor gathers the changes to one function.
type editor struct {
	edits     llvmir.Edits
	slots     []slot
	alignment string // of slots, as an operand
	lastName  int
	needs     llvmir.IntrinsicSet
	pads      []int32 // by block, the funclet that it is in; nil if there are none
	cause     int32   // the instruction that new code stands for, or none
	reason    Reason  // why it moves tiles
	captured  *strings.Builder
	err       error
}

type slot struct {
	name  string
	bytes int32
}

func (fn *function) startEditing() {
	fn.editor = editor{edits: scratch.Grow(fn.edits[:0], len(fn.Instrs)), slots: fn.slots[:0], alignment: ", align 64", pads: fn.FuncletPads(), cause: none}
	for _, in := range fn.Instrs {
		if in.Op != llvmir.Alloca {
			continue
		}
		_, rest := fn.Cut(in.Operands)
		count, _ := fn.Cut(rest)
		if in.Block != 0 || !count.Empty() && fn.Tokens[count.End-1].Kind == llvmir.Local {
			// LLVM 19 can miscompile a realigned frame of variable size.
			fn.alignment = ", align 16"
		}
	}
}

// newName returns a local name that is not in use. Names leave the numbers of other values alone.
func (fn *function) newName() string {
	for {
		fn.lastName++
		name := "%amx." + strconv.Itoa(fn.lastName)
		if _, taken := fn.Lookup(name); !taken {
			return name
		}
	}
}

// newSlot adds a stack slot for a tile, and returns it as a typed pointer.
func (fn *function) newSlot() string {
	name := fn.newName()
	fn.slots = append(fn.slots, slot{name, palette.TileBytes})
	return "ptr " + name
}

// because says what the code that is added from now on stands for, so that reports can name its line and its reason.
func (fn *function) because(instr int32, reason Reason) { fn.cause, fn.reason = instr, reason }

// insert adds an instruction at a place, after those already added there.
func (fn *function) insert(at int32, code string) {
	if !fn.holdsCode(at) {
		fn.err = fn.Errorf(fn.Instrs[at].Keyword, "a tile would have to be copied here, where no code may go; keep it in memory across the handler")
	}
	fn.insertPhi(at, code)
}

func (fn *function) insertPhi(at int32, code string) {
	var location string
	if fn.cause != none {
		location = fn.Location(&fn.Instrs[fn.cause])
	}
	if located := at; location == "" {
		for fn.facts[located].role == debugInfo {
			located++
		}
		location = fn.Location(&fn.Instrs[located])
	}
	if code += location + newLine; fn.captured != nil {
		fn.captured.WriteString(code)
	} else {
		fn.edits.Insert(fn.Tokens[fn.Instrs[at].First].Start, code)
	}
}

// capture returns the code that add inserts, instead of inserting it.
func (fn *function) capture(add func()) string {
	var code strings.Builder
	fn.captured = &code
	add()
	fn.captured = nil
	return code.String()
}

func (fn *function) insertValue(at int32, code string) (name string) {
	name = fn.newName()
	fn.insert(at, name+" = "+code)
	return name
}

func (fn *function) replace(r llvmir.Range, text string) {
	if fn.Source(r) != text {
		fn.edits.Replace(fn.Span(r), text)
	}
}

func (fn *function) remove(instr int32) { fn.replace(fn.Instrs[instr].Range, "") }

func (fn *function) loadVector(at int32, typ irType, slot string) string {
	return fn.insertValue(at, "load "+typ.String()+", "+slot+fn.alignment)
}

func (fn *function) storeVector(at int32, typ irType, vector, slot string) {
	fn.insert(at, "store "+typ.String()+" "+vector+", "+slot+fn.alignment)
}

// call returns the text of a call at a place. The arguments after the shape, if any, start with a comma.
func (fn *function) call(at int32, m tileir.Mnemonic, s operands, args string) string {
	intrinsic := llvmir.Intrinsic{Mnemonic: m}
	fn.needs.Add(intrinsic)
	code := "call " + intrinsic.Result() + " @" + intrinsic.Name() + "(i16 " + s[rows] + ", i16 " + s[colsb] + args + ")"
	if block := fn.blockOf(at); fn.pads != nil && fn.pads[block] != none {
		code += ` [ "funclet"(token ` + fn.Instrs[fn.pads[block]].Name + ") ]"
	}
	if m != tileir.TILEZERO && fn.reason != "" && !fn.ForLLVM {
		code += ", " + MemoryNote + ` !{!"` + string(fn.reason) + `"}`
	}
	return code
}

func (fn *function) zeroTile(at int32, s operands) string {
	return fn.insertValue(at, fn.call(at, tileir.TILEZERO, s, ""))
}

func (fn *function) loadTile(at int32, s operands, pointer string, l layout) string {
	return fn.insertValue(at, fn.call(at, tileir.TILELOADD, s, ", "+pointer+", i64 "+fn.stride(at, s, l)))
}

func (fn *function) storeTile(at int32, s operands, pointer string, l layout, tile string) {
	fn.insert(at, fn.call(at, tileir.TILESTORED, s, ", "+pointer+", i64 "+fn.stride(at, s, l)+", x86_amx "+tile))
}

func (fn *function) stride(at int32, s operands, l layout) string {
	if l == wide {
		return strconv.Itoa(palette.MaxColsb)
	}
	if _, err := strconv.Atoi(s[colsb]); err == nil {
		return s[colsb]
	}
	return fn.insertValue(at, "zext i16 "+s[colsb]+" to i64")
}

// finish returns all the edits.
func (fn *function) finish() llvmir.Edits {
	if len(fn.edits) == 0 {
		return nil
	}
	// Removing a numbered value would shift the numbers that are left unsaid.
	first := slices.Clone(fn.Implicit)
	for _, s := range fn.slots {
		first.Insert(fn.Tokens[fn.Instrs[0].First].Start, s.name+" = alloca ["+strconv.Itoa(int(s.bytes))+" x i8]"+fn.alignment+newLine)
	}
	fn.edits = slices.Insert(fn.edits, 0, first...)
	return fn.edits
}

// forgetInDebugInfo tells the debugger that removed values are optimised out.
func (fn *function) forgetInDebugInfo(removed func(instr int32) bool) {
	for i := range fn.Instrs {
		if fn.facts[i].role != debugInfo {
			continue
		}
		for operand, def := range fn.namedOperands(&fn.Instrs[i]) {
			if removed(def) {
				fn.replace(operand, "poison")
			}
		}
	}
}
