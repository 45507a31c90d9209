package mir

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/scratch"
)

// assembler collects the blocks and instructions of a function, for the reader and the Editor alike.
type assembler struct {
	f      *Function
	instrs []Instr
	firsts []int // by block: its first instruction
	succs  []Successor
}

// saveSuccessors copies a list into an array that all blocks share.
func (a *assembler) saveSuccessors(succs ...Successor) []Successor {
	if cap(a.succs)-len(a.succs) < len(succs) {
		a.succs = make([]Successor, 0, max(len(succs), 2*cap(a.f.Blocks)))
	}
	a.succs = append(a.succs, succs...)
	return a.succs[len(a.succs)-len(succs) : len(a.succs) : len(a.succs)]
}

func (a *assembler) beginBlock(block Block) error {
	if _, taken := a.f.blockIDs.find(block.Number); taken {
		return a.f.errorAt(int(block.offset), "bb.%d is defined twice; give each block its own number", block.Number)
	}
	a.f.blockIDs.set(block.Number, BlockID(len(a.f.Blocks)))
	a.f.Blocks, a.firsts = append(a.f.Blocks, block), append(a.firsts, len(a.instrs))
	return nil
}

func (a *assembler) lastBlock() *Block { return &a.f.Blocks[len(a.f.Blocks)-1] }

func (a *assembler) nextPosition() Position {
	return Position{BlockID(len(a.firsts) - 1), int32(len(a.instrs) - a.firsts[len(a.firsts)-1])}
}

// finish hands out the instructions, and turns the block numbers in Succs into IDs.
func (a *assembler) finish() error {
	a.firsts = append(a.firsts, len(a.instrs))
	for b := range a.f.Blocks {
		a.f.Blocks[b].Instrs = a.instrs[a.firsts[b]:a.firsts[b+1]:a.firsts[b+1]]
	}
	return a.f.link()
}

// Parse reads the document's function. It checks the syntax; [Function.Verify] checks the SSA form.
func (d *Document) Parse() (*Function, error) { return d.ParseIn(nil) }

// ParseIn is Parse for tilecfg.Run: the function, and all that is made of it, lasts only until the memory is reset.
func (d *Document) ParseIn(memory *scratch.Arena) (*Function, error) {
	if !d.IsFunction() {
		return nil, d.file.Errorf(d.start, "this document is not a function")
	}
	f := &Function{Name: d.Name(), doc: d, Scratch: memory}
	body := d.section(keyBody)
	lines, blocks := strings.Count(body, "\n")+1, strings.Count(body, ":\n")+1
	f.Blocks, f.blockIDs.dense = scratch.Reserve[Block](f.Scratch, blocks), scratch.Reserve[int32](f.Scratch, blocks)
	f.operands = scratch.Reserve[Operand](f.Scratch, strings.Count(body, ","))
	f.regs.byNumber.dense = scratch.Reserve[int32](f.Scratch, lines)
	f.regs.byNumber.limit = int32(d.end-d.start)/2 + 64
	f.regs.info = scratch.Reserve[regInfo](f.Scratch, lines)
	f.blockIDs.limit = f.regs.byNumber.limit
	f.readJumpTables()
	a := assembler{f: f, instrs: scratch.Reserve[Instr](f.Scratch, lines), firsts: scratch.Reserve[int](f.Scratch, blocks+1)}
	if err := a.readBody(); err != nil {
		return nil, err
	}
	if err := a.finish(); err != nil {
		return nil, err
	}
	if err := f.checkEnd(); err != nil {
		return nil, err
	}
	f.readListedClasses()
	return f, nil
}

// valueAfter returns the plain YAML scalar after the first "name:" in text, and the text that follows it.
func valueAfter(text, name string) (value, rest string) {
	_, rest, _ = strings.Cut(text, name)
	for rest != "" && (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\'' || rest[0] == '"') {
		rest = rest[1:]
	}
	value = word(rest)
	return value, rest[len(value):]
}

// readListedClasses consults the registers: list for the classes that the body does not spell out. In llc's output there are none.
func (f *Function) readListedClasses() {
	if !slices.ContainsFunc(f.regs.info, func(info regInfo) bool { return info.class == NoClass }) {
		return
	}
	for list := f.doc.section(keyRegisters); list != ""; {
		var id, class string
		id, list = valueAfter(list, "id:")
		class, list = valueAfter(list, "class:")
		if r := f.regs.find(id); r != NoReg && f.regs.info[r].class == NoClass {
			f.regs.info[r].class = classNamed(class)
		}
	}
}

