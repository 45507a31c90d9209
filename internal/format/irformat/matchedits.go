package irformat

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// addedName is what a new name of the output stands for.
type addedName struct {
	kind   addedKind
	number int32 // a value, a slot or an offset
}

type addedKind uint8

const (
	size    addedKind = iota + 1 // an i8 that is not poison
	integer                      // the result of repeated arithmetic
	slotAddress
	configAddress
)

// pattern is a run of instructions, each a list of tokens. A letter in capitals stands for any one token, the same each time.
type pattern [][]string

func compile(instrs ...string) (p pattern) {
	for _, instr := range instrs {
		p = append(p, strings.Fields(instr))
	}
	return p
}

// captures has the tokens that the letters stand for.
type captures ['Z' - 'A' + 1]string

func (c *captures) of(letter byte) string { return c[letter-'A'] }

var (
	allocaPattern  = compile("R = alloca [ N x i8 ] , align A")
	addressPattern = compile("R = getelementptr i8 , ptr P , i64 N")

	clearConfigPattern = compile("store < 8 x i64 > zeroinitializer , ptr P , align 16")
	clearSlotPattern   = compile("store < 128 x i64 > zeroinitializer , ptr P , align 16")
	copySlotPattern    = compile("R = load < 128 x i64 > , ptr P , align 16", "store < 128 x i64 > R , ptr Q , align 16")
	setBytePattern     = compile("store i8 X , ptr P")

	expectPattern     = compile("B = load i8 , ptr P", "R = icmp ne i8 B , X")
	alsoExpectPattern = compile("B = load i8 , ptr P", "C = icmp ne i8 B , X", "R = or i1 M , C")
	guardPattern      = compile("br i1 M , label C , label N")

	narrowPattern  = compile("L = trunc T X to i8", "R = freeze i8 L")
	freezePattern  = compile("R = freeze i8 X")
	copyPattern    = compile("R = or T X , 0")
	quarterPattern = compile("R = lshr i8 X , 2")
	clampPattern   = compile(
		"A = add i8 X , -1", "B = icmp ult i8 A , 16", "C = add i8 Y , -1", "D = icmp ult i8 C , 64",
		"V = and i1 B , D", "R = select i1 V , i8 X , i8 0", "S = select i1 V , i8 Y , i8 0")
)

// looksLike reports whether the next instructions of the output fit a pattern, and define only new names.
func (m *matcher) looksLike(p pattern, c *captures) bool {
	for i, words := range p {
		in := &m.out.Instrs[int(m.at)+i] // a pattern has no terminator but at its end, so this stays in the block
		if int(in.Operands.End-in.First) != len(words) {
			return false
		}
		if i == 0 {
			*c = captures{}
		}
		for j, word := range words {
			text := m.out.Text(in.First + int32(j))
			if len(word) == 1 && 'A' <= word[0] && word[0] <= 'Z' {
				if c[word[0]-'A'] == "" {
					c[word[0]-'A'] = text
				}
				word = c[word[0]-'A']
			}
			if text != word {
				return false
			}
		}
		if in.Name != "" && !m.isNew(in.Name) {
			return false
		}
	}
	return true
}

// take moves past a pattern, which is an edit.
func (m *matcher) take(p pattern, edit tileir.Edit) {
	m.note(edit)
	m.at += int32(len(p))
}

// note adds an edit that starts at the next instruction.
func (m *matcher) note(edit tileir.Edit) {
	edit.Handle = tileir.Handle(m.at)
	m.edits = append(m.edits, edit)
}

func (m *matcher) define(name string, kind addedKind) tileir.Value {
	m.added[name] = addedName{kind, int32(m.found.Values)}
	m.found.Values++
	return tileir.Value(m.found.Values - 1)
}

func (m *matcher) size(text string) (tileir.Size, bool) {
	if n, ok := llvmir.ParseInt(text); ok {
		return tileir.ConstantSize(uint16(uint8(n))), true
	}
	name := m.added[text]
	return tileir.SizeOf(tileir.Value(name.number)), name.kind == size
}

// integer finds an operand of arithmetic: a value of the model, or the result of earlier arithmetic.
func (m *matcher) integer(o operand) (tileir.Value, bool) {
	if name := m.added[o.text]; name.kind == size || name.kind == integer {
		return tileir.Value(name.number), true
	}
	v := m.unnamed[o]
	if instr := definition(m.IR, o.text); instr != llvmir.None {
		v = m.instrs[instr].value
		if v == tileir.NoValue {
			v = m.standInFor(instr)
		}
	}
	return v, v != tileir.NoValue && m.values[v].typ == o.typ
}

// standInFor returns the value that stands for a late one in the nearest block that dominates the place being read.
func (m *matcher) standInFor(instr int32) tileir.Value {
	for b := m.block; b != graph.None; b = m.IR.Graph.Idom(b) {
		if v := m.lateValues[lateUse{instr, b}]; v != tileir.NoValue {
			return v
		}
	}
	return tileir.NoValue
}

