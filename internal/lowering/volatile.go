package lowering

// In the volatile model each tile has a stack slot, and is in a register only for the one instruction that makes
// or takes it. A phi of tiles becomes a phi of their slots' bytes, which needs no shape and no tile unit.

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

type volatileTiles struct {
	*function
	slots  map[int32]string // by the instruction that makes the tile
	images map[int32]string // by phi, the phi of vectors that stands for it
}

// makeVolatile rewrites a function that has no casts.
func makeVolatile(fn *function) error {
	v := volatileTiles{fn, map[int32]string{}, map[int32]string{}}
	// Code inserted at one place keeps its order, so the three kinds go in as they must run:
	// what completes the instruction above, what prepares the one below, and what leaves the block.
	var phis []int32
	for i := range int32(len(fn.Instrs)) {
		if in := &fn.Instrs[i]; in.Op == llvmir.Phi && fn.Text(in.Operands.First) == llvmir.TileType {
			if phis, v.images[i] = append(phis, i), fn.newName(); !v.isOnlyImage(i) {
				fn.storeVector(fn.After(i), imageType, v.images[i], v.slotOf(i))
			}
		}
	}
	for _, call := range fn.calls {
		if at := call.instr + 1; call.makesTile() {
			fn.because(call.instr, "")
			fn.storeTile(at, fn.computeShape(call.shapes[0], at), v.slotOf(call.instr), wide, fn.Instrs[call.instr].Name)
		}
	}
	fn.because(none, "")
	for i := range fn.calls {
		v.loadOperands(&fn.calls[i])
	}
	for _, phi := range phis {
		if err := v.replacePhi(phi); err != nil {
			return err
		}
	}
	fn.forgetInDebugInfo(func(def int32) bool { return v.images[def] != "" })
	return nil
}

func (v *volatileTiles) slotOf(def int32) string {
	if v.slots[def] == "" {
		v.slots[def] = v.newSlot()
	}
	return v.slots[def]
}

// isOnlyImage is true of a phi before a catchswitch, which cannot be stored where it is defined.
func (v *volatileTiles) isOnlyImage(def int32) bool {
	return v.images[def] != "" && !v.holdsCode(v.After(def))
}

func (v *volatileTiles) loadOperands(call *intrinsic) {
	var shapes [maxOperands]operands
	for i, operand := range call.operands[:call.count] {
		shapes[i] = v.computeShape(call.shapes[i], call.instr)
		if def := definition(v.Function, operand); v.isOnlyImage(def) {
			v.storeVector(call.instr, imageType, v.images[def], v.slotOf(def))
		}
	}
	for i, operand := range call.operands[:call.count] {
		v.replace(operand, v.loadTile(call.instr, shapes[i], v.slotOf(definition(v.Function, operand)), wide))
	}
}

func (v *volatileTiles) replacePhi(phi int32) error {
	in := &v.Instrs[phi]
	inputs, err := v.AppendIncoming(nil, in)
	if err != nil {
		return err
	}
	items := make([]string, len(inputs))
	byEnd := map[int32]string{} // a predecessor with several edges must give the same value on each
	for i, input := range inputs {
		def, end := definition(v.Function, input.Value), v.Terminator(input.From)
		switch {
		case byEnd[end] != "":
		case def == none || !v.reachable(end):
			byEnd[end] = "zeroinitializer"
		case v.images[def] != "":
			byEnd[end] = v.images[def]
		default:
			byEnd[end] = v.loadVector(v.codePlace(end), imageType, v.slotOf(def))
		}
		items[i] = " [ " + byEnd[end] + ", " + v.Text(input.Label) + " ]"
	}
	v.replace(in.Range, v.images[phi]+" = phi "+imageType.String()+strings.Join(items, ",")+v.Location(in))
	return nil
}
