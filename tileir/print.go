package tileir

import (
	"fmt"
	"strings"
)

// String lists the function for people. It works on one that is not well formed too.
func (f *Func) String() string {
	if f == nil {
		return "<nil>"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "func %s\n", f.Name)
	for b := range f.Blocks {
		block := &f.Blocks[b]
		fmt.Fprintf(&text, "%s%s:\n", f.BlockName(BlockID(b)), f.arguments(block.Params))
		for i := range block.Instrs {
			fmt.Fprintf(&text, "  %d: %s\n", i, f.spell(&block.Instrs[i]))
		}
		for _, edge := range block.Succs {
			fmt.Fprintf(&text, "  -> %s%s%s\n", f.BlockName(edge.To), f.arguments(edge.Args), map[EdgeKind]string{Fixed: " fixed", Early: " early"}[edge.Kind])
		}
	}
	return text.String()
}

func (f *Func) names(values []Value) string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = f.ValueName(v)
	}
	return strings.Join(names, ", ")
}

func (f *Func) arguments(values []Value) string {
	if len(values) == 0 {
		return ""
	}
	return "(" + f.names(values) + ")"
}

func (f *Func) spell(in *Instr) string {
	text := in.Op.String()
	if in.Mnemonic != 0 {
		text = strings.ToLower(in.Mnemonic.String())
	}
	if in.Result != NoValue {
		text = f.ValueName(in.Result) + " = " + text
	}
	if len(in.Args) > 0 {
		text += " " + f.names(in.Args)
	}
	for bit, name := range [...]string{"writes", "may-not-return", "wipes", "shares-config", "once"} {
		if in.Effects>>bit&1 != 0 {
			text += " [" + name + "]"
		}
	}
	return text
}

// String lists the edits for people, each after the index of the instruction that it precedes.
func (a *Allocation) String() string {
	if a == nil {
		return "<nil>"
	}
	var text strings.Builder
	for b := range a.Blocks {
		block := &a.Blocks[b]
		fmt.Fprintf(&text, "b%d%s:\n", b, new(Func).arguments(block.Params))
		for _, edit := range block.Edits {
			fmt.Fprintf(&text, "  %d: %v\n", edit.At, edit)
		}
		for i, edge := range block.Succs {
			if len(edge.Args)+len(edge.Edits) > 0 {
				fmt.Fprintf(&text, "  edge %d%s:\n", i, new(Func).arguments(edge.Args))
			}
			for _, edit := range edge.Edits {
				fmt.Fprintf(&text, "    %v\n", edit)
			}
		}
	}
	return text.String()
}

// String returns a number, or a name such as v7.
func (s Size) String() string {
	if n, ok := s.Constant(); ok {
		return fmt.Sprint(n)
	}
	return fmt.Sprint("v", int32(s))
}

// String spells the edit for people. One that is behind a guard starts with a question mark.
func (e Edit) String() string {
	text := e.Kind.String() + e.operands()
	if e.Cold {
		return "? " + text
	}
	return text
}

func (e Edit) operands() string {
	switch e.Kind {
	case Run:
		return fmt.Sprintf(" tmm%d <- tmm%d, tmm%d, tmm%d", e.Dst, e.Srcs[0], e.Srcs[1], e.Srcs[2])
	case Repeat:
		return fmt.Sprintf(" tmm%d <- b%d[%d]", e.Dst, e.Of.Block, e.Of.Index)
	case ZeroTile:
		return fmt.Sprintf(" tmm%d", e.Dst)
	case Spill:
		return fmt.Sprintf(" slot%d <- tmm%d", e.To, e.Srcs[0])
	case Reload:
		return fmt.Sprintf(" tmm%d <- slot%d", e.Dst, e.From)
	case ClearSlot:
		return fmt.Sprintf(" slot%d", e.To)
	case CopySlot:
		return fmt.Sprintf(" slot%d <- slot%d", e.To, e.From)
	case LowByte, Move, Quarter:
		return fmt.Sprintf(" v%d <- %v", e.Results[0], e.Sizes[0])
	case Clamp:
		return fmt.Sprintf(" v%d, v%d <- %v x %v", e.Results[0], e.Results[1], e.Sizes[0], e.Sizes[1])
	case Recompute, FirstTrip:
		return fmt.Sprintf(" v%d <- v%d", e.Results[0], e.Original)
	case SetByte, Expect:
		return fmt.Sprintf(" [%d], %v", e.Offset, e.Sizes[0])
	case SetEntry:
		return fmt.Sprintf(" tmm%d, %v x %v", e.Dst, e.Sizes[0], e.Sizes[1])
	case LoadConfig, StoreConfig:
		return fmt.Sprintf(" [%d]", e.Offset)
	case LoadConstantConfig:
		return fmt.Sprint(" ", e.Constant)
	}
	return ""
}