// reserveListedNumbers returns a number from which on new registers can be numbered, if they avoid those in the table.
// The registers: list may declare some that the body does not mention.
func (f *Function) reserveListedNumbers(table *numberTable) (first int32) {
	for list := f.doc.section(keyRegisters); list != ""; {
		var id string
		id, list = valueAfter(list, "id:")
		if number, _ := leadingNumber(id); number < table.limit {
			first = max(first, number+1)
		} else if _, used := table.find(number); !used {
			table.set(number, int32(NoReg))
		}
		if strings.HasPrefix(list, ", class") { // skipping to the end of the entry is faster than searching on
			list = list[strings.IndexByte(list, '}')+1:]
		}
	}
	return first
}

func (f *Function) readJumpTables() {
	_, tables, found := strings.Cut(f.doc.section(keyJumpTable), "id:")
	if !found {
		return
	}
	f.tables = map[int32][]int32{}
	for table := range strings.SplitSeq(tables, "id:") {
		id := tableID(table)
		for _, ref := range strings.Split(table, "%bb.")[1:] {
			number, _ := leadingNumber(ref)
			f.tables[id] = append(f.tables[id], number)
		}
	}
}

// tableID takes the text after a jump table's "id:".
func tableID(text string) int32 {
	id, _ := leadingNumber(strings.TrimLeft(text, " \t"))
	return id
}

func (a *assembler) readBody() error {
	body := a.f.doc.sections[keyBody]
	text := a.f.doc.file.Text[:body.end]
	if body.end == 0 {
		return nil
	}
	pending := lineEnd(text, body.start) // the start of what no block or instruction holds yet
	if _, value, _ := strings.Cut(text[body.start:pending], ":"); !strings.HasPrefix(strings.TrimSpace(value), "|") {
		if strings.Trim(value, " \r\n'\"") == "" && strings.TrimSpace(text[pending:]) == "" {
			a.f.tail = text[pending:]
			return nil
		}
		return a.f.errorAt(body.start, "the body is not a literal block; write `body: |`")
	}
	headerStart := 0
	for at, end := pending, 0; at < len(text); at = end {
		start := skipBlanks(text, at)
		end = lineEnd(text, start)
		line := text[start:end]
		var err error
		switch {
		case line == "" || line[0] == '\n' || line[0] == '\r' || line[0] == ';' || line[0] == '#':
			continue
		case strings.HasPrefix(line, "bb."):
			headerStart = pending
			err = a.readLabel(line, start)
			if err == nil {
				a.lastBlock().header = text[pending:end]
			}
		case len(a.firsts) == 0:
			err = a.f.errorAt(start, "an instruction stands before the first block; start the body with `bb.0:`")
		case a.nextPosition().Index == 0 && strings.HasPrefix(line, "successors:"):
			err = a.readSuccessors(line, start)
			a.lastBlock().header = text[headerStart:end]
		case a.nextPosition().Index == 0 && strings.HasPrefix(line, "liveins:"):
			a.lastBlock().header = text[headerStart:end]
		case strings.IndexByte(line, '{') >= 0 && strings.HasSuffix(trimCode(line), "{"):
			end, err = a.readBundle(text, pending, start)
		default:
			err = a.add(Instr{raw: text[pending:end], start: uint32(start - pending), offset: uint32(start)})
		}
		if err != nil {
			return err
		}
		pending = end
	}
	a.f.tail = text[pending:]
	return nil
}

func (a *assembler) readLabel(line string, offset int) error {
	number, _ := leadingNumber(line[len("bb."):])
	if number < 0 || !strings.HasSuffix(trimCode(line), ":") {
		return a.f.errorAt(offset, "expected a block label; write `bb.N:` with N below %d", math.MaxInt32)
	}
	_, attributes, _ := strings.Cut(line, "(")
	return a.beginBlock(Block{Number: number, offset: uint32(offset), traits: traitsOf(attributes)})
}

func (a *assembler) readSuccessors(line string, offset int) error {
	block := a.lastBlock()
	block.listsSuccs = true
	list := trimCode(line)[len("successors:"):]
	if list == "" {
		return nil
	}
	succs := append(make([]Successor, 0, 8), block.Succs...)
	for item := range strings.SplitSeq(list, ",") {
		ref, weight, hasWeight := strings.Cut(strings.TrimSpace(item), "(")
		digits, ok := strings.CutPrefix(ref, "%bb.")
		number, _ := leadingNumber(digits)
		succ := Successor{Block: number, Weight: 1}
		if hasWeight {
			weight, closed := strings.CutSuffix(weight, ")")
			value, err := strconv.ParseUint(weight, 0, 32)
			succ.Weight, ok = uint32(value), ok && closed && err == nil
		}
		if !ok || number < 0 {
			return a.f.errorAt(offset+strings.Index(line, item), "expected a successor; write `%%bb.N` or `%%bb.N(WEIGHT)`")
		}
		succs = append(succs, succ)
	}
	block.Succs = a.saveSuccessors(succs...)
	return nil
}

