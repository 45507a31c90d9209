package irformat

import (
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Compare reads the worker's unit from another module, which claims to be the output. It returns the allocation that the
// unit carries out there. If the unit has nothing to allocate, it must be as Prepare has left it, and the result is nil.
func (w *Worker) Compare(after *llvmir.Module, lifted *Function) (*tileir.Allocation, error) {
	index, found := after.FindFunction(w.unit.Name)
	if !found || !after.Functions[index].IsDefinition() {
		return nil, missing(after, "function", w.unit.Name)
	}
	if lifted == nil {
		want := w.unit.output.Text
		if want == "" {
			want = w.module.Text(w.module.Functions[w.unit.symbol].Span)
		}
		return nil, compareText(want, after, after.Functions[index])
	}
	if err := after.Read(after.Functions[index], &w.out); err != nil {
		return nil, err
	}
	return lifted.Match(&w.out, func(name string) (palette.Config, bool) {
		global, found := after.FindGlobal(name)
		if !found {
			return palette.Config{}, false
		}
		return readConstant(after.Text(after.Globals[global].Span))
	})
}

// CompareRest makes sure that another module has the same globals, and the same functions apart from the units.
func (m *Module) CompareRest(after *llvmir.Module) error {
	isUnit := make(map[string]bool, len(m.Units))
	for i := range m.Units {
		isUnit[m.Units[i].Name] = true
	}
	for _, symbol := range m.Functions {
		if !symbol.IsDefinition() || isUnit[symbol.Name] {
			continue
		}
		index, found := after.FindFunction(symbol.Name)
		if !found {
			return missing(after, "function", symbol.Name)
		}
		if err := compareText(m.Text(symbol.Span), after, after.Functions[index]); err != nil {
			return err
		}
	}
	for _, symbol := range m.Globals {
		index, found := after.FindGlobal(symbol.Name)
		if !found {
			return missing(after, "global", symbol.Name)
		}
		if err := compareText(m.Text(symbol.Span), after, after.Globals[index]); err != nil {
			return err
		}
	}
	for _, symbol := range after.Functions {
		index, found := m.FindFunction(symbol.Name)
		if symbol.IsDefinition() && !isUnit[symbol.Name] && (!found || !m.Functions[index].IsDefinition()) {
			return after.File.Errorf(int(symbol.Start), "the input does not define %s; give the file that this one was made from", symbol.Name)
		}
	}
	return nil
}

func missing(after *llvmir.Module, kind, name string) error {
	return &tileir.Error{File: after.File.Name, Cause: "the " + kind + " " + name + " is missing", Advice: "give the output that was made from this input, with the same options"}
}

// compareText makes sure that a symbol is spelled as wanted, but for blanks and comments.
func compareText(want string, after *llvmir.Module, symbol llvmir.Symbol) error {
	offset, differs := llvmir.FirstDifference(after.Text(symbol.Span), want)
	if differs {
		return after.File.Errorf(int(symbol.Start)+offset, "%s has nothing to allocate, but differs from the input here", symbol.Name)
	}
	return nil
}
