package program

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
)

// collectOps lists the ops of every block and numbers the positions.
func (b *builder) collectOps() {
	b.dropDeadPhis()
	transfers := map[int32]int32{} // by rigid block: the slot of its first phi
	for block := range int32(len(b.Blocks)) {
		if phis := b.Blocks[block].Phis; b.Blocks[block].Rigid && len(phis) > 0 {
			transfers[block] = b.Transfers
			b.Transfers += int32(len(phis))
		}
	}
	pos := Pos(0)
	for index := range int32(len(b.Blocks)) {
		block := &b.Blocks[index]
		block.FirstOp = int32(len(b.Ops))
		b.collectBlock(index, transfers)
		block.EndOp = int32(len(b.Ops))
		block.Start, block.End = pos, pos+2+2*Pos(block.EndOp-block.FirstOp)
		pos = block.End + 2
	}
	for block := range transfers {
		b.Blocks[block].Phis = nil
	}
}

func (b *builder) collectBlock(index int32, transfers map[int32]int32) {
	block, instrs := &b.Blocks[index], b.Instrs(index)
	if block.Rigid {
		for i, phi := range block.Phis {
			b.Values[phi.Def].Kind = Computed
			b.addOp(Op{Kind: Get, Block: index, At: int32(b.Func.Blocks[block.ID].FirstOrdinary()), Aux: transfers[index] + int32(i), Def: phi.Def})
		}
	}
	// A block can leave for rigid blocks at a side exit and at its end.
	var leaving [2][]int32
	leaveAt := [2]int32{None, None}
	for _, e := range block.Succs {
		if b.Blocks[b.Edges[e].To].Rigid {
			at, which := b.ExitIndex(e), 0
			if leaveAt[0] != None && leaveAt[0] != at {
				which = 1
			}
			leaveAt[which], leaving[which] = at, append(leaving[which], e)
		}
	}
	for i := range int32(len(instrs)) + 1 {
		for which, at := range leaveAt {
			if at == i {
				b.leaveForRigid(index, i, leaving[which], transfers)
			}
		}
		if int(i) == len(instrs) {
			break
		}
		switch in := &instrs[i]; {
		case in.IsPseudo():
			b.addPseudo(index, i, in)
		case in.Kind == mir.Call || in.Kind == mir.Escape || in.Kind.IsTile():
			b.HasFixedTiles = b.HasFixedTiles || in.Kind.IsTile()
			b.addWipe(index, int32(sequenceStart(instrs, int(i))), i+1, false)
		}
	}
}

func (b *builder) leaveForRigid(block, at int32, edges []int32, transfers map[int32]int32) {
	for _, e := range edges {
		edge := b.Edges[e]
		for i, phi := range b.Blocks[edge.To].Phis {
			input := phi.Inputs[edge.Slot]
			b.addOp(Op{
				Kind: Put, Block: block, At: at, Aux: transfers[edge.To] + int32(i), Def: None,
				UseCount: 1, Uses: [3]Value{input}, Shapes: [3]ShapeID{b.Values[input].Shape},
			})
		}
	}
	// The entry block starts by clearing the config.
	b.addWipe(block, at, at, !slices.ContainsFunc(edges, func(e int32) bool { return b.Edges[e].To == 0 }))
}

func (b *builder) addWipe(block, at, after int32, keepsConfig bool) {
	if last := len(b.Ops) - 1; last >= int(b.Blocks[block].FirstOp) && b.Ops[last].Kind == Wipe {
		b.Ops[last].Aux, b.Ops[last].KeepsConfig = after, b.Ops[last].KeepsConfig && keepsConfig
		return
	}
	b.addOp(Op{Kind: Wipe, KeepsConfig: keepsConfig, Block: block, At: at, Aux: after, Def: None})
}

func (b *builder) addOp(op Op) {
	if op.Def != None {
		b.Values[op.Def].Op = int32(len(b.Ops))
	}
	b.Ops = append(b.Ops, op)
}

func (b *builder) addPseudo(block, at int32, in *mir.Instr) {
	operands := b.Func.Operands(in)
	b.checkConstants(in, operands)
	op := Op{Kind: Read, Block: block, At: at, Def: None}
	switch in.Kind {
	case mir.TileZero:
		return
	case mir.TileLoad:
		op.Kind, op.Def = Load, b.valueOf[in.Def]
	case mir.TileDot:
		op.Kind, op.Def = Dot, b.valueOf[in.Def]
	}
	for i, operand := range x86.TileSources(in, operands) {
		v, named := b.read(operand), b.namedShape(operands, i)
		if v == undefined {
			v = b.zero(named)
		}
		if op.Uses[i], op.Shapes[i] = v, b.Values[v].Shape; b.mayBeUndef[v] {
			op.Shapes[i] = b.shapeID(named)
		} else {
			b.checkAgreement(in, operand.Reg(), b.Shapes[op.Shapes[i]], named)
		}
		op.UseCount++
	}
	b.addOp(op)
}

func (b *builder) dropDeadPhis() {
	if b.phis == 0 {
		return
	}
	live, inputs := scratch.Make[bool](b.Func.Scratch, len(b.Values)), scratch.Make[[]Value](b.Func.Scratch, len(b.Values))
	work := scratch.Reserve[Value](b.Func.Scratch, 2*b.phis)
	for block := range int32(len(b.Blocks)) {
		for _, phi := range b.Blocks[block].Phis {
			inputs[phi.Def] = phi.Inputs
		}
		instrs := b.Instrs(block)
		for i := range instrs {
			if in := &instrs[i]; in.IsPseudo() {
				for _, operand := range x86.TileSources(in, b.Func.Operands(in)) {
					if v := b.read(operand); v != undefined && b.Values[v].Kind == Merged {
						work = append(work, v)
					}
				}
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !live[v] {
			live[v], work = true, append(work, inputs[v]...)
		}
	}
	for block := range b.Blocks {
		b.Blocks[block].Phis = slices.DeleteFunc(b.Blocks[block].Phis, func(phi Phi) bool { return !live[phi.Def] })
	}
}
