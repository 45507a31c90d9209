// Package toolchain compiles C, C++ and LLVM IR by running clang and llc around a tile allocator.
// The stages pass their results through pipes, so there are no temporary files.
package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/amxtype"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/tileir"
)

// Format is the kind of file that Compile makes.
type Format int

// The formats.
const (
	Assembly Format = iota
	Object
	MIR // with its tiles allocated
)

// FormatOf returns the format that the extension of an output file stands for.
func FormatOf(path string) (Format, error) {
	switch filepath.Ext(path) {
	case ".s":
		return Assembly, nil
	case ".o":
		return Object, nil
	case ".mir":
		return MIR, nil
	}
	return 0, &tileir.Error{File: path, Cause: "the output's name does not say what to make", Advice: "end it in .s, .o or .mir"}
}

// Options says how to compile.
type Options struct {
	Format   Format
	OptLevel int // 0 to 3
	Volatile bool
	// ClangFlags go to clang. Those that affect code generation reach llc too, also for LLVM IR input.
	ClangFlags []string
	// Clang and LLC name the tools. One that is empty is looked for on PATH.
	Clang, LLC string
	// Allocate allocates the tiles of a MIR file. It is not called for a module without tiles.
	Allocate func(out io.Writer, mir io.Reader) error
	// Commands, if set, receives each command line, quoted for a shell.
	Commands io.Writer
	// Diagnostics receives the tools' warnings and errors. If it is nil, errors include them.
	Diagnostics io.Writer
}

// Compile compiles a .c, .cpp or .ll file and returns the result. Cancelling ctx stops the tools.
func Compile(ctx context.Context, path string, opts Options) ([]byte, error) {
	if opts.OptLevel < 0 || opts.OptLevel > 3 {
		return nil, fmt.Errorf("there is no -O%d; choose from -O0 to -O3", opts.OptLevel)
	}
	if !IsSource(path) {
		return nil, &tileir.Error{File: path, Cause: "the input's name does not say what it holds", Advice: "give a .c, .cpp or .ll file"}
	}
	isIR := filepath.Ext(path) == ".ll"
	input, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	tools, err := findTools(ctx, opts.Clang, opts.LLC, !isIR)
	if err != nil {
		return nil, err
	}
	c := &compilation{Options: opts, tools: tools, path: path, isIR: isIR}
	defer c.stopAll()
	return c.run(ctx, input)
}

// SourceExtensions lists the extensions of the files that Compile takes, without their dots.
func SourceExtensions() []string { return []string{"c", "cpp", "cc", "cxx", "ll"} }

// IsSource reports whether Compile takes a file of this name.
func IsSource(path string) bool {
	return slices.Contains(SourceExtensions(), strings.TrimPrefix(filepath.Ext(path), "."))
}

type compilation struct {
	Options
	tools
	path    string
	isIR    bool
	started []*process
}

func (c *compilation) run(ctx context.Context, input io.Reader) ([]byte, error) {
	// llc takes longer to load than to compile a kernel, so both of its runs start now and wait for their input.
	var clang, finish *process
	if !c.isIR {
		clang = c.start(ctx, c.clang.path, c.clangArgs())
	}
	before, after := cut(c.OptLevel)
	selection := c.start(ctx, c.llc.path, c.llcArgs(before))
	if c.Format != MIR {
		finish = c.start(ctx, c.llc.path, c.llcArgs("-x", "mir", after, c.fileType()))
	}

	name := c.path
	if clang != nil {
		ir, err := c.complete(ctx, clang, nil, name)
		if err != nil {
			return nil, err
		}
		input, name = bytes.NewReader(ir), c.path+" (as LLVM IR)"
	}
	ir, hasTiles, err := c.lower(input, name)
	if err != nil {
		return nil, err
	}
	if !hasTiles {
		if c.Format != MIR {
			c.stopAll()
			selection = c.start(ctx, c.llc.path, c.llcArgs(c.fileType()))
		}
		return c.complete(ctx, selection, strings.NewReader(ir), name)
	}

	mir, err := c.complete(ctx, selection, strings.NewReader(ir), c.path+" (lowered)")
	if err != nil {
		return nil, err
	}
	var allocated bytes.Buffer
	if err := c.Allocate(&allocated, bytes.NewReader(mir)); err != nil {
		return nil, err
	}
	if c.Format == MIR {
		return allocated.Bytes(), nil
	}
	return c.complete(ctx, finish, &allocated, c.path+" (as MIR)")
}

// lower returns the IR that llc is to read.
func (c *compilation) lower(input io.Reader, name string) (ir string, hasTiles bool, err error) {
	file, err := source.Read(name, input)
	if err != nil {
		return "", false, err
	}
	var lowered strings.Builder
	if err := amxtype.Lower(&lowered, strings.NewReader(file.Text), amxtype.Options{Name: name, Volatile: c.Volatile}); err != nil {
		return "", false, err
	}
	if hasTiles, err = survey(file); err != nil || !hasTiles || c.OptLevel > 0 {
		return lowered.String(), hasTiles, err
	}
	ir, err = markOptNone(source.New(name, lowered.String()))
	return ir, true, err
}

// cut returns the flags that stop llc and start it again. MIR text holds all of llc's state only at these points.
func cut(optLevel int) (stop, start string) {
	if optLevel == 0 {
		return "-stop-after=finalize-isel", "-start-after=finalize-isel"
	}
	return "-stop-before=x86-cf-opt", "-start-before=x86-cf-opt"
}
