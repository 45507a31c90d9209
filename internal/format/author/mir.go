package author

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/mirformat"
	"github.com/tilecfg/tilecfg/tileir"
)

// MIR implements reason.Terms for a function of MIR, whose author knows its registers by their own names.
type MIR struct {
	reason.PlainTerms
	lifted *mirformat.Function
}

// OfMIR returns the terms of a lifted function.
func OfMIR(f *mirformat.Function) MIR { return MIR{reason.PlainTerms{Func: &f.Model}, f} }

// Describe implements reason.Terms. It finds the callee where llc -O0 names it as an assembler symbol,
// and where a register has just been given its address, as in the large code model.
func (a MIR) Describe(at tileir.Position) string {
	const reach = 32
	words, source := a.PlainTerms.Describe(at), a.lifted.Source
	if words != "indirect call" {
		return words
	}
	instrs := source.Blocks[at.Block].Instrs
	if _, symbol, isDirect := strings.Cut(instrs[at.Index].String(), "<mcsymbol "); isDirect {
		name, _, _ := strings.Cut(symbol, ">")
		return "call to " + reason.ShortName(strings.Trim(name, `"`))
	}
	_, target, _ := strings.Cut(instrs[at.Index].String(), " %")
	target, _, _ = strings.Cut(target, ",")
	for i := at.Index - 1; i >= max(at.Index-reach, 0); i-- {
		result, operands, _ := strings.Cut(instrs[i].String(), " = ")
		if name, _, _ := strings.Cut(result, ":"); name != "%"+target || instrs[i].Kind == machine.Debug {
			continue
		}
		// A load from any other place than the GOT reads a pointer variable.
		symbol := strings.IndexAny(operands, "@&")
		if symbol >= 0 && (strings.Contains(operands, "x86-gotpcrel") || !strings.HasPrefix(operands, "MOV64rm")) {
			name, _, _ := strings.Cut(operands[symbol+1:], ",")
			return "call to " + reason.ShortName(strings.Trim(name, `" `))
		}
	}
	return words
}
