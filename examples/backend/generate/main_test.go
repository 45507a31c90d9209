package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
)

// The tests of package gemm run the assembly that is checked in. This runs them on what is generated now.
func TestFreshAssemblyIsRight(t *testing.T) {
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
		t.Run(strategy.String(), func(t *testing.T) {
			dir := t.TempDir()
			assembly, overlay := filepath.Join(dir, "kernel.s"), filepath.Join(dir, "overlay.json")
			require.NoError(t, generate(assembly, tilecfg.Options{Strategy: strategy}))
			text, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{"../gemm/kernel_linux_amd64.s": assembly}})
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(overlay, text, 0o600))

			output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-count=1", "-v", "-run=TestKernel", "../gemm").CombinedOutput()
			require.NoError(t, err, "%s", output)
			if !strings.Contains(string(output), "--- PASS: TestKernel") {
				t.Skipf("%s", output)
			}
		})
	}
}
