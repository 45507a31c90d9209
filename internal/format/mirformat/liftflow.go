package mirformat

import (
	"hash/fnv"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/tileir"
)

// need notes that shapes depend on a register. Only such integers are described; the others stay opaque.
func (l *lifter) need(r machine.Reg) tileir.Value {
	if !l.needed[r] {
		l.needed[r], l.pending = true, scratch.Append(l.Source.Scratch, l.pending, r)
	}
	return valueOf(r)
}

func (l *lifter) isTilePhi(in machine.Instr) bool {
	return in.Kind == machine.Phi && l.Source.Class(in.Def) == machine.Tile
}

// isInteger reports whether an operand is all of a general register that has a value.
// Where the configs are given, no shape is computed ahead, so its low byte is enough.
func (l *lifter) isInteger(in *machine.Instr, operand machine.Operand) bool {
	return operand.HasLowByte() && !operand.IsUndef() && l.Source.Class(operand.Reg()).IsGeneral() && (l.given != nil || !strings.Contains(in.Text(operand), "."))
}

// liftIntegers follows the shapes back through their arithmetic and their phis.
func (l *lifter) liftIntegers() {
	source := l.Source
	varies := slices.ContainsFunc(l.pending, func(r machine.Reg) bool {
		def, _ := source.Def(r)
		return source.Graph().Reachable(def.Block) && l.origins.Of(r).Root != machine.NoReg
	})
	for b := 0; varies && b < len(source.Blocks); b++ {
		// The shape of a tile phi may be one of the phis beside it.
		if phis := source.Blocks[b].Instrs[:source.Blocks[b].FirstOrdinary()]; slices.ContainsFunc(phis, l.isTilePhi) {
			for i := range phis {
				if phis[i].Kind == machine.Phi && source.Class(phis[i].Def).IsGeneral() {
					l.need(phis[i].Def)
				}
			}
		}
	}
	for len(l.pending) > 0 {
		r := l.pending[len(l.pending)-1]
		l.pending = l.pending[:len(l.pending)-1]
		def, _ := source.Def(r)
		if !source.Graph().Reachable(def.Block) {
			continue
		}
		info := &l.Model.Values[valueOf(r)]
		switch origin := l.origins.Of(r); origin.Root {
		case machine.NoReg:
			info.Kind, info.Number = tileir.Constant, uint16(origin.Constant)
		case r:
			if l.given != nil {
				l.liftQuarter(r)
			}
		default:
			info.Root = l.need(origin.Root)
		}
		in := source.At(def)
		if in.Kind != machine.Phi {
			if in.Def == r && varies && l.given == nil {
				l.liftPure(def)
			}
			continue
		}
		for operands := source.Operands(in); len(operands) > 0; operands = operands[2:] {
			if l.isInteger(in, operands[0]) {
				l.need(operands[0].Reg())
			}
		}
	}
}

// liftPure describes an instruction as Pure if it can be done again, and reports whether it can.
func (l *lifter) liftPure(at machine.Position) bool {
	source, in, to := l.Source, l.Source.At(at), l.Model.At(positionOf(at))
	if to.Op != tileir.Opaque || !x86.IsPure(source, in) || in.Def != machine.NoReg && in.ResultClass() == "" {
		return to.Op == tileir.Pure
	}
	var buffer [8]machine.Reg
	args := buffer[:0]
	for r := range source.Mentions(in) {
		if def, defined := source.Def(r); !defined || !source.Graph().Reachable(def.Block) || !source.Class(r).IsGeneral() {
			return false
		} else if r != in.Def {
			args = append(args, r)
		}
	}
	if x86.ReadsFlags(in) {
		setter, found := x86.FlagsSetter(source, at)
		if !found || x86.ReadsFlags(source.At(setter)) || !l.liftPure(setter) {
			return false
		}
		to.FlagsFrom = at.Index - setter.Index
	}
	to.Op, to.Effects, to.Formula, to.Args = tileir.Pure, 0, l.formulaOf(in), l.newArgs(len(args))
	for i, r := range args {
		to.Args[i] = l.need(r)
	}
	return true
}

// formulaOf hashes an instruction without its registers.
func (l *lifter) formulaOf(in *machine.Instr) uint32 {
	var buffer [96]byte
	text := append(buffer[:0], in.Opcode()...)
	l.operands = l.Source.ReadOperands(l.operands[:0], in)
	for _, operand := range l.operands {
		if text = append(text, ','); operand.Kind != machine.Virtual {
			text = append(text, in.Text(operand)...)
		}
	}
	hash := fnv.New32a()
	hash.Write(text)
	return hash.Sum32() | 1
}

func (l *lifter) isParam(in *machine.Instr) bool {
	return in.Kind == machine.Phi && (l.needed[in.Def] || l.Source.Class(in.Def) == machine.Tile)
}

