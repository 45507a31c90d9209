package emu_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

const kernels = "../../../testdata/kernels"

// copyIR stores a loaded tile. copyAssembly is a right translation of it.
const copyIR = `; ARGS: 0 0 0
; BUFFER: 4096
define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) "target-features"="+amx-tile" {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 4, i16 8, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 4, i16 8, ptr %out, i64 64, x86_amx %t)
  ret void
}
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
`

const copyAssembly = `.globl kernel
kernel:
	vxorps %ymm0, %ymm0, %ymm0
	vmovups %ymm0, -64(%rsp)
	vmovups %ymm0, -32(%rsp)
	movb $1, -64(%rsp)
	movb $8, -48(%rsp)
	movb $4, -16(%rsp)
	movl $64, %eax
	cmpl $64, %eax
	ldtilecfg -64(%rsp)
	tileloadd (%rdi,%rax), %tmm0
	jne 1f # the flags survive tile instructions
	tilestored %tmm0, (%rsi,%rax)
1:	nop
	tilerelease
	retq
`

func TestMisbehaviorIsCaught(t *testing.T) {
	module, err := emu.Require(t, 22).Prepare(copyIR)
	require.NoError(t, err)
	module.TimeLimit = 200 * time.Millisecond
	counts, err := module.Check(copyAssembly)
	require.NoError(t, err)
	assert.Equal(t, emu.Counts{Configs: 1, Releases: 1, Loads: 1, Stores: 1, Timed: 278, TimedUnrenamed: 278}, counts)

	for _, row := range []struct{ old, new, want string }{
		{"tilerelease", "", "returns without tilerelease"},
		{"ldtilecfg -64(%rsp)", "", "no config is loaded"},
		{"movb $4,", "movb $3,", "wrong result"},
		{"movb $4,", "movb $17,", "tmm0 is 17x8"},
		{"vmovups %ymm0, -32(%rsp)", "", "is not zero"},
		{"tilestored %tmm0", "tilestored %tmm1", "tmm1 is not configured"},
		{"(%rsi,%rax)", "4096(%rsi,%rax)", "Segmentation fault"},
		{"tileloadd", ".byte 0x0f, 0x0b, 0xc4, 0xe2, 0x78, 0x49, 0xc0\n\ttileloadd", "tileloadd: no config is loaded"},
		{"nop", "jmp 1b", "out of time"},
	} {
		t.Run(row.want, func(t *testing.T) {
			t.Parallel()
			_, err := module.Check(strings.Replace(copyAssembly, row.old, row.new, 1))
			var misbehavior *emu.Misbehavior
			require.ErrorAs(t, err, &misbehavior)
			assert.Contains(t, misbehavior.What, row.want)
		})
	}
}

func TestRules(t *testing.T) {
	llvm := emu.Require(t, 22)
	copies, err := llvm.Prepare(copyIR)
	require.NoError(t, err)
	idles, err := llvm.Prepare("; ARGS: 0 0 0\ndefine void @kernel() {\n  ret void\n}\n")
	require.NoError(t, err)
	const releases = ".globl kernel\nkernel:\n\ttilerelease\n\tretq\n"
	keeps := strings.Replace(copyAssembly, "tilerelease", "", 1)
	restores := strings.NewReplacer("\tvxorps", "\tsttilecfg -128(%rsp)\n\tvxorps", "tilerelease", "ldtilecfg -128(%rsp)").Replace(copyAssembly)
	for name, row := range map[string]struct {
		module         *emu.Module
		assembly, want string
	}{
		"idle AMX allowed":   {idles, releases, ""},
		"idle AMX forbidden": {idles.With(emu.Rules{NoIdleAMX: true}), releases, "where the source has none"},
		"kept":               {copies.With(emu.Rules{Exit: emu.Unreleased}), keeps, ""},
		"restored":           {copies.With(emu.Rules{Exit: emu.Restored}), restores, ""},
		"released instead":   {copies.With(emu.Rules{Exit: emu.Restored}), copyAssembly, "without the caller's config"},
		"kept instead":       {copies.With(emu.Rules{Exit: emu.Restored}), keeps, "without tilerelease"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := row.module.Check(row.assembly)
			if row.want == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, row.want)
			}
		})
	}
}