// readBundle makes one instruction of a bundle, which takes the most telling kind among its members.
func (a *assembler) readBundle(text string, pending, start int) (end int, err error) {
	bundle := Instr{start: uint32(start - pending), offset: uint32(start), Def: NoReg}
	for at := start; at < len(text); at = skipBlanks(text, end) {
		end = lineEnd(text, at)
		code := trimCode(text[at:end])
		if code == "}" {
			bundle.raw = text[pending:end]
			a.instrs = append(a.instrs, bundle)
			return end, nil
		}
		if code == "" {
			continue
		}
		member := Instr{raw: text[at:end], offset: uint32(at)}
		if err := a.readHead(&member); err != nil {
			return 0, err
		}
		if at == start {
			bundle.opcodeAt = member.opcodeAt
		}
		switch kind := member.Kind; {
		case member.IsPseudo(), kind == Phi, kind == Branch, kind == Jump:
			return 0, a.f.Errorf(&member, "%s cannot be rewritten inside a bundle; take it out of the bundle", member.Opcode())
		case kind.IsTile():
			bundle.Kind = max(bundle.Kind, Call)
		case kind >= Call:
			bundle.Kind = max(bundle.Kind, kind)
		}
	}
	return 0, a.f.errorAt(start, "this bundle is never closed; end it with `}`")
}

func (a *assembler) add(in Instr) error {
	if err := a.readHead(&in); err != nil {
		return err
	}
	if in.Kind.IsTile() || in.Kind == Phi || in.Kind == Branch || in.Kind == Jump {
		f, empty := a.f, 0
		before := len(f.operands)
		if f.operands, empty = scanOperands(f.operands, &in, &f.regs, true); empty >= 0 {
			return f.errorAt(int(in.offset)+empty-int(in.start), "expected an operand; is the file truncated?")
		}
		in.firstOperand, in.operandCount = uint32(len(f.inherited)+before), uint32(len(f.operands)-before)
		if err := f.checkOperands(&in); err != nil {
			return err
		}
	}
	a.instrs = append(a.instrs, in)
	return nil
}

// readHead reads the results, the flags and the opcode.
func (a *assembler) readHead(in *Instr) error {
	code := in.raw[in.start:]
	in.Def = NoReg
	i := 0
	for i < len(code) && (code[i] < 'A' || code[i] > 'Z') {
		switch c := code[i]; {
		case c == '%':
			length, err := a.readDef(in, code, i)
			if err != nil {
				return err
			}
			i += length
		case c == '$' || c == '.' || c >= 'a' && c <= 'z':
			i += 1 + len(word(code[i+1:]))
		case c == '(' && strings.Contains(code[i:], ")"):
			i += strings.IndexByte(code[i:], ')') + 1
		case c == ' ' || c == '=' || c == ',' || c == '\t':
			i++
		default:
			code = code[:i]
		}
	}
	if i >= len(code) || i > math.MaxUint16 {
		return a.f.errorAt(int(in.offset)+min(i, len(code)), "expected an opcode; write `%%result:class = OPCODE operands`")
	}
	opcode := word(code[i:])
	info := classify(opcode, code[i:])
	in.opcodeAt, in.Kind, in.amx = uint16(i), info.kind, info.amx
	if strings.HasPrefix(opcode, "INLINEASM") {
		for at := range regMentions(code) {
			if isDefOperand(code[:at]) {
				if _, err := a.readDef(in, code, at); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// isDefOperand reports whether the operand whose flags end the text is a result.
func isDefOperand(text string) bool { return hasFlag(text, "def") || hasFlag(text, "implicit-def") }

// hasFlag reports whether a flag is among the words that end the text.
func hasFlag(text, flag string) bool {
	for word := range strings.FieldsSeq(text[strings.LastIndexAny(text, ",=")+1:]) {
		if word == flag {
			return true
		}
	}
	return false
}

// readDef reads the "%name:class" at code[i] and returns its length.
func (a *assembler) readDef(in *Instr, code string, i int) (int, error) {
	name := regName(code[i:])
	if name == "" {
		return 0, a.f.errorAt(int(in.offset)+i, "expected a register")
	}
	r := a.f.regs.intern(name)
	info := &a.f.regs.info[r]
	if here := a.nextPosition(); info.def == noDef || info.def == here {
		info.def = here
	} else {
		first := &a.instrs[a.firsts[info.def.Block]+int(info.def.Index)]
		return 0, a.f.errorAt(int(in.offset)+i, "%%%s is defined twice, first on line %d, but the input must be in SSA form; %s", name, a.f.Line(first), HowToCut)
	}
	if in.Def == NoReg {
		in.Def = r
	}
	end := i + 1 + len(name)
	if strings.HasPrefix(code[end:], ".") {
		end += 1 + len(word(code[end+1:]))
	}
	if strings.HasPrefix(code[end:], ":") {
		class := word(code[end+1:])
		info.class = classNamed(class)
		end += 1 + len(class)
	}
	return end - i, nil
}
