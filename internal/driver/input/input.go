// Package input reads a command's input, and tells by its content what it is.
package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/tilecfg/tilecfg/internal/driver/heap"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/format/bitcode"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// Kind is what a file holds.
type Kind uint8

// The kinds. What is none of the others counts as MIR, whose reader says what is wrong with it.
const (
	MIR Kind = iota
	IR
	Bitcode
	Source // C or C++
)

func (k Kind) String() string { return [...]string{"MIR", "LLVM IR", "LLVM bitcode", "C or C++"}[k] }

// File is an input that has been read.
type File struct {
	Name string // for messages
	Text string
	Kind Kind
}

// Reader returns a reader from which the library takes the text without a copy.
func (f *File) Reader() io.Reader { return strings.NewReader(f.Text) }

// Name returns what messages call the input at a path.
func Name(path string) string {
	if path == output.Standard {
		return "<stdin>"
	}
	return path
}

// SourceExtensions lists the extensions of C and C++ files, without their dots.
func SourceExtensions() []string { return []string{"c", "cpp", "cc", "cxx", "c++", "C", "i", "ii"} }

// IsSource reports whether a name is that of a C or C++ file.
func IsSource(path string) bool {
	return slices.Contains(SourceExtensions(), strings.TrimPrefix(filepath.Ext(path), "."))
}

// Read reads a file, or the standard input for "-".
func Read(path string) (*File, error) {
	file := os.Stdin
	if path != output.Standard {
		opened, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		file = opened
	}
	text, err := readAll(Name(path), file)
	if err != nil {
		return nil, err
	}
	return &File{Name(path), text, kindOf(path, text)}, nil
}

func readAll(name string, file *os.File) (string, error) {
	const large = 1 << 18
	info, err := file.Stat()
	if err == nil && file != os.Stdin && info.Mode().IsRegular() && info.Size() >= large && info.Size() <= source.MaxBytes {
		return readInParallel(name, file, int(info.Size()))
	}
	var content io.Reader = file
	if err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		WidenPipe(file)
		data, err := heap.ReadAll(io.LimitReader(file, source.MaxBytes+1))
		if err != nil {
			return "", fmt.Errorf("reading %s: %w", name, err)
		}
		content = strings.NewReader(unsafe.String(unsafe.SliceData(data), len(data)))
	}
	read, err := source.Read(name, content)
	if err != nil {
		return "", err
	}
	return read.Text, nil
}

// readInParallel shares out the page faults, which are most of the cost. A mapping would be faster still,
// but the process would die if the file shrank.
func readInParallel(name string, file io.ReaderAt, size int) (string, error) {
	data := make([]byte, size)
	share := size/runtime.GOMAXPROCS(0) + 1
	var readers errgroup.Group
	for start := 0; start < size; start += share {
		readers.Go(func() error {
			_, err := file.ReadAt(data[start:min(start+share, size)], int64(start))
			return err
		})
	}
	err := readers.Wait()
	if errors.Is(err, io.EOF) {
		return "", fmt.Errorf("%s shrank while it was read; run again when nothing is writing it", name)
	}
	return source.New(name, unsafe.String(&data[0], size)).Text, err
}

// kindOf looks at how a text starts. No start of LLVM IR is one of YAML as MIR has it.
func kindOf(path, text string) Kind {
	start := strings.TrimSpace(text)
	for strings.HasPrefix(start, "/*") { // a comment of C, and of LLVM IR since version 21
		_, start, _ = strings.Cut(start, "*/")
		start = strings.TrimSpace(start)
	}
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(start, prefix) })
	}
	switch {
	case bitcode.Is(text):
		return Bitcode
	case IsSource(path):
		return Source
	case startsWith("%YAML", "%TAG"):
		return MIR
	case startsWith(";", "@", "!", "$", "^", "%", "source_filename", "target", "define", "declare", "attributes", "module", "uselistorder"):
		return IR
	case startsWith("#include", "#define", "#pragma", "#if", "//") || strings.HasPrefix(text, "/*"):
		return Source
	}
	return MIR
}
