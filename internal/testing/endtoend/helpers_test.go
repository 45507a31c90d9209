package endtoend

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

const testdata = "../../../testdata/"

var strategies = []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast, tilecfg.Area}

func allocate(input string, options tilecfg.Options) (string, error) {
	var output strings.Builder
	_, err := tilecfg.Run(&output, strings.NewReader(input), options)
	return output.String(), err
}

// assemble allocates MIR from a level's cut, and has llc finish it.
func assemble(t *testing.T, llvm *emu.LLVM, input string, level emu.Level, options tilecfg.Options, flags ...string) string {
	t.Helper()
	output, err := allocate(input, options)
	require.NoError(t, err)
	assembly, err := llvm.FromCut(output, level, flags...)
	require.NoError(t, err)
	return assembly
}
