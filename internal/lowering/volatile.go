package lowering

import "github.com/tilecfg/tilecfg/internal/format/llvmir"

// makeVolatile gives each tile of a cast-free function a stack slot, and keeps it there between instructions.
func makeVolatile(fn *function) error {
	slots := make([]string, len(fn.Instrs))
	slotOf := func(instr int32) string {
		if slots[instr] == "" {
			slots[instr] = fn.newSlot()
		}
		return slots[instr]
	}
	// Code inserted at one place keeps its order, so the three kinds go in as they must run:
	// what completes the instruction above, what prepares the one below, and what leaves the block.
	var phis []int32
	for i := range int32(len(fn.Instrs)) {
		if in := &fn.Instrs[i]; in.Op == llvmir.Phi && fn.Text(in.Operands.First) == llvmir.TileType {
			phis = append(phis, i)
		}
	}
	// A phi's inputs go to a second slot first, so that they overwrite no value that is still needed.
	arrivals := make([]string, len(phis))
	for n, phi := range phis {
		arrivals[n] = fn.newSlot()
		fn.copySlot(fn.After(phi), arrivals[n], slotOf(phi))
		fn.remove(phi)
	}
	for _, call := range fn.calls {
		if at := call.instr + 1; call.makesTile() {
			fn.storeTile(at, fn.computeShape(call.shapes[0], at), slotOf(call.instr), wide, fn.Instrs[call.instr].Name)
		}
	}
	for _, call := range fn.calls {
		var shapes [maxOperands]operands
		for i := range call.count {
			shapes[i] = fn.computeShape(call.shapes[i], call.instr)
		}
		for i, operand := range call.operands[:call.count] {
			fn.replace(operand, fn.loadTile(call.instr, shapes[i], slotOf(definition(fn.Function, operand)), wide))
		}
	}
	for n, phi := range phis {
		inputs, err := fn.AppendIncoming(nil, &fn.Instrs[phi])
		if err != nil {
			return err
		}
		for _, input := range inputs {
			if def := definition(fn.Function, input.Value); def != none {
				fn.copySlot(fn.Terminator(input.From), slotOf(def), arrivals[n])
			} else if !fn.ForLLVM {
				fn.storeVector(fn.Terminator(input.From), imageType, "zeroinitializer", arrivals[n])
			}
		}
	}
	fn.forgetInDebugInfo(func(def int32) bool { return slots[def] != "" && fn.Instrs[def].Op == llvmir.Phi })
	return nil
}

// copySlot needs no shape, which the input of a phi may not have at hand.
func (fn *function) copySlot(at int32, from, to string) {
	fn.storeVector(at, imageType, fn.loadVector(at, imageType, from), to)
}
