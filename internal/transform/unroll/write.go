package unroll

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// write edits the blocks of the function, and puts the other copies after each outermost region.
func (u *unroller) write() error {
	for block := range graph.Node(len(u.f.Blocks)) {
		if err := u.writeBlock(instance{block, 0}, none); err != nil {
			return err
		}
	}
	for _, r := range u.regions {
		if r.depth != 1 {
			continue
		}
		end := u.f.Span(u.f.Instrs[u.f.Terminator(slices.Max(r.blocks))].Range).End
		for _, at := range u.newInstances(&r) {
			if err := u.writeBlock(at, end); err != nil {
				return err
			}
		}
	}
	return nil
}

// newInstances lists the copies other than 0 of the blocks of a region, roughly in the order in which they run.
func (u *unroller) newInstances(r *region) (instances []instance) {
	for outer := range r.copies {
		for _, block := range r.blocks {
			each := u.copies(block) / r.copies
			for number := max(1, outer*each); number < (outer+1)*each; number++ {
				instances = append(instances, instance{block, number})
			}
		}
	}
	return instances
}

// writeBlock edits copy 0 of a block in place, and inserts any other at an offset.
func (u *unroller) writeBlock(at instance, offset int32) error {
	f, block, phis := u.f, u.f.Blocks[at.block], u.phisIn[at.block]
	there := llvmir.Span{Start: offset, End: offset}
	if at.copy != 0 {
		u.revision.Put(there, "\n\n"+u.label(at)[1:]+":", f.Tokens[f.LabelToken(at.block)].Start)
	}
	for i := block.First; i < block.End; i++ {
		in := &f.Instrs[i]
		u.text = u.text[:0]
		if at.copy != 0 {
			u.text = append(u.text, newLine...)
		}
		for ; len(phis) > 0 && in.Op != llvmir.Phi; phis = phis[1:] {
			u.text = append(u.text, u.exitPhiText(phis[0], at)+newLine...)
		}
		if err := u.render(value(i), at); err != nil {
			return err
		}
		switch span := f.Span(in.Range); {
		case at.copy != 0:
			u.revision.Put(there, string(u.text), span.Start)
		case string(u.text) != f.Source(in.Range):
			u.revision.Put(span, string(u.text), span.Start)
		}
	}
	return nil
}

const newLine = "\n  "

// render appends an instruction, as it is in one copy of its block, to u.text.
func (u *unroller) render(v value, at instance) error {
	f := u.f
	in := &f.Instrs[v]
	if in.Name != "" {
		u.text = append(u.text, u.name(v, at.copy)+" = "...)
	}
	if in.Op == llvmir.Phi {
		if err := u.renderPhi(in, at); err != nil {
			return err
		}
	} else {
		isDebugInfo := f.IsDebugInfo(in)
		u.text = f.Respell(u.text, llvmir.Range{First: in.Keyword, End: in.Operands.End}, func(_ int32, d llvmir.Definition) string {
			switch {
			case d.Instr == none:
				return u.label(u.follow(at, d.Block))
			case isDebugInfo && u.leaves(value(d.Instr), at.block):
				return "poison" // a phi for the debugger alone would change the code
			}
			return u.use(value(d.Instr), at)
		})
	}
	u.renderAttachments(in, at)
	return nil
}

func (u *unroller) renderAttachments(in *llvmir.Instr, at instance) {
	f := u.f
	if in.Operands.End == in.End {
		return
	}
	for rest := (llvmir.Range{First: in.Operands.End + 1, End: in.End}); !rest.Empty(); {
		var attachment llvmir.Range
		if attachment, rest = f.Cut(rest); attachment.Empty() {
			continue
		}
		switch f.Text(attachment.First) {
		case "!alias.scope", "!noalias":
			if u.regions[u.regionOf[at.block]].dropsScopes {
				continue
			}
		case "!llvm.loop":
			if u.goesOnToNextCopy(at) {
				continue
			}
		}
		u.text = append(append(u.text, ", "...), f.Source(attachment)...)
	}
}

// goesOnToNextCopy reports whether what was a back edge of a block now leads forward.
func (u *unroller) goesOnToNextCopy(at instance) bool {
	return slices.ContainsFunc(u.f.Graph.Succs(at.block), func(to graph.Node) bool {
		r := &u.regions[u.regionOf[to]]
		return r.head == to && r.tailOf == none && u.follow(at, to).copy%r.factor != 0
	})
}

func (u *unroller) renderPhi(in *llvmir.Instr, at instance) error {
	f := u.f
	inputs, err := f.AppendIncoming(nil, in)
	if err != nil || len(inputs) == 0 {
		u.text = append(u.text, f.Source(llvmir.Range{First: in.Keyword, End: in.Operands.End})...)
		return err
	}
	u.text = append(u.text, f.Source(llvmir.Range{First: in.Keyword, End: inputs[0].Value.First - 1})...)
	separator := " "
	for _, input := range inputs {
		for from := range u.sources(input.From, at) {
			u.text = f.Respell(append(u.text, separator+"[ "...), input.Value, func(token int32, d llvmir.Definition) string {
				if d.Instr == none {
					return f.Text(token)
				}
				return u.use(value(d.Instr), from)
			})
			u.text, separator = append(u.text, ", "+u.label(from)+" ]"...), ", "
		}
	}
	return nil
}

func (u *unroller) exitPhiText(v value, at instance) string {
	phi := u.exitPhi(v)
	var inputs []string
	for _, pred := range u.f.Graph.Preds(at.block) {
		for from := range u.sources(pred, at) {
			inputs = append(inputs, "[ "+u.use(phi.of, from)+", "+u.label(from)+" ]")
		}
	}
	return u.name(v, at.copy) + " = phi " + phi.typeName + " " + strings.Join(inputs, ", ")
}

// sources yields the copies of a block that lead to an instance.
func (u *unroller) sources(pred graph.Node, to instance) iter.Seq[instance] {
	return func(yield func(instance) bool) {
		for number := range u.copies(pred) {
			if from := (instance{pred, number}); u.follow(from, to.block) == to && !yield(from) {
				return
			}
		}
	}
}

// use returns what an instance calls a value.
func (u *unroller) use(v value, at instance) string {
	if v = u.reach(v, at.block, ""); u.leaves(v, at.block) {
		return u.name(v, 0)
	}
	return u.name(v, u.copyOf(u.regionOf[u.blockOf(v)], at))
}

func (u *unroller) name(v value, number int32) string {
	if u.exitPhi(v) != nil {
		return "%" + u.prefix + strconv.Itoa(int(number)) + "exit" + strconv.Itoa(int(v)-len(u.f.Instrs))
	}
	return u.nameOfCopy(u.f.Instrs[v].Name, number)
}

func (u *unroller) label(at instance) string { return u.nameOfCopy(u.f.Label(at.block), at.copy) }

func (u *unroller) nameOfCopy(name string, number int32) string {
	if number == 0 {
		return name
	}
	return llvmir.Prefixed(u.prefix+strconv.Itoa(int(number)), name)
}
