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
	programs  = flag.Uint64("programs", 30, "how many random programs to run")
)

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
			var allocated strings.Builder
			_, err = tilecfg.RunIR(&allocated, strings.NewReader(input), tilecfg.Options{})
			require.NoError(t, err)
			assembly, err := llvm.Compile(allocated.String(), emu.O2)
			require.NoError(t, err)
			_, err = module.With(emu.Rules{NoIdleAMX: true}).Check(assembly)
			assert.NoError(t, err, "%s, for LLVM: %v", passes, forLLVM)
		}
	}
}
