package toolchain

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
	"github.com/tilecfg/tilecfg/tileir"
)

const kernel = `#include <immintrin.h>
char buffer[1024];
void kernel(const char *in) {
  __tile1024i t = {16, 64};
  __tile_loadd(&t, in, 64);
  __tile_stored(buffer, 64, t);
}
`

const kernelIR = `define void @kernel(ptr %p) unnamed_addr #0 {
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %p, i64 64, x86_amx zeroinitializer)
  ret void
}
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
attributes #0 = { minsize optsize }
`

// leaveToLLC is an allocator that changes nothing, so that llc allocates the tiles.
func leaveToLLC(out io.Writer, mir io.Reader) error {
	_, err := io.Copy(out, mir)
	return err
}

// compile compiles a file in a folder of its own, and checks that nothing is left there.
func compile(t *testing.T, name, text string, opts Options) (string, error) {
	t.Helper()
	llvmtest.Require(t, "clang-22", "llc-22")
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("TMPDIR", folder)
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	if opts.Allocate == nil {
		opts.Allocate = leaveToLLC
	}
	out, err := Compile(t.Context(), name, opts)
	entries, _ := os.ReadDir(folder)
	assert.Len(t, entries, 1)
	return string(out), err
}

func TestObjectLinksIntoASharedLibrary(t *testing.T) {
	for _, version := range llvmtest.Versions {
		t.Run(version, func(t *testing.T) {
			llvmtest.Require(t, "clang-"+version, "llc-"+version)
			var commands strings.Builder
			object, err := compile(t, "-k 1.c", kernel, Options{
				Format: Object, OptLevel: 2, LLC: "llc-" + version, ClangFlags: []string{"-g", "-ffunction-sections"}, Commands: &commands,
			})
			require.NoError(t, err)
			assert.Contains(t, object, ".text.kernel")
			assert.Contains(t, object, ".debug_info")
			assert.Regexp(t, `^\S*clang(-`+version+`)? .* './-k 1.c'\n.*-stop-before=x86-cf-opt.*\n.*-start-before=x86-cf-opt.*\n$`, commands.String())
			require.NoError(t, os.WriteFile("k.o", []byte(object), 0o600))
			llvmtest.Run(t, "clang-"+version, "", "-shared", "k.o", "-o", "k.so")
		})
	}
}

func TestLLCAddsNoMemoryTrafficAtO0(t *testing.T) {
	mir, err := compile(t, "k.ll", kernelIR, Options{Format: MIR})
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(mir, "PTILESTOREDV"))
	assert.NotContains(t, mir, "PTILELOADDV")
}

func TestCodeModelReachesLLC(t *testing.T) {
	assembly, err := compile(t, "k.c", kernel, Options{OptLevel: 1, ClangFlags: []string{"-fno-pic", "-mcmodel=large"}})
	require.NoError(t, err)
	assert.Regexp(t, `movabsq\s+\$buffer,`, assembly)
}

func TestModuleWithoutTilesSkipsTheAllocator(t *testing.T) {
	assembly, err := compile(t, "k.cpp", "void g(); int f() { try { g(); } catch (...) { return 1; } return 0; }", Options{
		OptLevel: 2, Allocate: func(io.Writer, io.Reader) error { return errors.New("called") },
	})
	require.NoError(t, err)
	assert.Contains(t, assembly, "__cxa_begin_catch")
}

func TestTilesWithExceptionHandlingAreRefused(t *testing.T) {
	_, err := compile(t, "k.ll", kernelIR+"define void @g() {\n  %e = landingpad i32 cleanup\n  ret void\n}", Options{})
	var fault *tileir.Error
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, 8, fault.Line)
	assert.Contains(t, fault.Advice, "-fno-exceptions")
}

