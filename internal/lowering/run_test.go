package lowering_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/lowering"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first random program")
	programs  = flag.Uint64("programs", 15, "how many random programs to run")
)

func TestShapesThatAreEqualAtRunTimeCostNothing(t *testing.T) {
	llvm := emu.Require(t, 22)
	ir, err := llvm.IR("../../testdata/faults/shapes-equal-only-at-run-time.c")
	require.NoError(t, err)
	module, err := llvm.Prepare(strings.Replace(ir, "ARGS: 8 32 1", "", 1))
	require.NoError(t, err)
	counts, err := module.Check(compile(t, llvm, ir))
	require.NoError(t, err)
	assert.Equal(t, module.Kernels[0].Source.Moves(), counts.Moves())
	assert.Equal(t, len(module.Kernels[0].Runs), counts.Configs)
}

func compile(t *testing.T, llvm *emu.LLVM, ir string) (assembly string) {
	t.Helper()
	var allocated strings.Builder
	_, err := tilecfg.RunIR(&allocated, strings.NewReader(ir), tilecfg.Options{})
	require.NoError(t, err)
	assembly, err = llvm.Compile(allocated.String(), emu.O2)
	require.NoError(t, err)
	return assembly
}

func TestRandomCastsRunRight(t *testing.T) {
	llvm := emu.Require(t, 22)
	source := "target triple = \"x86_64-unknown-linux-gnu\"\n" + support
	var comments string
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		header, body, _ := strings.Cut(randomKernel(seed), "define")
		comments, source = comments+header, source+"define"+body
	}
	for _, passes := range []string{"mem2reg", "mem2reg,early-cse,simplifycfg,loop-rotate,instcombine<no-verify-fixpoint>"} {
		ir, err := emu.Pipe(source, llvm.Opt, "-S", "-passes=function("+passes+")")
		require.NoError(t, err)
		module, err := llvm.Prepare(comments + ir)
		require.NoError(t, err)
		for _, forLLVM := range []bool{false, true} {
			input := ir
			if forLLVM {
				input = lower(t, ir, lowering.Options{ForLLVM: true}, nil)
			}
			_, err = module.With(emu.Rules{NoIdleAMX: true}).Check(compile(t, llvm, input))
			assert.NoError(t, err, "%s, for LLVM: %v", passes, forLLVM)
		}
	}
}
