package tilecfg

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/tilecfg/tilecfg/mir"
)

// Run reads a MIR file, allocates its functions in parallel, and writes it out.
// What it has no reason to change is copied byte for byte. It writes nothing
// unless every function succeeds. There is a result for each function with virtual tiles, in order.
func Run(w io.Writer, r io.Reader, options Options) ([]*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if w == nil || r == nil {
		return nil, errors.New("tilecfg: Run needs a reader and a writer")
	}
	docs, err := mir.Read(cmp.Or(options.FileName, "<input>"), r)
	if err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(docs))
	err = inParallel(len(docs), func(i int) error {
		outcomes[i] = allocateDocument(&docs[i], options)
		return outcomes[i].err
	})
	if err != nil {
		return nil, err
	}
	return writeOutcomes(w, docs, outcomes)
}

// outcome is what has become of a document.
type outcome struct {
	result *Result // nil if the document is unchanged
	// A small function is printed at once, which takes less memory than to keep it. A large one is not copied.
	text string
	f    *mir.Function
	err  error
}

func allocateDocument(doc *mir.Document, options Options) outcome {
	const large = 1 << 20
	if !doc.MayUseTiles() {
		return outcome{}
	}
	f, err := doc.Parse()
	if err != nil {
		return outcome{err: err}
	}
	result, err := Allocate(f, options)
	if err != nil || result.Func == f {
		return outcome{err: err}
	}
	o := outcome{result: result, f: result.Func}
	if size := len(doc.Text()); size < large {
		var text strings.Builder
		text.Grow(size + size/4)
		_, o.err = o.f.WriteTo(&text)
		o.text, o.f = text.String(), nil
	}
	result.Func = nil
	return o
}

func writeOutcomes(w io.Writer, docs []mir.Document, outcomes []outcome) ([]*Result, error) {
	var results []*Result
	out := bufio.NewWriterSize(w, 1<<16) // keeps the first error for Flush
	for i, o := range outcomes {
		switch {
		case o.result == nil:
			_, _ = out.WriteString(docs[i].Text())
			continue
		case o.f != nil:
			_, _ = o.f.WriteTo(out)
		default:
			_, _ = out.WriteString(o.text)
		}
		results = append(results, o.result)
	}
	return results, out.Flush()
}
