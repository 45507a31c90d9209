package emu

import (
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Unit is what executes AMX instructions.
type Unit uint8

const (
	// Emulated is the runtime's machine.
	Emulated Unit = iota
	// Native is the CPU. It gives no [Counts] for compiled code.
	Native
	// Rehearsal does all that Native does, on the runtime's machine.
	Rehearsal
)

//go:embed testdata/*.c testdata/*.h
var runtimeSources embed.FS

// compileRuntime runs clang on one of the runtime's files.
func (l *LLVM) compileRuntime(file string, flags ...string) (string, error) {
	dir, err := os.MkdirTemp("", "emu")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, runtimeSources); err != nil {
		return "", err
	}
	return Pipe("", l.Clang, slices.Concat(ClangFeatures, []string{"-O2", filepath.Join(dir, "testdata", file)}, flags)...)
}

// Preload builds a library in a folder, and returns its path. With that in LD_PRELOAD, any program's AMX
// instructions are emulated on a CPU that has none. A fault ends the program with status 132.
func (l *LLVM) Preload(dir string) (string, error) {
	path := filepath.Join(dir, "amx-emulator.so")
	_, err := l.compileRuntime("runtime.c", "-DPRELOAD", "-shared", "-fPIC", "-ftls-model=initial-exec", "-o", path)
	return path, err
}

// outcome is the runtime's report on one run, which is two calls.
type outcome struct {
	Counts
	Elapsed                                     time.Duration
	Fault                                       string
	Hash                                        uint64
	CallsWithAMX                                uint8 // a bit for each call
	Wiped                                       bool  // opaque was called
	LeftConfigured, LeftOtherConfig, LostConfig bool

	run             int // an index into Kernel.Runs
	callerHadConfig bool
}

var amxMnemonic = regexp.MustCompile(`^\s*(ldtilecfg|sttilecfg|tilerelease|tilezero|tileloadd|tilestored|tdp\w+\s|wrpkru|clzero)`)

// withTraps hands each AMX instruction, and two others that few CPUs have, to the runtime, which decodes it from the bytes after the call.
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

// execute links assembly with the runtime, and returns the outcomes by kernel.
func (m *Module) execute(assembly string) ([][]outcome, error) {
	dir, err := os.MkdirTemp("", "emu")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program, err := m.link(dir, assembly)
	if err != nil {
		return nil, err
	}
	outcomes := make([][]outcome, len(m.Kernels))
	err = m.runAll(program, false, outcomes)
	if err == nil && m.Rules.Exit != Released {
		err = m.runAll(program, true, outcomes)
	}
	return outcomes, err
}

// runAll appends an outcome for each run.
func (m *Module) runAll(program string, callerHasConfig bool, outcomes [][]outcome) error {
	var requests strings.Builder
	for _, kernel := range m.Kernels {
		for _, args := range kernel.Runs {
			fmt.Fprintln(&requests, kernel.Symbol, args)
		}
	}
	entry := "0"
	if callerHasConfig {
		entry = "1"
	}
	answers, err := Pipe(requests.String(), program, strconv.Itoa(m.bufferBytes), fmt.Sprint(m.TimeLimit.Milliseconds()), entry, strconv.Itoa(m.TimedCalls))
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(answers))
	for i, kernel := range m.Kernels {
		for run := range kernel.Runs {
			answer := outcome{run: run, callerHadConfig: callerHasConfig}
			if err := decoder.Decode(&answer); err != nil {
				return fmt.Errorf("reading the emulator's answer: %w", err)
			}
			outcomes[i] = append(outcomes[i], answer)
		}
	}
	return nil
}

func (m *Module) link(dir, assembly string) (program string, err error) {
	files := map[string]string{"kernels.s": assembly}
	if files["runtime.o"], err = m.llvm.runtimeObject(); err != nil {
		return "", err
	}
	if m.unit != Emulated {
		if files["native.s"], err = m.llvm.nativeAssembly[m.unit](); err != nil {
			return "", err
		}
	}
	// Binding now keeps the dynamic linker off the stack that the runtime has filled with junk.
	program = filepath.Join(dir, "emulator")
	args := []string{"-no-pie", "-rdynamic", "-Wl,-z,now", "-o", program}
	for name, content := range files {
		if filepath.Ext(name) == ".s" && m.unit != Native {
			content = withTraps(content)
		}
		args = append(args, filepath.Join(dir, name))
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	// The C++ library would double the time that the linker takes.
	if usesCXXLibrary(assembly) {
		args = append(args, "-lstdc++")
	}
	_, err = Pipe("", m.llvm.Clang, append(args, "-lm")...)
	return program, err
}

func usesCXXLibrary(assembly string) bool {
	return strings.Contains(assembly, "__cxa_") || strings.Contains(assembly, "__gxx_") || strings.Contains(assembly, "_Z")
}
