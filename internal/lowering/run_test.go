package lowering_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/amxtype"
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
		var lowered, allocated strings.Builder
		require.NoError(t, amxtype.Lower(&lowered, strings.NewReader(ir), amxtype.Options{}))
		t.Log(strings.Count(lowered.String(), "1048575"), "guards")
		mir, err := llvm.ToCut(lowered.String(), emu.O2)
		require.NoError(t, err)
		_, err = tilecfg.Run(&allocated, strings.NewReader(mir), tilecfg.Options{})
		require.NoError(t, err)
		assembly, err := llvm.FromCut(allocated.String(), emu.O2)
		require.NoError(t, err)
		_, err = module.Check(assembly)
		assert.NoError(t, err)
	}
}
