// Package mirformat is the client of tileir for machine IR: [Lift] describes a function, [Function.Emit] writes its
// allocation, and [Function.Match] reads that back for the prover.
//
// Blocks and instructions keep their indexes, and virtual register r is the value r+1. A block that has no terminator gets a Branch.
package mirformat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/tilefree"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/tileir"
)

// Function is a machine function with its model. It is the model's Origin.
type Function struct {
	Model  tileir.Func
	Source *machine.Function

	// jumpTables holds the tables whose entries can be redirected, by the block that jumps through them.
	jumpTables map[machine.BlockID]int32
	work       workspace.Workspace
	given      *Given // nil if the tiles are virtual
}

// Options adjusts Lift.
type Options struct {
	Border tileir.Border
	// TileFree names more functions whose calls leave the tile unit alone.
	TileFree []string
	// EveryCallWipes is for a result that a later pass finishes, which knows no tile-free call.
	EveryCallWipes bool
}

func valueOf(r machine.Reg) tileir.Value { return tileir.Value(r + 1) }
func regOf(v tileir.Value) machine.Reg   { return machine.Reg(v - 1) }

func positionOf(at machine.Position) tileir.Position {
	return tileir.Position{Block: tileir.BlockID(at.Block), Index: at.Index}
}

// InstrAt returns the instruction at a position of the model, or nil for a Branch that the model has added.
func (f *Function) InstrAt(at tileir.Position) *machine.Instr {
	if instrs := f.Source.Blocks[at.Block].Instrs; at.Index >= 0 && int(at.Index) < len(instrs) {
		return &instrs[at.Index]
	}
	return nil
}

// Lift verifies and describes a function that has a block.
func Lift(source *machine.Function, options Options) (*Function, error) {
	if err := source.Verify(); err != nil {
		return nil, err
	}
	return lift(source, options, nil), nil
}

func lift(source *machine.Function, options Options, given *Given) *Function {
	f := &Function{Source: source, given: given, jumpTables: source.OwnJumpTables(), work: workspace.Workspace{Memory: source.Scratch, Graph: source.Graph()}}
	f.Model = tileir.Func{Name: source.Name, Border: options.Border, ReturnsTwice: source.ReturnsTwice(), Origin: f}
	workspace.Attach(&f.Model, &f.work)
	l := lifter{Function: f, Options: options, phys: x86.NewPhysRegs(source), origins: x86.NewOrigins(source)}
	l.liftValues()
	l.liftBlocks()
	l.liftIntegers()
	l.liftEdges()
	return f
}

type lifter struct {
	*Function
	Options
	phys    *x86.PhysRegs
	origins *x86.Origins

	args     []tileir.Value // room for Args
	needed   []bool         // by register: shapes depend on it
	pending  []machine.Reg
	operands []machine.Operand
}

// newArgs returns room for some values.
func (l *lifter) newArgs(count int) []tileir.Value {
	if len(l.args) < count {
		l.args = scratch.Make[tileir.Value](l.Source.Scratch, max(count, min(l.Source.NumRegs(), 4096)))
	}
	args := l.args[:count:count]
	l.args = l.args[count:]
	return args
}

func (l *lifter) liftValues() {
	source := l.Source
	l.Model.Values, l.needed = scratch.Make[tileir.ValueInfo](source.Scratch, source.NumRegs()+1), scratch.Make[bool](source.Scratch, source.NumRegs())
	for r := range machine.Reg(source.NumRegs()) {
		def, _ := source.Def(r)
		info := &l.Model.Values[valueOf(r)]
		info.Def = positionOf(def)
		if source.Class(r) == machine.Tile {
			info.Kind = tileir.Tile
		}
	}
}

func (l *lifter) liftBlocks() {
	source, count := l.Source, 0
	for b := range source.Blocks {
		count += len(source.Blocks[b].Instrs) + 1
	}
	room := scratch.Make[tileir.Instr](source.Scratch, count)
	l.Model.Blocks = scratch.Make[tileir.Block](source.Scratch, len(source.Blocks))
	for b := range machine.BlockID(len(source.Blocks)) {
		block := &source.Blocks[b]
		first, terminator := block.FirstOrdinary(), block.FirstTerminator()
		size := max(len(block.Instrs), terminator+1)
		instrs := room[:size:size]
		l.Model.Blocks[b].Instrs, room = instrs, room[size:]
		for i := range instrs {
			switch {
			case i < first:
				instrs[i].Op = tileir.Marker
			case i < terminator && l.given != nil && block.Instrs[i].Kind.IsTile():
				l.liftGivenTileInstr(&instrs[i], tileir.Position{Block: tileir.BlockID(b), Index: int32(i)})
			case i < terminator:
				l.liftInstr(&instrs[i], block, i)
			case i < len(block.Instrs) && block.Instrs[i].Kind == machine.Return:
				instrs[i].Op = tileir.Return
			default:
				instrs[i].Op = tileir.Branch
			}
		}
		for i, busy := range l.phys.InBlock(b)[:terminator+1] {
			instrs[i].Busy = busyOf(busy)
		}
	}
}

func busyOf(busy x86.Busy) (lifted tileir.Busy) {
	if busy&x86.Flags != 0 {
		lifted = tileir.FlagsLive
	}
	if busy&(x86.Pinned|x86.FlagsLeave) != 0 {
		lifted |= tileir.NoGuard
	}
	return lifted
}