func (l *lifter) liftEdges() {
	source, flow, count := l.Source, l.Source.Graph(), 0
	firstPred := scratch.Make[int](source.Scratch, len(source.Blocks)+1)
	for b := range machine.BlockID(len(source.Blocks)) {
		l.liftParams(b)
		count += len(source.Blocks[b].Succs)
		firstPred[b+1] = firstPred[b] + len(flow.Preds(b))
	}
	room, arriving := scratch.Make[tileir.Edge](source.Scratch, count), scratch.Make[*tileir.Edge](source.Scratch, count)
	for b := range machine.BlockID(len(source.Blocks)) {
		succs := source.Blocks[b].Succs
		edges := room[:len(succs):len(succs)]
		l.Model.Blocks[b].Succs, room = edges, room[len(succs):]
		for i, succ := range succs {
			l.liftEdge(&edges[i], b, succ)
			arriving[firstPred[succ.Block]] = &edges[i]
			firstPred[succ.Block]++
		}
		l.liftCondition(b)
	}
	edgeFrom := scratch.Make[*tileir.Edge](source.Scratch, len(source.Blocks))
	for b := range machine.BlockID(len(source.Blocks)) {
		for i, pred := range flow.Preds(b) {
			edgeFrom[pred] = arriving[i]
		}
		arriving = arriving[len(flow.Preds(b)):]
		for i, param := range l.Model.Blocks[b].Params {
			def, _ := source.Def(regOf(param))
			phi := source.At(def)
			for operands := source.Operands(phi); len(operands) > 0; operands = operands[2:] {
				if pred, _ := source.BlockNumbered(operands[1].Value); l.Model.IsTile(param) || l.isInteger(phi, operands[0]) {
					edgeFrom[pred].Args[i] = tileOf(operands[0])
				} else if l.given != nil && operands[0].IsUndef() {
					edgeFrom[pred].Args[i] = l.Model.AddConstant(0) // so the entry stays empty
				}
			}
		}
	}
}

func (l *lifter) liftParams(b machine.BlockID) {
	block, count := &l.Source.Blocks[b], 0
	phis := block.Instrs[:block.FirstOrdinary()]
	for i := range phis {
		if l.isParam(&phis[i]) {
			count++
		}
	}
	params := l.newArgs(count)[:0]
	for i := range phis {
		if l.isParam(&phis[i]) {
			params = append(params, valueOf(phis[i].Def))
			l.Model.Values[valueOf(phis[i].Def)].Def.Index = tileir.BeforeBlock
		}
	}
	l.Model.Blocks[b].Params = params
}

func (l *lifter) liftEdge(edge *tileir.Edge, from machine.BlockID, succ machine.Successor) {
	source, to := l.Source, succ.Block
	*edge = tileir.Edge{To: tileir.BlockID(to), Weight: succ.Weight, Args: l.newArgs(len(l.Model.Blocks[to].Params)), Busy: busyOf(l.phys.Entering(to))}
	if source.Blocks[from].JumpsIndirectly() {
		if _, redirectable := l.jumpTables[from]; !redirectable {
			edge.Kind = tileir.Fixed
		}
		return
	}
	exit, early := source.EarlyExit(from, to)
	if !early {
		if !source.LeavesAtEnd(from, to) {
			edge.Kind = tileir.Fixed
		}
		return
	}
	edge.Kind, edge.Exit = tileir.Early, int32(exit)
	// The edge must stay with the last part of a block that guards split.
	block := &l.Model.Blocks[from]
	for i := block.ExitIndex(edge) + 1; int(i) < len(block.Instrs) && block.Instrs[i].Busy&tileir.NoGuard == 0 || i <= int32(exit); i++ {
		block.Instrs[i].Busy |= tileir.NoGuard
	}
}

// liftCondition says what an uneven branch depends on, if it compares only registers.
func (l *lifter) liftCondition(b machine.BlockID) {
	source, block := l.Source, &l.Model.Blocks[b]
	if len(block.Succs) != 2 || block.Succs[0].Weight == block.Succs[1].Weight || block.Succs[0].To == tileir.BlockID(b) || block.Succs[1].To == tileir.BlockID(b) {
		return
	}
	terminator := block.FirstTerminator()
	setter, found := x86.FlagsSetter(source, machine.Position{Block: b, Index: terminator})
	if !found || !x86.IsRegisterForm(source.At(setter)) {
		return
	}
	var buffer [4]tileir.Value
	args := buffer[:0]
	for r := range source.Mentions(source.At(setter)) {
		if _, defined := source.Def(r); !defined {
			return
		} else if r != source.At(setter).Def {
			args = append(args, valueOf(r))
		}
	}
	block.Instrs[terminator].Args = append(l.newArgs(len(args))[:0], args...)
}
