//go:build unix

package output_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/driver/output"
)

func start(t *testing.T, path, text string) *output.File {
	t.Helper()
	file := output.New(path)
	_, err := io.WriteString(file, text)
	require.NoError(t, err)
	return file
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func mode(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	require.NoError(t, err)
	return info.Mode()
}

func TestOnlyCommitReplaces(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("out", []byte("old"), 0o700))
	start(t, "out", "dropped").Discard()
	file := start(t, "out", "new")
	assert.Equal(t, "old", read(t, "out"))
	require.NoError(t, file.Commit())
	file.Discard()
	assert.Equal(t, "new", read(t, "out"))
	assert.Equal(t, fs.FileMode(0o700), mode(t, "out"))
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestNewFileFollowsTheUmask(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	require.NoError(t, output.New("empty").Commit())
	assert.Equal(t, fs.FileMode(0o640), mode(t, "empty"))
}

func TestLinksStay(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("a/b", 0o755))
	require.NoError(t, os.Symlink("a/b", "dir"))
	require.NoError(t, os.Symlink("../target", "a/b/link"))
	for _, text := range []string{"the link dangles", "the target exists"} {
		require.NoError(t, start(t, "dir/link", text).Commit())
		assert.Equal(t, text, read(t, "a/target"))
		assert.Equal(t, fs.ModeSymlink, mode(t, "dir/link").Type())
	}
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	defer reader.Close()
	require.NoError(t, start(t, "pipe", "text").Commit())
	text, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, "text", string(text))
	assert.Equal(t, fs.ModeNamedPipe, mode(t, "pipe").Type())
}

func TestOpenDescriptorIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	require.NoError(t, err)
	defer log.Close()
	_, err = log.WriteString("one ")
	require.NoError(t, err)
	require.NoError(t, start(t, fmt.Sprint("/dev/fd/", log.Fd()), "two").Commit())
	assert.Equal(t, "one two", read(t, "log"))
}

func TestErrorsNameTheOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.EqualError(t, output.New("missing/out").Commit(), "cannot write missing/out: no such file or directory")
	assert.EqualError(t, output.New(".").Commit(), "cannot write .: is a directory")
}
