package builder

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// LLVMIR returns a listing, as List made it, as a module for llc or clang. The function follows the target's C convention,
// and names the features that it needs. Several results are returned as an LLVM structure.
//
// assembly gives each opaque instruction its AT&T text, in which $0 is the result, and $1 and so on are the inputs.
// If it is nil, that text is empty.
func (l *Listing[T]) LLVMIR(assembly func(tag T) string) string {
	p := irPrinter[T]{Listing: l, assembly: assembly, declarations: map[string]bool{}, features: map[string]bool{}}
	jumps := make([][]int, len(l.Blocks)) // by target: the blocks that end with a jump there
	for from, block := range l.Blocks {
		last := &block.Ops[len(block.Ops)-1]
		if last.Code == OpJump {
			jumps[last.To[0]] = append(jumps[last.To[0]], from)
		}
	}
	for i := range l.Blocks {
		p.block(i, jumps[i])
	}
	params := make([]string, len(l.Params))
	for i, bits := range l.Params {
		params[i] = fmt.Sprintf("%s %%p%d", p.typeOf(bits), i)
	}
	results := p.resultType()
	// Inlined among somebody's virtual tiles, the fixed registers would break them. And the tuning for some
	// other CPUs renames registers after allocation, with no idea of which tiles are live.
	return fmt.Sprintf("define %s @%s(%s) noinline \"tune-cpu\"=\"generic\" \"target-features\"=\"%s\" {\n%s}\n\n%s",
		results, quote(l.Name), strings.Join(params, ", "), strings.Join(slices.Sorted(maps.Keys(p.features)), ","),
		&p.body, strings.Join(slices.Sorted(maps.Keys(p.declarations)), ""))
}

type irPrinter[T any] struct {
	*Listing[T]
	assembly               func(T) string
	body                   strings.Builder
	temporaries            int
	declarations, features map[string]bool
}

const irVector = "<16 x i32>"

