package mir

import (
	"slices"
	"strconv"
	"strings"
)

// List returns the allocation of the builder's function as data. It takes the
// Func of tilecfg.Allocate's result for the function that Finish returned last.
func (b *Builder[T]) List(allocated *Function) (*Listing[T], error) {
	b.enter()
	if allocated == nil || allocated.doc == nil || allocated.doc.file != b.file || allocated.UsesVirtualTiles() {
		return nil, b.errorAt(b.site, "this is not an allocation of the builder's function", "pass the result of Finish to tilecfg.Allocate, and its Func to List")
	}
	l := lister[T]{
		Builder: b, f: allocated, saved: map[int64]comparison{},
		listing: &Listing[T]{Blocks: make([]ListedBlock[T], len(allocated.Blocks)), Slots: allocated.StackObjects(), Regs: allocated.NumRegs()},
	}
	for id := range allocated.Blocks {
		block := &allocated.Blocks[id]
		l.ops = make([]Op[T], 0, len(block.Instrs))
		for i := range block.Instrs {
			if in := &block.Instrs[i]; !l.list(in) {
				return nil, allocated.Errorf(in, "a listing has no op for `%s`; list only what tilecfg.Allocate has returned", in)
			}
		}
		l.listing.Blocks[id] = ListedBlock[T]{Number: int(block.Number), Added: int(block.Number) >= len(b.blocks), Ops: l.ops}
	}
	return l.listing, nil
}

// comparison is what the flags stand for. Its operands are in SSA form, so whatever reads the flags can compare them itself.
type comparison struct {
	x, y Arg
	bits int
}

type lister[T any] struct {
	*Builder[T]
	f       *Function
	listing *Listing[T]
	ops     []Op[T]

	operands []Operand
	flags    comparison
	saved    map[int64]comparison // by the register that keeps the flags
	callArgs []Arg
}

// integerOps has the opcodes, of the builder and of config code, whose operands are the Args of their Op.
var integerOps = map[string]OpCode{
	"MOV64ri": OpMove, "MOV64ri32": OpMove, "MOV32ri64": OpMove, "MOV8ri": OpMove, "MOVSX64rr32": OpSignExtend,
	"ADD64rr": OpAdd, "ADD64ri32": OpAdd, "SUB64rr": OpSub, "IMUL64rr": OpMul,
	"AND64rr": OpAnd, "AND8rr": OpAnd, "OR8rr": OpOr, "SHR64ri": OpShiftRight, "SHR8ri": OpShiftRight,
}

// storeBits has the width of each store.
var storeBits = map[string]int{"MOV8mi": 8, "MOV8mr": 8, "MOV64mi32": 64, "MOV64mr": 64, "VMOVUPSZmr": 512}

func immediate(n int64) Arg { return Arg{Immediate, n} }

func (l *lister[T]) args(in *Instr) []Arg {
	l.operands = l.f.ReadOperands(l.operands[:0], in)
	args := make([]Arg, len(l.operands))
	for i, operand := range l.operands {
		switch operand.Kind {
		case Opaque:
			if n, err := strconv.ParseInt(in.Text(operand), 10, 64); err == nil {
				args[i] = immediate(n)
			}
		case BlockRef:
			id, _ := l.f.BlockNumbered(operand.Value)
			args[i] = Arg{BlockRef, int64(id)}
		case Physical, NoRegister:
		default:
			args[i] = Arg{operand.Kind, int64(operand.Value)}
		}
	}
	return args
}

func addressOf(args []Arg) Address {
	return Address{Base: args[0], Stride: args[2], Offset: int(args[3].Value)}
}

func (l *lister[T]) bitsOf(r Reg) int {
	return [...]int{OtherClass: 512, GR8: 8, GR16: 16, GR32: 32, GR64: 64}[l.f.Class(r)]
}

// valueID returns N in the name %N of an instruction's result.
func (l *lister[T]) valueID(in *Instr) int32 { return l.f.regs.info[in.Def].number }

func (l *lister[T]) comparing(op Op[T], condition Arg, rest ...Arg) Op[T] {
	op.Relation, op.Bits, op.Args = Relation(condition.Value), l.flags.bits, append([]Arg{l.flags.x, l.flags.y}, rest...)
	return op
}

// list reports whether it knows the instruction.
func (l *lister[T]) list(in *Instr) bool {
	op := Op[T]{Args: l.args(in)}
	if in.Def != NoReg {
		op.Result, op.Bits = Arg{Virtual, int64(in.Def)}, l.bitsOf(in.Def)
	}
	switch kind, opcode := in.Kind, in.Opcode(); {
	case op.Bits == 16, kind == FrameSetup, kind == FrameDestroy:
		// Only pseudos read shapes of 16 bits, and they are gone.
	case kind.IsTile():
		l.listTile(in, op)
	case opcode == "INLINEASM", opcode == "KILL":
		op.Code, op.Tag = OpOpaque, l.tags[l.valueID(in)]
		op.Args = slices.DeleteFunc(op.Args, func(arg Arg) bool { return arg.Kind != Virtual || arg == op.Result })
		l.add(op)
	case kind == Copy:
		l.listCopy(in, op)
	case kind == Other:
		return l.listInteger(in, op)
	default:
		return l.listControl(in, op)
	}
	return true
}