func (m *matcher) slot(text string) (tileir.Slot, bool) {
	name := m.added[text]
	return tileir.Slot(name.number), name.kind == slotAddress
}

// offset finds the place in the config memory of an access to some bytes.
func (m *matcher) offset(text string, bytes int) (tileir.ConfigOffset, bool) {
	name := m.added[text]
	if name.kind != configAddress || int(name.number)+bytes > m.configSize {
		return 0, false
	}
	return tileir.ConfigOffset(name.number), true
}

// readAdded reads an edit, a guard or a part of the frame. The instruction of the input that is due next is for messages.
func (m *matcher) readAdded(due int32) error {
	c := &m.captures
	if m.looksLike(expectPattern, c) {
		return m.readGuard(c)
	}
	if m.readFrame(c) || m.readEdit(c) {
		return nil
	}
	if due == llvmir.None {
		return m.errorf("this is no code that an allocation adds")
	}
	return m.errorf("this is neither code that an allocation adds nor the input's next instruction, %.100q", m.IR.Source(m.IR.Instrs[due].Range))
}

func (m *matcher) readEdit(c *captures) bool {
	switch m.out.Instrs[m.at].Op {
	case llvmir.Store, llvmir.Load:
		return m.readStore(c)
	case llvmir.Call:
		return m.readIntrinsic() || m.readRecompute()
	}
	return m.readSizeArithmetic(c) || m.readRecompute()
}

// readFrame reads a slot or an address. They stand in the entry block, and so dominate all that is read later.
func (m *matcher) readFrame(c *captures) bool {
	const largestConfig, leastAlignment = 2 * palette.ConfigSize, 16
	if m.out.Instrs[m.at].Block != 0 {
		return false
	}
	isAlloca := m.looksLike(allocaPattern, c)
	if !isAlloca && !m.looksLike(addressPattern, c) {
		return false
	}
	n, _ := strconv.Atoi(c.of('N'))
	alignment, _ := strconv.Atoi(c.of('A'))
	switch {
	case !isAlloca && m.added[c.of('P')] == addedName{kind: configAddress} && 0 < n && n < m.configSize:
		m.added[c.of('R')] = addedName{configAddress, int32(n)}
	case !isAlloca || alignment < leastAlignment:
		return false
	case n == palette.TileBytes:
		m.added[c.of('R')] = addedName{slotAddress, int32(m.found.Slots)}
		m.found.Slots++
	case m.configSize == 0 && 0 < n && n <= largestConfig:
		m.added[c.of('R')], m.configSize, m.found.ConfigBytes = addedName{kind: configAddress}, n, n
	default:
		return false
	}
	m.at++
	return true
}

func (m *matcher) readStore(c *captures) bool {
	var edit tileir.Edit
	var p pattern
	ok, also := false, true
	switch {
	case m.looksLike(setBytePattern, c):
		p, edit.Kind = setBytePattern, tileir.SetByte
		edit.Offset, ok = m.offset(c.of('P'), 1)
		edit.Sizes[0], also = m.size(c.of('X'))
	case m.looksLike(clearConfigPattern, c):
		p, edit.Kind = clearConfigPattern, tileir.ClearConfig
		edit.Offset, ok = m.offset(c.of('P'), palette.ConfigSize)
		also = edit.Offset == 0
	case m.looksLike(clearSlotPattern, c):
		p, edit.Kind = clearSlotPattern, tileir.ClearSlot
		edit.To, ok = m.slot(c.of('P'))
	case m.looksLike(copySlotPattern, c):
		p, edit.Kind = copySlotPattern, tileir.CopySlot
		edit.From, ok = m.slot(c.of('P'))
		edit.To, also = m.slot(c.of('Q'))
	}
	if !ok || !also {
		return false
	}
	m.take(p, edit)
	if edit.Kind == tileir.SetByte {
		m.completeEntry(&m.edits[len(m.edits)-1], c)
	}
	return true
}

// completeEntry makes a store of a register's rows a SetEntry, if that of its colsb comes next.
func (m *matcher) completeEntry(edit *tileir.Edit, c *captures) {
	r := tileir.Reg(edit.Offset - tileir.EntryOffsets(0)[0])
	if r >= palette.Tiles || !m.looksLike(setBytePattern, c) {
		return
	}
	offset, isConfig := m.offset(c.of('P'), 1)
	colsb, isSize := m.size(c.of('X'))
	if isConfig && isSize && offset == tileir.EntryOffsets(r)[1] {
		*edit = tileir.Edit{Kind: tileir.SetEntry, Dst: r, Handle: edit.Handle, Sizes: [2]tileir.Size{edit.Sizes[0], colsb}}
		m.at++
	}
}