// quote escapes all that could mean something to a reader of LLVM IR.
func quote(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%02X`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

func (p *irPrinter[T]) typeOf(bits int) string {
	if bits == vectorBits {
		p.features["+avx512f"] = true
		return irVector
	}
	return "i" + strconv.Itoa(bits)
}

func (p *irPrinter[T]) resultType() string {
	types := make([]string, len(p.Results))
	for i, bits := range p.Results {
		types[i] = p.typeOf(bits)
	}
	switch len(types) {
	case 0:
		return "void"
	case 1:
		return types[0]
	}
	return "{ " + strings.Join(types, ", ") + " }"
}

func irName(arg Arg) string {
	if arg.isVirtual() {
		return "%" + arg.String()
	}
	return strconv.FormatInt(arg.Value, 10)
}

func (p *irPrinter[T]) typed(args ...Arg) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = p.typeOf(arg.bits()) + " " + irName(arg)
	}
	return strings.Join(texts, ", ")
}

func (p *irPrinter[T]) line(format string, args ...any) {
	fmt.Fprintf(&p.body, "  "+format+"\n", args...)
}

func (p *irPrinter[T]) temporary(format string, args ...any) string {
	p.temporaries++
	name := "%t" + strconv.Itoa(p.temporaries)
	p.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (p *irPrinter[T]) block(index int, jumps []int) {
	fmt.Fprintf(&p.body, "block%d:\n", index)
	if index == 0 && p.FrameBytes > 0 {
		p.line("%%frame = alloca [%d x i8], align 64", p.FrameBytes)
	}
	for i, param := range p.Blocks[index].Params {
		inputs := make([]string, len(jumps))
		for n, from := range jumps {
			ops := p.Blocks[from].Ops
			inputs[n] = fmt.Sprintf("[ %s, %%block%d ]", irName(ops[len(ops)-1].Args[i]), from)
		}
		p.line("%s = phi %s %s", irName(param), p.typeOf(param.bits()), strings.Join(inputs, ", "))
	}
	for i := range p.Blocks[index].Ops {
		op := &p.Blocks[index].Ops[i]
		if op.Mnemonic != 0 {
			p.intrinsic(op)
		} else {
			p.ordinary(op)
		}
	}
}

func (p *irPrinter[T]) pointer(a Address) string {
	base := "%frame"
	if a.Base.Kind != Frame {
		base = p.temporary("inttoptr %s to ptr", p.typed(a.Base))
	}
	if a.Offset == 0 {
		return base
	}
	return p.temporary("getelementptr i8, ptr %s, i64 %d", base, a.Offset)
}

// narrow returns an operand with its type, cut to some bits.
func (p *irPrinter[T]) narrow(arg Arg, bits int) string {
	switch {
	case bits >= integerBits:
		return p.typed(arg)
	case arg.Kind == Immediate:
		return fmt.Sprintf("i%d %d", bits, arg.Value<<(integerBits-bits)>>(integerBits-bits))
	}
	return fmt.Sprintf("i%d %s", bits, p.temporary("trunc %s to i%d", p.typed(arg), bits))
}

// convert defines a result from a value of any type. A bitcast to the same type would do as a copy, but LLVM miscompiles phis of those.
func (p *irPrinter[T]) convert(result Arg, cast, from, value string) {
	to := p.typeOf(result.bits())
	if from == to {
		p.line("%s = freeze %s %s", irName(result), from, value)
	} else {
		p.line("%s = %s %s %s to %s", irName(result), cast, from, value, to)
	}
}

func (p *irPrinter[T]) condition(op *Op[T]) string {
	return p.temporary("icmp %s %s, %s", relations[op.Relation].predicate, p.typed(op.Args[0]), irName(op.Args[1]))
}

func (p *irPrinter[T]) ordinary(op *Op[T]) {
	switch result := irName(op.Result); op.Code {
	case OpParam:
		p.convert(op.Result, "sext", p.typeOf(op.Bits), "%p"+irName(op.Args[0]))
	case OpAdd, OpSub, OpMul, OpAnd, OpOr, OpXor:
		p.line("%s = %v %s, %s", result, op.Code, p.typed(op.Args[0]), irName(op.Args[1]))
	case OpShiftRight:
		p.line("%s = lshr %s, %s", result, p.typed(op.Args[0]), irName(op.Args[1]))
	case OpSelect:
		p.line("%s = select i1 %s, %s", result, p.condition(op), p.typed(op.Args[2:]...))
	case OpLoad:
		p.convert(op.Result, "zext", p.typeOf(op.Bits), p.temporary("load %s, ptr %s, align 1", p.typeOf(op.Bits), p.pointer(op.Address)))
	case OpStore:
		p.line("store %s, ptr %s, align 1", p.narrow(op.Args[0], op.Bits), p.pointer(op.Address))
	case OpCall:
		if op.Symbol != p.Name {
			p.declarations["declare i64 @"+quote(op.Symbol)+"() nobuiltin\n"] = true
		}
		p.line("%s = call i64 @%s(%s)", result, quote(op.Symbol), p.typed(op.Args...))
	case OpOpaque:
		p.opaque(op)
	case OpJump:
		p.line("br label %%block%d", op.To[0])
	case OpBranch:
		weights := ""
		if op.Guard {
			weights = `, !prof !{!"branch_weights", i32 1, i32 15}`
		}
		p.line("br i1 %s, label %%block%d, label %%block%d%s", p.condition(op), op.To[0], op.To[1], weights)
	case OpReturn:
		p.leave(op.Args)
	}
}

func (p *irPrinter[T]) opaque(op *Op[T]) {
	class := func(arg Arg) string {
		if arg.Kind == VectorReg {
			return "v,"
		}
		return "r,"
	}
	text, constraints := "", "=&"+class(op.Result)
	if p.assembly != nil {
		text = p.assembly(op.Tag)
	}
	for _, arg := range op.Args {
		constraints += class(arg)
	}
	p.line(`%s = call %s asm sideeffect %s, "%s~{memory},~{flags}"(%s)`, irName(op.Result), p.typeOf(op.Result.bits()), quote(text), constraints, p.typed(op.Args...))
}

func (p *irPrinter[T]) leave(results []Arg) {
	switch len(results) {
	case 0:
		p.line("ret void")
	case 1:
		p.line("ret %s", p.typed(results[0]))
	default:
		all := "poison"
		for i, result := range results {
			all = p.temporary("insertvalue %s %s, %s, %d", p.resultType(), all, p.typed(result), i)
		}
		p.line("ret %s %s", p.resultType(), all)
	}
}

func (p *irPrinter[T]) intrinsic(op *Op[T]) {
	var args []string
	for _, arg := range append([]Arg{op.Result}, op.Args...) {
		if arg.Kind == TileReg {
			args = append(args, "i8 "+irName(arg))
		}
	}
	if op.Code.addressArgs() > 0 {
		args = append(args, "ptr "+p.pointer(op.Address))
	}
	if op.Code.addressArgs() > 1 {
		args = append(args, p.typed(op.Address.Stride))
	}
	if op.Code == OpTileRow {
		args = append(args, p.narrow(op.Args[1], 32))
	}
	intrinsic := llvmir.Intrinsic{Mnemonic: op.Mnemonic, Form: llvmir.Fixed}
	p.declarations[intrinsic.Declaration()] = true
	for _, feature := range featuresOf(op.Mnemonic) {
		p.features["+"+feature] = true
	}
	call := fmt.Sprintf("call %s @%s(%s)", intrinsic.Result(), intrinsic.Name(), strings.Join(args, ", "))
	if op.Code == OpTileRow {
		p.convert(op.Result, "bitcast", intrinsic.Result(), p.temporary("%s", call))
	} else {
		p.line("%s", call)
	}
}

func featuresOf(m tileir.Mnemonic) []string {
	switch m {
	case tileir.TILELOADDRS, tileir.TILELOADDRST1:
		return []string{"amx-movrs"}
	case tileir.TDPBSSD, tileir.TDPBSUD, tileir.TDPBUSD, tileir.TDPBUUD:
		return []string{"amx-int8"}
	case tileir.TDPBF16PS:
		return []string{"amx-bf16"}
	case tileir.TDPFP16PS:
		return []string{"amx-fp16"}
	case tileir.TCMMIMFP16PS, tileir.TCMMRLFP16PS:
		return []string{"amx-complex"}
	case tileir.TDPBF8PS, tileir.TDPBHF8PS, tileir.TDPHBF8PS, tileir.TDPHF8PS:
		return []string{"amx-fp8"}
	case tileir.TMMULTF32PS:
		return []string{"amx-tf32"}
	}
	if m.Op() == tileir.Row {
		return []string{"amx-avx512", "avx10.2"}
	}
	return []string{"amx-tile"}
}
