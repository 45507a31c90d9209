package llvmir

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Parse finds the function's instructions, blocks, names and control flow.
func (f *Function) Parse() error {
	likely := len(f.Tokens) / 12 // instructions
	f.Instrs, f.Blocks, f.Implicit, f.nextNumber = scratch.Grow(f.Instrs[:0], likely), f.Blocks[:0], f.Implicit[:0], 0
	f.locals.reset(likely)
	if err := f.parseParams(); err != nil {
		return err
	}
	end := f.Tokens[f.body].Match
	open := false // whether the last block still lacks its terminator
	for at := f.body + 1; at < end; {
		if f.Tokens[at].Kind == Word && f.Text(at) == useListOrder {
			f.Implicit.Replace(Span{f.Tokens[at].Start, f.Tokens[end-1].End}, "")
			break
		}
		if f.Tokens[at].Kind == Label && open {
			return f.Errorf(at, "the block before this label has no terminator; end it with br or ret")
		}
		var err error
		if !open {
			at, err = f.startBlock(at)
			open = true
		} else if at, err = f.parseInstr(at, end); err == nil {
			open = !f.Instrs[len(f.Instrs)-1].Op.IsTerminator()
		}
		if err != nil {
			return err
		}
	}
	if open || len(f.Blocks) == 0 {
		return f.Errorf(end, "the last block has no terminator; end it with br or ret")
	}
	return f.linkBlocks()
}

func (f *Function) parseParams() error {
	for rest := f.Inside(f.params); !rest.Empty(); {
		var param Range
		if param, rest = f.Cut(rest); param.Empty() || f.Text(param.First) == "..." {
			continue
		}
		name := strconv.Itoa(f.nextNumber)
		if last := param.End - 1; last > param.First && f.Tokens[last].Kind == Local {
			name = f.Text(last)[1:]
		}
		if err := f.define(name, param.First, Definition{None, None}); err != nil {
			return err
		}
	}
	return nil
}

func (f *Function) define(name string, token int32, definition Definition) error {
	if number, ok := numberOf(name); ok {
		f.nextNumber = number + 1
	}
	if !f.locals.add(Unquote(name), definition) {
		return f.Errorf(token, "%%%s is defined twice; rename one of them", name)
	}
	return nil
}

func (f *Function) startBlock(at int32) (next int32, err error) {
	block, first := graph.Node(len(f.Blocks)), int32(len(f.Instrs))
	f.Blocks = append(f.Blocks, Block{first, first})
	if f.Tokens[at].Kind == Label {
		return at + 1, f.define(strings.TrimSuffix(f.Text(at), ":"), at, Definition{None, block})
	}
	name := strconv.Itoa(f.nextNumber)
	if block > 0 {
		start := f.Tokens[at].Start
		f.Implicit.Insert(start, name+":\n  ")
	}
	return at, f.define(name, at, Definition{None, block})
}

func (f *Function) parseInstr(first, limit int32) (next int32, err error) {
	in := Instr{Keyword: first, Block: graph.Node(len(f.Blocks) - 1)}
	if f.isAssignment(first) {
		in.Name, in.Keyword = f.Text(first), first+2
	}
	if in.Op = f.opcodeAt(in.Keyword); in.Op == notAnOpcode {
		return 0, f.Errorf(in.Keyword, "expected an instruction, not %.40q; check the file with opt -passes=verify", f.Text(in.Keyword))
	}
	at := in.Keyword + 1
	for isModifier(f.Text(at)) || in.Op == Update && opcodeOf(f.Text(at)) == Binary {
		at++
	}
	in.Operands = Range{at, None}
	for tokens := f.Tokens; at < limit; at++ {
		if kind := tokens[at].Kind; closerOf[kind] != 0 {
			at = tokens[at].Match
		} else if kind == ',' && in.Operands.End == None && tokens[at+1].Kind == Metadata {
			in.Operands.End = at
		} else if kind < ' ' && f.startsStatement(at) {
			break
		}
	}
	if in.Range = (Range{first, at}); in.Operands.End == None {
		in.Operands.End = at
	}
	if in.Op == Phi && f.Blocks[in.Block].End > f.Blocks[in.Block].First && f.Instrs[len(f.Instrs)-1].Op != Phi {
		return 0, f.Errorf(first, "this phi follows another kind of instruction; move it to the top of its block")
	}
	if in.Name == "" && f.hasResult(&in) {
		in.Name = "%" + strconv.Itoa(f.nextNumber)
		// A replacement of the keyword, so that code inserted before the instruction comes before the name.
		f.Implicit.Replace(f.Tokens[first].Span, in.Name+" = "+f.Text(first))
	}
	if in.Name != "" {
		err = f.define(in.Name[1:], first, Definition{int32(len(f.Instrs)), in.Block})
	}
	f.Instrs = append(f.Instrs, in)
	f.Blocks[in.Block].End++
	return at, err
}

