// Package check proves that a function with allocated tiles does what its input did.
//
// The prover reads only a tileir function and its edits, and shares no decision with the passes that it checks.
// For MIR and LLVM IR the edits are read back from the emitted text, so the proof covers the emitter too.
// docs/correctness.md says what is proved and what is assumed.
package check

// The prover first lays the function and its edits out as a graph of events (trace.go). It then proves three things:
//
//   - Going forwards, that the unit is taken and left as the border demands, and only in calls that use it (lifecycle.go).
//   - At each write of the config, that ldtilecfg could not fault on it (validity.go).
//   - Going backwards from each tile instruction, that it finds its operands under their shapes (claims.go).
//
// For the result of tileconfig.Run, given.go stands for the last two.

import (
	"errors"
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/analysis/workspace"
	"github.com/tilecfg/tilecfg/internal/format/printable"
	"github.com/tilecfg/tilecfg/tileir"
)

const none = -1

var errNil = errors.New("check: a function or an allocation is nil")

// Options adjusts the check.
type Options struct {
	// AllowBadShapes accepts configs with constant shapes that the hardware rejects.
	AllowBadShapes bool
	// TileFree names the functions whose calls a MIR allocation may take to leave the tile unit alone.
	TileFree []string
}

// Error says where and why an output does not match its input. Any other error is a fault in one of the files.
type Error struct {
	At *tileir.Error // located in the output, if that is text and has the instruction
}

func (e *Error) Error() string { return e.At.Error() }

// Unwrap returns At.
func (e *Error) Unwrap() error { return e.At }

type prover struct {
	options Options
	f       *tileir.Func
	code    *tileir.Allocation
	input   *graph.Graph // of the function's blocks
	memory  *scratch.Arena
	err     error

	given    bool // see given.go
	quarters map[int32]int32

	inputValues
	trace
	claims
}

// Allocation proves that some edits are a right allocation of a function.
func Allocation(f *tileir.Func, code *tileir.Allocation, options Options) error {
	if f == nil || code == nil {
		return errNil
	}
	if workspace.Of(f) == nil {
		own := *f
		f = &own
		workspace.Attach(f, &workspace.Workspace{})
	}
	if err := f.Verify(); err != nil {
		return err
	}
	work := workspace.Of(f)
	p := &scratch.Make[prover](work.Memory, 1)[0]
	p.options, p.f, p.code, p.input, p.memory = options, f, code, work.Graph, work.Memory
	p.given, p.quarters = work.Given, work.Quarters
	for _, phase := range [...]func(*prover){(*prover).layOut, (*prover).checkIntegers, (*prover).findValues, (*prover).proveTiles, (*prover).followLifecycle} {
		if phase(p); p.err != nil {
			return p.err
		}
	}
	return nil
}

func (p *prover) proveTiles() {
	if p.given {
		p.proveGiven()
	} else if p.checkConfigWrites(); p.err == nil {
		p.prove()
	}
}

// spell names an edit for people, and finds its place. Without an edit, it names the instruction of the input.
func (p *prover) spell(edit *tileir.Edit, at tileir.Position) (string, tileir.Place) {
	if edit != nil && p.code.Locate != nil {
		place := p.code.Locate(edit.Handle)
		return printable.Quote(place.Source), place
	}
	at.Index = min(at.Index, int32(len(p.f.Blocks[at.Block].Instrs)-1))
	switch {
	case edit != nil:
		return printable.Quote(edit.String()), p.f.Locate(at)
	case at.Index == tileir.BeforeBlock:
		return p.f.BlockName(at.Block), p.f.Locate(at)
	}
	return p.f.Describe(at), p.f.Locate(at)
}

// failAt keeps the first failure. The edit may be nil.
func (p *prover) failAt(edit *tileir.Edit, at tileir.Position, format string, args ...any) {
	if p.err == nil {
		subject, place := p.spell(edit, at)
		located := place.Errorf("%s %s", subject, fmt.Sprintf(format, args...))
		located.Function = p.f.Name
		p.err = &Error{located}
	}
}

func (p *prover) fail(e *event, format string, args ...any) {
	p.failAt(e.edit, p.sourceOf(e), format, args...)
}
