package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
	"github.com/tilecfg/tilecfg/tileir"
)

func TestSaysWhereThereIsNoAMX(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(nil, "flags : fpu avx2 avx512f\n", &out))
	assert.Contains(t, out.String(), "has no AMX, so nothing was run")
}

// The kernel has a float product, which the reference has the tile unit compute, and a call that wipes that unit.
const kernel = `// ARGS: 5 0 0
#include <immintrin.h>
void opaque(void);
void kernel(const char *in, char *out, int m, int n, int k) {
  __tile1024i c = {m, 24}, a = {m, 32}, b = {8, 24};
  __tile_loadd(&c, in, 64), __tile_loadd(&a, in + 1024, 64), __tile_loadd(&b, in + 2048, 64);
  __tile_dpbf16ps(&c, a, b);
  opaque();
  __tile_stored(out, 64, c);
}
`

// The probes must find the very costs that the emulator's clock is built on.
func TestRehearsal(t *testing.T) {
	emu.Require(t, 22)
	dir := t.TempDir()
	costsPath := filepath.Join(dir, "costs.yaml")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "floats.c"), []byte(kernel), 0o600))
	args := []string{"-rehearse", "-calls", "1", "-costs", costsPath, "-tilecfg"}
	var out strings.Builder
	require.NoError(t, run(append(args, llvmtest.BuildCommand(t, dir), dir), "", &out))
	assert.Regexp(t, `\| floats.c \| [1-9]\d* ns \| [1-9]\d* ns \| \d+\.\d\dx \|`, out.String())

	table, err := os.ReadFile(costsPath)
	require.NoError(t, err)
	assert.Contains(t, out.String(), string(table))
	var costs tileir.Costs
	require.NoError(t, yaml.Unmarshal(table, &costs))
	assert.Equal(t, tileir.DefaultCosts(), costs)

	assert.ErrorContains(t, run(append(args, "false", dir), "", &out), "floats.c", "a failure of tilecfg")
}

func TestRenamedRegistersHaveNoGap(t *testing.T) {
	assert.Zero(t, costsFrom([probeCount]float64{loadsIntoOneRegister: 16.4, loadsIntoRegistersInTurn: 16.1}).ReuseGap)
}
