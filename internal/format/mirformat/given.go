package mirformat

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/tileir"
)

// Given is a function whose tile registers and configs somebody else has placed. Its model has the shapes but no tiles:
// each tile operand and result is NoValue, and each config is an Opaque instruction. Its allocation has a Run for each
// tile instruction, a whole config at each config, and releases.
type Given struct {
	*Function
	configs  map[tileir.Position]*givenConfig
	arrivals [][]Arrival // by block
	quarters map[int32]int32
	// paramIndex says which of its block's phis a value is.
	paramIndex map[tileir.Value]int
	physical
}

// Arrival is an edge into a block.
type Arrival struct {
	From tileir.BlockID
	*tileir.Edge
}

// LiftGiven verifies and describes a function that has a block. Its pseudos are on $tmm0 to $tmm7, and each config is a PLDTILECFGV.
func LiftGiven(source *machine.Function) (*Given, error) {
	if err := verifyGiven(source); err != nil {
		return nil, err
	}
	g := &Given{
		configs: map[tileir.Position]*givenConfig{}, arrivals: make([][]Arrival, len(source.Blocks)),
		quarters: map[int32]int32{}, paramIndex: map[tileir.Value]int{},
	}
	g.Function = lift(source, Options{}, g)
	g.work.Given, g.work.Quarters = true, g.quarters
	for b := range machine.BlockID(len(source.Blocks)) {
		if !source.Graph().Reachable(b) {
			continue
		}
		for i, param := range g.Model.Blocks[b].Params {
			g.paramIndex[param] = i
		}
		for i := range g.Model.Blocks[b].Succs {
			edge := &g.Model.Blocks[b].Succs[i]
			g.arrivals[edge.To] = append(g.arrivals[edge.To], Arrival{tileir.BlockID(b), edge})
		}
	}
	g.foldQuarters()
	g.liftPhysical()
	return g, nil
}

func isGivenConfig(in *machine.Instr) bool { return in.Kind == machine.LoadConfig && in.IsPseudo() }

// liftGivenTileInstr leaves the shapes in physical registers to liftPhysical. Real tile instructions run under the given configs.
func (l *lifter) liftGivenTileInstr(to *tileir.Instr, at tileir.Position) {
	in := l.InstrAt(at)
	operands := l.Source.Operands(in)
	switch op := in.Mnemonic().Op(); {
	case isGivenConfig(in):
		l.given.configs[at] = &givenConfig{slot: operands[0].Value, index: at.Index}
	case in.IsPseudo():
		sizes, tiles := op.Arity()
		to.Op, to.Mnemonic, to.Args = op, in.Mnemonic(), l.newArgs(sizes+tiles)
		for i, operand := range operands[:sizes] {
			if operand.Kind == machine.Virtual {
				to.Args[i] = l.need(operand.Reg())
			}
		}
	case op == tileir.FixedConfig:
		to.Op = op
	}
}

// liftQuarter knows the shift of [x86.ConfigSlot.Quarter], so that a config before it can do it itself, as for the rows of a reloaded B tile.
func (l *lifter) liftQuarter(r machine.Reg) {
	def, _ := l.Source.Def(r)
	in := l.Source.At(def)
	l.operands = l.Source.ReadOperands(l.operands[:0], in)
	if in.Opcode() != "SHR8ri" || len(l.operands) != 2 || !l.isInteger(in, l.operands[0]) || !l.operands[1].Is(machine.Immediate, 2) {
		return
	}
	whole := l.origins.Of(l.operands[0].Reg())
	if info := &l.Model.Values[valueOf(r)]; whole.Root == machine.NoReg {
		info.Kind, info.Number = tileir.Constant, uint16(uint8(whole.Constant))/4
	} else {
		l.given.quarters[int32(valueOf(r))] = int32(l.need(whole.Root))
	}
}

// foldQuarters makes the quarter of a constant a constant, where that is itself a quarter.
func (g *Given) foldQuarters() {
	for _, b := range slices.Backward(g.Source.Graph().Postorder()) {
		for i := range g.Model.Blocks[b].Instrs {
			v := g.Model.Blocks[b].Instrs[i].Result
			if whole := g.Model.Values[g.QuarterOf(v)]; whole.Kind == tileir.Constant {
				g.Model.Values[v].Kind, g.Model.Values[v].Number = tileir.Constant, whole.Number/4
			}
		}
	}
}

// IsConfig reports whether a config is to be loaded at a position.
func (g *Given) IsConfig(at tileir.Position) bool {
	in := g.InstrAt(at)
	return in != nil && isGivenConfig(in)
}

// Run returns the edit that does a tile instruction on its own registers.
func (g *Given) Run(at tileir.Position) tileir.Edit {
	in := g.InstrAt(at)
	result, _ := in.DefinedTile()
	edit := tileir.Edit{Kind: tileir.Run, Dst: tileir.Reg(result)}
	for i, source := range x86.TileSources(in, g.Source.Operands(in)) {
		edit.Srcs[i] = tileir.Reg(source.Value)
	}
	return edit
}

// SizeText returns a tile instruction's i-th size as it is spelled.
func (g *Given) SizeText(at tileir.Position, i int) string {
	in := g.InstrAt(at)
	return in.Text(g.Source.Operands(in)[i])
}

// Arrivals returns the edges into a block from those that can be reached.
func (g *Given) Arrivals(b tileir.BlockID) []Arrival { return g.arrivals[b] }

// QuarterOf returns the root that another is a quarter of, or NoValue.
func (g *Given) QuarterOf(root tileir.Value) tileir.Value {
	return tileir.Value(g.quarters[int32(root)])
}

// Input returns what an integer that is defined at the start of a block is on an edge into it, or NoValue if nothing is known.
// What a physical register or a slot holds there becomes a phi only now: phis for all of them would not be linear.
func (g *Given) Input(v tileir.Value, edge *tileir.Edge) tileir.Value {
	block := &g.Model.Blocks[edge.To]
	if _, isParam := g.paramIndex[v]; !isParam {
		g.paramIndex[v], block.Params = len(block.Params), append(block.Params, v)
		for _, arrival := range g.arrivals[edge.To] {
			arrival.Args = append(arrival.Args, g.exits[arrival.From].read(g.homeOf(v)))
		}
	}
	return edge.Args[g.paramIndex[v]]
}
