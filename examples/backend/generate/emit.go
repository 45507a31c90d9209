package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/encode"
)

type op = builder.Op[struct{}]

type emitter struct {
	*build.Context
	homes map[builder.Arg]operand.Op // a virtual register of avo's, or the memory of a parameter
	amx   map[*ir.Instruction]op     // placeholders, to be encoded once their registers are known
}

// emit returns Go assembly for a listing of integers and tiles, with 64-bit parameters, no calls and no results.
func emit(listing *builder.Listing[struct{}], signature string) ([]byte, error) {
	e := emitter{build.NewContext(), map[builder.Arg]operand.Op{}, map[*ir.Instruction]op{}}
	e.Function(listing.Name)
	e.SignatureExpr(signature)
	e.AllocLocal(listing.FrameBytes) // the only local, so it lies at the stack pointer
	for i, block := range listing.Blocks {
		e.Label(string(label(i)))
		for _, op := range block.Ops {
			if err := e.op(op, listing.Blocks[op.To[0]].Params); err != nil {
				return nil, err
			}
		}
	}
	file, err := e.Result()
	if err == nil {
		err = pass.Compile.Execute(file)
	}
	if err == nil {
		err = e.encodeAMX()
	}
	if err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: "go generate"}).Print(file)
}

func label(block int) operand.LabelRef { return operand.LabelRef(fmt.Sprint("block", block)) }

// value returns a register, memory or a constant of 32 bits.
func (e emitter) value(arg builder.Arg) operand.Op {
	switch {
	case arg.Kind == builder.Immediate && arg.Value == int64(int32(arg.Value)):
		return operand.I32(arg.Value)
	case arg.Kind == builder.Immediate:
		return e.copy(operand.I64(arg.Value))
	case arg.Kind == builder.Frame:
		return reg.RSP
	case e.homes[arg] == nil:
		e.homes[arg] = e.GP64()
	}
	return e.homes[arg]
}

func (e emitter) copy(from operand.Op) reg.Register {
	to := e.GP64()
	e.MOVQ(from, to)
	return to
}

func (e emitter) register(arg builder.Arg) reg.Register {
	value := e.value(arg)
	if r, ok := value.(reg.Register); ok {
		return r
	}
	return e.copy(value)
}

func (e emitter) memory(a builder.Address) operand.Mem {
	return operand.Mem{Base: e.register(a.Base), Disp: int(a.Offset)}
}

// conditions are Go's names for jumps and for conditional moves.
var conditions = map[builder.Relation]string{
	builder.Below: "CS", builder.AboveOrEqual: "CC", builder.Equal: "EQ", builder.NotEqual: "NE", builder.BelowOrEqual: "LS",
	builder.Above: "HI", builder.Less: "LT", builder.GreaterOrEqual: "GE", builder.LessOrEqual: "LE", builder.Greater: "GT",
}

func (e emitter) op(op op, targetParams []builder.Arg) error {
	arithmetic := map[builder.OpCode]func(x, y operand.Op){
		builder.OpAdd: e.ADDQ, builder.OpSub: e.SUBQ, builder.OpAnd: e.ANDQ, builder.OpOr: e.ORQ, builder.OpXor: e.XORQ,
	}
	result := func(start builder.Arg) operand.Op {
		e.MOVQ(e.value(start), e.value(op.Result))
		return e.value(op.Result)
	}
	switch args := op.Args; {
	case op.Code == builder.OpParam && op.Bits == 64:
		// avo does not spill, so parameters stay where the caller has put them.
		param, err := e.ParamIndex(int(args[0].Value)).Resolve()
		if err != nil {
			return err
		}
		e.homes[op.Result] = param.Addr
	case arithmetic[op.Code] != nil:
		arithmetic[op.Code](e.value(args[1]), result(args[0]))
	case op.Code == builder.OpMul:
		e.IMULQ(e.register(args[1]), result(args[0]))
	case op.Code == builder.OpShiftRight:
		e.SHRQ(operand.U8(args[1].Value), result(args[0]))
	case op.Code == builder.OpSelect:
		operands := []operand.Op{e.register(args[2]), result(args[3])}
		e.CMPQ(e.register(args[0]), e.value(args[1]))
		e.Instruction(&ir.Instruction{Opcode: "CMOVQ" + conditions[op.Relation], Operands: operands, Inputs: slices.Clone(operands), Outputs: []operand.Op{operands[1]}})
	case op.Code == builder.OpLoad && op.Bits == 8:
		e.MOVBQZX(e.memory(op.Address), e.value(op.Result))
	case op.Code == builder.OpLoad && op.Bits == 64:
		e.MOVQ(e.memory(op.Address), e.value(op.Result))
	case op.Code == builder.OpStore && op.Bits == 8:
		e.MOVB(e.register(args[0]).(reg.GP).As8(), e.memory(op.Address))
	case op.Code == builder.OpStore && op.Bits == 64:
		e.MOVQ(e.register(args[0]), e.memory(op.Address))
	case op.Code == builder.OpJump:
		e.setParams(targetParams, args)
		e.JMP(label(op.To[0]))
	case op.Code == builder.OpBranch:
		e.CMPQ(e.register(args[0]), e.value(args[1]))
		e.Instruction(&ir.Instruction{Opcode: "J" + conditions[op.Relation], Operands: []operand.Op{label(op.To[0])}, IsBranch: true, IsConditional: true})
		e.JMP(label(op.To[1]))
	case op.Code == builder.OpReturn && len(args) == 0:
		e.RET()
	case op.Mnemonic != 0 && op.Code != builder.OpTileRow:
		e.placeholder(op)
	default:
		return fmt.Errorf("this emitter has no code for %v", op)
	}
	return nil
}

// setParams acts at once, so it first copies each arg that it is going to overwrite.
func (e emitter) setParams(params, args []builder.Arg) {
	values := make([]operand.Op, len(args))
	for i, arg := range args {
		values[i] = e.value(arg)
		if slices.Contains(params[:i], arg) {
			values[i] = e.copy(values[i])
		}
	}
	for i, param := range params {
		e.MOVQ(values[i], e.value(param))
	}
}

// placeholder tells avo which integer registers an AMX instruction reads: its base and its stride.
func (e emitter) placeholder(op op) {
	in := &ir.Instruction{Opcode: "AMX"}
	for _, arg := range []builder.Arg{op.Address.Base, op.Address.Stride} {
		if arg != (builder.Arg{}) {
			in.Operands = append(in.Operands, e.register(arg))
		}
	}
	in.Inputs, e.amx[in] = slices.Clone(in.Operands), op
	e.Instruction(in)
}

func (e emitter) encodeAMX() error {
	for in, op := range e.amx {
		var address [2]encode.GPR
		for i, r := range in.Operands {
			address[i] = encode.RAX + encode.GPR(r.(reg.Physical).PhysicalIndex())
		}
		tiles := op.Tiles()
		code, err := encode.Instr{
			Mnemonic: op.Mnemonic, Tile: tiles[0], A: tiles[1], B: tiles[2],
			Address: encode.Address{Base: address[0], Index: address[1], Offset: op.Address.Offset},
		}.Append(nil)
		if err != nil {
			return err
		}
		in.Opcode, in.Operands = "BYTE $"+strings.ReplaceAll(fmt.Sprintf("% #x", code), " ", "; BYTE $")+" // "+op.String(), nil
	}
	return nil
}
