package irformat

// Two changes to the control flow come before the lift. Both keep every path of the function as it is.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// emptyUnreachable returns the edits that leave only "unreachable" in the blocks that never run. Their labels stay, for blockaddress.
func emptyUnreachable(ir *llvmir.Function) (edits llvmir.Edits, err error) {
	if len(ir.Graph.Postorder()) == len(ir.Blocks) {
		return nil, nil
	}
	isDead := func(b graph.Node) bool { return !ir.Graph.Reachable(b) }
	for b, block := range ir.Blocks {
		switch {
		case isDead(graph.Node(b)) && keyword(ir, block.First) != "unreachable":
			edits.Replace(ir.Span(llvmir.Range{First: ir.Instrs[block.First].First, End: ir.Instrs[block.End-1].End}), "unreachable")
		case slices.ContainsFunc(ir.Graph.Preds(graph.Node(b)), isDead):
			for i := block.First; ir.Instrs[i].Op == llvmir.Phi; i++ {
				p, err := readPhi(ir, i)
				if err != nil {
					return nil, err
				}
				p.inputs = slices.DeleteFunc(p.inputs, func(input phiInput) bool { return isDead(input.from) })
				edits.Replace(ir.Span(ir.Instrs[i].Operands), p.operands())
			}
		}
	}
	return edits, nil
}

// phi is the text of a phi's operands, taken apart.
type phi struct {
	typ    string
	inputs []phiInput
}

type phiInput struct {
	value, label string
	from         graph.Node
}

func readPhi(ir *llvmir.Function, instr int32) (p phi, err error) {
	in := &ir.Instrs[instr]
	inputs, err := ir.AppendIncoming(nil, in)
	if len(inputs) > 0 {
		p.typ = ir.Source(llvmir.Range{First: in.Operands.First, End: inputs[0].Value.First - 1})
	}
	for _, input := range inputs {
		p.inputs = append(p.inputs, phiInput{ir.Source(input.Value), ir.Text(input.Label), input.From})
	}
	return p, err
}

func (p phi) operands() string {
	inputs := make([]string, len(p.inputs))
	for i, input := range p.inputs {
		inputs[i] = "[ " + input.value + ", " + input.label + " ]"
	}
	return p.typ + " " + strings.Join(inputs, ", ")
}

