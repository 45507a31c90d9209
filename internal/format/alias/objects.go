package alias

// Each pointer is based on some objects. Pointers that flow into one another, through offsets, phis and selects,
// form a set, and each object belongs to one set. Pointers of two sets can meet only in the ways that reach lists.
// A pointer that leaves the function's sight in any other way has escaped, for the whole of the function.

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// kinds says what the objects of a set may be. Constant globals count for nothing, since nothing writes them.
type kinds uint8

const (
	local      kinds = 1 << iota // an alloca, or a parameter that is passed by value
	restricted                   // a noalias parameter or result: not ours, but reached through no other pointer
	global                       // a variable that the module defines
	outside                      // what was there before the call, as a parameter or a declared global points to it
	loaded                       // whatever any other code can point to
	escaped                      // a local or restricted object that other code may know of
)

// reach returns the kinds of another set that may hold the same memory.
func (k kinds) reach() kinds {
	var others kinds
	if k&loaded != 0 {
		others |= global | outside | loaded | escaped
	}
	if k&outside != 0 {
		others |= global | outside | loaded
	}
	if k&global != 0 {
		others |= outside | loaded
	}
	if k&escaped != 0 {
		others |= loaded
	}
	return others
}

// value numbers the results of instructions as those are numbered, and then parameters and constants.
type value int32

const none value = -1

type valueInfo struct {
	address
	kinds kinds
}

type values struct {
	ir    *llvmir.Function
	all   []valueInfo
	named map[string]value // parameters and globals, with their sigils
	flows [][2]value
	sets  graph.UnionFind
}

func (vs *values) start(f *llvmir.Function) {
	const likelyOthers = 32 // parameters, globals and constants
	vs.ir, vs.all, vs.named = f, make([]valueInfo, len(f.Instrs), len(f.Instrs)+likelyOthers), map[string]value{}
	for i := range vs.all {
		vs.all[i] = valueInfo{address{root: value(i)}, loaded}
	}
	number := 0
	for rest := f.Params(); !rest.Empty(); {
		var param llvmir.Range
		if param, rest = f.Cut(rest); param.Empty() {
			continue
		}
		name := strconv.Itoa(number)
		if last := param.End - 1; last > param.First && f.Tokens[last].Kind == llvmir.Local {
			name = llvmir.Unquote(f.Text(last)[1:])
		}
		if n, err := strconv.Atoi(name); err == nil {
			number = n + 1
		}
		vs.named["%"+name] = vs.add(kindOfParameter(f, param))
	}
}

func kindOfParameter(f *llvmir.Function, param llvmir.Range) kinds {
	for at := param.First; at < param.End; at = f.Skip(at) {
		switch f.Text(at) {
		case "byval":
			return local
		case "noalias":
			return restricted
		}
	}
	return outside
}

func kindOfGlobal(m *llvmir.Module, name string) kinds {
	index, ok := m.FindGlobal(name)
	if !ok {
		return loaded
	}
	kind := global
	for word := range m.Opening(m.Globals[index].Span) {
		switch word {
		case "external", "extern_weak", "available_externally", "weak", "common", "linkonce", "externally_initialized":
			kind = outside // the linker may give it the address of another
		case "global":
			return kind
		case "constant":
			return 0
		case "alias", "ifunc":
			return loaded
		}
	}
	return loaded
}

func (vs *values) add(k kinds) value {
	v := value(len(vs.all))
	vs.all = append(vs.all, valueInfo{address{root: v}, k})
	return v
}

