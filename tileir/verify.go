package tileir

import (
	"errors"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
)

// Verify checks that the function is well formed and in SSA form. A fault in it is an [*Error].
// Allocation verifies its input, so a client need not.
func (f *Func) Verify() error {
	if f == nil || len(f.Blocks) == 0 {
		return errors.New("tileir: the function is nil or has no block")
	}
	if f.misused {
		return f.Errorf(Position{Index: BeforeBlock}, "something was added to a block that does not exist; use the results of AddBlock")
	}
	work := workspace.Of(f)
	if work == nil {
		work = &workspace.Workspace{}
	}
	if work.Graph != nil {
		return nil
	}
	v := scratch.New(work.Memory, verifier{Func: f, arena: work.Memory})
	for _, phase := range [...]func(*verifier) error{(*verifier).checkBlocks, (*verifier).checkValues, (*verifier).checkUses} {
		if err := phase(v); err != nil {
			return err
		}
	}
	work.Graph = v.flow
	return nil
}

type verifier struct {
	*Func
	arena *scratch.Arena
	flow  *graph.Graph

	// paths is flow, but a block with an Early edge has a further node after each instruction, from firstAfter on.
	paths      *graph.Graph
	firstAfter []graph.Node

	knowsSharing, shares bool
}

// checkBlocks checks the layout of each block and its edges, and builds the graph.
func (v *verifier) checkBlocks() error {
	if v.Border > SharedConfig {
		return v.Errorf(Position{Index: BeforeBlock}, "there is no border %d; use a constant such as tileir.ReleaseConfig", v.Border)
	}
	edges := scratch.Reserve[graph.Edge](v.arena, 2*len(v.Blocks))
	listedBy := scratch.Make[BlockID](v.arena, len(v.Blocks)) // 1 + the last block with an edge to each
	for b := range BlockID(len(v.Blocks)) {
		block := &v.Blocks[b]
		if err := v.checkLayout(b); err != nil {
			return err
		}
		end := Position{b, int32(len(block.Instrs) - 1)}
		for i := range block.Succs {
			edge := &block.Succs[i]
			switch {
			case edge.To < 0 || int(edge.To) >= len(v.Blocks) || edge.Kind > Early:
				return v.Errorf(end, "edge %d has no such target or kind; correct the edge", i)
			case listedBy[edge.To] == b+1:
				return v.Errorf(end, "two edges lead to %s; make them one, and add their weights", v.BlockName(edge.To))
			case len(edge.Args) != len(v.Blocks[edge.To].Params):
				return v.Errorf(end, "the edge to %s has %d arguments for %d parameters; give each phi an input",
					v.BlockName(edge.To), len(edge.Args), len(v.Blocks[edge.To].Params))
			case edge.To == 0 && v.sharesConfig():
				return v.Errorf(end, "this branch goes back to the entry block, which would clear a config that is shared; put a block before that")
			case edge.Kind == Early && !block.canLeaveAt(edge.Exit):
				return v.Errorf(end, "the edge to %s leaves early, but not from a call; set Exit to the call's index", v.BlockName(edge.To))
			}
			listedBy[edge.To] = b + 1
			edges = scratch.Append(v.arena, edges, graph.Edge{From: graph.Node(b), To: graph.Node(edge.To)})
		}
	}
	v.flow = graph.NewIn(v.arena, len(v.Blocks), edges)
	v.findPaths(edges)
	return nil
}

func (v *verifier) sharesConfig() bool {
	if !v.knowsSharing {
		v.knowsSharing, v.shares = true, v.Border == SharedConfig || slices.ContainsFunc(v.Blocks, func(block Block) bool {
			return slices.ContainsFunc(block.Instrs, func(in Instr) bool { return in.Effects&SharesConfig != 0 })
		})
	}
	return v.shares
}

