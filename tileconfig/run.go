package tileconfig

import (
	"errors"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

// Run finishes a function whose tiles are allocated: its tile instructions are
// pseudos on $tmm0 to $tmm7, and a PLDTILECFGV of a stack slot stands wherever a
// config is to be loaded. General registers may be virtual, in SSA form, or physical.
//
// Each config is filled with the shapes of the instructions that run under it.
// The result has real opcodes, and a TILERELEASE before each exit that a config
// reaches. A function without pseudos is returned as it is. A fault in f is a [*mir.Error].
func Run(function *mir.Function) (*mir.Function, error) {
	f := opaque.Open[machine.Function](function)
	if f == nil {
		return nil, errors.New("tileconfig: the function is nil")
	}
	if !slices.ContainsFunc(f.Blocks, func(b machine.Block) bool {
		return slices.ContainsFunc(b.Instrs, func(in machine.Instr) bool { return in.IsPseudo() })
	}) {
		return function, nil
	}
	p := &pass{f: f, flow: f.Graph(), origins: x86.NewOrigins(f)}
	for _, phase := range []func() error{p.validate, p.findEvents, p.findCoverage, p.fillConfigs} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	written, err := p.write()
	if err != nil {
		return nil, err
	}
	result := &mir.Function{Name: f.Name}
	opaque.Set(result, written)
	return result, nil
}

type pass struct {
	f       *machine.Function
	flow    *graph.Graph
	origins *x86.Origins

	hasPhysicalShapes bool
	events            []event
	blocks            []block
}

// block holds what is known of a reachable block.
type block struct {
	first, end int        // its events
	exit       *registers // nil unless some shape is in a physical register
	entered    coverage
}

// event is an instruction that loads, needs or loses a config. Each block also ends with one that has no instruction.
type event struct {
	at     machine.Position
	in     *machine.Instr
	named  [3]value // the shape operands of a pseudo
	config *config  // the one that it loads
	under  *config  // the one that is loaded before it, if that is the same on all paths
}

// config is a PLDTILECFGV and what it must hold.
type config struct {
	at      machine.Position
	slot    int32
	entries [palette.Tiles]demand
	holders *holders // nil unless some shape is in a physical register
}

func losesConfig(in *machine.Instr) bool {
	return in.Kind == machine.Call || in.Kind == machine.Escape || takesOver(in)
}

// takesOver reports whether the function loads or releases a config of its own.
func takesOver(in *machine.Instr) bool {
	return in.Kind == machine.Release || in.Kind == machine.LoadConfig && !in.IsPseudo()
}

// findEvents lists the events, with each block after those that dominate it.
func (p *pass) findEvents() error {
	p.blocks = make([]block, len(p.f.Blocks))
	var private map[int32]bool
	if p.hasPhysicalShapes {
		private = privateSlots(p.f)
	}
	for _, b := range slices.Backward(p.flow.Postorder()) {
		block, instrs := &p.blocks[b], p.f.Blocks[b].Instrs
		if block.first = len(p.events); p.hasPhysicalShapes {
			block.exit = newRegisters(p.f, b, private)
		}
		for i := range instrs {
			e := event{at: machine.Position{Block: b, Index: int32(i)}, in: &instrs[i]}
			if e.in.IsPseudo() {
				if err := p.readPseudo(&e, block.exit); err != nil {
					return err
				}
			}
			if e.in.IsPseudo() || losesConfig(e.in) {
				p.events = append(p.events, e)
			}
			if p.hasPhysicalShapes {
				block.exit.step(e.at)
			}
		}
		p.events = append(p.events, event{at: machine.Position{Block: b, Index: int32(len(instrs))}})
		block.end = len(p.events)
	}
	return nil
}

func (p *pass) readPseudo(e *event, physical *registers) error {
	operands := p.f.Operands(e.in)
	if e.in.Kind == machine.LoadConfig {
		if e.config = (&config{at: e.at, slot: operands[0].Value}); physical != nil {
			e.config.holders = physical.snapshot(e.at.Index)
		}
		return nil
	}
	for i, operand := range operands[:e.in.Kind.ShapeOperands()] {
		if operand.Kind == machine.Physical {
			e.named[i] = physical.read(e.in.Text(operand))
		} else {
			e.named[i] = p.valueOf(operand.Reg())
		}
		if err := p.checkConstant(e.in, i, e.named[i]); err != nil {
			return err
		}
	}
	return nil
}
