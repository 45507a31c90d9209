package tileconfig

import (
	"errors"
	"slices"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/mirformat"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Run finishes a function whose tiles are allocated: its tile instructions are
// pseudos on $tmm0 to $tmm7, and a PLDTILECFGV of a stack slot stands wherever a
// config is to be loaded. General registers may be virtual, in SSA form, or physical.
//
// Each config is filled with the shapes of the instructions that run under it.
// The result has real opcodes, and a TILERELEASE before each exit that a config
// reaches. A function without pseudos is returned as it is. A fault in f is a [*mir.Error].
// The result is read back and proved. If that fails, which is a bug in tilecfg, the error is a [*check.Error].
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
	p, err := fill(f)
	if err != nil {
		return nil, err
	}
	emitted, err := p.Emit(p.write(), mirformat.Final, false)
	if err != nil {
		return nil, err
	}
	if err := p.prove(emitted.Func); err != nil {
		return nil, err
	}
	result := &mir.Function{Name: f.Name}
	opaque.Set(result, emitted.Func)
	return result, nil
}

type pass struct {
	*mirformat.Given
	f      *tileir.Func
	events []event
	blocks []block
}

// block holds what is known of a reachable block.
type block struct {
	first, end int // its events
	entered    coverage
}

// event is an instruction that loads, needs or loses a config, or returns. Each block also ends with one that has an empty instruction.
type event struct {
	at     tileir.Position
	in     *tileir.Instr
	run    tileir.Edit // of a tile instruction
	config *config     // the one that it loads
	before coverage
}

// config is a given config and what it must hold.
type config struct {
	at      tileir.Position
	entries [palette.Tiles]demand
}

// fill finds the entries of each config.
func fill(source *machine.Function) (*pass, error) {
	given, err := mirformat.LiftGiven(source)
	if err != nil {
		return nil, err
	}
	p := &pass{Given: given, f: &given.Model}
	for _, phase := range [...]func() error{p.findEvents, p.findCoverage, p.traceDemands, p.checkPhysical} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// findEvents lists the events, with each block after those that dominate it.
func (p *pass) findEvents() error {
	p.blocks = make([]block, len(p.f.Blocks))
	var nothing tileir.Instr
	for _, b := range slices.Backward(p.Source.Graph().Postorder()) {
		at, instrs := tileir.Position{Block: tileir.BlockID(b)}, p.f.Blocks[b].Instrs
		for p.blocks[b].first = len(p.events); int(at.Index) < len(instrs); at.Index++ {
			e := event{at: at, in: &instrs[at.Index]}
			switch {
			case p.IsConfig(at):
				e.config = &config{at: at}
			case e.in.Op.HasShape():
				e.run = p.Run(at)
			case !e.in.LosesTiles() && e.in.Op != tileir.Return:
				continue
			}
			if err := p.checkConstants(&e); err != nil {
				return err
			}
			p.events = append(p.events, e)
		}
		p.events = append(p.events, event{at: at, in: &nothing})
		p.blocks[b].end = len(p.events)
	}
	return nil
}

func (p *pass) eventsOf(b tileir.BlockID) []event {
	return p.events[p.blocks[b].first:p.blocks[b].end]
}

func (p *pass) checkConstants(e *event) error {
	for i, size := range e.in.Sizes() {
		switch d := p.dimOf(size); {
		case !d.IsConstant():
		case i == 0 && (d < 1 || d > palette.MaxRows):
			return p.f.Errorf(e.at, "the hardware rejects a tile of %d rows; use 1 to %d", d, palette.MaxRows)
		case i > 0 && (d < 1 || d > palette.MaxColsb || d%4 != 0 && e.in.Op != tileir.Zero):
			return p.f.Errorf(e.at, "the hardware rejects a tile of %d bytes per row; use a multiple of 4 up to %d", d, palette.MaxColsb)
		}
	}
	return nil
}

// decided leaves out the shapes that a phi makes invalid on the path of this config, which cannot be meant for use.
func (c *config) decided() (decided decision.Config) {
	for r, d := range c.entries {
		if d.by != nil && d.shape.MayBeValid() {
			decided.Shapes[r], decided.Writes = d.shape, decided.Writes|decision.Only(tileir.Reg(r))
			if d.uncertain && !d.shape.IsConstant() {
				decided.Clamped |= decision.Only(tileir.Reg(r))
			}
		}
	}
	return decided
}

// checkPhysical refuses the entries that would take a free register.
func (p *pass) checkPhysical() error {
	isPhysical := func(d program.Dim) bool { return !d.IsConstant() && p.IsPhysical(integerIn(d)) }
	for b := range tileir.BlockID(len(p.blocks)) {
		for _, e := range p.eventsOf(b) {
			if e.config == nil {
				continue
			}
			decided := e.config.decided()
			for r := range decided.Writes.All() {
				d := e.config.entries[r]
				savesFlags := e.in.Busy&tileir.FlagsLive != 0 && slices.ContainsFunc(d.shape[:], isQuarter)
				if slices.ContainsFunc(d.shape[:], isPhysical) && (decided.Clamped.Has(r) || savesFlags) {
					return p.f.Errorf(d.by.at, "the shape %s of $tmm%d is in physical registers, and would have to be checked or computed at its config on %v; load a config in this block, and define the tile under it",
						p.shapeName(d), r, p.f.Locate(e.at))
				}
			}
		}
	}
	return nil
}

// write clears the slot of each config, so that no entry of an earlier one stays to fault.
func (p *pass) write() *tileir.Allocation {
	w := newEditor(p.Source.Scratch, p.f, givenDims{}, len(p.events))
	for b := range tileir.BlockID(len(p.blocks)) {
		for _, e := range p.eventsOf(b) {
			switch w.at = e.at.Index; {
			case e.config != nil:
				decided := e.config.decided()
				w.add(tileir.Edit{Kind: tileir.ClearConfig})
				w.fillAndLoad(&decided)
			case e.in.Op.HasShape():
				w.add(e.run)
			case e.in.Op == tileir.Return && e.before.unreleased:
				w.add(tileir.Edit{Kind: tileir.Release})
			}
		}
		w.result.Blocks[b].Edits = w.take()
	}
	return w.result
}

func (p *pass) prove(output *machine.Function) error {
	readBack, mismatch := p.Match(output)
	if mismatch != nil {
		return &check.Error{At: mismatch}
	}
	return check.Allocation(p.f, readBack, check.Options{})
}
