package irformat

// A guard cuts a block into pieces. The first keeps the label, and phis name the last.

import (
	"slices"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// route is where the code of an edge goes. Edges with neither code nor arguments have none.
type route struct {
	*tileir.EdgeEdits
	place  edgePlace
	guards int32
}

type edgePlace uint8

const (
	nowhere edgePlace = iota
	endOfSource
	topOfTarget
	ownBlock
)

// stretch is a block or an edge block that is being written.
type stretch struct {
	from, to graph.Node // to is None for a block
	guards   int32      // so far
}

// label returns the name, with its %, of the piece of a stretch that follows its last guard so far.
func (e *Emitter) label(s stretch) string {
	if s.to == llvmir.None && s.guards == 0 {
		return e.IR.Label(s.from)
	}
	name := e.prefix + "b" + strconv.Itoa(int(s.from))
	if s.to != llvmir.None {
		name += ".to" + strconv.Itoa(int(s.to))
	}
	if s.guards > 0 {
		name += "." + strconv.Itoa(int(s.guards))
	}
	return name
}

func (e *Emitter) startBlock(label string) { e.write("\n\n", label[1:], ":") }

// open writes what comes first in a block, after its phis and allocas.
func (e *Emitter) open(here *stretch, first *llvmir.Instr) {
	if here.from == 0 {
		e.moveTo(first)
		e.frame()
	} else if preds := e.IR.Graph.Preds(here.from); len(preds) > 0 {
		if r := e.routes[edgeKey{preds[0], here.from}]; r.place == topOfTarget {
			e.moveTo(first)
			e.edits(here, r.Edits)
		}
	}
}

// close writes the terminator, and the code of the edges.
func (e *Emitter) close(here *stretch, last *llvmir.Instr) {
	ir, succs := e.IR, e.IR.Graph.Succs(here.from)
	labels := 0
	for at := last.Operands.First; at < last.Operands.End && labels < len(succs); at++ {
		if ir.Text(at) != "label" {
			continue
		}
		switch r := e.routes[edgeKey{here.from, succs[labels]}]; r.place {
		case endOfSource:
			e.moveTo(last)
			e.edits(here, r.Edits)
		case ownBlock:
			e.replace(llvmir.Range{First: at + 1, End: at + 2}, e.label(stretch{from: here.from, to: succs[labels]}))
		}
		labels++
	}
	for _, edge := range e.Model.Blocks[here.from].Succs {
		side := stretch{from: here.from, to: graph.Node(edge.To)}
		r := e.routes[edgeKey{side.from, side.to}]
		if r.place != ownBlock {
			continue
		}
		e.copyTo(ir.Tokens[last.End-1].End)
		e.location = ir.Location(last)
		if keyword(ir, ir.Terminator(side.from)) == "catchret" {
			e.enterFunclet(side.to)
		}
		e.startBlock(e.label(side))
		e.edits(&side, r.Edits)
		e.line("br label ", ir.Label(side.to))
	}
}

// arrival returns the block from which an edge reaches its target in the output.
func (e *Emitter) arrival(from, to graph.Node) (label string, isEdgeBlock bool) {
	if r := e.routes[edgeKey{from, to}]; r.place == ownBlock {
		return e.label(stretch{from, to, r.guards}), true
	}
	return e.label(stretch{from, llvmir.None, e.guards[from]}), false
}

func (e *Emitter) isRedirected(from, to graph.Node) bool {
	return e.guards[from] > 0 || e.routes[edgeKey{from, to}].place == ownBlock
}

func (e *Emitter) hasNewPreds(b graph.Node) bool {
	return slices.ContainsFunc(e.IR.Graph.Preds(b), func(from graph.Node) bool { return e.isRedirected(from, b) })
}

// isRepeated reports whether a phi has named an edge block already. Several cases of a switch then share one input.
func (e *Emitter) isRepeated(from graph.Node, phi int32) bool {
	repeated := e.listed[from] == phi+1
	e.listed[from] = phi + 1
	return repeated
}

func (e *Emitter) relabelPhi(phi int32) (err error) {
	ir, in := e.IR, &e.IR.Instrs[phi]
	e.inputs, err = ir.AppendIncoming(e.inputs[:0], in)
	for _, input := range e.inputs {
		if !e.isRedirected(input.From, in.Block) {
			continue
		}
		label, isEdgeBlock := e.arrival(input.From, in.Block)
		if isEdgeBlock && e.isRepeated(input.From, phi) {
			const commaAndBracket = 2
			e.replace(llvmir.Range{First: input.Value.First - commaAndBracket, End: input.Label + 2}, "")
		} else {
			e.replace(llvmir.Range{First: input.Label, End: input.Label + 1}, label)
		}
	}
	return err
}

func (e *Emitter) newPhis(b graph.Node) {
	for i, param := range e.allocation.Blocks[b].Params {
		e.stopBefore(&e.IR.Instrs[e.IR.Blocks[b].First])
		e.line(e.name(param), " = phi i8")
		separator, preds := " ", e.IR.Graph.Preds(b)
		for p, from := range preds {
			label, isEdgeBlock := e.arrival(from, b)
			if isEdgeBlock && p > 0 && preds[p-1] == from {
				continue
			}
			value := "0" // for an undefined size: a guard must not branch on poison
			if r := e.routes[edgeKey{from, b}]; r.EdgeEdits != nil && i < len(r.Args) && r.Args[i] != tileir.NoValue {
				value = e.size(tileir.SizeOf(r.Args[i]))
			}
			e.write(separator, "[ ", value, ", ", label, " ]")
			separator = ", "
		}
	}
}