func (l *lister[T]) add(op Op[T]) { l.ops = append(l.ops, op) }

func (l *lister[T]) listTile(in *Instr, op Op[T]) {
	if tile, ok := in.DefinedTile(); ok {
		op.Result = Arg{PhysTile, int64(tile)}
	}
	mnemonic := TileOp(strings.TrimSuffix(in.RealOpcode(), rowInRegister))
	switch args := op.Args; in.Kind {
	case LoadConfig:
		op.Code, op.Address, op.Args = OpLoadConfig, addressOf(args), nil
	case Release:
		op.Code = OpRelease
	case TileZero:
		op.Code = OpTileZero
	case TileLoad:
		op.Code, op.Tile, op.Address, op.Args = OpTileLoad, mnemonic, addressOf(args), nil
	case TileStore:
		op.Code, op.Address, op.Args = OpTileStore, addressOf(args), args[AddressOperands:]
	case TileDot:
		op.Code, op.Tile, op.Args = OpTileDot, mnemonic, args[1:]
	case TileRow:
		op.Code, op.Tile = OpTileRow, mnemonic
	}
	l.add(op)
}

// listCopy also covers the copies that tie values to physical registers.
func (l *lister[T]) listCopy(in *Instr, op Op[T]) {
	switch source := in.Text(l.operands[0]); {
	case strings.HasPrefix(in.String(), "$eflags"):
		l.flags = l.saved[op.Args[0].Value]
	case in.Def == NoReg:
		l.callArgs = append(l.callArgs, op.Args[0])
	case source == "$eflags":
		l.saved[op.Result.Value] = l.flags
	case source == "$rax":
		op.Code, op.Symbol, op.Args, l.callArgs = OpCall, l.symbols[l.valueID(in)], l.callArgs, nil
		l.add(op)
	case l.operands[0].Kind == Physical:
		op.Code, op.Args[0] = OpParam, immediate(int64(max(slices.Index(argumentRegs[:], source), slices.Index(argumentRegs32[:], source))))
		l.add(op)
	default:
		op.Code = OpMove
		l.add(op)
	}
}

func (l *lister[T]) listInteger(in *Instr, op Op[T]) bool {
	switch opcode, args := in.Opcode(), op.Args; opcode {
	case "CMP64rr":
		l.flags = comparison{args[0], args[1], 64}
		return true
	case "CMP8ri":
		l.flags = comparison{args[0], args[1], 8}
		return true
	case "CMOV64rr":
		op.Code = OpSelect
		op = l.comparing(op, args[2], args[1], args[0])
	case "SETCCr":
		op.Code = OpSelect
		op = l.comparing(op, args[0], immediate(1), immediate(0))
	case "DEC8r":
		op.Code, op.Args = OpSub, []Arg{args[0], immediate(1)}
	case "NEG8r":
		op.Code, op.Args = OpSub, []Arg{immediate(0), args[0]}
	case "MOV64rm":
		op.Code, op.Address, op.Args = OpLoad, addressOf(args), nil
	case "XOR8rm":
		loaded := Arg{Virtual, int64(l.listing.Regs)}
		l.listing.Regs++
		l.add(Op[T]{Code: OpLoad, Bits: 8, Result: loaded, Address: addressOf(args[1:])})
		op.Code, op.Args = OpXor, []Arg{args[0], loaded}
	default:
		if code, ok := integerOps[opcode]; ok {
			op.Code = code
		} else if op.Bits = storeBits[opcode]; op.Bits != 0 {
			op.Code, op.Address, op.Args = OpStore, addressOf(args), args[AddressOperands:]
		} else {
			return false
		}
	}
	if strings.HasSuffix(in.String(), "implicit-def $eflags") {
		l.flags = comparison{op.Result, immediate(0), op.Bits}
	}
	l.add(op)
	return true
}

func (l *lister[T]) listControl(in *Instr, op Op[T]) bool {
	switch in.Kind {
	case Call: // listed with its result
		return true
	case ImplicitDef:
		op.Code, op.Args = OpMove, []Arg{immediate(0)}
	case Phi:
		op.Code = OpPhi
	case Return:
		op.Code, op.Args = OpReturn, nil
	case Branch:
		op.Code, op.Guard = OpBranch, l.flags.bits == 8
		op = l.comparing(op, op.Args[1], op.Args[0])
	case Jump:
		if last := len(l.ops) - 1; last >= 0 && l.ops[last].Code == OpBranch {
			l.ops[last].Args = append(l.ops[last].Args, op.Args[0])
			return true
		}
		op.Code = OpJump
	default:
		return false
	}
	l.add(op)
	return true
}
