package emu

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

//go:embed testdata/runtime.c
var runtimeSource string

func (l *LLVM) compileRuntime() (string, error) {
	return Pipe(runtimeSource, l.Clang, "-O2", "-mavx2", "-c", "-x", "c", "-", "-o", "-")
}

// outcome is the runtime's report on one run.
type outcome struct {
	Counts
	Fault          string
	Hash           uint64
	LeftConfigured bool
}

var amxMnemonic = regexp.MustCompile(`^\s*(ldtilecfg|tilerelease|tilezero|tileloadd|tilestored|tdp\w+\s)`)

// withTraps hands each AMX instruction to the runtime, which decodes it from the bytes after the call.
func withTraps(assembly string) string {
	var out strings.Builder
	for line := range strings.Lines(assembly) {
		if amxMnemonic.MatchString(line) {
			out.WriteString("\tleaq -128(%rsp), %rsp; callq amx_trap;")
		}
		out.WriteString(line)
	}
	return out.String()
}

// execute links assembly with the runtime, and returns the outcomes by kernel and run.
func (m *Module) execute(assembly string) ([][]outcome, error) {
	dir, err := os.MkdirTemp("", "emu")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program, err := m.llvm.link(dir, withTraps(assembly))
	if err != nil {
		return nil, err
	}
	var requests strings.Builder
	for _, kernel := range m.Kernels {
		for _, args := range kernel.Runs {
			fmt.Fprintln(&requests, kernel.Symbol, args)
		}
	}
	answers, err := Pipe(requests.String(), program, strconv.Itoa(m.bufferBytes), fmt.Sprint(m.TimeLimit.Milliseconds()))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(answers))
	outcomes := make([][]outcome, len(m.Kernels))
	for i, kernel := range m.Kernels {
		outcomes[i] = make([]outcome, len(kernel.Runs))
		for run := range kernel.Runs {
			if err := decoder.Decode(&outcomes[i][run]); err != nil {
				return nil, fmt.Errorf("reading the emulator's answer: %w", err)
			}
		}
	}
	return outcomes, nil
}

func (l *LLVM) link(dir, assembly string) (program string, err error) {
	object, err := l.runtimeObject()
	if err != nil {
		return "", err
	}
	objectPath, program := filepath.Join(dir, "runtime.o"), filepath.Join(dir, "emulator")
	if err := os.WriteFile(objectPath, []byte(object), 0o600); err != nil {
		return "", err
	}
	// Binding now keeps the dynamic linker off the stack that the runtime has filled with junk.
	_, err = Pipe(assembly, l.Clang, "-no-pie", "-rdynamic", "-Wl,-z,now", "-o", program, objectPath, "-x", "assembler", "-", "-lm")
	return program, err
}
