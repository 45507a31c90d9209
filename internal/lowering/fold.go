package lowering

import (
	"cmp"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// widthOf returns the bits of an integer type, or 0 for another type or one that is too wide to compute with.
func widthOf(typ string) int {
	if width := llvmir.WidthOf(typ); width <= 64 {
		return width
	}
	return 0
}

func ones(width int) uint64 { return 1<<width - 1 }

// fold returns the constant that an operation makes of others, or noDim.
func (t *dimTable) fold(op, typ, result string, operands [3]int64) dim {
	if widthOf(typ) == 0 || widthOf(result) == 0 {
		return noDim
	}
	n, ok := llvmir.Evaluate(op, widthOf(typ), operands)
	if !ok {
		return noDim
	}
	return t.constant(int(uint64(n) & ones(widthOf(result))))
}

// foldConstants numbers the integers that are constants from the top down, so that a chain of any length folds.
func (fn *function) foldConstants() {
	for instr := range fn.inOrder {
		d := noDim
		switch in := &fn.Instrs[instr]; in.Op {
		case llvmir.Phi:
			d = fn.foldPhi(in)
		case llvmir.Binary, llvmir.Resize, llvmir.Freeze, llvmir.Select, llvmir.Call:
			d = fn.foldOperation(in)
		}
		if d != noDim {
			fn.dims.ofInstr[instr] = d
		}
	}
}

// constantAt returns the value of a token, if it is a literal or has been folded.
func (fn *function) constantAt(token int32) (n int64, ok bool) {
	if fn.Tokens[token].Kind != llvmir.Local {
		return llvmir.ParseInt(fn.Text(token))
	}
	if len(fn.dims.ofInstr) == 0 {
		return 0, false
	}
	e := &fn.dims.exprs[fn.dims.ofInstr[definition(fn.Function, llvmir.Range{First: token, End: token + 1})]]
	return int64(e.constant), e.isConstant
}

func (fn *function) foldOperation(in *llvmir.Instr) dim {
	op, list := fn.Text(in.Keyword), in.Operands
	var typ, result string
	switch {
	case list.End-list.First < 2:
		return noDim
	case in.Op == llvmir.Resize:
		var to llvmir.Range
		list, to = fn.CutTo(list)
		result = fn.Source(to)
	case in.Op == llvmir.Call:
		name, _, args := fn.Callee(in)
		if !strings.HasPrefix(name, "llvm.s") && !strings.HasPrefix(name, "llvm.u") {
			return noDim
		}
		op, _, _ = strings.Cut(strings.TrimPrefix(name, "llvm."), ".")
		list = args
	case op == "icmp":
		op, result, list.First = fn.Text(list.First), "i1", list.First+1
	}
	var operands [3]int64
	for i := 0; !list.Empty(); i++ {
		item, rest := fn.Cut(list)
		n, ok := fn.constantAt(item.End - 1)
		if !ok || i == len(operands) {
			return noDim
		}
		if operands[i], list = n, rest; item.End-item.First > 1 {
			typ = fn.Text(item.First)
		}
	}
	return fn.dims.fold(op, typ, cmp.Or(result, typ), operands)
}

// foldPhi returns the one constant that comes in from all the blocks that can be reached.
func (fn *function) foldPhi(phi *llvmir.Instr) dim {
	typ, only := fn.Text(phi.Operands.First), noDim
	if widthOf(typ) == 0 {
		return noDim
	}
	const inputTokens = 6 // [ 16 , %block ] ,
	for at := phi.Operands.First + 2; at+2 < phi.Operands.End && only != manyDim; at += inputTokens {
		if fn.Tokens[at+1].Kind != ',' || fn.Tokens[at+2].Kind != llvmir.Local {
			return noDim
		}
		if from, _ := fn.Lookup(fn.Text(at + 2)); from.Block == none || !fn.Graph.Reachable(from.Block) || fn.Text(at) == phi.Name {
			continue
		}
		n, ok := fn.constantAt(at)
		if !ok {
			return noDim
		}
		only = only.join(fn.dims.fold("freeze", typ, typ, [3]int64{n}))
	}
	if only == manyDim {
		return noDim
	}
	return only
}
