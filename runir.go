package tilecfg

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/irformat"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/tileir"
)

// RunIR reads a module of textual LLVM IR, and writes it with the fixed-register intrinsics in the place of its virtual tiles.
// It lowers casts, and allocates the functions in parallel. What it has no reason to change is copied byte for byte.
// It writes nothing unless every function succeeds. There is a result for each function that it has allocated, in order.
func RunIR(w io.Writer, r io.Reader, options Options) ([]*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if options.StopAfter != TileConfig {
		return nil, errors.New("tilecfg: LLVM IR cannot show the state between passes; give MIR to stop after one")
	}
	if w == nil || r == nil {
		return nil, errNoStream
	}
	file, err := source.Read(cmp.Or(options.FileName, "<input>"), r)
	if err != nil {
		return nil, err
	}
	module, err := openIR(file, options)
	if err != nil {
		return nil, err
	}
	failOn := options.deferRefusals()
	results := make([]*Result, len(module.Units))
	err = eachUnit(module, options.Explain, func(i int, worker *irformat.Worker, f *irformat.Function) (err error) {
		if f != nil {
			results[i], err = allocateIR(worker, f, options)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	results = slices.DeleteFunc(results, func(r *Result) bool { return r == nil })
	if err := refuse(results, failOn); err != nil {
		return results, err
	}
	_, err = module.WriteTo(w)
	return results, err
}

func openIR(file *source.File, options Options) (module *irformat.Module, err error) {
	err = guarded(func() error {
		module, err = irformat.Open(file, irformat.Options{
			Border: options.OnReturn.border, TileFree: options.TileFree, Volatile: options.Volatile,
			Optimize: options.Strategy == Global && !options.Volatile, Costs: options.costs(),
		})
		return err
	})
	return module, err
}

// eachUnit prepares the units of a module in parallel. A function is nil if its unit has nothing to allocate.
// Unless it is kept, it lasts only until do returns.
func eachUnit(module *irformat.Module, keep bool, do func(i int, worker *irformat.Worker, f *irformat.Function) error) error {
	workers := sync.Pool{New: func() any { return new(irformat.Worker) }}
	most := max(len(module.Units)/functionsPerWorker, len(module.File.Text)/bytesPerWorker)
	return withWorkers(most, len(module.Units), func(i int, memory *scratch.Arena) error {
		worker := workers.Get().(*irformat.Worker)
		if keep {
			memory = nil
		} else {
			defer workers.Put(worker)
		}
		f, err := worker.Prepare(module, &module.Units[i], memory)
		var failed *irformat.CheckError
		if errors.As(err, &failed) {
			return &BugError{Function: module.Units[i].Name, Err: failed.Err}
		}
		if err != nil {
			return err
		}
		return do(i, worker, f)
	})
}

func allocateIR(worker *irformat.Worker, f *irformat.Function, options Options) (result *Result, err error) {
	emit := func(code *tileir.Allocation) (*tileir.Allocation, error) {
		err := worker.Emit(code, options.Explain)
		if err != nil || !options.checks() {
			return nil, err
		}
		return worker.ReadBack()
	}
	if f.Plan != nil {
		result, err = finish(f.Plan, options, emit)
	} else {
		result, err = allocate(&f.Model, options, emit)
	}
	switch {
	case err != nil:
		return nil, err
	case options.Explain:
		result.Report.listIR(f)
	default:
		result.Model, result.Allocation = nil, nil
	}
	return result, nil
}

// Input is a file to read, and what messages call it.
type Input struct {
	Name   string
	Reader io.Reader
}

// CheckIR proves that one module of LLVM IR is a right allocation of another, and that it leaves all else as it was.
// Give it the options that [RunIR] had, but for the strategy, which it finds out.
func CheckIR(before, after Input, options Options) error {
	if err := options.validate(); err != nil {
		return err
	}
	if before.Reader == nil || after.Reader == nil {
		return errNoStream
	}
	input, err := source.Read(cmp.Or(before.Name, "<before>"), before.Reader)
	if err != nil {
		return err
	}
	text, err := source.Read(cmp.Or(after.Name, "<after>"), after.Reader)
	if err != nil {
		return err
	}
	output, err := llvmir.Index(text)
	if err != nil {
		return err
	}
	failure := compareIR(input, output, options)
	// Only the global strategy changes a function before it allocates it.
	if options.Strategy == Global {
		options.Strategy = Fast
	} else {
		options.Strategy = Global
	}
	if failure != nil && compareIR(input, output, options) != nil {
		return failure
	}
	return nil
}

func compareIR(before *source.File, after *llvmir.Module, options Options) error {
	module, err := openIR(before, options)
	if err != nil {
		return err
	}
	err = eachUnit(module, false, func(_ int, worker *irformat.Worker, f *irformat.Function) error {
		found, err := worker.Compare(after, f)
		if err != nil || f == nil {
			return err
		}
		return check.Allocation(&f.Model, found, check.Options{AllowBadShapes: options.AllowBadShapes})
	})
	if err != nil {
		return err
	}
	return module.CompareRest(after)
}