// findPaths keeps what a block defines after a call from counting as defined on the call's Early edge.
func (v *verifier) findPaths(edges []graph.Edge) {
	v.paths, v.firstAfter, edges = v.flow, scratch.Make[graph.Node](v.arena, len(v.Blocks)), edges[:0]
	nodes := graph.Node(len(v.Blocks))
	for b := range BlockID(len(v.Blocks)) {
		block := &v.Blocks[b]
		if slices.ContainsFunc(block.Succs, func(edge Edge) bool { return edge.Kind == Early }) {
			v.firstAfter[b], nodes = nodes, nodes+graph.Node(len(block.Instrs))
			for i := range int32(len(block.Instrs)) {
				edges = scratch.Append(v.arena, edges, graph.Edge{From: v.nodeBefore(Position{b, i}), To: v.nodeBefore(Position{b, i + 1})})
			}
		}
		for i := range block.Succs {
			edge := &block.Succs[i]
			edges = scratch.Append(v.arena, edges, graph.Edge{From: v.nodeBefore(v.leaving(b, edge)), To: graph.Node(edge.To)})
		}
	}
	if int(nodes) > len(v.Blocks) {
		v.paths = graph.NewIn(v.arena, int(nodes), edges)
	}
}

func (v *verifier) nodeBefore(at Position) graph.Node {
	if at.Index == 0 || v.firstAfter[at.Block] == 0 {
		return graph.Node(at.Block)
	}
	return v.firstAfter[at.Block] + at.Index - 1
}

// leaving returns the place before which an edge reads its arguments.
func (v *verifier) leaving(from BlockID, edge *Edge) Position {
	if edge.Kind == Early {
		return Position{from, edge.Exit}
	}
	return Position{from, int32(len(v.Blocks[from].Instrs))}
}

func (b *Block) canLeaveAt(index int32) bool {
	return index >= 0 && int(index) < len(b.Instrs) && (b.Instrs[index].LosesTiles() || b.Instrs[index].Op == Branch)
}

func (v *verifier) checkLayout(b BlockID) error {
	block := &v.Blocks[b]
	first, terminator := block.FirstOrdinary(), block.FirstTerminator()
	switch start := (Position{b, BeforeBlock}); {
	case int(terminator) == len(block.Instrs):
		return v.Errorf(start, "this block has no end; add a Branch or a Return")
	case b == 0 && len(block.Params) > 0:
		return v.Errorf(start, "the entry block has a phi; put a block before it")
	}
	for i := range int32(len(block.Instrs)) {
		in, at := &block.Instrs[i], Position{b, i}
		sizes, tiles := in.Op.Arity()
		switch {
		case in.Op > FixedConfig || in.Reads >= MaxMemoryClasses:
			return v.Errorf(at, "there is no such op or memory class; use the constants of tileir")
		case in.Op == Marker && i >= first, in.Op.IsTerminator() && i < terminator, in.Op == Return && i > terminator:
			return v.Errorf(at, "this %v stands in the middle of its block; give it a block of its own", in.Op)
		case in.Op == Return && len(block.Succs) > 0:
			return v.Errorf(at, "a block that returns has an edge; use a Branch")
		case sizes+tiles > 0 && len(in.Args) != sizes+tiles:
			return v.Errorf(at, "a %v takes %d sizes and then %d tiles, not %d values; correct the instruction", in.Op, sizes, tiles, len(in.Args))
		case in.MayStop() && in.Op != Opaque && !in.Op.IsFixed() && i != terminator, in.Op == Pure && in.Effects != 0:
			return v.Errorf(at, "this %v cannot have these effects; give them an Opaque instruction of their own", in.Op)
		case in.Effects&SharesConfig != 0 && v.Border == RestoreConfig:
			return v.Errorf(at, "a function that restores its caller's config cannot share its own; use the effects tileir.Call")
		case !block.canLookBack(i, in.Setup, first) || !block.canLookBack(i, in.FlagsFrom, first):
			return v.Errorf(at, "Setup or FlagsFrom reaches out of the block; count only its own instructions")
		}
		for j := i - in.Setup; j < i; j++ {
			if other := &block.Instrs[j]; other.Op.HasShape() || other.MayStop() || other.LosesTiles() {
				return v.Errorf(at, "the Setup of this call holds a tile instruction or a call; end it before those")
			}
		}
	}
	return nil
}

func (b *Block) canLookBack(index, distance, first int32) bool {
	return distance == 0 || distance > 0 && distance <= index-first
}

func (v *verifier) exists(value Value) bool { return value > 0 && int(value) < len(v.Values) }

