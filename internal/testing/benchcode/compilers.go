package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// compiler is one way from IR to assembly.
type compiler struct {
	name, heading string
	ours          bool
	compile       func(ir string) (assembly string, err error)
}

func (b *bench) compiler(name string) (compiler, error) {
	strategy, level := strings.TrimSuffix(name, string(emu.O0)), emu.O2
	if strategy != name {
		level = emu.O0
	}
	switch name {
	case "llc-O0", "llc-O2":
		return b.llc(level), nil
	case "fast", "global", "fast-O0", "global-O0":
		return compiler{name, "tilecfg " + name, true, func(ir string) (string, error) { return b.pipe(ir, level, strategy) }}, nil
	case "compile":
		return compiler{name, "tilecfg compile", true, b.compileCommand}, nil
	}
	return compiler{}, fmt.Errorf("there is no column %q; see -help", name)
}

func (b *bench) llc(level emu.Level) compiler {
	return compiler{"llc" + string(level), "llc " + string(level), false, func(ir string) (string, error) { return b.llvm.Compile(ir, level) }}
}

func (b *bench) pipe(ir string, level emu.Level, strategy string) (string, error) {
	mir, err := b.llvm.ToCut(ir, level)
	if err != nil {
		return "", err
	}
	if mir, err = emu.Pipe(mir, b.tilecfg, "--strategy", strategy); err != nil {
		return "", err
	}
	return b.llvm.FromCut(mir, level)
}

func (b *bench) compileCommand(ir string) (string, error) {
	dir, err := os.MkdirTemp("", "benchcode")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	in, out := filepath.Join(dir, "kernel.ll"), filepath.Join(dir, "kernel.s")
	if err := os.WriteFile(in, []byte(ir), 0o600); err != nil {
		return "", err
	}
	if _, err := emu.Pipe("", b.tilecfg, "compile", in, "-o", out, "--llc", b.llvm.LLC); err != nil {
		return "", err
	}
	assembly, err := os.ReadFile(out)
	return string(assembly), err
}

// measure returns a result for each kernel of a module. A failure to compile is a failure of them all.
func (b *bench) measure(name string, module *emu.Module, c compiler) ([]emu.Result, error) {
	var results []emu.Result
	assembly, failure := c.compile(module.IR)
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