// readGuard reads the comparisons, the branch and the cold block, and goes on in the block after it.
func (m *matcher) readGuard(c *captures) error {
	miss := ""
	for p := expectPattern; m.looksLike(p, c) && c.of('M') == miss; p = alsoExpectPattern {
		offset, isConfig := m.offset(c.of('P'), 1)
		s, isSize := m.size(c.of('X'))
		if !isConfig || !isSize {
			return m.errorf("this does not compare a byte of the config with a size")
		}
		miss = c.of('R')
		m.take(p, tileir.Edit{Kind: tileir.Expect, Offset: offset, Sizes: [2]tileir.Size{s}})
	}
	if !m.looksLike(guardPattern, c) || c.of('M') != miss {
		return m.errorf("this should branch on the comparisons before it")
	}
	here := m.out.Instrs[m.at].Block
	cold, next := m.out.Graph.Succs(here)[0], m.out.Graph.Succs(here)[1]
	if cold == next || !m.isNewBlock(cold, here, here) || !m.isNewBlock(next, here, cold) {
		return m.errorf("the blocks after a guard must be new, and reached only through it")
	}
	m.take(guardPattern, tileir.Edit{Kind: tileir.Guard})
	for m.enter(cold); !m.skipDebug().Op.IsTerminator(); m.edits[len(m.edits)-1].Cold = true {
		if !m.readEdit(c) {
			return m.errorf("this is no code that a guard skips")
		}
	}
	if succs := m.out.Graph.Succs(cold); keyword(m.out, m.at) != "br" || len(succs) != 1 || succs[0] != next {
		return m.errorf("this should lead to %s", m.out.Label(next))
	}
	m.enter(next)
	return nil
}

func (m *matcher) readSizeArithmetic(c *captures) bool {
	var edit tileir.Edit
	var p pattern
	ok := false
	switch {
	case m.looksLike(narrowPattern, c):
		p, edit.Kind = narrowPattern, tileir.LowByte
		edit.Sizes[0], ok = m.wideSize(operand{c.of('T'), c.of('X')})
	case m.looksLike(freezePattern, c):
		p, edit.Kind = freezePattern, tileir.LowByte
		edit.Sizes[0], ok = m.wideSize(operand{"i8", c.of('X')})
	case m.looksLike(quarterPattern, c):
		p, edit.Kind = quarterPattern, tileir.Quarter
		edit.Sizes[0], ok = m.size(c.of('X'))
	case m.looksLike(clampPattern, c):
		rows, isSize := m.size(c.of('X'))
		colsb, alsoSize := m.size(c.of('Y'))
		p, ok, edit = clampPattern, isSize && alsoSize, tileir.Edit{Kind: tileir.Clamp, Sizes: [2]tileir.Size{rows, colsb}}
	case m.looksLike(copyPattern, c):
		p, edit.Kind = copyPattern, tileir.Move
		edit.Sizes[0], ok = m.size(c.of('X'))
		if !ok || c.of('T') != "i8" {
			return m.readFirstTrip(operand{c.of('T'), c.of('X')}, c.of('R'))
		}
	}
	if !ok {
		return false
	}
	edit.Results[0] = m.define(c.of('R'), size)
	if edit.Kind == tileir.Clamp {
		edit.Results[1] = m.define(c.of('S'), size)
	}
	m.take(p, edit)
	return true
}

func (m *matcher) wideSize(o operand) (tileir.Size, bool) {
	if n, ok := llvmir.ParseInt(o.text); ok {
		return tileir.ConstantSize(uint16(uint8(n))), true
	}
	v, ok := m.integer(o)
	return tileir.SizeOf(v), ok
}

func (m *matcher) readFirstTrip(o operand, result string) bool {
	v, ok := m.integer(o)
	if ok {
		m.take(copyPattern, tileir.Edit{Kind: tileir.FirstTrip, FirstOperand: int32(len(m.found.Operands)), Results: [2]tileir.Value{m.define(result, integer)}})
		m.found.Operands = append(m.found.Operands, v)
	}
	return ok
}

// readRecompute reads arithmetic that the input has too, with any operands. Its result may be poison until it is frozen.
func (m *matcher) readRecompute() bool {
	in := &m.out.Instrs[m.at]
	f, ok := parseFormula(m.out, in)
	if !ok || !m.isNew(in.Name) || strings.Contains(m.out.Source(in.Range), "noundef") {
		return false
	}
	edit := tileir.Edit{Kind: tileir.Recompute, FirstOperand: int32(len(m.found.Operands))}
	for i, text := range f.operands[:f.count] {
		if text[0] != '%' {
			continue
		}
		v, known := m.integer(operand{f.typeOf(i), text})
		ok, f.operands[i], m.found.Operands = ok && known, "", append(m.found.Operands, v)
	}
	of, known := m.firstOf[f]
	if !ok || !known {
		return false
	}
	edit.Of, edit.Results[0] = of, m.define(in.Name, integer)
	m.note(edit)
	m.at++
	return true
}
