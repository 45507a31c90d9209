package program

// Invariants: ops are in the order of the blocks and of their instructions. If a rigid block can reach tile work,
// each edge into it follows the Put ops of its phis and a Wipe, so that no tile crosses it in a register.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// collectOps lists the ops of every block and numbers the positions.
func (b *builder) collectOps() {
	b.dropDeadPhis()
	transfers := scratch.Make[int32](b.Memory, len(b.Blocks)) // by rigid block: the slot of its first phi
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
		if b.Blocks[block].Rigid {
			b.Blocks[block].Phis = nil
		}
	}
}

func (b *builder) collectBlock(index int32, transfers []int32) {
	block, instrs := &b.Blocks[index], b.Instrs(index)
	idle := block.Idle
	if block.Rigid {
		for i, phi := range block.Phis {
			b.Values[phi.Def].Kind = Computed
			b.addOp(Op{Kind: Get, Idle: idle, Block: index, At: b.Input(index).FirstOrdinary(), Transfer: transfers[index] + int32(i), Def: phi.Def})
		}
	}
	// A block can leave for rigid blocks at a side exit and at its end.
	var leaving [2][]int32
	leaveAt := [2]int32{None, None}
	for _, e := range block.Succs {
		if to := b.Edges[e].To; b.Blocks[to].Rigid && b.reachesTiles(to) {
			at, which := b.ExitIndex(e), 0
			if leaveAt[0] != None && leaveAt[0] != at {
				which = 1
			}
			leaveAt[which], leaving[which] = at, scratch.Append(b.Memory, leaving[which], e)
		}
	}
	for i := range int32(len(instrs)) + 1 {
		for which, at := range leaveAt {
			if at == i {
				b.leaveForRigid(index, i, leaving[which], transfers, idle)
			}
		}
		if int(i) == len(instrs) {
			break
		}
		switch in := &instrs[i]; {
		case in.Op.HasShape():
			idle = false
			b.addTileOp(index, i, in)
		case in.LosesTiles():
			idle = idle && !in.Op.IsFixed()
			b.HasFixedTiles = b.HasFixedTiles || in.Op.IsFixed()
			b.HasSharedCalls = b.HasSharedCalls || in.Effects&tileir.SharesConfig != 0
			b.addWipe(index, i-in.Setup, i+1, false)
		case in.MayStop():
			b.addStop(index, i-in.Setup, i+1)
		}
	}
}

// reachesTiles reports whether a tile instruction can run from the start of a block on.
// Most landing pads only clean up, and no tile need be stored for those.
func (b *builder) reachesTiles(block int32) bool {
	if b.reaching != nil {
		return b.reaching[block]
	}
	b.reaching = scratch.Make[bool](b.Memory, len(b.Blocks))
	work := scratch.Reserve[int32](b.Memory, len(b.Blocks))
	for i := range int32(len(b.Blocks)) {
		if slices.ContainsFunc(b.Instrs(i), func(in tileir.Instr) bool { return in.Op.HasShape() }) {
			b.reaching[i], work = true, append(work, i)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, e := range b.Blocks[work[0]].Preds {
			if from := b.Edges[e].From; !b.reaching[from] {
				b.reaching[from], work = true, append(work, from)
			}
		}
	}
	return b.reaching[block]
}

func (b *builder) leaveForRigid(block, at int32, edges []int32, transfers []int32, idle bool) {
	for _, e := range edges {
		edge := b.Edges[e]
		for i, phi := range b.Blocks[edge.To].Phis {
			input := phi.Inputs[edge.Slot]
			b.addOp(Op{
				Kind: Put, Idle: idle, Block: block, At: at, Transfer: transfers[edge.To] + int32(i), Def: None,
				UseCount: 1, Uses: [3]Value{input}, Shapes: [3]ShapeID{b.Values[input].Shape},
			})
		}
	}
	// The entry block starts by clearing the config.
	b.addWipe(block, at, at, !slices.ContainsFunc(edges, func(e int32) bool { return b.Edges[e].To == 0 }))
}

func (b *builder) addWipe(block, at, after int32, keepsConfig bool) {
	if last := len(b.Ops) - 1; last >= int(b.Blocks[block].FirstOp) && b.Ops[last].Kind == Wipe {
		b.Ops[last].After, b.Ops[last].KeepsConfig = after, b.Ops[last].KeepsConfig && keepsConfig
		return
	}
	b.addOp(Op{Kind: Wipe, KeepsConfig: keepsConfig, Block: block, At: at, After: after, Def: None})
}

func (b *builder) addStop(block, at, after int32) {
	if last := len(b.Ops) - 1; last >= int(b.Blocks[block].FirstOp) && b.Ops[last].Kind == Stop {
		b.Ops[last].After = after
		return
	}
	b.addOp(Op{Kind: Stop, Block: block, At: at, After: after, Def: None})
}

func (b *builder) addOp(op Op) {
	if op.Def != None {
		b.Values[op.Def].Op = int32(len(b.Ops))
	}
	b.Ops = scratch.Append(b.Memory, b.Ops, op)
}

func (b *builder) addTileOp(block, at int32, in *tileir.Instr) {
	b.checkConstants(b.Position(block, at))
	op := Op{Kind: Read, Block: block, At: at, Def: None}
	switch in.Op {
	case tileir.Zero:
		return
	case tileir.Load:
		op.Kind, op.Def = Load, b.valueOf[in.Result]
	case tileir.Dot:
		op.Kind, op.Def = Dot, b.valueOf[in.Result]
	}
	for i, tile := range in.Tiles() {
		v, named := b.valueOf[tile], b.namedShape(in, i)
		if v == undefined {
			v = b.zero(named)
		}
		if op.Uses[i], op.Shapes[i] = v, b.Values[v].Shape; b.mayBeUndef[v] {
			op.Shapes[i] = b.shapeID(named)
		} else {
			b.checkAgreement(b.Position(block, at), tile, b.Shapes[op.Shapes[i]], named)
		}
		op.UseCount++
	}
	b.addOp(op)
}

func (b *builder) dropDeadPhis() {
	if b.phis == 0 {
		return
	}
	live, inputs := scratch.Make[bool](b.Memory, len(b.Values)), scratch.Make[[]Value](b.Memory, len(b.Values))
	work := scratch.Reserve[Value](b.Memory, 2*b.phis)
	for block := range int32(len(b.Blocks)) {
		for _, phi := range b.Blocks[block].Phis {
			inputs[phi.Def] = phi.Inputs
		}
		instrs := b.Instrs(block)
		for i := range instrs {
			if in := &instrs[i]; in.Op.HasShape() {
				for _, tile := range in.Tiles() {
					if v := b.valueOf[tile]; v != undefined && b.Values[v].Kind == Merged {
						work = scratch.Append(b.Memory, work, v)
					}
				}
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !live[v] {
			live[v], work = true, scratch.AppendAll(b.Memory, work, inputs[v])
		}
	}
	for block := range b.Blocks {
		b.Blocks[block].Phis = slices.DeleteFunc(b.Blocks[block].Phis, func(phi Phi) bool { return !live[phi.Def] })
	}
}
