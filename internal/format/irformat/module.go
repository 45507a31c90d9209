package irformat

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// Options adjusts what becomes of a module.
type Options struct {
	// Border chooses the border of its functions, given whether it has code on fixed registers too.
	Border   func(hasFixedTiles bool) tileir.Border
	TileFree []string
	Volatile bool
	// Optimize allows microkernels to share a config, and tile code to be moved and unrolled.
	Optimize bool
	Costs    tileir.Costs
}

// Module is a file on its way through allocation. Its units are independent, so each may have a goroutine.
type Module struct {
	*llvmir.Module
	Units []Unit

	options Options
	calls   *calls.Summaries
	border  tileir.Border
	prefix  string // of new globals
	// hasCallers says that the module calls some function that has tiles.
	hasCallers bool

	// These are indexed like Functions.
	reach   []reach
	sharing []sharing
}

// reach says how near a function is to virtual tiles.
type reach uint8

const (
	noTiles reach = iota
	callsTiles
	hasTiles // or shares a config, and so is allocated all the same
)

// Unit is a function that may change.
type Unit struct {
	// Name is that of the function in the output.
	Name   string
	symbol int
	// isEntry marks the function that takes the name of a microkernel, for callers that have no config to share.
	isEntry bool

	output Emitted // its Text is empty if nothing has changed
}

// Open finds the functions of a file that have tiles, and those that call them.
func Open(file *source.File, options Options) (*Module, error) {
	index, err := llvmir.Index(file)
	if err != nil {
		return nil, err
	}
	m := &Module{
		Module: index, options: options, calls: calls.New(index, options.TileFree), prefix: unusedGlobalPrefix(index),
		reach: make([]reach, len(index.Functions)), sharing: make([]sharing, len(index.Functions)),
	}
	reached, err := m.findReach()
	if err != nil || reached == nil {
		return m, err
	}
	m.border = options.Border(m.calls.HasFixedTiles())
	if m.hasCallers && options.Optimize && m.border == tileir.ReleaseConfig {
		if err := m.findMicrokernels(reached); err != nil {
			return nil, err
		}
	}
	for _, i := range reached {
		if m.sharing[i].hasEntry {
			m.Units = append(m.Units, Unit{Name: m.Functions[i].Name, symbol: i, isEntry: true})
		}
		m.Units = append(m.Units, Unit{Name: m.sharedName(i), symbol: i})
	}
	return m, nil
}

// findReach returns the functions that may have tiles, and those that reach some, in order.
func (m *Module) findReach() (reached []int, err error) {
	var ir llvmir.Function
	for i, symbol := range m.Functions {
		if last, _ := m.FindFunction(symbol.Name); last != i {
			return nil, m.File.Errorf(int(m.Functions[last].Start), "there are two functions called %.80s; rename one of them", symbol.Name)
		}
		if !m.MayHaveTiles(symbol) {
			continue
		}
		// The word may be part of a name or a comment. That matters here only if callers would change.
		if callers, _ := m.calls.Callers(symbol.Name); len(callers) > 0 {
			if err := m.Read(symbol, &ir); err != nil {
				return nil, err
			}
			if !ir.HasTiles() {
				continue
			}
		}
		m.reach[i], reached = hasTiles, append(reached, i)
	}
	for i := 0; i < len(reached); i++ {
		callers, _ := m.calls.Callers(m.Functions[reached[i]].Name)
		for _, name := range callers {
			caller, _ := m.FindFunction(name)
			m.hasCallers = true
			if m.reach[caller] == noTiles {
				m.reach[caller], reached = callsTiles, append(reached, caller)
			}
		}
	}
	slices.Sort(reached)
	return reached, nil
}

// WriteTo writes the module with its units as they are now. All else is copied, but for declarations that have become useless or false.
func (m *Module) WriteTo(w io.Writer) (written int64, err error) {
	edits, err := m.edits()
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriterSize(w, min(len(m.File.Text)+1<<10, 1<<16))
	for piece := range edits.Pieces(m.File.Text, llvmir.Whole(m.File.Text)) {
		n, _ := out.WriteString(piece) // Flush reports the first error
		written += int64(n)
	}
	return written, out.Flush()
}

func (m *Module) edits() (edits llvmir.Edits, err error) {
	var intrinsics llvmir.IntrinsicSet
	constants, pinned := map[palette.Config]bool{}, map[int]bool{}
	for i := range m.Units {
		unit := &m.Units[i]
		switch span := m.Functions[unit.symbol].Span; {
		case unit.isEntry:
			edits.Insert(span.Start, unit.output.Text+"\n\n")
		case unit.output.Text != "":
			edits.Replace(span, unit.output.Text)
		}
		intrinsics.Union(unit.output.Intrinsics)
		for _, config := range unit.output.Constants {
			constants[config] = true
		}
		for _, callee := range unit.output.Pinned {
			pinned[callee] = true
		}
	}
	m.DropUseListOrders(&edits)
	var header llvmir.Function
	for i, symbol := range m.Functions {
		switch {
		case symbol.IsDefinition():
		case m.declaresTiles(symbol):
			m.Undeclare(&edits, symbol)
		case pinned[i] && m.ReadHeader(symbol, &header) == nil:
			edits.Replace(symbol.Span, unmovable(&header, header.Attributes()).Apply(header.File.Text, header.Extent()))
		}
	}
	m.Declare(&edits, intrinsics)
	return edits, m.defineConstants(&edits, constants)
}

// declaresTiles reports whether a declaration is that of an intrinsic on virtual tiles, which nothing calls any more.
func (m *Module) declaresTiles(symbol llvmir.Symbol) bool {
	intrinsic, known := llvmir.FindIntrinsic(symbol.Name)
	if known {
		return intrinsic.Form == llvmir.Virtual || intrinsic.IsCast()
	}
	return strings.HasPrefix(symbol.Name, "llvm.") && strings.Contains(m.Text(symbol.Span), llvmir.TileType)
}

func (m *Module) defineConstants(edits *llvmir.Edits, configs map[palette.Config]bool) error {
	var lines []string
	for config := range configs {
		line, err := constantDefinition(constantName(m.prefix, &config), &config)
		if err != nil {
			return err
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	if lines != nil {
		edits.Insert(int32(len(m.File.Text)), "\n"+strings.Join(lines, ""))
	}
	return nil
}
