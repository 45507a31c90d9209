package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

func TestListing(t *testing.T) {
	_, listing, err := compile(layer)
	require.NoError(t, err)
	var text strings.Builder
	printListing(&text, listing)
	for _, want := range []string{"ldtilecfg [slot0]", "tdpbssd tmm", "the next rows of x", "tilerelease\n\treturn"} {
		assert.Contains(t, text.String(), want)
	}
}

func TestKernelIsRightOnTheEmulator(t *testing.T) {
	withoutBias := layer
	withoutBias.addend = zeros{}
	for _, c := range []struct {
		version int
		level   emu.Level
		define  string
		expr    expr
	}{{22, emu.O2, "-DBIAS=1", layer}, {19, emu.O0, "-DBIAS=0", withoutBias}} {
		t.Run(c.define, func(t *testing.T) {
			llvm := emu.Require(t, c.version)
			reference, err := llvm.Load("testdata/reference.c", c.define)
			require.NoError(t, err)
			f, _, err := compile(c.expr)
			require.NoError(t, err)
			assembly, err := llvm.FromCut(f.String(), c.level, "-mattr=+amx-int8")
			require.NoError(t, err)
			assert.Contains(t, assembly, "prefetcht0")
			_, err = reference.Check(assembly)
			assert.NoError(t, err)
		})
	}
}
