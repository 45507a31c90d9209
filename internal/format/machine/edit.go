package machine

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Editor makes a new function from the blocks and instructions of an old one and from new text.
// Blocks are written one after another. Registers keep their IDs, and blocks their numbers.
// The first mistake is kept, and returned by Finish.
type Editor struct {
	assembler
	old       *Function
	kept      [][]Position // where each old instruction went, or noDef
	err       error
	nextReg   int32
	nextBlock int32
	newline   string
	indent    string // of a block label

	line   []byte
	arena  strings.Builder
	offset uint32
}

// Edit starts a new function with the frame of f and no blocks. About extra instructions will be added.
func (f *Function) Edit(extra int) *Editor {
	edited := &Function{
		Name: f.Name, Scratch: f.Scratch, doc: f.doc, tail: f.tail, tables: f.tables,
		Blocks:    scratch.Reserve[Block](f.Scratch, len(f.Blocks)+extra/8),
		inherited: f.operands, operands: scratch.Reserve[Operand](f.Scratch, len(f.operands)*3/4+extra),
		edits: f.edits.clone(f),
	}
	if f.inherited != nil {
		edited.inherited = slices.Concat(f.inherited, f.operands)
	}
	edited.blockIDs = numberTable{dense: scratch.Reserve[int32](f.Scratch, cap(edited.Blocks)), limit: f.blockIDs.limit}
	edited.regs = regTable{
		info:     append(scratch.Reserve[regInfo](f.Scratch, len(f.regs.info)+extra), f.regs.info...),
		byNumber: numberTable{append(scratch.Reserve[int32](f.Scratch, len(f.regs.byNumber.dense)+extra), f.regs.byNumber.dense...), maps.Clone(f.regs.byNumber.sparse), f.regs.byNumber.limit},
		names:    slices.Clip(f.regs.names), byName: maps.Clone(f.regs.byName),
	}
	for r := range edited.regs.info {
		edited.regs.info[r].def = noDef
	}
	e := &Editor{old: f, line: make([]byte, 0, 320), newline: f.doc.newline(), indent: "  "}
	e.nextReg = f.reserveListedNumbers(&edited.regs.byNumber)
	count := 0
	for b := range f.Blocks {
		count += len(f.Blocks[b].Instrs)
	}
	e.assembler = assembler{f: edited, instrs: scratch.Reserve[Instr](f.Scratch, count+extra), firsts: scratch.Reserve[int](f.Scratch, cap(edited.Blocks)+1)}
	e.kept = scratch.Make[[]Position](f.Scratch, len(f.Blocks))
	places := scratch.Repeat[Position](f.Scratch, noDef, count)
	for b := range f.Blocks {
		e.kept[b], places = places[:len(f.Blocks[b].Instrs)], places[len(f.Blocks[b].Instrs):]
	}
	if len(f.Blocks) > 0 {
		text, label := f.doc.file.Text, int(f.Blocks[0].offset)
		e.indent = text[strings.LastIndexByte(text[:label], '\n')+1 : label]
	}
	return e
}

func (e *Editor) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Finish returns the new function.
func (e *Editor) Finish() (*Function, error) {
	if e.err == nil {
		e.err = e.finish()
	}
	if e.err != nil {
		return nil, e.err
	}
	for r, old := range e.old.regs.info {
		if info := &e.f.regs.info[r]; info.def == noDef && old.def != noDef {
			info.def = e.kept[old.def.Block][old.def.Index]
		}
	}
	return e.f, nil
}

// NewReg returns a register that is not in use. Its definition must name its class.
func (e *Editor) NewReg() Reg {
	number := e.f.regs.byNumber.unused(e.nextReg)
	e.nextReg = number + 1
	return e.f.regs.add(number)
}

// NewBlockNumber returns a block number that is not in use.
func (e *Editor) NewBlockNumber() int32 {
	e.nextBlock = e.old.blockIDs.unused(e.nextBlock) + 1
	return e.nextBlock - 1
}

// KeepBlock starts a block with the label and the successors of an old one.
func (e *Editor) KeepBlock(b BlockID) {
	block := e.old.Blocks[b]
	block.Succs = e.saveSuccessors(block.Succs...)
	for i := range block.Succs {
		block.Succs[i].Block = e.old.Blocks[block.Succs[i].Block].Number
	}
	e.offset = block.offset
	e.fail(e.beginBlock(block))
}

// AddBlock starts a new block.
func (e *Editor) AddBlock(number int32) { e.addBlock(number, "", "") }

// AddBlockBefore starts a new block for an edge into an old one, with the same live registers and call frame.
func (e *Editor) AddBlockBefore(number int32, target BlockID) {
	old, attributes := &e.old.Blocks[target], ""
	if size, _ := valueAfter(old.attributes(), "call-frame-size"); size != "" {
		attributes = " (call-frame-size " + size + ")"
	}
	e.addBlock(number, attributes, old.LiveIns())
}

