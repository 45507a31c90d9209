package author

import (
	"cmp"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/reason"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// memory follows the addresses of a function back to its variables.
type memory struct {
	*variables
	// writers has the stores and the copies to each local variable as a whole.
	writers map[string][]int32
	// homes has what keeps each object in memory, as far as the function shows it. It is filled in on demand.
	homes map[string]*home
	// resolved remembers where each pointer points.
	resolved map[string]address
}

// address is a place in an object: a local variable, a global, or what some pointer points to.
type address struct {
	object string
	offset int64 // in bits, or unknownOffset
	// indexed says that an index is computed at run time.
	indexed bool
}

func findMemory(names *variables) *memory {
	m := &memory{variables: names, writers: map[string][]int32{}, resolved: map[string]address{}}
	for i := range int32(len(m.Instrs)) {
		if m.Instrs[i].Op == llvmir.Store {
			to := operands(m.Function, i)[1]
			m.writers[to] = append(m.writers[to], i)
		} else if m.isCopy(i) {
			to := operands(m.Function, i)[0]
			m.writers[to] = append(m.writers[to], i)
		}
	}
	return m
}

func (m *memory) isCopy(instr int32) bool {
	callee, _, _ := m.Callee(&m.Instrs[instr])
	return strings.HasPrefix(callee, "llvm.memcpy.")
}

func (m *memory) isLocal(object string) bool {
	instr := definition(m.Function, object)
	return instr != none && m.Instrs[instr].Op == llvmir.Alloca
}

// loadedFrom returns the address that a value is loaded from, or "".
func (m *memory) loadedFrom(value string) string {
	if instr := definition(m.Function, value); instr != none && m.Instrs[instr].Op == llvmir.Load {
		return operands(m.Function, instr)[1]
	}
	return ""
}

// onlyValue returns what a value must be if it is loaded from a local variable that is stored to once, as unoptimised code has them. Else it returns "".
func (m *memory) onlyValue(value string) string {
	local := m.loadedFrom(value)
	if writers := m.writers[local]; m.isLocal(local) && len(writers) == 1 && !m.isCopy(writers[0]) {
		return operands(m.Function, writers[0])[0]
	}
	return ""
}

// longestChain bounds the walks from a pointer to its object.
const longestChain = 32

// resolve returns where a pointer points.
func (m *memory) resolve(pointer string) address {
	a, known := m.resolved[pointer]
	if known {
		return a
	}
	a.object = pointer
	for range longestChain {
		if !m.stepBack(&a) {
			break
		}
	}
	m.resolved[pointer] = a
	return a
}

// stepBack expresses an address by the pointer that its own is computed from, if there is one.
func (m *memory) stepBack(a *address) bool {
	instr := definition(m.Function, a.object)
	if _, global, isPart := strings.Cut(a.object, " @"); isPart { // a constant expression
		name, _, _ := strings.Cut(global, ",")
		a.object, a.offset = "@"+name, unknownOffset
		return true
	}
	switch {
	case instr == none:
		return false
	case keyword(m.Function, instr) == "getelementptr":
		args := operands(m.Function, instr)
		a.object = args[1]
		a.advance(args[0], args[2:])
	case m.Instrs[instr].Op == llvmir.Select:
		a.object, a.offset, a.indexed = operands(m.Function, instr)[1], unknownOffset, true
	case m.Instrs[instr].Op == llvmir.Phi:
		inputs, _ := m.AppendIncoming(nil, &m.Instrs[instr])
		for _, input := range inputs {
			if !m.Graph.Dominates(m.Instrs[instr].Block, input.From) {
				a.object, a.offset, a.indexed = m.Source(input.Value), unknownOffset, true
				return true
			}
		}
		return false
	case m.onlyValue(a.object) != "":
		a.object = m.onlyValue(a.object)
	default:
		return false
	}
	return true
}

// advance adds the indices of a getelementptr. The optimiser writes all constant offsets in bytes.
func (a *address) advance(element string, indices []string) {
	for _, text := range indices {
		n, isConstant := llvmir.ParseInt(text)
		switch {
		case text == "" || isConstant && n == 0:
		case isConstant && element == "i8" && a.offset != unknownOffset:
			a.offset += n * bitsPerByte
		default:
			a.offset, a.indexed = unknownOffset, a.indexed || !isConstant
		}
	}
}

// variableAt names what lies at a pointer. An unnamed temporary is called after the variable that it is a copy of.
func (m *memory) variableAt(pointer string) reason.Variable {
	a := m.resolve(pointer)
	for range longestChain {
		if variable := m.at(a.object, max(a.offset, unknownOffset), aTile); variable.Name != "" {
			return variable
		}
		source := m.copiedFrom(a.object)
		if source == "" {
			break
		}
		a = m.resolve(source)
	}
	label := m.label(a.object)
	if label != "" && !m.isLocal(a.object) && !strings.HasPrefix(a.object, "@") {
		label = "*" + label
	}
	return reason.Variable{Name: label}
}

// copiedFrom returns the pointer to all that a local variable ever holds, or "".
func (m *memory) copiedFrom(local string) string {
	writers := m.writers[local]
	if !m.isLocal(local) || len(writers) != 1 {
		return ""
	}
	args := operands(m.Function, writers[0])
	source := m.loadedFrom(args[0])
	if m.isCopy(writers[0]) {
		source = args[1]
	}
	if strings.Contains(source, "@") { // an initial value
		return ""
	}
	return source
}

// label returns the name of an object in the source, or its name in the IR unless that is a number.
func (m *memory) label(object string) string {
	if strings.HasPrefix(object, "@") {
		return reason.Demangle(llvmir.Unquote(object[1:]))
	}
	r, _, ok := m.best(m.addresses[object], aPointer)
	if !ok {
		r, _, _ = m.best(m.values[object], aPointer)
	}
	spelled, _, _ := strings.Cut(strings.Trim(object, `%"`), ".")
	if _, isNumber := llvmir.ParseInt(spelled); isNumber {
		spelled = ""
	}
	return cmp.Or(m.Module.Node(r.variable).String("name"), spelled)
}

// loadedVariable names the variable that an instruction, which may be none, loads a size from.
func (m *memory) loadedVariable(instr int32) string {
	if instr == none || m.Instrs[instr].Op != llvmir.Load {
		return ""
	}
	a := m.resolve(operands(m.Function, instr)[1])
	if a.offset == unknownOffset || a.offset < 0 {
		return ""
	}
	return m.at(a.object, a.offset, aSize).Name
}