func TestFailuresArePassedOn(t *testing.T) {
	_, err := compile(t, "k.c", "int f() { return missing; }", Options{})
	assert.ErrorContains(t, err, "k.c:1:18: error: use of undeclared identifier")

	var diagnostics strings.Builder
	_, err = compile(t, "k.ll", "define void @f() { ret i32 0 }", Options{Diagnostics: &diagnostics})
	assert.ErrorContains(t, err, "failed on k.ll")
	assert.Contains(t, diagnostics.String(), "k.ll:1:24: error")

	full := errors.New("no register")
	_, err = compile(t, "k.ll", kernelIR, Options{Allocate: func(io.Writer, io.Reader) error { return full }})
	assert.ErrorIs(t, err, full)
}

func TestCancellingStopsTheTools(t *testing.T) {
	llvmtest.Require(t, "llc-22")
	path := filepath.Join(t.TempDir(), "k.ll")
	require.NoError(t, os.WriteFile(path, []byte(kernelIR), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Compile(ctx, path, Options{Allocate: func(io.Writer, io.Reader) error {
		cancel()
		return nil
	}})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestBadNamesAndLevelsAreRefused(t *testing.T) {
	_, err := FormatOf("k.exe")
	assert.ErrorContains(t, err, ".s, .o or .mir")
	_, err = Compile(t.Context(), "k.rs", Options{})
	assert.ErrorContains(t, err, ".c, .cpp or .ll")
	_, err = Compile(t.Context(), "k.c", Options{OptLevel: 4})
	assert.ErrorContains(t, err, "-O0 to -O3")
}

func TestFindTools(t *testing.T) {
	for _, c := range []struct {
		name, installed, llcFlag string
		want                     string // the tools, or part of the error
	}{
		{"the newest pair", "clang-19 llc-19 clang-21 llc-21 llc-22", "", "clang-21 llc-21"},
		{"the tested version before newer ones", "clang-22 llc-22 clang-23 llc-23", "", "clang-22 llc-22"},
		{"plain names by their banner", "clang llc clang-19 llc-19", "", "clang llc"},
		{"the clang of the named llc", "clang-19 llc-19 clang-22 llc-22", "llc-19", "clang-19 llc-19"},
		{"no pair", "clang-19 llc-22", "", "no clang and llc have the same version"},
		{"too old", "clang-18 llc-18", "", "apt-get install"},
		{"a wrong name", "clang-22 llc-22", "llc-99", "--llc"},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder := t.TempDir()
			t.Setenv("PATH", folder)
			for name := range strings.FieldsSeq(c.installed) {
				require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\necho LLVM version 20.1.0\n"), 0o700))
			}
			found, err := findTools(t.Context(), "", c.llcFlag, true)
			if err != nil {
				assert.ErrorContains(t, err, c.want)
				return
			}
			assert.Equal(t, c.want, filepath.Base(found.clang.path)+" "+filepath.Base(found.llc.path))
		})
	}
}

func TestLLCArguments(t *testing.T) {
	for _, c := range []struct {
		flags, want string
		isIR        bool
	}{
		{"-DX -mavx2 -march=x86-64-v3", "-relocation-model=pic", false},
		{"-fno-pic -fdata-sections -fPIE -fno-data-sections", "-relocation-model=pic -data-sections=0", false},
		{"-masm=intel -mllvm -misched=ilpmax", "-relocation-model=pic -x86-asm-syntax=intel -misched=ilpmax", false},
		{"-mamx-int8 -mno-avx", "-relocation-model=pic -mattr=+amx-int8,-avx", true},
		{"-march=sapphirerapids -mno-red-zone", "-relocation-model=pic -mcpu=sapphirerapids", true},
		{"-mno-amx-fp16", "-relocation-model=pic -mattr=+amx-tile,+amx-int8,+amx-bf16,+amx-fp16,+amx-complex,-amx-fp16", true},
	} {
		run := compilation{Options: Options{ClangFlags: strings.Fields(c.flags)}, isIR: c.isIR}
		assert.Equal(t, "-O0 "+c.want+" -o -", strings.Join(run.llcArgs(), " "), c.flags)
	}
}