func (e *Editor) addBlock(number int32, attributes, liveIns string) {
	header := e.newline + e.indent + "bb." + strconv.Itoa(int(number)) + attributes + ":" + e.newline
	if liveIns != "" {
		header += e.indent + "  liveins: " + liveIns + e.newline
	}
	e.fail(e.beginBlock(Block{Number: number, header: header, offset: e.offset, traits: traitsOf(strings.TrimPrefix(attributes, " ("))}))
}

// SetSuccessors replaces the successors of the current block. Each Block field holds a block number.
func (e *Editor) SetSuccessors(succs ...Successor) {
	block := e.lastBlock()
	block.Succs, block.listsSuccs = e.saveSuccessors(succs...), true
	header := e.line[:0]
	for line := range strings.Lines(block.header) {
		code := strings.TrimLeft(line, " \t")
		if !strings.HasPrefix(code, "successors:") {
			header = e.endLine(append(header, line...))
		}
		if strings.HasPrefix(code, "bb.") {
			header = append(append(header, e.indent...), "  successors:"...)
			for i, succ := range succs {
				if i > 0 {
					header = append(header, ',')
				}
				header = strconv.AppendInt(append(header, " %bb."...), int64(succ.Block), 10)
				header = append(strconv.AppendUint(append(header, "(0x"...), uint64(succ.Weight), 16), ')')
			}
			header = append(header, e.newline...)
		}
	}
	e.line, block.header = header, e.save(header)
}

func (e *Editor) endLine(text []byte) []byte {
	if len(text) > 0 && text[len(text)-1] != '\n' {
		return append(text, e.newline...)
	}
	return text
}

// save copies text into an arena, which spares an allocation per instruction.
func (e *Editor) save(text []byte) string {
	if e.arena.Cap()-e.arena.Len() < len(text) {
		size := max(len(text), min((cap(e.instrs)-len(e.instrs))*40, 1<<16), 1<<10)
		e.arena = strings.Builder{}
		e.arena.Grow(size)
	}
	start := e.arena.Len()
	e.arena.Write(text)
	return e.arena.String()[start:]
}

// Keep appends the old instruction at a position.
func (e *Editor) Keep(at Position) {
	in := e.old.At(at)
	e.offset = in.offset
	e.kept[at.Block][at.Index] = e.nextPosition()
	e.instrs = append(e.instrs, *in)
}

// Rewrite appends an old instruction with some of its text changed: replace
// gets each virtual register or block that it names, and may return new text for it.
// For a register that it returns text for, a killed flag is dropped.
func (e *Editor) Rewrite(at Position, replace func(Operand) (string, bool)) {
	in := e.old.At(at)
	e.line = e.line[:0]
	copied := 0
	for i := int(in.start); i < len(in.raw); i++ {
		if c := in.raw[i]; c == '"' || c == '/' {
			i = skipQuoted(in.raw, i) - 1
			continue
		} else if c != '%' {
			continue
		}
		var operand Operand
		operand.readPercent(in.raw[i:], &e.old.regs, false)
		if operand.Kind != Virtual && operand.Kind != BlockRef {
			continue
		}
		if text, ok := replace(operand); ok {
			end := i + 1 + len(word(in.raw[i+1:]))
			if operand.Kind == BlockRef {
				end += blockRefLength(in.raw[end:])
			} else if text[0] == '$' && strings.HasPrefix(in.raw[end:], ":") { // only a virtual register has a class
				end += 1 + len(word(in.raw[end+1:]))
			}
			e.line = append(append(e.line, strings.TrimSuffix(in.raw[copied:i], "killed ")...), text...)
			copied, i = end, end-1
		}
	}
	if copied == 0 {
		e.Keep(at)
		return
	}
	e.offset, e.kept[at.Block][at.Index] = in.offset, e.nextPosition()
	e.line = append(e.line, in.raw[copied:]...)
	raw := e.save(e.endLine(e.line))
	if code := trimCode(raw[in.start:lineEnd(raw, int(in.start))]); strings.HasSuffix(code, "{") {
		_, err := e.readBundle(raw, 0, int(in.start))
		e.fail(err)
		e.instrs[len(e.instrs)-1].offset = in.offset
		return
	}
	e.fail(e.add(Instr{raw: raw, start: in.start, offset: in.offset}))
}

// Repeat adds an old instruction once more, without its debug information and with its registers renamed.
func (e *Editor) Repeat(at Position, rename func(Reg) Reg) {
	code, _, _ := strings.Cut(e.old.At(at).String(), " debug-")
	line, copied := e.Add(), 0
	for i, name := range regMentions(code) {
		line.Text(strings.TrimSuffix(code[copied:i], "killed ")).Reg(rename(e.old.regs.find(name)))
		copied = i + 1 + len(name)
	}
	line.Text(strings.TrimSuffix(code[copied:], ",")).End()
}

// Next returns the position that the next instruction will have in the new function.
func (e *Editor) Next() Position { return e.nextPosition() }

// For locates the instructions that are added next at an old one.
func (e *Editor) For(in *Instr) { e.offset = in.offset }

// Class returns the class of a register, old or new.
func (e *Editor) Class(r Reg) Class { return e.f.Class(r) }

// Kept returns where each old instruction has gone, if it stays.
func (e *Editor) Kept() [][]Position { return e.kept }
