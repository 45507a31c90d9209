package hoist

import (
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// rewrite returns the edits for some moves. A load gets a new name, since numbered values must come in order.
func (p *planner) rewrite(moves []*move) llvmir.Revision {
	f := p.ir
	var edits llvmir.Revision
	for _, edit := range f.Implicit {
		edits.Put(edit.Span, edit.Text, edit.Start)
	}
	prefix := f.UnusedPrefix("hoisted") + "."
	names := map[int32]string{}
	byLoop := make([][]*move, len(p.nest.Loops))
	for i, m := range moves {
		for _, load := range m.loads {
			span := f.Span(f.Instrs[load].Range)
			edits.Put(span, "", span.Start)
			names[load] = "%" + prefix + strconv.Itoa(i)
		}
		byLoop[m.left] = append(byLoop[m.left], m)
	}
	for i := range f.Instrs {
		for token, definition := range f.Mentions(f.Instrs[i].Operands) {
			if name, moved := names[definition.Instr]; moved && f.NamesValue(&f.Instrs[i], token) {
				replace(&edits, f, token, name)
			}
		}
	}
	for loop, moves := range byLoop {
		if len(moves) > 0 {
			p.putBefore(&edits, int32(loop), moves, names, prefix+strconv.Itoa(loop)+".entry")
		}
	}
	return edits
}

func replace(edits *llvmir.Revision, f *llvmir.Function, token int32, text string) {
	edits.Put(f.Tokens[token].Span, text, f.Tokens[token].Start)
}

// putBefore puts loads on the edge into a loop, in a new block if the branch can also go elsewhere.
func (p *planner) putBefore(edits *llvmir.Revision, loop int32, moves []*move, names map[int32]string, label string) {
	f, branch := p.ir, &p.ir.Instrs[moves[0].at]
	span := f.Span(branch.Range)
	at, closing := llvmir.Span{Start: span.Start, End: span.Start}, ""
	if len(f.Graph.Succs(branch.Block)) > 1 {
		at = llvmir.Span{Start: span.End, End: span.End}
		edits.Put(at, "\n\n"+label+":\n  ", span.Start)
		closing = "br label " + p.redirect(edits, branch, p.header(loop), "%"+label)
	}
	for _, m := range moves {
		load := &f.Instrs[m.loads[0]]
		call := f.Source(llvmir.Range{First: load.Keyword, End: load.End})
		edits.Put(at, names[m.loads[0]]+" = "+call+"\n  ", f.Tokens[load.First].Start)
	}
	edits.Put(at, closing, span.Start)
}

// redirect leads the edge from a branch to a header through a new block, and returns the header's name.
func (p *planner) redirect(edits *llvmir.Revision, branch *llvmir.Instr, header graph.Node, through string) (name string) {
	f := p.ir
	for token, definition := range f.Mentions(branch.Operands) {
		if definition == (llvmir.Definition{Instr: llvmir.None, Block: header}) {
			name = f.Text(token)
			replace(edits, f, token, through)
		}
	}
	for phi := f.Blocks[header].First; f.Instrs[phi].Op == llvmir.Phi; phi++ {
		inputs, _ := f.AppendIncoming(nil, &f.Instrs[phi]) // the lift reports a broken one
		for _, input := range inputs {
			if input.From == branch.Block {
				replace(edits, f, input.Label, through)
			}
		}
	}
	return name
}
