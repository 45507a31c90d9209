// Package sketch makes small tileir functions from text, for tests.
//
// A line is a block: its parameters in brackets, and then its instructions and edges, with semicolons between.
//
//	t0 = zero 16 64; -> 1 t0
//	(t1) ta = load in 64; call; t2 = dot 16 64 64 t1 ta ta; -> 1 t2; -> 2
//	store 16 64 t2
//
// A name that starts with t is a tile, and one that starts with in is an input. An edge has its target's line, counted
// from 0, and its arguments; => is an edge from the last call. A block without edges returns.
package sketch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

var instrs = map[string]tileir.Instr{
	"zero": {Op: tileir.Zero}, "load": {Op: tileir.Load}, "dot": {Op: tileir.Dot}, "store": {Op: tileir.Store},
	"pure": {Op: tileir.Pure}, "opaque": {},
	"write":          {Effects: tileir.WritesMemory},
	"call":           {Effects: tileir.Call},
	"tile-free-call": {Effects: tileir.Call &^ tileir.WipesTiles},
	"shared-call":    {Effects: tileir.SharedCall},
}

// Func is a function that knows the names of its sketch.
type Func struct {
	tileir.Func
	Named map[string]tileir.Value
}

// New panics if the text is no sketch.
func New(text string) *Func {
	f := &Func{Named: map[string]tileir.Value{"undefined": tileir.NoValue}}
	f.Reset("f")
	for line := range strings.Lines(strings.TrimSpace(text)) {
		f.fill(f.AddBlock(), strings.TrimSpace(line))
	}
	return f
}

func (f *Func) fill(b tileir.BlockID, line string) {
	if params, rest, found := strings.Cut(line, ")"); found {
		for name := range strings.FieldsSeq(params[1:]) {
			kind := tileir.Integer
			if name[0] == 't' {
				kind = tileir.Tile
			}
			f.Named[name] = f.AddParam(b, kind)
		}
		line = rest
	}
	end := tileir.Return
	for statement := range strings.SplitSeq(line, ";") {
		switch words := strings.Fields(statement); {
		case len(words) == 0:
		case words[0] == "->" || words[0] == "=>":
			f.addEdge(b, words)
			end = tileir.Branch
		case slices.Contains(words, "="):
			f.Named[words[0]] = f.add(b, words[2:])
		default:
			f.add(b, words)
		}
	}
	f.Add(b, tileir.Instr{Op: end})
}

func (f *Func) add(b tileir.BlockID, words []string) tileir.Value {
	in, known := instrs[words[0]]
	if !known {
		panic("sketch: no instruction " + words[0])
	}
	return f.Add(b, in, f.values(words[1:])...)
}

func (f *Func) addEdge(from tileir.BlockID, words []string) {
	to, err := strconv.ParseInt(words[1], 10, 32)
	if err != nil {
		panic(err)
	}
	edge := tileir.Edge{To: tileir.BlockID(to)}
	if words[0] == "=>" {
		edge.Kind, edge.Exit = tileir.Early, int32(len(f.Blocks[from].Instrs)-1)
	}
	f.AddEdge(from, edge, f.values(words[2:])...)
}

func (f *Func) values(names []string) (values []tileir.Value) {
	for _, name := range names {
		n, notNumber := strconv.ParseUint(name, 10, 16)
		switch _, known := f.Named[name]; {
		case known:
		case notNumber == nil:
			f.Named[name] = f.AddConstant(uint16(n))
		case strings.HasPrefix(name, "in"):
			f.Named[name] = f.AddInput()
		default:
			panic("sketch: no value " + name)
		}
		values = append(values, f.Named[name])
	}
	return values
}
