package llvmir

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
)

// Range is the tokens Tokens[First:End] of a function.
type Range struct{ First, End int32 }

// Empty reports whether r has no tokens.
func (r Range) Empty() bool { return r.First >= r.End }

// Text returns the text of a token.
func (f *Function) Text(token int32) string {
	t := &f.Tokens[token]
	return f.File.Text[t.Start:t.End]
}

// Span returns the bytes of r, which must not be empty.
func (f *Function) Span(r Range) Span { return Span{f.Tokens[r.First].Start, f.Tokens[r.End-1].End} }

// Source returns the text of r.
func (f *Function) Source(r Range) string {
	if r.Empty() {
		return ""
	}
	span := f.Span(r)
	return f.File.Text[span.Start:span.End]
}

// Skip returns the token after the given one, or after the bracket that it opens.
func (f *Function) Skip(token int32) int32 {
	if t := &f.Tokens[token]; closerOf[t.Kind] != 0 {
		return t.Match + 1
	}
	return token + 1
}

// Inside returns what lies between an opening bracket and its partner.
func (f *Function) Inside(opener int32) Range { return Range{opener + 1, f.Tokens[opener].Match} }

// Cut splits r at its first comma outside brackets.
func (f *Function) Cut(r Range) (before, after Range) {
	for at := r.First; at < r.End; at = f.Skip(at) {
		if f.Tokens[at].Kind == ',' {
			return Range{r.First, at}, Range{at + 1, r.End}
		}
	}
	return r, Range{r.End, r.End}
}

// CutTo splits the operands of a conversion into its typed value and the type of its result.
func (f *Function) CutTo(r Range) (operand, result Range) {
	for at := r.First; at < r.End; at = f.Skip(at) {
		if f.Text(at) == "to" {
			return Range{r.First, at}, Range{at + 1, r.End}
		}
	}
	return r, Range{r.End, r.End}
}

// Value returns the value that ends an operand, without the type and attributes before it.
func (f *Function) Value(operand Range) Range {
	if operand.Empty() {
		return operand
	}
	first := operand.End - 1
	if last := f.Tokens[first]; isCloser[last.Kind] {
		first = last.Match
		for last.Kind == ')' && first > operand.First && f.Text(first) != "splat" && opcodeOf(f.Text(first)) == notAnOpcode {
			first--
		}
	}
	return Range{first, operand.End}
}

// Callee returns the name of the function that a direct call calls, its result type's last token, and its arguments.
// The name is empty for any other instruction.
func (f *Function) Callee(in *Instr) (name string, result int32, args Range) {
	for at := in.Operands.First; in.Op == Call && at < in.Operands.End; at = f.Skip(at) {
		if f.Tokens[at].Kind != Global || f.Tokens[at+1].Kind != '(' {
			continue
		}
		if result = at - 1; f.Tokens[result].Kind == ')' { // the whole function type is spelled out
			result = f.Tokens[result].Match - 1
		}
		return Unquote(f.Text(at)[1:]), result, f.Inside(at + 1)
	}
	return "", None, Range{}
}

// Incoming is one input of a phi.
type Incoming struct {
	Value Range
	Label int32 // a token
	From  graph.Node
}

// AppendIncoming appends the inputs of a phi.
func (f *Function) AppendIncoming(inputs []Incoming, phi *Instr) ([]Incoming, error) {
	for rest := phi.Operands; !rest.Empty(); {
		var item, value, label Range
		if item, rest = f.Cut(rest); !item.Empty() && f.Tokens[item.End-1].Kind == ']' {
			value, label = f.Cut(f.Inside(f.Tokens[item.End-1].Match))
		} else if rest.Empty() && len(f.Graph.Preds(phi.Block)) == 0 {
			break
		}
		if value.Empty() || label.Empty() {
			return nil, f.Errorf(item.First, "this input of a phi is incomplete; write it as [ value, %%block ]")
		}
		preds := f.Graph.Preds(phi.Block)
		from, err := f.blockAt(label.First, preds[:min(len(preds), 4)]...)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, Incoming{value, label.First, from})
	}
	return inputs, nil
}

// NamesValue reports whether a Local token of in, known to share its name with a vector or a tile,
// stands for that value. Types have the same sigil, and may have the same name.
func (f *Function) NamesValue(in *Instr, token int32) bool {
	switch before, after := f.Tokens[token-1].Kind, f.Tokens[token+1].Kind; before {
	case '>', Local:
		return true
	case '[':
		return in.Op == Phi
	case ',':
		return in.Op == Binary
	case Word, ')', String: // the tile type, or a parameter attribute
		isCall := in.Op == Call || in.Op == Invoke
		return f.Text(token-1) == TileType || isCall && (after == ',' || after == ')')
	}
	return false
}
