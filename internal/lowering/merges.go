package lowering

import (
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// form is what a new merge carries: the size along an axis, or one of the following.
type form uint8

const (
	asTile = form(colsb) + 1 + iota
	asVector
)

// newMerge is a phi or select of the output. It is named when something asks for it and filled in
// later, so that webs of any size and with cycles need no recursion.
type newMerge struct {
	of     *value
	form   form
	inputs []string
}

// tileOf returns the tile of an origin that is one.
func (r *rewriter) tileOf(v *value) string {
	if v.tile == "" {
		if v.tile = v.name; !v.typ.isTile() {
			v.tile = r.newName()
		}
		if v.kind == merge {
			r.pending = append(r.pending, newMerge{of: v, form: asTile})
		}
	}
	return v.tile
}

// sizesOf returns the shape of a whole tile, with phis for the sizes that depend on the path taken.
func (r *rewriter) sizesOf(v *value, at int32) operands {
	return operands{r.sizeOf(v, rows, at), r.sizeOf(v, colsb, at)}
}

func (r *rewriter) sizeOf(v *value, a axis, at int32) string {
	if d := v.holds.shape[a]; d.known() {
		return r.compute(d, at)
	}
	if v.sizes[a] == "" {
		v.sizes[a] = r.newName()
		r.pending = append(r.pending, newMerge{of: v, form: form(a)})
	}
	return v.sizes[a]
}

// writeMerges writes the merges that were asked for, and those that they ask for in turn.
func (r *rewriter) writeMerges() error {
	for i := 0; i < len(r.pending); i++ {
		m := r.pending[i]
		if m.of.kind == repacked {
			if err := r.repack(m.of); err != nil {
				return err
			}
			continue
		}
		// A predecessor with several edges must give the same value on each.
		byBlock := map[graph.Node]string{}
		for _, in := range m.of.inputs {
			operand, repeated := byBlock[r.blockOf(in.at)]
			if !repeated || in.label == none {
				operand = r.inputOf(m, in)
				byBlock[r.blockOf(in.at)] = operand
			}
			m.inputs = append(m.inputs, operand)
		}
		r.pending[i] = m
	}
	lastLabels := r.branchSelects()
	for _, m := range r.pending {
		if m.of.kind == merge && (m.form != asTile || !m.of.replaced) {
			r.writeMerge(m, lastLabels)
		}
	}
	return r.relabelPhis(lastLabels)
}

func (r *rewriter) inputOf(m newMerge, in input) string {
	from := in.origin
	switch {
	case !r.reachable(in.at):
		return "poison"
	case m.form == asVector:
		return r.vectorOf(in.value, m.of.vectorType(), in.at)
	case from.isTile() && m.form == asTile:
		return r.tileOf(from)
	case from.isTile():
		return r.sizeOf(from, axis(m.form), in.at)
	case !in.given.known():
		return "poison"
	case m.form != asTile:
		return r.compute(in.given[m.form], in.at)
	case in.kind == cast:
		return r.makeTile(from, in.layout, in.given, in.at)
	}
	return r.makeTile(from, m.of.layout, in.given, in.at)
}

func (r *rewriter) writeMerge(m newMerge, lastLabels map[graph.Node]string) {
	v, in := m.of, &r.Instrs[m.of.instr]
	var name, typ string
	switch m.form {
	case asTile:
		name, typ = v.tile, llvmir.TileType
	case asVector:
		name, typ = v.vector, v.vectorType().String()
	default:
		name, typ = v.sizes[m.form], "i16"
	}
	if in.Op == llvmir.Select {
		r.insert(v.instr, name+" = select "+r.condition(in)+", "+typ+" "+m.inputs[0]+", "+typ+" "+m.inputs[1])
		return
	}
	var code strings.Builder
	code.WriteString(name + " = phi " + typ)
	for i, operand := range m.inputs {
		label, split := lastLabels[r.blockOf(v.inputs[i].at)]
		if !split {
			label = r.Text(v.inputs[i].label)
		}
		if i > 0 {
			code.WriteByte(',')
		}
		code.WriteString(" [ " + operand + ", " + label + " ]")
	}
	r.insert(v.instr, code.String())
}

func (r *rewriter) condition(sel *llvmir.Instr) string {
	condition, _ := r.Cut(sel.Operands)
	return r.Source(condition)
}

// branchSelects turns each select of tiles into a branch and a phi, since no instruction chooses
// between tiles. It returns the label of the last part of each block that it splits.
func (r *rewriter) branchSelects() (lastLabels map[graph.Node]string) {
	lastLabels = map[graph.Node]string{}
	lastSelect := map[graph.Node]int32{}
	for _, m := range r.pending {
		v, in := m.of, &r.Instrs[m.of.instr]
		if m.form != asTile || in.Op != llvmir.Select {
			continue
		}
		// A select may have poison as its condition, but a branch may not.
		condition := r.insertValue(v.instr, "freeze "+r.condition(in))
		yes, no, join, location := r.newName(), r.newName(), r.newName(), r.Location(in)
		toJoin := ":" + newLine + "br label " + join + location + "\n"
		r.replace(in.Range, "br i1 "+condition+", label "+yes+", label "+no+location+"\n"+
			yes[1:]+toJoin+no[1:]+toJoin+join[1:]+":"+newLine+
			v.tile+" = phi x86_amx [ "+m.inputs[0]+", "+yes+" ], [ "+m.inputs[1]+", "+no+" ]"+location)
		v.replaced = true
		if v.instr >= lastSelect[in.Block] {
			lastSelect[in.Block], lastLabels[in.Block] = v.instr, join
		}
	}
	return lastLabels
}

// relabelPhis points the phis that stay as they are at the last parts of split blocks.
func (r *rewriter) relabelPhis(lastLabels map[graph.Node]string) (err error) {
	for instr := int32(0); len(lastLabels) > 0 && int(instr) < len(r.Instrs); instr++ {
		if r.Instrs[instr].Op != llvmir.Phi || r.isGone(instr) {
			continue
		}
		if r.incoming, err = r.AppendIncoming(r.incoming[:0], &r.Instrs[instr]); err != nil {
			return err
		}
		for _, in := range r.incoming {
			if label, split := lastLabels[in.From]; split {
				r.edits.Replace(r.Tokens[in.Label].Span, label)
			}
		}
	}
	return nil
}