// computedGotos returns the blocks that end in indirectbr.
func computedGotos(ir *llvmir.Function) (blocks []graph.Node) {
	for b := range graph.Node(len(ir.Blocks)) {
		if keyword(ir, ir.Terminator(b)) == "indirectbr" {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func distinctSuccs(ir *llvmir.Function, b graph.Node) []graph.Node {
	return slices.Compact(slices.Sorted(slices.Values(ir.Graph.Succs(b))))
}

// factorGotos returns the edits that send all computed gotos through one indirectbr, if they have the same targets.
// Gotos with other targets stay apart, since a join would add paths on which values are undefined.
func factorGotos(ir *llvmir.Function) (edits llvmir.Edits, err error) {
	gotos := computedGotos(ir)
	if len(gotos) < 2 {
		return nil, nil
	}
	targets := distinctSuccs(ir, gotos[0])
	joined := map[graph.Node]bool{}
	prefix := "%" + ir.UnusedPrefix("goto") + "."
	dispatch, address := prefix+"dispatch", phi{typ: "ptr"}
	for _, b := range gotos {
		if slices.Equal(targets, distinctSuccs(ir, b)) {
			in := &ir.Instrs[ir.Terminator(b)]
			pointer, _ := ir.Cut(in.Operands)
			pointer.First++ // past its type
			joined[b], address.inputs = true, append(address.inputs, phiInput{ir.Source(pointer), ir.Label(b), b})
			edits.Replace(ir.Span(in.Range), "br label "+dispatch+ir.Location(in))
		}
	}
	if len(joined) < 2 {
		return nil, nil
	}
	var text strings.Builder
	text.WriteString("\n" + dispatch[1:] + ":\n  " + prefix + "address = phi " + address.operands())
	merged := map[string]string{} // the new phis, by their operands
	labels := make([]string, len(targets))
	for t, target := range targets {
		labels[t] = "label " + ir.Label(target)
		for i := ir.Blocks[target].First; ir.Instrs[i].Op == llvmir.Phi; i++ {
			p, err := readPhi(ir, i)
			if err != nil {
				return nil, err
			}
			moved := p.split(func(from graph.Node) bool { return joined[from] })
			if merged[moved.operands()] == "" {
				merged[moved.operands()] = prefix + strconv.Itoa(len(merged))
				text.WriteString("\n  " + merged[moved.operands()] + " = phi " + moved.operands())
			}
			p.inputs = append(p.inputs, phiInput{value: merged[moved.operands()], label: dispatch})
			edits.Replace(ir.Span(ir.Instrs[i].Operands), p.operands())
		}
	}
	text.WriteString("\n  indirectbr ptr " + prefix + "address, [" + strings.Join(labels, ", ") + "]\n")
	edits.Insert(ir.Extent().End-1, text.String())
	return edits, nil
}

// split removes the inputs from some blocks, and returns a phi with one for each of those.
func (p *phi) split(moves func(graph.Node) bool) phi {
	moved := phi{typ: p.typ}
	p.inputs = slices.DeleteFunc(p.inputs, func(input phiInput) bool {
		if moves(input.from) {
			moved.inputs = append(moved.inputs, input)
		}
		return moves(input.from)
	})
	slices.SortFunc(moved.inputs, func(a, b phiInput) int { return int(a.from - b.from) })
	moved.inputs = slices.CompactFunc(moved.inputs, func(a, b phiInput) bool { return a.from == b.from })
	return moved
}

// openGotoEdges returns the edits that give each edge of a computed goto a block, in which code can stand.
// The label whose address is taken becomes that block. All other branches go past it, to the old block under a new name.
func openGotoEdges(ir *llvmir.Function) (edits llvmir.Edits, err error) {
	gotos := computedGotos(ir)
	if len(gotos) == 0 {
		return nil, nil
	}
	const several = -2
	source := slices.Repeat([]graph.Node{llvmir.None}, len(ir.Blocks)) // by target
	for _, b := range gotos {
		for _, to := range distinctSuccs(ir, b) {
			if source[to] == llvmir.None && to != 0 && !isPad(ir, to) {
				source[to] = b
			} else {
				source[to] = several
			}
		}
	}
	prefix := "%" + ir.UnusedPrefix("past") + "."
	renamed := func(b graph.Node) string {
		if source[b] < 0 {
			return ir.Label(b)
		}
		return prefix + strconv.Itoa(int(b))
	}
	for b := range graph.Node(len(ir.Blocks)) {
		first, last := ir.Blocks[b].First, &ir.Instrs[ir.Terminator(b)]
		if source[b] >= 0 {
			edits.Insert(ir.Tokens[ir.Instrs[first].First].Start, "br label "+renamed(b)+"\n\n"+renamed(b)[1:]+":\n  ")
		}
		for i := first; ir.Instrs[i].Op == llvmir.Phi; i++ {
			p, err := readPhi(ir, i)
			if err != nil {
				return nil, err
			}
			viaLabel := p.split(func(from graph.Node) bool { return from == source[b] })
			for j := range p.inputs {
				p.inputs[j].label = renamed(p.inputs[j].from)
			}
			for _, input := range viaLabel.inputs {
				p.inputs = append(p.inputs, phiInput{value: input.value, label: ir.Label(b)})
			}
			edits.Replace(ir.Span(ir.Instrs[i].Operands), p.operands())
		}
		succs := ir.Graph.Succs(b)
		for at := last.Operands.First; at < last.Operands.End && ir.Text(last.Keyword) != "indirectbr"; at++ {
			if ir.Text(at) == "label" {
				edits.Replace(ir.Tokens[at+1].Span, renamed(succs[0]))
				succs = succs[1:]
			}
		}
	}
	return edits, nil
}