func (l *lifter) liftInstr(to *tileir.Instr, block *machine.Block, index int) {
	in := &block.Instrs[index]
	to.Result = valueOf(in.Def)
	switch {
	case in.Kind == machine.Debug:
		to.Op = tileir.Nop
	case in.IsPseudo():
		l.liftPseudo(to, in)
	case in.Kind.IsTile():
		to.Op, to.Mnemonic = tileir.FixedTile, in.Mnemonic()
		if to.Mnemonic.Op() == tileir.FixedConfig {
			to.Op = tileir.FixedConfig
		}
	case in.Kind == machine.Call:
		to.Effects, to.Setup = tileir.Call, int32(index-sequenceStart(block.Instrs, index))
		if l.given == nil && !l.EveryCallWipes && l.isTileFree(in) && !mayThrow(l.Source, block) {
			to.Effects &^= tileir.WipesTiles
		}
	case in.Kind == machine.Escape:
		to.Effects = tileir.Call
	case l.Model.IsTile(to.Result):
		to.Op, to.Args = tileir.Copy, l.newArgs(1)
		if in.Kind == machine.Copy {
			l.operands = l.Source.ReadOperands(l.operands[:0], in)
			to.Args[0] = tileOf(l.operands[0])
		}
	default:
		to.Effects = x86.EffectsOf(in)
	}
}

// isTileFree knows the user's names, and the routines of the C library and the compiler.
func (l *lifter) isTileFree(call *machine.Instr) bool {
	callee := l.Source.Callee(call)
	if callee != "" && slices.Contains(l.TileFree, callee) {
		return true
	}
	traits, isRoutine := tilefree.Routine(callee)
	if !isRoutine || l.Source.FileDefines(callee) {
		return false
	}
	// llc writes & before a routine that it has chosen itself. A program may use a name such as y1 for something else.
	return strings.Contains(call.String(), "&"+callee) ||
		!l.Source.FileMayOwnNames() && (!traits.Math || traits.Writes == 0 && strings.Contains(call.String(), "implicit $xmm0") && !strings.Contains(call.String(), "implicit $rdi"))
}

// mayThrow reports whether a block has an edge to a landing pad, which leaves from its last call.
func mayThrow(f *machine.Function, block *machine.Block) bool {
	return slices.ContainsFunc(block.Succs, func(s machine.Successor) bool { return f.Blocks[s.Block].IsLandingPad() })
}

func tileOf(operand machine.Operand) tileir.Value {
	if operand.IsUndef() {
		return tileir.NoValue
	}
	return valueOf(operand.Reg())
}

func (l *lifter) liftPseudo(to *tileir.Instr, in *machine.Instr) {
	to.Mnemonic = in.Mnemonic()
	to.Op = to.Mnemonic.Op()
	operands := l.Source.Operands(in)
	sizes, tiles := to.Op.Arity()
	to.Args = l.newArgs(sizes + tiles)
	for i, operand := range operands[:sizes] {
		to.Args[i] = l.need(operand.Reg())
	}
	for i, operand := range x86.TileSources(in, operands) {
		to.Args[sizes+i] = tileOf(operand)
	}
	mayChange := func(o machine.Operand) bool { return o.Kind == machine.Physical || o.IsUndef() }
	if to.Op == tileir.Load && (slices.ContainsFunc(operands, mayChange) || in.Accesses()&machine.Ordered != 0) {
		to.Effects = tileir.Once
	}
}

// sequenceStart returns where the call sequence around an instruction starts, short of any tile instruction in it.
func sequenceStart(instrs []machine.Instr, call int) int {
	for i := call - 1; i >= 0; i-- {
		switch in := &instrs[i]; {
		case in.Kind == machine.FrameSetup:
			return i
		case in.Kind.IsTile(), in.Kind == machine.FrameDestroy, in.Kind == machine.Call, in.Kind == machine.Escape:
			return call
		}
	}
	return call
}

// ValueName implements tileir.Origin.
func (f *Function) ValueName(v tileir.Value) string {
	if f.given != nil && f.given.IsPhysical(v) {
		return f.given.homeOf(v).String()
	}
	return f.Source.RegName(regOf(v))
}

// BlockName implements tileir.Origin.
func (f *Function) BlockName(b tileir.BlockID) string {
	return "bb." + strconv.Itoa(int(f.Source.Blocks[b].Number))
}

// Describe implements tileir.Origin.
func (f *Function) Describe(at tileir.Position) string {
	in := f.InstrAt(at)
	switch {
	case in == nil:
		return "the end of " + f.BlockName(at.Block)
	case f.Model.At(at).Op.IsFixed():
		return "code on fixed tile registers"
	case strings.HasPrefix(in.Opcode(), "INLINEASM"):
		return "inline assembly"
	case in.Kind != machine.Call && in.Kind != machine.Escape:
		return in.Opcode()
	case !strings.HasPrefix(in.Opcode(), "CALL"):
		return "call by " + in.Opcode()
	}
	if callee := f.Source.Callee(in); callee != "" {
		return "call to " + callee
	}
	return "indirect call"
}

// Locate implements tileir.Origin.
func (f *Function) Locate(at tileir.Position) tileir.Place {
	return f.Source.Place(machine.Position{Block: machine.BlockID(at.Block), Index: at.Index})
}
