package irformat

import (
	"errors"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
	"github.com/tilecfg/tilecfg/internal/format/alias"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/hoist"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/lowering"
	"github.com/tilecfg/tilecfg/internal/transform/pipelining"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Worker takes one unit at a time from its text to its allocated text, and reuses its memory for the next.
// The zero value is ready to use.
type Worker struct {
	module    *Module
	unit      *Unit
	ir, out   llvmir.Function
	lowerer   lowering.Lowerer
	function  *Function   // one of lifted
	lifted    []*Function // a version of the unit in each, or only memory
	emitter   Emitter
	constants map[palette.Config]constant
}

// facts joins the summaries of calls and the alias analysis.
type facts struct {
	*calls.Function
	*alias.Analysis
}

// Prepare lowers and lifts a unit. The result is nil if there is nothing to allocate, and valid until the worker's next unit.
// Its model has memory, which may be nil, for its workspace.
func (w *Worker) Prepare(m *Module, unit *Unit, memory *scratch.Arena) (*Function, error) {
	w.module, w.unit = m, unit
	w.ir.DropVersions()
	f, err := w.prepare(memory)
	if located, ok := errors.AsType[*tileir.Error](err); ok && m.Read(m.Functions[unit.symbol], &w.ir) == nil {
		moveToSource(located, &w.ir)
	}
	return f, err
}

func (w *Worker) prepare(memory *scratch.Arena) (*Function, error) {
	m, unit, ir := w.module, w.unit, &w.ir
	config, err := w.read()
	if err != nil {
		return nil, err
	}
	if m.reach[unit.symbol] == hasTiles {
		err = w.lower()
	}
	if err != nil {
		return nil, err
	}
	if config == "" && !ir.HasTiles() {
		w.passThrough()
		return nil, nil
	}
	for _, pass := range [...]func(*llvmir.Function) (llvmir.Edits, error){emptyUnreachable, factorGotos, openGotoEdges, pinStackRestores} {
		edits, err := pass(ir)
		if err == nil {
			err = ir.Apply(append(edits, ir.Implicit...))
		}
		if err != nil {
			return nil, err
		}
	}
	border := w.border()
	if m.options.Optimize {
		ir, err = hoist.Loads(m.calls.In(ir))
		if err != nil {
			return nil, &CheckError{err}
		}
	}
	versions := 0
	lift := func(ir *llvmir.Function) (*tileir.Func, error) {
		if versions == len(w.lifted) {
			w.lifted = append(w.lifted, new(Function))
		}
		f, effects := w.lifted[versions], m.calls.In(ir)
		versions, f.Plan = versions+1, nil
		err := f.Lift(ir, facts{effects, alias.New(effects)}, border, config)
		workspace.Attach(&f.Model, &workspace.Workspace{Memory: memory})
		return &f.Model, err
	}
	model, err := lift(ir)
	w.function = FunctionOf(model)
	if err != nil || !m.options.Optimize {
		return w.function, err
	}
	best, err := pipelining.Improve(ir, model, pipelining.Options{Costs: m.options.Costs, Calls: m.calls, Lift: lift})
	if err != nil {
		return nil, &CheckError{err}
	}
	w.function = FunctionOf(best.Model)
	w.function.Plan = best.Plan
	return w.function, nil
}

// CheckError says that a change to a function before its allocation has failed its own check.
type CheckError struct{ Err error }

func (e *CheckError) Error() string { return e.Err.Error() }

func (w *Worker) border() tileir.Border {
	_, isCoroutine := w.ir.Attribute(w.ir.Attributes(), "presplitcoroutine")
	switch {
	case w.module.sharing[w.unit.symbol].isMicrokernel && !w.unit.isEntry:
		return tileir.SharedConfig
	case isCoroutine && w.module.border == tileir.ReleaseConfig:
		// It returns at each suspend point, and its frame may be gone by its ret. This border is done before each of those calls.
		return tileir.RestoreConfig
	}
	return w.module.border
}

// read parses the unit, with its calls corrected. It returns the name of the config memory that it shares, or "".
func (w *Worker) read() (config string, err error) {
	m, ir := w.module, &w.ir
	if err := m.Read(m.Functions[w.unit.symbol], ir); err != nil {
		return "", err
	}
	if w.unit.isEntry {
		text, config := m.entryOf(ir, w.unit.symbol)
		return config, m.ReadText(w.unit.Name, text, m.Functions[w.unit.symbol].Start, ir)
	}
	var edits llvmir.Edits
	if m.hasCallers {
		edits = m.correctCalls(ir)
	}
	if s := m.sharing[w.unit.symbol]; s.isMicrokernel || s.isRoot {
		config = m.shareConfig(ir, w.unit.symbol, &edits)
	}
	if len(edits) == 0 {
		return "", nil
	}
	return config, ir.Apply(append(edits, ir.Implicit...))
}

func (w *Worker) lower() error {
	volatile := w.module.options.Volatile
	if !volatile && isLowered(&w.ir) {
		return nil
	}
	lowered, err := w.lowerer.Lower(&w.ir, lowering.Options{Volatile: volatile, Calls: w.module.calls})
	if err != nil {
		return err
	}
	return w.ir.Apply(lowered.Edits)
}

// passThrough finishes a function without tiles. If it calls some that have tiles, it may have false attributes.
func (w *Worker) passThrough() {
	ir := &w.ir
	var edits llvmir.Edits
	if w.module.callsAllocated(ir) {
		edits = dropAttributes(ir, ir.Attributes(), movableAttributes)
	}
	if ir.Edited() || len(edits) > 0 {
		w.unit.output.Text = append(edits, ir.Implicit...).Apply(ir.File.Text, ir.Extent())
	}
}

// Emit writes the unit with an allocation. With keepSpans, Function.Output says where each edit is.
func (w *Worker) Emit(allocation *tileir.Allocation, keepSpans bool) error {
	w.emitter.ConstantPrefix, w.emitter.KeepSpans = w.module.prefix, keepSpans
	output, err := w.emitter.Emit(w.function, allocation)
	w.unit.output, w.function.Output = output, output
	return err
}

// ReadBack parses the text that Emit wrote, and matches it.
func (w *Worker) ReadBack() (*tileir.Allocation, error) {
	m, output := w.module, &w.unit.output
	w.ir.GiveSpareMemory(&w.out)
	if err := m.ReadText(w.unit.Name, output.Text, m.Functions[w.unit.symbol].Start, &w.out); err != nil {
		return nil, err
	}
	if w.constants == nil {
		w.constants = map[palette.Config]constant{}
	}
	for _, config := range output.Constants {
		if _, known := w.constants[config]; !known {
			c := constant{name: constantName(m.prefix, &config)}
			definition, _ := constantDefinition(c.name, &config)
			c.read, c.isValid = readConstant(definition)
			w.constants[config] = c
		}
	}
	byName := make(map[string]constant, len(output.Constants))
	for _, config := range output.Constants {
		byName[w.constants[config].name] = w.constants[config]
	}
	return w.function.Match(&w.out, func(name string) (palette.Config, bool) { return byName[name].read, byName[name].isValid })
}

// constant is a config as it has been read back from its definition.
type constant struct {
	name    string
	read    palette.Config
	isValid bool
}
