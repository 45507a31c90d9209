// Package emu runs AMX kernels on any x86-64 Linux machine with AVX2, under the hardware's fault rules, and
// compares their results with a reference in which tiles are plain values.
//
// A kernel is a function
//
//	void kernel(const char *in, char *out, int m, int n, int k)
//
// where in is noise and out is zeros. It may call `void opaque(void)`, which wipes the tile unit, as does
// replaced_by_opaque, even if the kernel has a weak definition of that. wrpkru locks the 4096 bytes of keyed_page.
// Comment lines say how to run it:
//
//	ARGS: M N K     one run; a kernel has one or more
//	KERNEL: SYMBOL  the ARGS lines below are for this function, so that one module can hold many kernels
//	BUFFER: BYTES   the size of in and out, a multiple of 4096; 4 MiB by default
//
// Starting llc and the linker costs far more than running a small kernel, so put many in one module.
// Everything here may be used concurrently.
package emu

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// LLVM is one installed version of LLVM's tools.
type LLVM struct {
	Version         int
	Clang, LLC, Opt string
	runtimeObject   func() (string, error)
	nativeAssembly  map[Unit]func() (string, error)
}

// Find looks on PATH for clang, llc and opt with a version's suffix, such as llc-22.
func Find(version int) (*LLVM, error) {
	l := &LLVM{Version: version}
	for name, path := range map[string]*string{"clang": &l.Clang, "llc": &l.LLC, "opt": &l.Opt} {
		var err error
		if *path, err = exec.LookPath(fmt.Sprintf("%s-%d", name, version)); err != nil {
			return nil, fmt.Errorf("LLVM %[1]d is not installed (apt-get install llvm-%[1]d clang-%[1]d): %w", version, err)
		}
	}
	l.runtimeObject = sync.OnceValues(func() (string, error) { return l.compileRuntime("runtime.c", "-c", "-o", "-") })
	l.nativeAssembly = map[Unit]func() (string, error){
		Native:    sync.OnceValues(func() (string, error) { return l.compileRuntime("native.c", "-S", "-o", "-") }),
		Rehearsal: sync.OnceValues(func() (string, error) { return l.compileRuntime("native.c", "-DREHEARSAL", "-S", "-o", "-") }),
	}
	return l, nil
}

// ClangFeatures enable the instructions that the emulator executes.
var ClangFeatures = []string{"-mavx2", "-mamx-tile", "-mamx-int8", "-mamx-bf16", "-mamx-fp16"}

// IR returns the LLVM IR of a .ll file, or compiles a .c or .cpp file to IR that keeps its ARGS lines.
// The level is -O2 unless cflags name another.
func (l *LLVM) IR(path string, cflags ...string) (string, error) {
	source, err := os.ReadFile(path)
	if err != nil || !isForClang(path) {
		return string(source), err
	}
	ir, err := Pipe("", l.Clang, slices.Concat(ClangFeatures, []string{"-O2", "-fno-pic"}, cflags, []string{"-S", "-emit-llvm", path, "-o", "-"})...)
	if err != nil {
		return "", err
	}
	for _, line := range directive.FindAllString(string(source), -1) {
		ir += "; " + line + "\n"
	}
	return ir, nil
}

func isForClang(path string) bool { return filepath.Ext(path) == ".c" || filepath.Ext(path) == ".cpp" }

// Level is one of llc's two pipelines. Each has its own cut, where tiles are allocated.
type Level string

// The levels, as llc's flags.
const (
	O0 Level = "-O0"
	O2 Level = "-O2"
)

// StopFlag makes llc print MIR at the level's cut.
func (level Level) StopFlag() string { return "-stop-" + level.cut() }

// StartFlag makes llc resume at the level's cut.
func (level Level) StartFlag() string { return "-start-" + level.cut() }

func (level Level) cut() string {
	if level == O0 {
		return "after=finalize-isel"
	}
	return "before=x86-cf-opt"
}

// ToCut compiles IR to the MIR at a level's cut. Flags go to llc.
func (l *LLVM) ToCut(ir string, level Level, flags ...string) (string, error) {
	return l.llc(ir, flags, string(level), level.StopFlag())
}

// FromCut compiles MIR from a level's cut to assembly, verifying it after every pass. Flags go to llc.
func (l *LLVM) FromCut(mir string, level Level, flags ...string) (string, error) {
	return l.llc(mir, flags, string(level), "-x", "mir", level.StartFlag(), "-verify-machineinstrs")
}

// Compile compiles IR to assembly with llc's own tile allocation.
func (l *LLVM) Compile(ir string, level Level) (string, error) { return l.llc(ir, nil, string(level)) }

// Verify runs only llc's machine verifier on MIR. Flags go to llc.
func (l *LLVM) Verify(mir string, flags ...string) error {
	_, err := l.llc(mir, flags, "-x", "mir", "-run-pass=none", "-verify-machineinstrs")
	return err
}

func (l *LLVM) llc(input string, extra []string, flags ...string) (string, error) {
	// Symbolizing the stack trace of a crash takes ten times as long as a compilation.
	return Pipe(input, l.LLC, slices.Concat(flags, extra, []string{"-disable-symbolication", "-o", "-"})...)
}

// CompileWith runs `tilecfg compile` on a kernel's file, and returns the assembly. The command is tilecfg's path.
// Its arguments may end in "--" and flags for clang, to which [ClangFeatures] are added.
func (l *LLVM) CompileWith(command, path string, args ...string) (string, error) {
	dir, err := os.MkdirTemp("", "emu")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "kernel.s")
	if !slices.Contains(args, "--") {
		args = append(slices.Clip(args), "--")
	}
	if _, err := Pipe("", command, slices.Concat([]string{"compile", path, "-o", output, "--clang", l.Clang}, args, ClangFeatures)...); err != nil {
		return "", err
	}
	assembly, err := os.ReadFile(output)
	return string(assembly), err
}

const toolTimeLimit = 5 * time.Minute

// Pipe runs a program on input and returns its output. An error includes what the program complained of.
func Pipe(input, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), toolTimeLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w: %.2000s", filepath.Base(program), err, complaint(stderr.String()))
	}
	return stdout.String(), nil
}

// complaint drops the listing of the whole function that llc's verifier prints before its findings.
func complaint(stderr string) string {
	return strings.TrimSpace(stderr[max(0, strings.Index(stderr, "*** Bad machine code")):])
}
