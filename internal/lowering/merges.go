package lowering

import (
	"cmp"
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
		for i := range m.of.inputs {
			in := &m.of.inputs[i]
			operand, repeated := byBlock[r.blockOf(in.at)]
			if !repeated || in.label == none {
				operand = r.inputOf(m, in)
				byBlock[r.blockOf(in.at)] = operand
			}
			m.inputs = append(m.inputs, operand)
		}
		r.pending[i] = m
	}
	if len(r.busyEdges) > 0 {
		return nil
	}
	r.branchSelects()
	for _, m := range r.pending {
		if m.of.kind == merge && (m.form != asTile || !m.of.replaced) {
			r.writeMerge(m)
		}
	}
	if len(r.lastParts) == 0 {
		return nil
	}
	return r.relabelPhis(func(_ int32, from graph.Node) string { return r.lastParts[from].label })
}

func (r *rewriter) inputOf(m newMerge, in *input) string {
	from := in.origin
	r.because(from.instr, UnknownShape)
	switch {
	case !r.reachable(in.at) || in.absent && m.form == asTile:
		return "poison"
	case m.form == asVector:
		if from.isWholeTile() {
			r.noteCode(m.of, in)
		}
		return r.vectorOf(in.value, m.of.vectorType(), in.at)
	case from.isTile() && m.form == asTile:
		return r.tileOf(from)
	case from.isTile():
		return r.sizeOf(from, axis(m.form), in.at)
	case m.form != asTile:
		return r.compute(in.given[m.form], in.at)
	}
	if r.noteCode(m.of, in); from.isConstant() && m.of.want != (shape{}) {
		r.because(m.of.wantedBy, "") // a constant has no line, and that of the branch here is often a later loop's
	}
	if in.kind == cast {
		return r.makeTile(from, in.layout, in.given, in.at)
	}
	return r.makeTile(from, m.of.layout, in.given, in.at)
}

func (r *rewriter) writeMerge(m newMerge) {
	v, in := m.of, &r.Instrs[m.of.instr]
	r.because(v.instr, "")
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
		label := cmp.Or(r.lastParts[r.blockOf(v.inputs[i].at)].label, r.Text(v.inputs[i].label))
		if i > 0 {
			code.WriteByte(',')
		}
		code.WriteString(" [ " + operand + ", " + label + " ]")
	}
	r.insertPhi(v.instr, code.String())
}

// branchSelects turns each select of tiles into a branch and a phi, since no instruction chooses between tiles.
func (r *rewriter) branchSelects() {
	for _, m := range r.pending {
		v, in := m.of, &r.Instrs[m.of.instr]
		if m.form != asTile || in.Op != llvmir.Select {
			continue
		}
		// A select may have poison as its condition, but a branch may not.
		r.because(v.instr, "")
		condition := r.insertValue(v.instr, "freeze "+r.condition(in))
		yes, no, join, location := r.newName(), r.newName(), r.newName(), r.Location(in)
		toJoin := ":" + newLine + "br label " + join + location + "\n"
		r.replace(in.Range, "br i1 "+condition+", label "+yes+", label "+no+location+"\n"+
			yes[1:]+toJoin+no[1:]+toJoin+join[1:]+":"+newLine+
			v.tile+" = phi x86_amx [ "+m.inputs[0]+", "+yes+" ], [ "+m.inputs[1]+", "+no+" ]"+location)
		v.replaced = true
		r.noteSplit(v.instr, join)
	}
}
