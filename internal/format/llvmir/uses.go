package llvmir

import (
	"iter"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// ScopeDeclaration is the intrinsic that says where the alias scopes of an inlined function begin.
const ScopeDeclaration = "llvm.experimental.noalias.scope.decl"

// Mentions yields each token of r that names a block or the result of an instruction.
// It cannot tell those from types of the same name, so ask ShadowsType first.
func (f *Function) Mentions(r Range) iter.Seq2[int32, Definition] {
	return func(yield func(int32, Definition) bool) {
		for at := r.First; at < r.End; at++ {
			switch f.Tokens[at].Kind {
			case '(':
				if f.Text(at-1) == "blockaddress" { // its block may be another function's
					at = f.Tokens[at].Match
				}
			case Local:
				definition, found := f.Lookup(f.Text(at))
				if found && definition.Block != None && !yield(at, definition) {
					return
				}
			}
		}
	}
}

// ShadowsType reports whether the function mentions a name that is both one of its own and a type's.
func (f *Function) ShadowsType() bool {
	for at := f.body; int(at) < len(f.Tokens); at++ {
		if f.Tokens[at].Kind != Local {
			continue
		}
		if _, isType := f.Module.Type(f.Text(at)); !isType {
			continue
		}
		if definition, found := f.Lookup(f.Text(at)); found && definition.Block != None {
			return true
		}
	}
	return false
}

// IsDebugInfo reports whether an instruction is a debug record, or a call that stands for one.
func (f *Function) IsDebugInfo(in *Instr) bool {
	if in.Op != Call || in.Name != "" {
		return in.Op == DebugRecord
	}
	name, _, _ := f.Callee(in)
	return strings.HasPrefix(name, "llvm.dbg.")
}

// TypeOfUse returns the type of the value that a token of an instruction names.
func (f *Function) TypeOfUse(in *Instr, token int32) string {
	if in.Op == Phi || in.Op == Binary {
		return f.firstType(in.Operands)
	}
	if f.Tokens[token+1].Kind == '(' {
		return "ptr" // it is called
	}
	first := token
	for first > in.Operands.First && f.Tokens[first-1].Kind != ',' && closerOf[f.Tokens[first-1].Kind] == 0 {
		if first--; isCloser[f.Tokens[first].Kind] {
			first = f.Tokens[first].Match
		}
	}
	return f.firstType(Range{first, token})
}

// firstType returns the first type in r, past any keywords.
func (f *Function) firstType(r Range) string {
	first := r.First
	for first < r.End && f.Tokens[first].Kind == Word && !isTypeWord(f.Text(first)) {
		first++
	}
	if first == r.End {
		return ""
	}
	end := f.Skip(first)
	for end < r.End {
		switch kind := f.Tokens[end].Kind; {
		case f.Text(end) == "addrspace", kind == '*', kind == '(':
			end = f.Skip(end)
		default:
			return f.Source(Range{first, end})
		}
	}
	return f.Source(Range{first, end})
}

func isTypeWord(word string) bool {
	switch word {
	case "ptr", "half", "bfloat", "float", "double", "fp128", "x86_fp80", "ppc_fp128", "x86_mmx", "target", "token", TileType:
		return true
	}
	return (word[0] == 'i' || word[0] == 'b') && isNumber(word[1:])
}

// Respell appends the text of r, with what spell returns in place of each token that Mentions yields.
func (f *Function) Respell(text []byte, r Range, spell func(token int32, definition Definition) string) []byte {
	span := f.Span(r)
	for token, definition := range f.Mentions(r) {
		text = append(text, f.File.Text[span.Start:f.Tokens[token].Start]...)
		text, span.Start = append(text, spell(token, definition)...), f.Tokens[token].End
	}
	return append(text, f.File.Text[span.Start:span.End]...)
}

// Prefixed returns a local name, given with its %, with a prefix. Different names stay different.
func Prefixed(prefix, name string) string {
	if quoted, ok := strings.CutPrefix(name, `%"`); ok {
		return `%"` + prefix + "_" + quoted
	}
	return "%" + prefix + "." + name[1:]
}

// IsArithmetic reports whether an instruction only computes a value from its operands, and cannot fault.
func (f *Function) IsArithmetic(in *Instr) bool {
	switch in.Op {
	case Other, Resize, Bitcast, Freeze, Select:
		return true
	case Binary:
		keyword := f.Text(in.Keyword)
		return keyword != "udiv" && keyword != "sdiv" && keyword != "urem" && keyword != "srem"
	}
	return false
}

// TileArguments yields the instruction that defines each tile that a call passes, or None for an undefined one.
func (f *Function) TileArguments(in *Instr) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, _, rest := f.Callee(in); !rest.Empty(); {
			var argument Range
			if argument, rest = f.Cut(rest); argument.Empty() || f.Text(argument.First) != TileType {
				continue
			}
			instr := int32(None)
			for _, definition := range f.Mentions(argument) {
				instr = definition.Instr
			}
			if !yield(instr) {
				return
			}
		}
	}
}

// TileOp returns what a call of an intrinsic on virtual tiles does, and tileir.Opaque for any other instruction.
func (f *Function) TileOp(in *Instr) tileir.Op {
	name, _, _ := f.Callee(in)
	if intrinsic, ok := FindIntrinsic(name); ok && intrinsic.Form == Virtual {
		return intrinsic.Mnemonic.Op()
	}
	return tileir.Opaque
}

// IsRepeatable reports whether an instruction has no effect, and gives the same result again if memory is the same.
func (f *Function) IsRepeatable(in *Instr) bool {
	switch in.Op {
	case Phi, Other, Binary, Resize, Bitcast, Select:
		return true
	case Load:
		return in.Operands.First == in.Keyword+1 // neither volatile nor atomic
	}
	name, _, _ := f.Callee(in)
	stem, isIntrinsic := strings.CutPrefix(name, "llvm.")
	switch stem, _, _ = strings.Cut(stem, "."); stem {
	case "smin", "smax", "umin", "umax", "abs", "assume", "prefetch":
		return isIntrinsic
	}
	return f.TileOp(in).MakesTile()
}
