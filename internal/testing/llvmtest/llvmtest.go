// Package llvmtest runs LLVM's tools in tests.
package llvmtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Versions are the LLVM versions that tests run against, as the suffixes of their tools.
var Versions = []string{"19", "22"}

// GiveUp skips a test, or fails it if TILECFG_REQUIRE_LLVM is 1.
func GiveUp(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("TILECFG_REQUIRE_LLVM") == "1" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Require gives up unless the tools are on PATH.
func Require(t testing.TB, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			GiveUp(t, tool+" is not installed")
		}
	}
}

// BuildCommand builds tilecfg in a folder, and returns its path.
func BuildCommand(t testing.TB, dir string) string {
	t.Helper()
	path := filepath.Join(dir, "tilecfg")
	Run(t, "go", "", "build", "-o", path, "github.com/tilecfg/tilecfg/cmd/tilecfg")
	return path
}

// Run runs a tool that must succeed, and returns its output.
func Run(t testing.TB, tool, stdin string, args ...string) string {
	t.Helper()
	Require(t, tool)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s: %s", tool, &stderr)
	return string(out)
}
