package randc_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/randc"
)

func seeds(count int) []uint64 {
	all := make([]uint64, count)
	for i := range all {
		all[i] = uint64(i)
	}
	return all
}

// A program with undefined behaviour is likely to change its result when it is optimised.
func TestProgramsHaveOneResult(t *testing.T) {
	llvm := emu.Require(t, 22)
	for _, language := range []randc.Language{randc.C, randc.CXX} {
		path := filepath.Join(t.TempDir(), "programs"+string(language))
		require.NoError(t, os.WriteFile(path, []byte(randc.Source(language, seeds(4)...)), 0o600))
		module, err := llvm.Load(path, "-O0", randc.ReferenceFlag)
		require.NoError(t, err)
		assert.NotContains(t, module.IR, "x86_amx")
		for _, kernel := range module.Kernels {
			assert.Positive(t, kernel.Source.Stores, kernel.Symbol)
		}
		optimised, err := llvm.IR(path, "-O1", randc.ReferenceFlag)
		require.NoError(t, err)
		assembly, err := llvm.Compile(optimised, emu.O0)
		require.NoError(t, err)
		_, err = module.Check(assembly)
		assert.NoError(t, err)
	}
}

func TestEveryKindOfStatementAppears(t *testing.T) {
	for language, signs := range map[randc.Language][]string{
		randc.C:   {"struct pair s", "[1 + k % 2];", "char brief[1024 + 16 * m]", "T *p, T v", "_middle:", "switch", ".tile ^=", "escaped = scratch"},
		randc.CXX: {"throw 2;", "throw;", "catch (...)", "store_at_exit guard", "[&]()"},
	} {
		source := randc.Source(language, seeds(100)...)
		assert.True(t, source == randc.Source(language, seeds(100)...), "equal seeds give equal text")
		for _, sign := range signs {
			assert.Contains(t, source, sign)
		}
	}
}
