package machine

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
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
		return nil, errors.New("mir: this document is not a function")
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
