package irformat

// The emitter copies the function's text, and changes it only between instructions and at labels.

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Emitted is an allocated function, and what it needs from its module.
type Emitted struct {
	Text       string
	Intrinsics llvmir.IntrinsicSet
	Constants  []palette.Config
	// Pinned are the functions of the module whose calls wipe the tiles here, and so must stay where they are.
	Pinned []int
	// If Emitter.KeepSpans is set, these say where in Text the code of each edit is, and where each instruction that is kept starts.
	Spans   map[*tileir.Edit]llvmir.Span
	Offsets []int32
}

// Emitter writes allocated functions. It reuses its memory, so it serves one goroutine.
type Emitter struct {
	// ConstantPrefix starts the names of the constant configs. No other global may start with it.
	ConstantPrefix string
	KeepSpans      bool

	*Function
	allocation *tileir.Allocation
	result     Emitted
	out        strings.Builder
	copied     int32  // the offset in the input up to which it has been copied or dropped
	prefix     string // of new names, with the % and the dot
	configName string

	lastModule     *llvmir.Module
	lastAttributes [2]string // as they were, and as they have become

	likelySize int
	newTypes   []string // of the values that the edits define
	offsets    [256]bool
	guards     []int32 // by block
	routes     map[edgeKey]route
	funclets   []int32 // by block: the pad that calls must name
	inputs     []llvmir.Incoming
	listed     []int32 // by block: the last phi, plus 1, that has named its edge block
	tests      int
	miss       string // whether an Expect since the last Guard has failed
	bundle     string
	location   string
}

// These give the likely size of the output, so that it is seldom copied as it grows.
const bytesPerEdit, spareBytes = 72, 512

// ErrNoRoom reports code for a place where LLVM allows none.
var ErrNoRoom = errors.New("the allocation has code for an edge or a block that can hold none")

// Emit returns the function with an allocation carried out.
func (e *Emitter) Emit(f *Function, allocation *tileir.Allocation) (Emitted, error) {
	e.Function, e.allocation, e.result = f, allocation, Emitted{Constants: slices.Clone(allocation.Constants)}
	e.prefix, e.tests, e.out = "%"+f.IR.UnusedPrefix("tile")+".", 0, strings.Builder{}
	e.configName = cmp.Or(f.config, e.prefix+"config")
	if e.KeepSpans {
		e.result.Spans, e.result.Offsets = map[*tileir.Edit]llvmir.Span{}, make([]int32, len(f.instrs))
	}
	if err := e.survey(); err != nil {
		return Emitted{}, err
	}
	e.out.Grow(e.likelySize)
	e.header()
	for b := range graph.Node(len(f.IR.Blocks)) {
		if err := e.block(b); err != nil {
			return Emitted{}, err
		}
	}
	e.copyTo(f.IR.Extent().End)
	e.result.Text = e.out.String()
	return e.result, nil
}

// header writes all that comes before the body. Functions in a row mostly have the same attributes.
func (e *Emitter) header() {
	ir := e.IR
	e.copied = ir.Extent().Start
	attributes := llvmir.Span{Start: ir.Tokens[ir.Attributes().First-1].End, End: ir.Span(ir.Header()).End}
	if old := ir.File.Text[attributes.Start:attributes.End]; e.lastModule != ir.Module || old != e.lastAttributes[0] {
		e.lastModule, e.lastAttributes = ir.Module, [2]string{old, allocatedHeader(ir).Apply(ir.File.Text, attributes)}
	}
	e.copyTo(attributes.Start)
	e.write(e.lastAttributes[1])
	e.copied = attributes.End
}

// survey finds what the text of one block must know about others.
func (e *Emitter) survey() error {
	ir := e.IR
	e.likelySize = len(ir.String()) + bytesPerEdit*e.allocation.Slots + spareBytes
	for i := range ir.Instrs {
		if role := e.instrs[i].role; role == tilePhi || role == movable || role == replaced {
			e.likelySize -= len(ir.Source(ir.Instrs[i].Range))
		}
	}
	e.newTypes = cleared(e.newTypes, max(e.allocation.Values-len(e.Model.Values), 0))
	e.guards, e.listed = cleared(e.guards, len(ir.Blocks)), cleared(e.listed, len(ir.Blocks))
	e.offsets, e.routes, e.funclets = [256]bool{}, emptied(e.routes), ir.FuncletPads()
	for b := range graph.Node(len(e.allocation.Blocks)) {
		block := &e.allocation.Blocks[b]
		if len(block.Edits) > 0 && ir.Instrs[ir.Terminator(b)].Op == llvmir.CatchSwitch {
			return ErrNoRoom
		}
		e.guards[b] += e.surveyEdits(block.Edits)
		for i := range block.Succs {
			edge, r := &e.Model.Blocks[b].Succs[i], route{EdgeEdits: &block.Succs[i]}
			to := graph.Node(edge.To)
			r.guards = e.surveyEdits(r.Edits)
			switch {
			case len(r.Edits) == 0 && len(r.Args) == 0:
				continue
			case len(r.Edits) == 0:
			case edge.Kind != tileir.Splittable:
				return ErrNoRoom
			case len(ir.Graph.Succs(b)) == 1 && keyword(ir, ir.Terminator(b)) == "br":
				r.place, e.guards[b] = endOfSource, e.guards[b]+r.guards
			case e.canOpenWithEdge(to):
				r.place, e.guards[to] = topOfTarget, e.guards[to]+r.guards
			default:
				r.place = ownBlock
			}
			e.routes[edgeKey{b, to}] = r
		}
	}
	return nil
}

