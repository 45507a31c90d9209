package endtoend

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/randc"
)

// clangFlags change the frame, or what LLVM does to the code after tilecfg.
var clangFlags = []string{"-fno-pic", "-fPIC", "-mtune=znver4", "-fstack-protector-all", "-mtune=sapphirerapids"}

func TestRandomCThroughCompile(t *testing.T) {
	const batchSize = 4
	eachSeedBatch(t, sampleSize(16, 1000), batchSize, func(t *testing.T, batch int, seeds []uint64) {
		language := []randc.Language{randc.C, randc.CXX}[batch%2]
		llvm := emu.Require(t, []int{22, 22, 19}[batch%3])
		path := filepath.Join(t.TempDir(), "programs"+string(language))
		require.NoError(t, os.WriteFile(path, []byte(randc.Source(language, seeds...)), 0o600))
		module, err := emu.Require(t, 22).Load(path, "-O0", randc.ReferenceFlag)
		require.NoError(t, err)

		for i, level := range []string{"-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"} {
			// Mostly the default, and each of the others now and then at each level.
			strategy := []string{"global", "fast", "global", "global", "area", "global", "global"}[(batch+i)%7]
			clangFlag := clangFlags[(batch+i)%len(clangFlags)]
			how := fmt.Sprint("LLVM ", llvm.Version, " ", level, " ", strategy, " ", clangFlag)
			assembly, err := llvm.CompileWith(command(t), path, level, "--strategy", strategy, "--", "-g", clangFlag)
			if !assert.NoError(t, err, how) {
				keepFailure(t, fmt.Sprint("batch", seeds[0], language), randc.Source(language, seeds...))
				continue
			}
			results, err := module.With(strict).Run(assembly)
			require.NoError(t, err, how)
			for i, result := range results {
				if !assert.NoError(t, result.Err, "seed %d, %s", seeds[i], how) {
					keepFailure(t, fmt.Sprint(seeds[i], language), randc.Source(language, seeds[i]))
				}
			}
		}
	})
}
