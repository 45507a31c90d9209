package endtoend

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
)

func TestEveryStrategyPassesTheChecker(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := randprog.Generator(randprog.AllForMIR|randprog.DebugValues).Draw(t, "program").MIR()
		for _, strategy := range strategies {
			_, err := allocate(input, tilecfg.Options{Strategy: strategy})
			require.NoError(t, err, strategy)
		}
	})
}

func TestAnyCostsPassTheChecker(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cost := rapid.SampledFrom([]float64{0, 1, 16, 204, 1e6})
		costs := tilecfg.Costs{Config: cost.Draw(t, "config"), Load: cost.Draw(t, "load"), Store: cost.Draw(t, "store"), Zero: cost.Draw(t, "zero")}
		_, err := allocate(randprog.Generator(randprog.All).Draw(t, "program").MIR(), tilecfg.Options{Costs: &costs})
		require.NoError(t, err)
	})
}

func TestRandomMIRPassesTheChecker(t *testing.T) {
	eachBatch(t, sampleSize(400, 100000), 200, randprog.AllForMIR, func(t *testing.T, _ int, programs []randprog.Program) {
		for _, program := range programs {
			input := program.MIR()
			for _, strategy := range strategies {
				_, err := allocate(input, tilecfg.Options{Strategy: strategy})
				assert.NoError(t, err, "%v, %v", program, strategy)
			}
		}
	})
}

func TestRandomMIROnTheEmulator(t *testing.T) {
	llvm := emu.Require(t, 22)
	eachBatch(t, sampleSize(40, 2000), 20, randprog.AllForMIR, func(t *testing.T, _ int, programs []randprog.Program) {
		module, err := llvm.Prepare(randprog.IR(programs...))
		require.NoError(t, err)
		selected, err := llvm.ToCut(module.IR, emu.O2)
		require.NoError(t, err)
		for form, input := range map[string]string{"from llc": selected, "direct": randprog.MIR(programs...)} {
			for _, strategy := range strategies[:2] {
				assembly := assemble(t, llvm, input, emu.O2, tilecfg.Options{Strategy: strategy})
				checkRuns(t, module.With(strict), programs, assembly, form+", "+strategy.String())
			}
		}
	})
}

func TestDebugInstructionsChangeNoCode(t *testing.T) {
	debug := regexp.MustCompile(`(?m)^ *DBG_.*\n|,? debug-location !\d+`)
	code := func(program randprog.Program, strategy tilecfg.Strategy) (string, error) {
		output, err := allocate(program.MIR(), tilecfg.Options{Strategy: strategy})
		_, body, _ := strings.Cut(output, "\nbody:")
		return debug.ReplaceAllString(body, ""), err
	}
	rapid.Check(t, func(t *rapid.T) {
		program := randprog.Generator(randprog.All).Draw(t, "program")
		strategy := rapid.SampledFrom(strategies).Draw(t, "strategy")
		plain, err := code(program, strategy)
		require.NoError(t, err)
		program.Features |= randprog.DebugValues
		withDebug, err := code(program, strategy)
		require.NoError(t, err)
		require.Equal(t, plain, withDebug)
	})
}

func TestOutputDoesNotDependOnThreads(t *testing.T) {
	programs := make([]randprog.Program, 60)
	for i := range programs {
		programs[i] = randprog.Random(uint64(i), randprog.All)
	}
	input := randprog.MIR(programs...)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want, err := allocate(input, tilecfg.Options{})
	require.NoError(t, err)
	for _, threads := range []int{1, 2, 8} {
		runtime.GOMAXPROCS(threads)
		got, err := allocate(input, tilecfg.Options{})
		require.NoError(t, err)
		assert.True(t, want == got, "%d threads", threads)
	}
}

// TestEdgesThatHoldNoCode gives every jump table a second user, so that its entries cannot be redirected.
func TestEdgesThatHoldNoCode(t *testing.T) {
	jump := regexp.MustCompile(`%jump-table\.\d+`)
	rapid.Check(t, func(t *rapid.T) {
		program := randprog.Generator(randprog.All).Draw(t, "program")
		program.Features |= randprog.Switches | randprog.CriticalEdges
		input := strings.TrimSuffix(program.MIR(), "...\n")
		for i, table := range jump.FindAllString(input, -1) {
			input += fmt.Sprintf("  bb.%d:\n    successors:\n    JMP64m $noreg, 8, $noreg, %s, $noreg\n", 1000000+i, table)
		}
		for _, strategy := range strategies {
			_, err := allocate(input, tilecfg.Options{Strategy: strategy})
			require.NoError(t, err, strategy)
		}
	})
}