func (f *Function) isAssignment(at int32) bool {
	return f.Tokens[at].Kind == Local && f.Tokens[at+1].Kind == '='
}

func (f *Function) opcodeAt(at int32) Opcode {
	if f.Tokens[at].Kind == Hash && strings.HasPrefix(f.Text(at), "#dbg_") {
		return DebugRecord
	}
	return opcodeOf(f.Text(at))
}

// startsStatement tells where an instruction ends, which line breaks do not.
func (f *Function) startsStatement(at int32) bool {
	switch f.Tokens[at].Kind {
	case Label:
		return true
	case Local:
		return f.isAssignment(at)
	case Hash:
		return f.opcodeAt(at) == DebugRecord
	case Word:
		if opcodeOf(f.Text(at)) == notAnOpcode {
			return false
		}
		for at++; isModifier(f.Text(at)) && f.Text(at) != "call"; {
			at++
		}
		return f.Tokens[at].Kind != '(' // which makes it a constant expression
	}
	return false
}

func (f *Function) hasResult(in *Instr) bool {
	switch in.Op {
	case Store, Fence, DebugRecord, UseListOrder, Branch, Exit:
		return false
	case Call, Invoke:
		for at := in.Operands.First; at < in.Operands.End; at = f.Skip(at) {
			if f.Text(at) == "void" {
				return f.Tokens[at+1].Kind == '(' && f.Tokens[f.Skip(at+1)].Kind == '*' // a typed function pointer
			}
		}
	}
	return true
}

func (f *Function) linkBlocks() error {
	edges := scratch.Grow(f.edges[:0], 2*len(f.Blocks))
	for from := range graph.Node(len(f.Blocks)) {
		operands := f.Instrs[f.Terminator(from)].Operands
		for at := operands.First; at < operands.End; at++ {
			if f.Text(at) != "label" {
				continue
			}
			to, err := f.blockAt(at+1, from+1, from, from+2, from+3)
			if err != nil {
				return err
			}
			edges = append(edges, graph.Edge{From: from, To: to})
		}
	}
	f.Graph, f.edges = graph.New(len(f.Blocks), edges), edges
	return nil
}

// blockAt tries some likely blocks first: their labels are in the cache, and in a huge function the table of names is not.
func (f *Function) blockAt(token int32, likely ...graph.Node) (graph.Node, error) {
	if f.Tokens[token].Kind == Local {
		name := f.Text(token)[1:]
		for _, block := range likely {
			if int(block) >= len(f.Blocks) {
				continue
			}
			label := f.Tokens[f.Instrs[f.Blocks[block].First].First-1]
			if label.Kind == Label && f.File.Text[label.Start:label.End-1] == name {
				return block, nil
			}
		}
		if d, ok := f.Lookup(f.Text(token)); ok && d.Instr == None && d.Block != None {
			return d.Block, nil
		}
	}
	return None, f.Errorf(token, "%.40s is not a block of this function; name one of its labels", f.Text(token))
}
