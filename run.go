package tilecfg

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/analysis/opaque"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/internal/format/locate"
	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileconfig"
)

// Run reads a MIR file, allocates its functions in parallel, and writes it out.
// What it has no reason to change is copied byte for byte. It writes nothing
// unless every function succeeds. There is a result for each function with virtual tiles, in order.
func Run(w io.Writer, r io.Reader, options Options) ([]*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	file, err := readFile(w, r, options.FileName)
	if err != nil {
		return nil, err
	}
	failOn := options.deferRefusals()
	index := sync.OnceValue(func() *locate.Index { return locate.New(file.name, file.docs) })
	results, err := file.change(options.Explain, func(f *mir.Function) (*Result, error) {
		result, err := Allocate(f, options)
		if err == nil && result.Report != nil {
			result.locate(opaque.Get[machine.Function](f), index())
		}
		return result, err
	})
	if err != nil {
		return nil, err
	}
	if err := refuse(results, failOn); err != nil {
		return results, err
	}
	return results, file.writeTo(w)
}

var errNoStream = errors.New("tilecfg: the reader or the writer is nil")

// deferRefusals takes FailOn out of the options. A file's overhead is refused only at the end, so that every function has its result.
func (o *Options) deferRefusals() Overhead {
	failOn := o.FailOn
	o.Explain, o.FailOn = o.Explain || failOn != 0, 0
	return failOn
}

func refuse(results []*Result, failOn Overhead) error {
	markCallsInLoops(results)
	var refusals []error
	for _, result := range results {
		refusals = append(refusals, result.refusals(failOn)...)
	}
	return errors.Join(refusals...)
}

// RunTileConfig is Run for a file whose tiles are allocated already: it runs only [tileconfig.Run]. The name is for messages.
func RunTileConfig(w io.Writer, r io.Reader, name string) error {
	file, err := readFile(w, r, name)
	if err != nil {
		return err
	}
	_, err = file.change(false, func(f *mir.Function) (*Result, error) {
		configured, err := tileconfig.Run(f)
		if errors.As(err, new(*check.Error)) {
			err = &BugError{Function: f.Name, Err: err}
		}
		return &Result{Func: configured}, err
	})
	if err != nil {
		return err
	}
	return file.writeTo(w)
}

// mirFile is a file on its way from a reader to a writer.
type mirFile struct {
	name    string
	docs    []machine.Document
	changes []change // by document
}

// change is what has become of a document; the zero change is none.
// A small function is printed at once, which takes less memory than to keep it. A large one is not copied.
type change struct {
	pieces []string
	f      *machine.Function
}

// printPieces copies the short pieces of a function's text together. The long ones are stretches of the input.
func printPieces(f *machine.Function) []string {
	const long, usual = 384, 256
	all := slices.AppendSeq(make([]string, 0, usual), f.Pieces())
	size, count := 0, 1
	for _, piece := range all {
		if len(piece) < long {
			size += len(piece)
		} else {
			count += 2
		}
	}
	var short strings.Builder
	short.Grow(size)
	pieces, done := make([]string, 0, count), 0
	for _, piece := range all {
		if len(piece) < long {
			short.WriteString(piece)
		} else {
			pieces, done = append(pieces, short.String()[done:], piece), short.Len()
		}
	}
	return append(pieces, short.String()[done:])
}

func readFile(w io.Writer, r io.Reader, name string) (file mirFile, err error) {
	if w == nil || r == nil {
		return file, errNoStream
	}
	file.name = cmp.Or(name, "<input>")
	file.docs, err = machine.Read(file.name, r)
	file.changes = make([]change, len(file.docs))
	return file, err
}

// change runs a pass on each function that may have tiles, and returns the results that have a new function.
func (m *mirFile) change(keepFunctions bool, pass func(*mir.Function) (*Result, error)) ([]*Result, error) {
	const large = 1 << 20
	results := make([]*Result, len(m.docs))
	err := inParallel(len(m.docs), func(i int, memory *scratch.Arena) error {
		if !m.docs[i].MayUseTiles() {
			return m.docs[i].RefuseLossy()
		}
		kept := keepFunctions || len(m.docs[i].Text()) >= large
		if kept {
			memory = nil
		}
		f, err := parseIn(&m.docs[i], memory)
		if err = cmp.Or(m.docs[i].RefuseLossy(), err); err != nil {
			return err
		}
		result, err := pass(f)
		if err != nil || result.Func == f {
			return err
		}
		results[i], m.changes[i].f = result, opaque.Get[machine.Function](result.Func)
		if !kept {
			m.changes[i] = change{pieces: printPieces(m.changes[i].f)}
		}
		if !keepFunctions {
			result.Func, result.Model, result.Allocation = nil, nil, nil
		}
		return nil
	})
	return slices.DeleteFunc(results, func(r *Result) bool { return r == nil }), err
}

// parseIn reads a function that lasts only until the memory, which may be nil, is reset.
func parseIn(doc *machine.Document, memory *scratch.Arena) (*mir.Function, error) {
	content, err := doc.ParseIn(memory)
	if err != nil {
		return nil, err
	}
	f := &mir.Function{Name: content.Name}
	opaque.Set(f, content)
	return f, nil
}

func (m *mirFile) writeTo(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<16) // keeps the first error for Flush
	for i, c := range m.changes {
		if c.f != nil {
			_, _ = c.f.WriteTo(out)
		} else if c.pieces == nil {
			_, _ = out.WriteString(m.docs[i].Text())
		}
		for _, piece := range c.pieces {
			_, _ = out.WriteString(piece)
		}
	}
	return out.Flush()
}
