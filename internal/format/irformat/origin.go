package irformat

import (
	"sort"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// origin gives the model the names and places of the IR.
type origin struct{ *Function }

// FunctionOf returns the function that a model was lifted from, or nil if it has another origin.
func FunctionOf(model *tileir.Func) *Function {
	o, _ := model.Origin.(origin)
	return o.Function
}

func (o origin) ValueName(v tileir.Value) string {
	if int(v) >= len(o.values) {
		return "v" + strconv.Itoa(int(v))
	}
	return o.values[v].text
}

func (o origin) BlockName(b tileir.BlockID) string {
	return strings.TrimPrefix(o.IR.Label(graph.Node(b)), "%")
}

func (o origin) Describe(at tileir.Position) string {
	instr := o.Instr(at)
	site, isCall := o.IR.CallSite(&o.IR.Instrs[instr])
	intrinsic, isAMX := llvmir.FindIntrinsic(site.Name)
	switch {
	case isAMX:
		return intrinsic.Mnemonic.String()
	case site.Asm:
		return "inline assembly"
	case site.Name != "":
		return "call to " + site.Name
	case isCall:
		return "call through a pointer"
	}
	return keyword(o.IR, instr)
}

// Locate gives the place in the source if there is debug information, and else that in the IR.
func (o origin) Locate(at tileir.Position) tileir.Place {
	const reach = 16
	instr := o.Instr(at)
	block := o.IR.Blocks[at.Block]
	for distance := range int32(reach) {
		for _, i := range [...]int32{instr + distance, instr - distance - 1} {
			if i < block.First || i >= block.End {
				continue
			}
			if frames := o.IR.Frames(&o.IR.Instrs[i]); len(frames) > 0 && frames[0].Line > 0 {
				return frames[0].Place
			}
		}
	}
	return o.IR.Place(o.IR.Instrs[instr].First)
}

// moveToSource makes an error at an instruction of the input name its place in the source, if it has one.
func moveToSource(err *tileir.Error, ir *llvmir.Function) {
	after := sort.Search(len(ir.Instrs), func(i int) bool {
		place := ir.Place(ir.Instrs[i].First)
		return place.Line > err.Line || place.Line == err.Line && place.Column > err.Column
	})
	if after == 0 || err.File != ir.Module.File.Name {
		return
	}
	if frames := ir.Frames(&ir.Instrs[after-1]); len(frames) > 0 && frames[0].Line > 0 {
		err.File, err.Line, err.Column, err.Source = frames[0].File, frames[0].Line, frames[0].Column, ""
	}
}
