package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// compiler is one way from a kernel to assembly.
type compiler struct {
	name, heading string
	ours          bool
	compile       func(in input) (assembly string, err error)
}

// input is a file of kernels, and its IR.
type input struct {
	path string
	*emu.Module
}

func (b *bench) compiler(name string) (compiler, error) {
	ours := func(compile func(input) (string, error)) (compiler, error) {
		return compiler{name, "tilecfg " + name, true, compile}, nil
	}
	switch name {
	case "llc-O0", "llc-O2":
		return b.llc(emu.Level(strings.TrimPrefix(name, "llc"))), nil
	case "compile":
		return ours(func(in input) (string, error) { return b.llvm.CompileWith(b.tilecfg, in.path) })
	case "fast", "area":
		return ours(func(in input) (string, error) { return b.llvm.CompileWith(b.tilecfg, in.path, "--strategy", name) })
	case "filter":
		return ours(b.filterIR)
	case "mir":
		return ours(b.filterMIR)
	}
	return compiler{}, fmt.Errorf("there is no column %q; see -help", name)
}

func (b *bench) llc(level emu.Level) compiler {
	return compiler{"llc" + string(level), "llc " + string(level), false, func(in input) (string, error) { return b.llvm.Compile(in.IR, level) }}
}

func (b *bench) filterIR(in input) (string, error) {
	ir, err := emu.Pipe(in.IR, b.tilecfg)
	if err != nil {
		return "", err
	}
	return b.llvm.Compile(ir, emu.O2)
}

func (b *bench) filterMIR(in input) (string, error) {
	mir, err := b.llvm.ToCut(in.IR, emu.O2)
	if err != nil {
		return "", err
	}
	if mir, err = emu.Pipe(mir, b.tilecfg); err != nil {
		return "", err
	}
	return b.llvm.FromCut(mir, emu.O2)
}

// measure returns a result for each kernel of a file. A failure to compile is a failure of them all.
func (b *bench) measure(in input, c compiler) ([]emu.Result, error) {
	var results []emu.Result
	name, module := filepath.Base(in.path), in.With(emu.Rules{NoIdleAMX: c.ours})
	assembly, failure := c.compile(in)
	if failure == nil {
		results, failure = module.Run(assembly)
	}
	for len(results) < len(module.Kernels) {
		results = append(results, emu.Result{Err: failure})
	}
	if b.keep == "" {
		return results, nil
	}
	if err := os.MkdirAll(b.keep, 0o755); err != nil {
		return nil, err
	}
	base := filepath.Join(b.keep, strings.TrimSuffix(name, filepath.Ext(name)))
	if err := os.WriteFile(base+".ll", []byte(module.IR), 0o644); err != nil {
		return nil, err
	}
	return results, os.WriteFile(base+"."+c.name+".s", []byte(assembly), 0o644)
}

func cell(result emu.Result, source emu.Counts) string {
	if result.Err != nil {
		return "fails"
	}
	return fmt.Sprintf("%d (%d/%d)", result.Cycles(), result.Configs, result.Moves()-source.Moves())
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