func TestFreedStackMemoryIsLost(t *testing.T) {
	module, err := emu.Require(t, 22).Prepare(copyIR)
	require.NoError(t, err)
	throughStack := strings.Replace(copyAssembly, "\tjne", "\ttilestored %tmm0, (%r8,%rax)\n\ttileloadd (%r8,%rax), %tmm0\n\tjne", 1)
	_, err = module.Check(strings.Replace(throughStack, "\tvxorps", "\tmovq %rsi, %r8\n\tvxorps", 1))
	require.NoError(t, err)
	_, err = module.Check(strings.Replace(throughStack, "\tvxorps", "\tleaq -2048(%rsp), %r8\n\tvxorps", 1))
	assert.ErrorContains(t, err, "wrong result")
}

func TestPreloadRunsAProgram(t *testing.T) {
	llvm, dir := emu.Require(t, 22), t.TempDir()
	library, err := llvm.Preload(dir)
	require.NoError(t, err)
	run := func(body string) (string, error) {
		program := filepath.Join(dir, "program")
		_, err := emu.Pipe(`#include <stdio.h>
char config[64] = {1, [16] = 8, [48] = 2}, in[] = "tile...", out[16];
int main(void) { `+body+` return puts(out) < 0; }`, llvm.Clang, "-x", "c", "-", "-o", program)
		require.NoError(t, err)
		return emu.Pipe("", "env", "LD_PRELOAD="+library, program)
	}
	const copyTile = `__asm__("ud2; tileloadd (%0,%2), %%tmm0; ud2; tilestored %%tmm0, (%1,%2)" :: "r"(in), "r"(out), "r"(0L) : "memory");`
	output, err := run(`__asm__("ud2; ldtilecfg %0" :: "m"(config));` + copyTile)
	require.NoError(t, err)
	assert.Equal(t, "tile...\n", output)
	_, err = run(copyTile)
	assert.ErrorContains(t, err, "no config is loaded")
}

func TestCXXKernelsCatchExceptions(t *testing.T) {
	module, err := emu.Require(t, 22).Load("../../../testdata/faults/sum-is-live-in-handler.cpp")
	require.NoError(t, err)
	assert.Equal(t, 3, module.Kernels[0].Source.Stores, "one run stores in the handler too")
}

func TestInvalidKernelsAreRefused(t *testing.T) {
	llvm := emu.Require(t, 22)
	for want, ir := range map[string]string{
		"no ARGS line":           strings.Replace(copyIR, "ARGS", "", 1),
		`"ARGS: 0 0"`:            strings.Replace(copyIR, "0 0 0", "0 0", 1),
		"other is not defined":   "; KERNEL: other\n" + copyIR,
		"uses a 5x8 tile as 4x8": strings.Replace(copyIR, "i16 4", "i16 5", 1),
	} {
		_, err := llvm.Prepare(ir)
		assert.ErrorContains(t, err, want)
	}
}

// The figures are those of baseline.tsv, where llc -O2 equals the estimate on this kernel.
func TestKernelThroughTheCut(t *testing.T) {
	estimates, err := emu.Estimates(kernels)
	require.NoError(t, err)
	for _, version := range []int{19, 22} {
		llvm := emu.Require(t, version)
		module, err := llvm.Load(filepath.Join(kernels, "gemm_2x2.c"))
		require.NoError(t, err)
		assert.Equal(t, 20124, module.Kernels[0].Source.Cycles())

		mir, err := llvm.ToCut(module.IR, emu.O2)
		require.NoError(t, err)
		require.NoError(t, llvm.Verify(mir))
		assert.ErrorContains(t, llvm.Verify(strings.Replace(mir, "MOV16ri", "MOV32ri", 1)), "Bad machine code")
		assembly, err := llvm.FromCut(mir, emu.O2)
		require.NoError(t, err)
		counts, err := module.Check(assembly)
		require.NoError(t, err)
		assert.Equal(t, estimates["gemm_2x2.c"], counts.Cycles())
		assert.Less(t, counts.Bound(), counts.Timed)
		assert.Less(t, counts.Timed, counts.TimedUnrenamed)
	}
}

func TestFilesAreTheKernelsThatRun(t *testing.T) {
	paths, err := emu.Files("../../../testdata/reports")
	require.NoError(t, err)
	assert.Contains(t, paths, "../../../testdata/reports/phi-of-different-shapes.ll")
	assert.Contains(t, paths, "../../../testdata/reports/copy-keeps-rows.c")
	assert.NotContains(t, paths, "../../../testdata/reports/casts-into-newer-dots.compile.ll")
}