func (e *Emitter) surveyEdits(edits []tileir.Edit) (guards int32) {
	e.likelySize += len(edits) * bytesPerEdit
	for i := range edits {
		switch edit := &edits[i]; edit.Kind {
		case tileir.Guard:
			guards++
		case tileir.Recompute:
			e.newTypes[int(edit.Results[0])-len(e.Model.Values)] = e.formulas[e.Model.At(edit.Of).Formula-1].result
		case tileir.FirstTrip:
			e.newTypes[int(edit.Results[0])-len(e.Model.Values)] = e.values[edit.Original].typ
		case tileir.SetEntry:
			for _, offset := range tileir.EntryOffsets(edit.Dst) {
				e.offsets[offset] = true
			}
		case tileir.SetByte, tileir.Expect, tileir.LoadConfig, tileir.StoreConfig:
			e.offsets[edit.Offset] = true
		}
	}
	return guards
}

func (e *Emitter) write(texts ...string) {
	for _, text := range texts {
		e.out.WriteString(text)
	}
}

// line starts a new instruction.
func (e *Emitter) line(texts ...string) {
	e.write("\n  ")
	e.write(texts...)
}

func (e *Emitter) copyTo(offset int32) {
	if offset > e.copied {
		e.out.WriteString(e.IR.File.Text[e.copied:offset])
		e.copied = offset
	}
}

// stopBefore copies all that comes before an instruction but the blanks, so that new lines can follow.
func (e *Emitter) stopBefore(in *llvmir.Instr) {
	text, end := e.IR.File.Text, e.IR.Tokens[in.First].Start
	start := end
	for start > e.copied && text[start-1] <= ' ' {
		start--
	}
	e.copyTo(start)
	if start == end && e.copied == end {
		e.write(" ")
	}
}

func (e *Emitter) drop(in *llvmir.Instr) {
	e.stopBefore(in)
	e.copied = e.IR.Tokens[in.End-1].End
	if next := e.IR.File.Text[e.copied]; next != '\n' && next != '\r' {
		e.write("\n") // what was copied last may be a comment
	}
}

func (e *Emitter) replace(r llvmir.Range, text string) {
	span := e.IR.Span(r)
	e.copyTo(span.Start)
	e.write(text)
	e.copied = span.End
}

// apply makes edits within an instruction.
func (e *Emitter) apply(edits llvmir.Edits, in *llvmir.Instr) {
	span := llvmir.Span{Start: e.IR.Tokens[in.First].Start}
	for _, edit := range edits {
		span.End = max(span.End, edit.End)
	}
	if len(edits) > 0 {
		e.copyTo(span.Start)
		e.write(edits.Apply(e.IR.File.Text, span))
		e.copied = span.End
	}
}

func (e *Emitter) block(b graph.Node) error {
	ir, here := e.IR, stretch{from: b, to: llvmir.None}
	var edits []tileir.Edit
	if int(b) < len(e.allocation.Blocks) {
		edits = e.allocation.Blocks[b].Edits
		e.newPhis(b)
	}
	e.enterFunclet(b)
	opened, last, isRedirected := false, ir.Terminator(b), ir.Instrs[ir.Blocks[b].First].Op == llvmir.Phi && e.hasNewPreds(b)
	for i := ir.Blocks[b].First; i <= last; i++ {
		in, info := &ir.Instrs[i], &e.instrs[i]
		if !opened && in.Op != llvmir.Phi && (b > 0 || in.Op != llvmir.Alloca || info.index != llvmir.None) {
			e.open(&here, in)
			opened = true
		}
		count := 0
		for count < len(edits) && edits[count].At <= info.index {
			count++
		}
		if count > 0 {
			e.moveTo(in)
			e.edits(&here, edits[:count])
			edits = edits[count:]
		}
		if e.KeepSpans {
			e.result.Offsets[i] = int32(e.out.Len()) + ir.Tokens[in.First].Start - e.copied
		}
		switch {
		case info.role == debug:
			e.forgetTiles(in)
		case info.role == wipingCall:
			e.apply(e.pinCall(in), in)
		case info.role != kept:
			e.drop(in)
		case in.Op == llvmir.Phi && isRedirected:
			if err := e.relabelPhi(i); err != nil {
				return err
			}
		}
	}
	if len(edits) > 0 {
		return ErrNoRoom
	}
	e.close(&here, &ir.Instrs[last])
	return nil
}

func (e *Emitter) enterFunclet(b graph.Node) {
	e.bundle = ""
	if e.funclets != nil && e.funclets[b] != llvmir.None {
		e.bundle = ` [ "funclet"(token ` + e.IR.Instrs[e.funclets[b]].Name + ") ]"
	}
}

// moveTo makes ready for code before an instruction.
func (e *Emitter) moveTo(in *llvmir.Instr) {
	e.stopBefore(in)
	e.location = e.IR.Location(in)
}

// forgetTiles makes a debug record say that a tile variable is optimised out.
func (e *Emitter) forgetTiles(in *llvmir.Instr) {
	for at := in.Operands.First; at+1 < in.Operands.End; at++ {
		if e.IR.Text(at) == llvmir.TileType {
			e.replace(llvmir.Range{First: at, End: at + 2}, "i8 poison")
		}
	}
}
