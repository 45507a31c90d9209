package lowering

import "github.com/tilecfg/tilecfg/internal/format/llvmir"

// findValue makes a value of each instruction that defines a tile, casts one, or may pass one on.
func (w *webs) findValue(instr int32) error {
	in := &w.Instrs[instr]
	k, typeToken := data, int32(none)
	switch role := w.facts[instr].role; {
	case role == debugInfo:
		return nil
	case role == amxCall:
		if w.calls[w.facts[instr].call].makesTile() {
			w.newValue(tileDef, tileType, instr, in.Name)
		}
		return nil
	case role == castCall:
		if _, typeToken, _ = w.Callee(in); w.Tokens[typeToken].Kind == '>' {
			typeToken = w.Tokens[typeToken].Match
		}
		k = cast
	case in.Op == llvmir.Bitcast && w.namesTileType(in) != none:
		_, result := w.CutTo(in.Operands)
		k, typeToken = cast, result.First
	case in.Op == llvmir.Bitcast && w.reachable(instr):
		operand, result := w.CutTo(in.Operands)
		from, _ := w.typeAt(min(operand.First, in.End-1))
		if to, _ := w.typeAt(min(result.First, in.End-1)); from.bitcastsTo(to) {
			w.newValue(cast, to, instr, in.Name).retypes = true
		}
		return nil
	case in.Op == llvmir.Freeze && w.namesTileType(in) != none:
		k, typeToken = cast, in.Operands.First
	case in.Op == llvmir.Phi:
		k, typeToken = merge, in.Operands.First
	case in.Op == llvmir.Select && w.Text(in.Operands.First) == "i1":
		_, choices := w.Cut(in.Operands)
		k, typeToken = merge, choices.First
	}
	if k != data {
		if typ, ok := w.typeAt(min(typeToken, in.End-1)); ok {
			w.addValue(k, typ, instr)
			return nil
		}
	}
	if k == cast {
		return w.badCast(in)
	}
	if token := w.namesTileType(in); token != none {
		return w.Errorf(token, "only AMX intrinsics, casts, phis, selects, loads and stores can make or take a tile; cast it to or from a vector here")
	}
	return nil
}

func (w *webs) addValue(k kind, typ irType, instr int32) {
	in := &w.Instrs[instr]
	w.needLowering = w.needLowering || k == cast || typ.isTile() && (in.Op == llvmir.Select || !w.reachable(instr) || w.touchesCatchSwitch(instr))
	switch {
	case w.reachable(instr):
		if v := w.newValue(k, typ, instr, in.Name); in.Op == llvmir.Bitcast {
			v.layout = wide
		}
	case k == cast || typ.isTile():
		w.newValue(undefined, typ, instr, "poison")
	}
}

func (w *webs) badCast(in *llvmir.Instr) error {
	return w.Errorf(in.Keyword, "this cast is not between a tile and a vector; write the vector type in full, as in <256 x i32>")
}

func (w *webs) namesTileType(in *llvmir.Instr) (token int32) {
	for at := in.Operands.First; at < in.Operands.End; at++ {
		if w.Text(at) == llvmir.TileType {
			return at
		}
	}
	return none
}

func (w *webs) findInputs(instr int32) (err error) {
	in, v := &w.Instrs[instr], w.values[instr]
	if facts := w.facts[instr]; facts.role == amxCall {
		call := &w.calls[facts.call]
		for i, operand := range call.operands[:call.count] {
			if w.tileOperands[facts.call][i], err = w.operand(operand, tileType, instr); err != nil {
				return err
			}
		}
		return nil
	}
	switch {
	case v == nil || v.kind != cast && v.kind != merge:
		return nil
	case in.Op == llvmir.Phi:
		if w.incoming, err = w.AppendIncoming(w.incoming[:0], in); err != nil {
			return err
		}
		v.inputs = take(&w.inputPool, len(w.incoming))[:0]
		for _, incoming := range w.incoming {
			if err := w.addInput(v, incoming.Value, v.typ, w.Terminator(incoming.From), incoming.Label); err != nil {
				return err
			}
		}
		return nil
	case in.Op == llvmir.Select:
		_, choices := w.Cut(in.Operands)
		first, second := w.Cut(choices)
		if err := w.addInput(v, w.Value(first), v.typ, instr, none); err != nil {
			return err
		}
		return w.addInput(v, w.Value(second), v.typ, instr, none)
	}
	operand, _ := w.CutTo(in.Operands)
	if in.Op == llvmir.Call {
		_, _, operand = w.Callee(in)
	}
	typ, ok := w.typeAt(min(operand.First, in.End-1))
	if !ok || !typ.isTile() && !v.typ.isTile() && !v.retypes {
		return w.badCast(in)
	}
	v.inputs = take(&w.inputPool, 1)[:0]
	return w.addInput(v, w.Value(operand), typ, instr, none)
}

func (w *webs) addInput(v *value, operand llvmir.Range, typ irType, at, label int32) error {
	if operand.Empty() {
		return w.Errorf(w.Instrs[v.instr].Keyword, "an operand is missing; give a type and a value")
	}
	from, err := w.operand(operand, typ, at)
	v.inputs = append(v.inputs, input{value: from, at: at, label: label})
	return err
}

// operand returns the value of an operand that is needed at a place.
func (w *webs) operand(operand llvmir.Range, typ irType, at int32) (*value, error) {
	text := w.Source(operand)
	k := data
	switch text {
	case "zeroinitializer":
		k = zero
	case "undef", "poison":
		k = undefined
	}
	instr := int32(none)
	if w.Tokens[operand.First].Kind == llvmir.Local {
		d, ok := w.Lookup(w.Text(operand.First))
		if instr = d.Instr; !ok || instr == none && d.Block != none {
			return nil, w.Errorf(operand.First, "%.40s is not a value of this function; define it before this use", text)
		}
	}
	// The result of an invoke is an input at the very end of its block.
	if instr != none && w.reachable(at) && !w.Precedes(instr, at) && (instr != at || w.Instrs[at].Op != llvmir.Invoke) {
		return nil, w.notDominated(operand)
	}
	v := w.literals[literal{typ, text}]
	if instr != none {
		v = w.values[instr]
	}
	if v == nil && (k != data || !typ.isTile()) {
		if v = w.newValue(k, typ, instr, text); instr == none {
			w.literals[literal{typ, text}] = v
		}
		w.needLowering = w.needLowering || typ.isTile()
	}
	if v == nil || v.typ != typ {
		return nil, w.Errorf(operand.First, "%.40s is used as %v, but is not defined as that; give both one type", text, typ)
	}
	return v, nil
}

func (w *webs) notDominated(operand llvmir.Range) error {
	return w.Errorf(operand.First, "%.40s is not defined on every path to this use; move its definition up, or use a phi", w.Source(operand))
}
