package author

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// variables is what the debug records of a function say.
type variables struct {
	*llvmir.Function
	// values has the records that say that a variable is a value, and addresses those that say that it lies at one.
	values, addresses map[string][]record
	// labels has the names that the optimiser has given to phis of a variable's parts, by the values that they merge.
	labels map[string]string
	paths  map[part]string
}

// record is a debug record, in either spelling.
type record struct {
	value, expression string
	variable          string // the name of its node, such as "!7"
	location          string // a node
	isAddress         bool
}

// part is the place of a scalar or a tile in a variable.
type part struct {
	variable string
	// offset counts bits, or is unknownOffset.
	offset int64
	// pointee says that the variable is a pointer, and the part is in what it points to.
	pointee bool
	holds   content
}

// content says what a name is wanted for.
type content uint8

const (
	aSize content = iota
	aTile
	aPointer
)

func findVariables(f *llvmir.Function) *variables {
	v := &variables{Function: f, values: map[string][]record{}, addresses: map[string][]record{}, labels: map[string]string{}, paths: map[part]string{}}
	for i := range int32(len(f.Instrs)) {
		for _, r := range recordsOf(f, i) {
			switch {
			case !strings.HasPrefix(r.value, "%"):
			case r.isAddress:
				v.addresses[r.value] = append(v.addresses[r.value], r)
			case r.expression == "" || strings.HasPrefix(r.expression, fragment):
				v.throughCasts(r.value, func(name string) { v.values[name] = append(v.values[name], r) })
			}
		}
		if label, _, isPart := strings.Cut(f.Instrs[i].Name, ".sroa."); isPart && f.Instrs[i].Op == llvmir.Phi {
			inputs, _ := f.AppendIncoming(nil, &f.Instrs[i])
			for _, input := range inputs {
				v.throughCasts(f.Source(input.Value), func(name string) { v.labels[name] = strings.TrimLeft(label, `%"`) })
			}
		}
	}
	return v
}

const fragment = "DW_OP_LLVM_fragment"

// recordsOf returns nothing for an instruction that is no debug record. An assignment has a value and an address.
func recordsOf(f *llvmir.Function, instr int32) []record {
	in := &f.Instrs[instr]
	kind, _, list := f.Callee(in)
	isRecord := in.Op == llvmir.DebugRecord && f.Tokens[in.Keyword+1].Kind == '('
	if isRecord {
		kind, list = keyword(f, instr), f.Inside(in.Keyword+1)
	} else if !strings.HasPrefix(kind, "llvm.dbg.") {
		return nil
	}
	const value, variable, expression, address = 0, 1, 2, 4
	args := items(f, list)
	if len(args) <= expression || args[value].Empty() || args[variable].Empty() {
		return nil
	}
	r := record{value: f.Source(f.Value(args[value])), variable: f.Text(args[variable].End - 1), isAddress: strings.Contains(kind, "declare")}
	_, r.expression, _ = strings.Cut(strings.TrimSuffix(f.Source(args[expression]), ")"), "(")
	if r.expression == "DW_OP_deref" {
		r.expression, r.isAddress = "", true
	}
	r.location = f.Attachment(in, "!dbg")
	if isRecord {
		r.location = f.Source(args[len(args)-1])
	}
	if !strings.HasSuffix(kind, "assign") || len(args) <= address {
		return []record{r}
	}
	home := r
	home.value, home.isAddress = f.Source(f.Value(args[address])), true
	return []record{r, home}
}

// throughCasts visits a value, and those that it has been cast or resized from.
func (v *variables) throughCasts(name string, visit func(string)) {
	const longestChain = 8
	for range longestChain {
		visit(name)
		instr := definition(v.Function, name)
		if instr == none {
			return
		}
		callee, _, _ := v.Callee(&v.Instrs[instr])
		if op := v.Instrs[instr].Op; op != llvmir.Resize && op != llvmir.Bitcast && op != llvmir.Freeze && !strings.HasPrefix(callee, "llvm.x86.cast.") {
			return
		}
		name = operands(v.Function, instr)[0]
	}
}

// offset returns the first bit of the variable that a record is about.
func (r record) offset() int64 {
	_, bits, _ := strings.Cut(r.expression, fragment+",")
	first, _, _ := strings.Cut(bits, ",")
	offset, _ := strconv.ParseInt(strings.TrimSpace(first), 10, 64)
	return offset
}

// best chooses among the records of a value: a variable of the function itself before one of an inlined callee,
// and then a __tile1024i before its bare vector, but a size of its own before the member that it initialises.
func (v *variables) best(records []record, holds content) (chosen record, inlinedAt string, ok bool) {
	const tried, worstRank = 16, 4
	least := worstRank
	for _, r := range records[:min(len(records), tried)] {
		call, rank := v.Module.Node(r.location).Field("inlinedAt"), 0
		if call != "" {
			rank += 2
		}
		if (r.expression == "") == (holds == aTile) {
			rank++
		}
		if rank < least {
			chosen, inlinedAt, least = r, call, rank
		}
	}
	return chosen, inlinedAt, least < worstRank
}

// ofValue returns the variable that holds a value, if one is known.
func (v *variables) ofValue(name string, holds content) reason.Variable {
	r, inlinedAt, ok := v.best(v.values[name], holds)
	if !ok {
		return reason.Variable{}
	}
	return v.variable(part{variable: r.variable, offset: r.offset(), holds: holds}, inlinedAt)
}

// at returns the variable that lies at some bits from a pointer, if one is known.
func (v *variables) at(pointer string, offset int64, holds content) reason.Variable {
	r, inlinedAt, isHome := v.best(v.addresses[pointer], aPointer)
	if isHome {
		if offset != unknownOffset {
			offset += r.offset()
		}
		return v.variable(part{variable: r.variable, offset: offset, holds: holds}, inlinedAt)
	}
	r, inlinedAt, isPointer := v.best(v.values[pointer], aPointer)
	if !isPointer || r.expression != "" {
		return reason.Variable{}
	}
	return v.variable(part{variable: r.variable, offset: offset, pointee: true, holds: holds}, inlinedAt)
}

func (v *variables) variable(p part, inlinedAt string) reason.Variable {
	name, known := v.paths[p]
	if !known {
		name = pathTo(v.Module, v.Module.Node(p.variable), p)
		v.paths[p] = name
	}
	if name == "" {
		return reason.Variable{}
	}
	return reason.Variable{Name: name, Key: p.variable + inlinedAt + " " + name}
}
