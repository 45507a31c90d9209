package lowering

// Where shapes may differ at run time, the intrinsic is written twice: as it was, and on a cold path with its
// tiles reshaped through the stack. The paths join after it, so no phi has tiles of two shapes, and the
// allocator sees on the hot path just what it would see without the test.

import (
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

const rarely = `, !prof !{!"branch_weights", i32 1, i32 1048575}`

// doubt is an operand whose tile may not have the shape of its use.
type doubt struct {
	operand     int
	layout      layout
	has, wanted operands
	unproven    [2]bool // by axis
}

// rewriteIntrinsic gives an intrinsic its tiles, and constants for the sizes that are.
func (r *rewriter) rewriteIntrinsic(index int32) {
	call := &r.calls[index]
	var (
		tiles   [maxOperands]string
		doubts  []doubt
		differs string
	)
	for i, operand := range r.tileOperands[index][:call.count] {
		use, from := call.shapes[i], operand.origin
		var unproven [2]bool
		for a := range axis(len(use)) {
			unproven[a] = r.reachable(call.instr) && operand.mayReshape() && !r.isProven(from, needOf(use, i, a), call.instr)
		}
		r.because(call.instr, Reshaped)
		switch isSure := unproven == [2]bool{}; {
		case !isSure && r.isZeroTile(from):
			tiles[i] = r.sharedZero(use, call.instr)
		case isSure || r.reshapes(operand, use):
			tiles[i] = r.tileForUse(operand, use, call.instr)
		default:
			tiles[i] = r.tileOf(from)
			d := doubt{i, operand.layout, r.sizesOf(from, call.instr), r.computeShape(use, call.instr), unproven}
			doubts, differs = append(doubts, d), r.compare(call.instr, differs, d)
		}
	}
	if doubts == nil {
		r.editOperands(&r.edits, call, r.constantSizes(call), tiles)
		return
	}
	r.because(call.instr, Reshaped)
	r.guard(call, differs, tiles, doubts)
}

// compare adds to a condition, which may be empty, that a tile has another size than it should.
func (r *rewriter) compare(at int32, differs string, d doubt) string {
	for a, unproven := range d.unproven {
		if !unproven {
			continue
		}
		test := r.insertValue(at, "icmp ne i16 "+d.has[a]+", "+d.wanted[a])
		if differs != "" {
			test = r.insertValue(at, "or i1 "+differs+", "+test)
		}
		differs = test
	}
	return differs
}

// constantSizes returns the sizes of an intrinsic that are constants. The others are empty.
func (r *rewriter) constantSizes(call *intrinsic) (sizes [3]string) {
	for i, d := range call.sizes {
		if e := &r.dims.exprs[d]; e.isConstant {
			sizes[i] = e.text
		}
	}
	return sizes
}

// hotSizes names the tiles' own sizes in place of the constants that they have just been found equal to.
// The allocator may know that a tile has another constant size, but not that the path then never runs.
func (r *rewriter) hotSizes(call *intrinsic, doubts []doubt) [3]string {
	type part struct {
		index     int
		isQuarter bool
	}
	sizes := r.constantSizes(call)
	for _, d := range doubts {
		for a, p := range tileir.OperandShape(d.operand, func(i int) part { return part{i, false} }, func(p part) part { return part{p.index, true} }) {
			if !d.unproven[a] || sizes[p.index] == "" {
				continue
			}
			if sizes[p.index] = d.has[a]; p.isQuarter {
				sizes[p.index] = r.insertValue(call.instr, "shl i16 "+d.has[a]+", 2")
			}
		}
	}
	return sizes
}

func (r *rewriter) editOperands(edits *llvmir.Edits, call *intrinsic, sizes [3]string, tiles [maxOperands]string) {
	for i, operand := range call.sizeOperands {
		if sizes[i] != "" && r.Source(operand) != sizes[i] {
			edits.Replace(r.Span(operand), sizes[i])
		}
	}
	for i, operand := range call.operands[:call.count] {
		if r.Source(operand) != tiles[i] {
			edits.Replace(r.Span(operand), tiles[i])
		}
	}
}

// guard replaces an intrinsic by a branch to its two copies.
func (r *rewriter) guard(call *intrinsic, differs string, tiles [maxOperands]string, doubts []doubt) {
	in := &r.Instrs[call.instr]
	hot, cold, join, location := r.newName(), r.newName(), r.newName(), r.Location(in)
	phi := in.Name + " = phi " + llvmir.Intrinsic{Mnemonic: call.mnemonic}.Result()
	finish := func(label string, sizes [3]string) string {
		var edits llvmir.Edits
		r.editOperands(&edits, call, sizes, tiles)
		code := edits.Apply(r.File.Text, r.Span(llvmir.Range{First: in.Keyword, End: in.End}))
		if in.Name != "" {
			name := r.newName()
			code, phi = name+" = "+code, phi+" [ "+name+", "+label+" ],"
		}
		return code + newLine + "br label " + join + location + "\n"
	}
	text := "br i1 " + differs + ", label " + cold + ", label " + hot + location + rarely + "\n" + hot[1:] + ":" + newLine + finish(hot, r.hotSizes(call, doubts))
	text += cold[1:] + ":" + newLine + r.capture(func() {
		for _, d := range doubts {
			r.storeVector(call.instr, r.reserve(imageType), "zeroinitializer", r.scratch)
			r.storeTile(call.instr, d.has, r.scratch, d.layout, tiles[d.operand])
			tiles[d.operand] = r.loadTile(call.instr, d.wanted, r.scratch, d.layout)
		}
	})
	if text += finish(cold, r.constantSizes(call)) + join[1:] + ":"; in.Name != "" {
		text += newLine + phi[:len(phi)-1] + location
	}
	r.replace(in.Range, text)
	r.noteSplit(call.instr, join)
}