// find returns the value that an operand names.
func (vs *values) find(operand llvmir.Range) value {
	f := vs.ir
	if operand.Empty() {
		return vs.add(loaded)
	}
	text := f.Text(operand.First)
	switch kind := f.Tokens[operand.First].Kind; {
	case kind == llvmir.Local:
		if definition, ok := f.Lookup(text); ok && definition.Instr != llvmir.None {
			return value(definition.Instr)
		}
		if v, ok := vs.named["%"+llvmir.Unquote(text[1:])]; ok {
			return v
		}
	case kind == llvmir.Global:
		return vs.findGlobal(llvmir.Unquote(text[1:]))
	case text == "undef" || text == "poison":
		return vs.add(0)
	case text == "getelementptr" && f.Tokens[operand.End-1].Kind == ')':
		operands := f.Inside(f.Tokens[operand.End-1].Match)
		if base := baseOf(f, operands); !base.Empty() && f.Tokens[base.First].Kind == llvmir.Global {
			v := vs.add(0)
			vs.offsetFrom(v, operands)
			return v
		}
	}
	return vs.add(loaded)
}

func (vs *values) findGlobal(name string) value {
	v, ok := vs.named["@"+name]
	if !ok {
		v = vs.add(kindOfGlobal(vs.ir.Module, name))
		vs.named["@"+name] = v
	}
	return v
}

// define reads an instruction that does not touch memory.
func (vs *values) define(instr int32, in *llvmir.Instr) {
	f, v := vs.ir, value(instr)
	operands := in.Operands
	switch {
	case in.Op == llvmir.Alloca:
		vs.all[v].kinds = local
		return
	case in.Op == llvmir.Binary || in.Op == llvmir.Resize || in.Op == llvmir.DebugRecord || in.Op == llvmir.Exit:
		return // to compare a pointer or to return it gives nobody access during the call
	case in.Op == llvmir.Select:
		_, operands = f.Cut(operands)
	case f.Text(in.Keyword) == "getelementptr":
		vs.offsetFrom(v, operands)
		return
	}
	if in.Op != llvmir.Pad && !calls.MayBePointer(f, operands) {
		return
	}
	switch in.Op {
	case llvmir.Bitcast, llvmir.Freeze:
		operand, _ := f.CutTo(operands)
		vs.flow(v, f.Value(operand))
	case llvmir.Select:
		yes, no := f.Cut(operands)
		vs.flow(v, f.Value(yes))
		vs.flow(v, f.Value(no))
	case llvmir.Phi:
		inputs, _ := f.AppendIncoming(nil, in) // a broken phi keeps its kind, and its error is the lowering's to report
		for _, input := range inputs {
			vs.flow(v, input.Value)
		}
	default:
		vs.escapeAll(operands)
	}
}

// flow makes v based on an operand, which it returns, and on nothing that it has not been told of.
func (vs *values) flow(v value, operand llvmir.Range) value {
	from := vs.find(operand)
	vs.all[v].kinds &= escaped
	vs.flows = append(vs.flows, [2]value{v, from})
	return from
}

func (vs *values) offsetFrom(v value, operands llvmir.Range) {
	from := vs.flow(v, baseOf(vs.ir, operands))
	base := vs.all[from].address
	if offset, ok := constantOffset(vs.ir, operands); ok && isSmall(base.offset+offset) {
		vs.all[v].address = address{base.root, base.offset + offset}
	}
}

func (vs *values) escape(v value) { vs.all[v].kinds |= escaped }

func (vs *values) escapeAll(operands llvmir.Range) {
	for at := operands.First; at < operands.End; at++ {
		if vs.ir.Tokens[at].Kind == llvmir.Local {
			vs.escape(vs.find(llvmir.Range{First: at, End: at + 1}))
		}
	}
}

// finish forms the sets. The value that stands for a set gets the kinds of all its members.
func (vs *values) finish() {
	vs.sets = graph.NewUnionFind(len(vs.all))
	for _, pair := range vs.flows {
		if to, from := vs.sets.Find(int32(pair[0])), vs.sets.Find(int32(pair[1])); to != from {
			vs.sets.Attach(to, from)
			vs.all[from].kinds |= vs.all[to].kinds
		}
	}
}

// objectsOf returns the value that stands for the set of v, and the kinds of that set.
func (vs *values) objectsOf(v value) (value, kinds) {
	set := vs.sets.Find(int32(v))
	k := vs.all[set].kinds
	if k&(local|restricted) == 0 {
		k &^= escaped
	}
	return value(set), k
}
