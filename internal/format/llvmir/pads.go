package llvmir

import "github.com/tilecfg/tilecfg/internal/analysis/graph"

// FuncletPads returns, for each block, the catchpad or cleanuppad whose funclet it belongs to, or None.
// It returns nil if the function has no funclets. A call in a funclet needs the bundle [ "funclet"(token %pad) ].
func (f *Function) FuncletPads() []int32 {
	var pads []int32
	order := f.Graph.Postorder()
	for i := len(order) - 1; i >= 0; i-- {
		block, pad := order[i], int32(None)
		first := f.Blocks[block].First
		for f.Instrs[first].Op == Phi || f.Instrs[first].Op == DebugRecord {
			first++
		}
		switch {
		case f.Instrs[first].Op == Pad && f.Text(f.Instrs[first].Keyword) != "landingpad":
			pad = first
		case pads != nil:
			pad = f.inheritedPad(block, pads)
		}
		if pad != None && pads == nil {
			pads = make([]int32, len(f.Blocks))
			for b := range pads {
				pads[b] = None
			}
		}
		if pads != nil {
			pads[block] = pad
		}
	}
	return pads
}

// inheritedPad goes by a predecessor that comes earlier in reverse postorder.
func (f *Function) inheritedPad(block graph.Node, pads []int32) int32 {
	// parent follows "within %pad" or "from %pad".
	parent := func(instr int32) int32 {
		if instr == None || f.Instrs[instr].Operands.End-f.Instrs[instr].Operands.First < 2 {
			return None
		}
		if token := f.Instrs[instr].Operands.First + 1; f.Tokens[token].Kind == Local {
			if d, ok := f.Lookup(f.Text(token)); ok {
				return d.Instr
			}
		}
		return None
	}
	for _, pred := range f.Graph.Preds(block) {
		pad := pads[pred]
		if exit := f.Terminator(pred); f.Text(f.Instrs[exit].Keyword) == "catchret" {
			pad = parent(parent(parent(exit))) // its catchpad, that one's catchswitch, and the funclet around it
		}
		if pad != None && f.Graph.Dominates(f.Instrs[pad].Block, block) {
			return pad
		}
	}
	return None
}
