package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
)

const root = "../../../"

func readmeBlocks(t *testing.T, language string) (blocks []string) {
	readme, err := os.ReadFile(root + "README.md")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(readme), -1) {
		blocks = append(blocks, match[1])
	}
	require.NotEmpty(t, blocks)
	return blocks
}

// shell runs a command line with a folder for installed programs at the front of PATH.
func shell(t *testing.T, dir, bin, line string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOBIN="+bin, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestReadme(t *testing.T) {
	llvmtest.Require(t, "bash")
	kernel, err := os.ReadFile(root + "examples/tail.c")
	require.NoError(t, err)
	assert.Equal(t, []string{string(kernel)}, readmeBlocks(t, "c"))

	bin := t.TempDir()
	mainJob, tests, _ := strings.Cut(readmeBlocks(t, "sh")[0], "\n")
	assert.True(t, strings.HasPrefix(tests, "go test ./..."), "the second command runs the tests")
	printed, err := shell(t, root, bin, mainJob)
	require.NoError(t, err, printed)
	assert.Contains(t, printed, "call void @llvm.x86.tdpbssd(i8")

	t.Run("with LLVM", func(t *testing.T) {
		llvmtest.Require(t, "clang-22")
		printed, err := shell(t, root, bin, "go install ./cmd/tilecfg")
		require.NoError(t, err, printed)
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(root+"examples")))
		for _, step := range strings.Split("\n"+strings.Join(readmeBlocks(t, "console"), ""), "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			output, err := shell(t, dir, bin, line)
			assert.Contains(t, output, shown, line)
			assert.Equal(t, strings.HasPrefix(shown, "error"), err != nil, "%s\n%s", line, output)
		}
		assert.FileExists(t, filepath.Join(dir, "build/tail.o"))
	})
}
