package endtoend

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

const testdata = "../../../testdata/"

var (
	soak      = flag.Bool("soak", false, "compile each kernel in every way, and try many more random programs")
	firstSeed = flag.Uint64("seed", 1, "the first seed of the random programs")
	wanted    = flag.Int("programs", 0, "how many random programs each test tries, in place of its own number")
	keep      = flag.String("keep", "", "write each random program that fails to this folder")
)

var strategies = []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast, tilecfg.Area}

// strict are the rules for tilecfg's code under its default settings.
var strict = emu.Rules{NoIdleAMX: true}

// built is the command, which all tests share.
var built struct {
	sync.Once
	dir, path string
}

func TestMain(m *testing.M) {
	m.Run()
	os.RemoveAll(built.dir)
}

func command(t *testing.T) string {
	t.Helper()
	built.Do(func() {
		var err error
		built.dir, err = os.MkdirTemp("", "endtoend")
		require.NoError(t, err)
		built.path = llvmtest.BuildCommand(t, built.dir)
	})
	require.NotEmpty(t, built.path, "the command could not be built")
	return built.path
}

// sampleSize returns how many random programs a test tries.
func sampleSize(usually, inSoak int) int {
	switch {
	case *wanted > 0:
		return *wanted
	case *soak:
		return inSoak
	}
	return usually
}

// inTurn returns all choices in a soak. Otherwise each turn gets a few, and consecutive turns get them all.
func inTurn[T any](choices []T, turn, few int) []T {
	if *soak {
		return choices
	}
	var some []T
	for i := range few {
		some = append(some, choices[(turn*few+i)%len(choices)])
	}
	return some
}

// everyNth returns a sample of some paths, or all of them in a soak.
func everyNth(paths []string, n int) (sample []string) {
	for i, path := range paths {
		if *soak || i%n == 0 {
			sample = append(sample, path)
		}
	}
	return sample
}

// eachSeedBatch runs a test on count seeds, a batch at a time and in parallel. The batch's number lets it vary its settings.
func eachSeedBatch(t *testing.T, count, size int, test func(t *testing.T, batch int, seeds []uint64)) {
	for done := 0; done < count; done += size {
		first := *firstSeed + uint64(done)
		t.Run(fmt.Sprint("seed=", first), func(t *testing.T) {
			t.Parallel()
			seeds := make([]uint64, min(size, count-done))
			for i := range seeds {
				seeds[i] = first + uint64(i)
			}
			test(t, int(first/uint64(size)), seeds)
		})
	}
}

// eachBatch is eachSeedBatch for programs that are drawn from some features.
func eachBatch(t *testing.T, count, size int, allowed randprog.Features, test func(t *testing.T, batch int, programs []randprog.Program)) {
	eachSeedBatch(t, count, size, func(t *testing.T, batch int, seeds []uint64) {
		programs := make([]randprog.Program, len(seeds))
		for i, seed := range seeds {
			programs[i] = randprog.Random(seed, allowed)
		}
		test(t, batch, programs)
	})
}

// keepFailure writes a program to the folder that -keep names.
func keepFailure(t *testing.T, name, text string) {
	if *keep != "" {
		assert.NoError(t, os.WriteFile(filepath.Join(*keep, name), []byte(text), 0o600))
	}
}

func checkRuns(t *testing.T, module *emu.Module, programs []randprog.Program, assembly, how string) {
	t.Helper()
	results, err := module.Run(assembly)
	require.NoError(t, err, how)
	require.Len(t, results, len(programs))
	for i, result := range results {
		if !assert.NoError(t, result.Err, "%v, %s", programs[i], how) {
			keepFailure(t, fmt.Sprint(programs[i].Seed, ".ll"), programs[i].IR())
		}
	}
}

func filesIn(t *testing.T, dirs ...string) (paths []string) {
	for _, dir := range dirs {
		files, err := emu.Files(testdata + dir)
		require.NoError(t, err)
		require.NotEmpty(t, files, dir)
		paths = append(paths, files...)
	}
	return paths
}

// eachFile runs a test on some files in parallel, and returns when all are done.
func eachFile(t *testing.T, name string, paths []string, test func(t *testing.T, i int)) {
	t.Run(name, func(t *testing.T) {
		for i, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				test(t, i)
			})
		}
	})
}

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
