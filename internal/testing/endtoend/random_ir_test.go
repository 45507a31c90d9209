package endtoend

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

func allocateIR(input string, options tilecfg.Options) (string, error) {
	var output strings.Builder
	_, err := tilecfg.RunIR(&output, strings.NewReader(input), options)
	return output.String(), err
}

// withCasts has every other program written as clang would.
func withCasts(programs []randprog.Program) []randprog.Program {
	for i, program := range programs {
		if program.Seed%2 == 0 {
			programs[i].Features |= randprog.VectorCasts
		}
	}
	return programs
}

// borders pairs each way to return with what the emulator then demands.
var borders = []struct {
	onReturn tilecfg.OnReturn
	exit     emu.Exit
}{
	{tilecfg.Release, emu.Released}, {tilecfg.Restore, emu.Restored}, {tilecfg.Keep, emu.Unreleased},
	{tilecfg.Release, emu.Released}, {tilecfg.ChooseOnReturn, emu.Released},
}

// explicitBorders is how many of those cover each way once.
const explicitBorders = 3

func TestRandomIRPassesTheChecker(t *testing.T) {
	eachBatch(t, sampleSize(200, 100000), 200, randprog.AllForIR, func(t *testing.T, _ int, programs []randprog.Program) {
		for _, program := range withCasts(programs) {
			input := program.IR()
			for _, strategy := range strategies {
				options := tilecfg.Options{Strategy: strategy, OnReturn: borders[program.Seed%uint64(len(borders))].onReturn, Volatile: program.Seed%17 == 0}
				_, err := allocateIR(input, options)
				if !assert.NoError(t, err, "%v, %v, %v, volatile %t", program, strategy, options.OnReturn, options.Volatile) {
					keepFailure(t, fmt.Sprint(program.Seed, ".ll"), input)
				}
			}
		}
	})
}

func TestRandomIROnTheEmulator(t *testing.T) {
	eachBatch(t, sampleSize(50, 2000), 10, randprog.AllForIR, func(t *testing.T, batch int, programs []randprog.Program) {
		module, err := emu.Require(t, 22).Prepare(randprog.IR(withCasts(programs)...))
		require.NoError(t, err)
		llvm, border := emu.Require(t, []int{22, 22, 19}[batch%3]), borders[batch%len(borders)]
		module = module.With(emu.Rules{NoIdleAMX: true, Exit: border.exit})
		for _, strategy := range strategies {
			how := fmt.Sprint("LLVM ", llvm.Version, ", ", strategy, ", ", border.onReturn)
			output, err := allocateIR(module.IR, tilecfg.Options{Strategy: strategy, OnReturn: border.onReturn})
			require.NoError(t, err, how)
			require.False(t, strings.Contains(output, "= call x86_amx"), "a virtual tile is left")
			run := func(ir string, level emu.Level, how string) {
				assembly, err := llvm.Compile(ir, level)
				require.NoError(t, err, how)
				checkRuns(t, module, programs, assembly, how)
			}
			// Most of the time goes to llc -O2, so only the default strategy has that.
			if strategy != tilecfg.Global {
				run(output, emu.O0, how+", llc -O0")
				continue
			}
			run(output, emu.O2, how+", llc -O2")
			optimised, err := emu.Pipe(output, llvm.Opt, "-O2", "-S", "-disable-symbolication")
			require.NoError(t, err, how)
			run(optimised, emu.O0, how+", opt -O2")
		}
	})
}

// The files are small forms of the random programs that once failed. Those with an ARGS line are also run.
func TestIRFilesThatOnceFailed(t *testing.T) {
	llvm := emu.Require(t, 22)
	paths, err := filepath.Glob(testdata + "soak/*.ll")
	require.NoError(t, err)
	kernels := filesIn(t, "soak")
	eachFile(t, "each", paths, func(t *testing.T, i int) {
		input, err := llvm.IR(paths[i])
		require.NoError(t, err)
		var module *emu.Module
		if slices.Contains(kernels, paths[i]) {
			module, err = llvm.Prepare(input)
			require.NoError(t, err)
		}
		for _, strategy := range strategies {
			for _, border := range borders[:explicitBorders] {
				how := fmt.Sprint(strategy, ", ", border.onReturn)
				output, err := allocateIR(input, tilecfg.Options{Strategy: strategy, OnReturn: border.onReturn})
				require.NoError(t, err, how)
				if module == nil || strategy != tilecfg.Global && border.onReturn != tilecfg.Release {
					continue
				}
				assembly, err := llvm.Compile(output, emu.O2)
				require.NoError(t, err, how)
				_, err = module.With(emu.Rules{NoIdleAMX: true, Exit: border.exit}).Check(assembly)
				assert.NoError(t, err, how)
			}
		}
	})
}