// checkValues makes sure that values and their definitions name each other.
func (v *verifier) checkValues() error {
	isParam := scratch.Make[bool](v.arena, len(v.Values))
	for b := range BlockID(len(v.Blocks)) {
		start := Position{b, BeforeBlock}
		for _, param := range v.Blocks[b].Params {
			if !v.exists(param) || v.Values[param].Def != start || isParam[param] || v.Values[param].Kind == Constant || v.Values[param].Root != NoValue {
				return v.Errorf(start, "%s is not a phi of this block; make phis with AddParam", v.ValueName(param))
			}
			isParam[param] = true
		}
		for i := range v.Blocks[b].Instrs {
			in, at := &v.Blocks[b].Instrs[i], Position{b, int32(i)}
			if in.Result != NoValue && (!v.exists(in.Result) || v.Values[in.Result].Def != at) || v.IsTile(in.Result) != in.Op.MakesTile() {
				return v.Errorf(at, "the result of this %v is defined elsewhere, or is of the wrong kind; make instructions with Add", in.Op)
			}
		}
	}
	for value := Value(1); int(value) < len(v.Values); value++ {
		if !isParam[value] && !v.isDefined(value) {
			return v.Errorf(Position{Index: BeforeBlock}, "%s has no definition, or a root that cannot be one; make values with the Add methods", v.ValueName(value))
		}
	}
	return nil
}

func (v *verifier) isDefined(value Value) bool {
	info := &v.Values[value]
	switch def := info.Def; {
	case info.Kind > Tile || def.Block < 0 || int(def.Block) >= len(v.Blocks) || def.Index < BeforeBlock || int(def.Index) >= len(v.Blocks[def.Block].Instrs):
		return false
	case def.Index == BeforeBlock && (def.Block != 0 || info.Kind == Tile):
		return false
	case def.Index != BeforeBlock && v.At(def).Result != value && (info.Kind == Tile || v.At(def).Op == Pure):
		return false
	case info.Root == NoValue:
		return true
	}
	return info.Kind == Integer && v.exists(info.Root) && v.Values[info.Root].Kind == Integer && v.Values[info.Root].Root == NoValue
}

// reaches reports whether a value is defined on every path to the place before an instruction.
func (v *verifier) reaches(value Value, at Position) bool {
	def := v.Values[value].Def
	if def.Block == at.Block {
		return def.Index < at.Index || !v.flow.Reachable(graph.Node(at.Block))
	}
	return v.paths.Dominates(v.nodeBefore(Position{def.Block, def.Index + 1}), v.nodeBefore(at))
}

func (v *verifier) checkUses() error {
	for b := range BlockID(len(v.Blocks)) {
		block := &v.Blocks[b]
		for i := range block.Instrs {
			in, at := &block.Instrs[i], Position{b, int32(i)}
			sizes, tiles := in.Op.Arity()
			for n, arg := range in.Args {
				if err := v.checkUse(arg, n >= sizes && tiles > 0, at, at); err != nil {
					return err
				}
			}
			if in.FlagsFrom > 0 && block.Instrs[int32(i)-in.FlagsFrom].Op != Pure {
				return v.Errorf(at, "FlagsFrom does not lead to a Pure instruction; make this one Opaque")
			}
		}
		for i := range block.Succs {
			if err := v.checkEdge(b, &block.Succs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *verifier) checkEdge(from BlockID, edge *Edge) error {
	last, leaving := Position{from, int32(len(v.Blocks[from].Instrs) - 1)}, v.leaving(from, edge)
	for i, arg := range edge.Args {
		if arg == NoValue {
			continue
		}
		if err := v.checkUse(arg, v.IsTile(v.Blocks[edge.To].Params[i]), leaving, last); err != nil {
			return err
		}
	}
	return nil
}

// checkUse checks a value that is read at one place, and blames another.
func (v *verifier) checkUse(value Value, wantsTile bool, at, blamed Position) error {
	switch {
	case value == NoValue && wantsTile:
		return nil
	case !v.exists(value):
		return v.Errorf(blamed, "an operand is not a value of this function; use the results of the Add methods")
	case v.IsTile(value) && !wantsTile:
		return v.Errorf(blamed, "%s is a tile, but an integer belongs here; only tile instructions and phis can read a tile", v.ValueName(value))
	case !v.IsTile(value) && wantsTile:
		return v.Errorf(blamed, "%s is not a tile; pass the sizes first, and then the tiles", v.ValueName(value))
	case !v.reaches(value, at) || !v.reaches(v.RootOf(value), at):
		return v.Errorf(blamed, "%s is not defined on every path to this use; define it earlier, or add a phi", v.ValueName(value))
	}
	return nil
}
