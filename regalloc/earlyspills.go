package regalloc

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// hoistSpills looks at loops of one block that pass a tile to the next trip through a slot. The store pipe works in
// order, so a spill on the back edge waits behind the stores of the trip's sums, and the next trip waits for the spill.
// It goes ahead of those stores instead. It then also runs on the last trip, so only the loop may read the slot.
func hoistSpills(p *decision.Plan) {
	var readIn []int32 // by slot: 1 + the only node that reads it, or none if several do
	for e := range int32(len(p.Edges)) {
		b, edge := p.Edges[e].From, p.EdgeNode(e)
		if p.Edges[e].To != b || len(p.Blocks[b].Phis) > mostPhisToHoist {
			continue
		}
		for len(p.Code[edge]) > 0 && p.Code[edge][0].Kind == decision.Spill {
			spill := p.Code[edge][0]
			phi := slices.IndexFunc(p.Blocks[b].Phis, func(phi program.Phi) bool { return p.Home(phi.Def) == spill.Slot })
			if phi < 0 || leavesLoop(p, b, p.Blocks[b].Phis[phi].Def) {
				break
			}
			if readIn == nil {
				readIn = findReaders(p)
			}
			at := placeForSpill(p, p.Code[b], &spill)
			if at == len(p.Code[b]) || readIn[spill.Slot] != b+1 {
				break
			}
			spill.At = p.Code[b][at].At
			steps := scratch.AppendAll(p.Memory, scratch.Reserve[decision.Step](p.Memory, len(p.Code[b])+1), p.Code[b])
			p.Code[b], p.Code[edge] = slices.Insert(steps, at, spill), p.Code[edge][1:]
		}
	}
}

const mostPhisToHoist = 16

// leavesLoop reports whether a value is needed after a loop of one block. It may then leave in its slot, with no reload to show that.
func leavesLoop(p *decision.Plan, b int32, v program.Value) bool {
	return slices.ContainsFunc(p.Values[v].Reads, func(read program.Use) bool {
		return read.Block != b || read.Phi != none && p.Values[read.Phi].Block != b
	})
}

func findReaders(p *decision.Plan) []int32 {
	readIn := scratch.Make[int32](p.Memory, len(p.Values))
	for n, steps := range p.Code {
		for i := range steps {
			slot := steps[i].Slot
			if steps[i].Kind == decision.CopySlot {
				slot = steps[i].From
			} else if steps[i].Kind != decision.Reload {
				continue
			}
			switch node := int32(n) + 1; {
			case slot < 0:
			case readIn[slot] == 0:
				readIn[slot] = node
			case readIn[slot] != node:
				readIn[slot] = none
			}
		}
	}
	return readIn
}

// placeForSpill returns the index of the first store that a spill from the end of some steps can go before, or their end.
func placeForSpill(p *decision.Plan, steps []decision.Step, spill *decision.Step) int {
	at := len(steps)
	for i, step := range slices.Backward(steps) {
		_, writes := p.Effect(&step)
		usesSlot := step.Kind == decision.Spill || step.Kind == decision.Reload
		switch {
		case writes.Has(spill.Reg), step.Kind > decision.Spill, usesSlot && step.Slot == spill.Slot:
			return at
		case step.Kind == decision.Run && p.Ops[step.Op].Kind == program.Read:
			at = i
		}
	}
	return at
}
